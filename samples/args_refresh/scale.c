/* A device operator with an updater: y = factor * x, straight on the caller's buffers. */
#include <om2_op.h>

enum { PARTS = 4 };

typedef struct Arguments {
    const float *x;
    float *y;
    int64_t count;
    float factor;
} Arguments;

static int kernel(const void *block, int64_t part, int64_t parts)
{
    const Arguments *arguments = block;
    int64_t end = arguments->count * (part + 1) / parts;
    for (int64_t i = arguments->count * part / parts; i < end; i++)
        arguments->y[i] = arguments->factor * arguments->x[i];
    return 0;
}

/* Called when x or y has moved. */
static int update(Om2OpContext *context)
{
    Arguments *arguments = om2_op_block(context, 0);
    arguments->x = om2_op_input(context, 0)->data;
    arguments->y = om2_op_output(context, 0)->data;
    return 0;
}

/* Called once. */
static int launch(Om2OpContext *context)
{
    Arguments *arguments = om2_op_new_block(context, sizeof *arguments);
    if (!arguments)
        return 1;
    arguments->count = om2_op_input(context, 0)->count;
    arguments->factor = (float)om2_op_float(context, "factor", 1);
    return update(context) || om2_op_launch(context, OM2_OP_OWN_STREAM, kernel, arguments, PARTS);
}

static const Om2Operator operators[] = {
    { .domain = "sample",
      .type = "Scale",
      .backend = OM2_OP_DEVICE,
      .inputs = "x",
      .outputs = "y",
      .attributes = "factor:float",
      .types = "f32",
      .launch = launch,
      .update = update },
};

OM2_OP_PLUGIN(operators)
