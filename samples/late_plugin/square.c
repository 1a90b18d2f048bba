#include <om2_op.h>

static int execute(Om2OpContext *context)
{
    const Om2OpTensor *input = om2_op_input(context, 0);
    const float *x = input->data;
    float *y = om2_op_output(context, 0)->data;
    for (int64_t i = 0; i < input->count; i++)
        y[i] = x[i] * x[i];
    return 0;
}

static const Om2Operator operators[] = {
    { .type = "LateSquare", .inputs = "x", .outputs = "y", .types = "f32", .execute = execute },
};

OM2_OP_PLUGIN(operators)
