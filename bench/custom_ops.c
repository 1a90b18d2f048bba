/* y = x + 1, as a HostCPU operator and as a device operator with an updater. */
#include "bench/custom_ops.h"

#include "om2_op.h"

__attribute__((noinline)) void increment(const float *restrict x, float *restrict y)
{
    for (int i = 0; i < BENCH_ELEMENTS; i++)
        y[i] = x[i] + 1;
}

static int execute(Om2OpContext *context)
{
    increment(om2_op_input(context, 0)->data, om2_op_output(context, 0)->data);
    return 0;
}

typedef struct Arguments {
    const float *x;
    float *y;
} Arguments;

static int kernel(const void *block, int64_t part, int64_t parts)
{
    (void)part, (void)parts;
    const Arguments *arguments = block;
    increment(arguments->x, arguments->y);
    return 0;
}

static int update(Om2OpContext *context)
{
    Arguments *arguments = om2_op_block(context, 0);
    *arguments = (Arguments){ om2_op_input(context, 0)->data, om2_op_output(context, 0)->data };
    return 0;
}

static int launch(Om2OpContext *context)
{
    Arguments *arguments = om2_op_new_block(context, sizeof *arguments);
    return !arguments || update(context) ||
           om2_op_launch(context, OM2_OP_OWN_STREAM, kernel, arguments, 1);
}

static const Om2Operator operators[] = {
    { BENCH_DOMAIN, "OnHost", OM2_OP_HOST, .inputs = "x", .outputs = "y", .types = "f32",
      .execute = execute },
    { BENCH_DOMAIN, "OnDevice", OM2_OP_DEVICE, .inputs = "x", .outputs = "y", .types = "f32",
      .launch = launch, .update = update },
};

OM2_OP_PLUGIN(operators)
