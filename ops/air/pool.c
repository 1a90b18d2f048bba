/* AIR's pools. */
#include "ops/air/layout.h"

static GPtrArray *window_attrs(const Call *op, Channels channels)
{
    GPtrArray *attrs = with_ints(NULL, "kernel_shape", 2, spatial_pair(op, "ksize", channels, 1));
    return with_ints(attrs, "strides", 2, spatial_pair(op, "strides", channels, 1));
}

enum { PADS_GIVEN, PADS_SAME, PADS_VALID };

static int padding_mode(const Call *op)
{
    return op_has(op, "padding") ? PADS_SAME + op_choice(op, "padding", "SAME VALID")
                                 : op_choice(op, "padding_mode", "CALCULATED SAME VALID");
}

static GPtrArray *pool_attrs(const Call *op, Channels channels)
{
    GPtrArray *attrs = window_attrs(op, channels);
    int mode = padding_mode(op);
    if (mode != PADS_GIVEN)
        return with_string(attrs, "auto_pad", mode == PADS_SAME ? "SAME_UPPER" : "VALID");
    with_ints(attrs, "pads", 4, onnx_pads(op));
    return with_int(attrs, "ceil_mode", op_flag(op, "ceil_mode", false));
}

/* The older pools, which have the attribute `padding`, are TensorFlow's. */
static Channels pool_channels(const Call *op)
{
    return stated_channels(op, op_has(op, "padding") ? CHANNELS_LAST : CHANNELS_FIRST);
}

static Value *lower_max_pool(Builder *b, const Call *op)
{
    Channels channels = pool_channels(op);
    Value *x = to_onnx(b, op->in[0], channels);
    Value *y = op_flag(op, "global_pooling", false)
                   ? AS_ONNX(op, "GlobalMaxPool", NULL, x)
                   : AS_ONNX(op, "MaxPool", pool_attrs(op, channels), x);
    return from_onnx(b, y, channels);
}

/* The sum of each window of `averages`. With enough padding counted, every window is whole. */
static Value *window_sums(const Call *op, Value *x, Channels channels, const Value *averages)
{
    Builder *b = op->b;
    const int64_t *sizes = spatial_pair(op, "ksize", channels, 1);
    const int64_t *strides = spatial_pair(op, "strides", channels, 1);
    GPtrArray *attrs = NULL;
    if (padding_mode(op) == PADS_GIVEN && !b->error) {
        int64_t *pads = onnx_pads(op);
        for (int i = 0; i < 2; i++)
            pads[2 + i] += strides[i] - 1;
        attrs = with_ints(window_attrs(op, channels), "pads", 4, pads);
    } else {
        attrs = pool_attrs(op, channels);
    }
    Value *y = AS_ONNX(op, "AveragePool", with_int(attrs, "count_include_pad", 1), x);
    for (int axis = 2; axis < 4 && !b->error; axis++)
        y = slice_of(b, y, axis, dim_of(0), size_of(averages, axis));
    return ir_mul(b, y, like(b, y, (double)sizes[0] * (double)sizes[1]));
}

static Value *lower_average_pool(Builder *b, const Call *op)
{
    Channels channels = pool_channels(op);
    Value *x = to_onnx(b, op->in[0], channels);
    bool is_global = op_flag(op, "global_pooling", false);
    Value *y = is_global ? AS_ONNX(op, "GlobalAveragePool", NULL, x)
                         : AS_ONNX(op, "AveragePool",
                                   with_int(pool_attrs(op, channels), "count_include_pad",
                                            !op_flag(op, "exclusive", true)),
                                   x);
    int64_t divisor = op_int(op, "divisor_override", 0);
    if (divisor != 0) {
        y = is_global ? ir_reduce(b, FN_ADD, x, axis_range(2, 4)) : window_sums(op, x, channels, y);
        y = ir_div(b, y, like(b, y, (double)divisor));
    }
    return from_onnx(b, y, channels);
}

#define OLD_POOL_ATTRS "ksize strides padding data_format?"
#define POOL_ATTRS "ksize strides padding_mode? pads? data_format? global_pooling? ceil_mode?"

const OpDef air_pool_ops[] = {
    { "AvgPool", 1, FLOATS, "x[4]", lower_average_pool, .attrs = OLD_POOL_ATTRS },
    { "AvgPoolV2", 1, FLOATS, "x[4]", lower_average_pool,
      .attrs = POOL_ATTRS " exclusive? divisor_override?" },
    { "MaxPool", 1, FLOATS | BYTES, "x[4]", lower_max_pool, .attrs = OLD_POOL_ATTRS },
    { "MaxPoolV3", 1, FLOATS | BYTES, "x[4]", lower_max_pool, .attrs = POOL_ATTRS },
    { 0 },
};
