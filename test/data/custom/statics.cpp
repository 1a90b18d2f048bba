// Adds AMOUNT, which it keeps in an inline function's static. GCC makes such a symbol unique in the
// process, and the library that has it impossible to unload.
#include <om2_op.h>

#include <vector>

inline std::vector<float> &amounts()
{
    static std::vector<float> values{ AMOUNT };
    return values;
}

static int execute(Om2OpContext *context)
{
    const float *x = static_cast<const float *>(om2_op_input(context, 0)->data);
    *static_cast<float *>(om2_op_output(context, 0)->data) = *x + amounts()[0];
    return 0;
}

static Om2Operator describe()
{
    Om2Operator op{};
    op.domain = "test";
    op.type = "Shift";
    op.inputs = "x:f32";
    op.outputs = "y:f32";
    op.execute = execute;
    return op;
}

static const Om2Operator operators[] = { describe() };

OM2_OP_PLUGIN(operators)
