/* AIR's operators that treat each channel by itself: biases, normalisation and resizing. */
#include "ops/air/layout.h"

static Value *along_channels(Builder *b, Value *vector, const Value *x, Channels channels)
{
    int rank = x->shape.rank;
    return channels == CHANNELS_FIRST && rank > 2 ? align_at(b, vector, 1, rank) : vector;
}

static Value *lower_bias_add(Builder *b, const Call *op)
{
    Value *x = op->in[0];
    Channels channels = stated_channels(op, CHANNELS_LAST);
    op_require_shape(op, 1,
                     SHAPE(size_of(x, channels == CHANNELS_FIRST && x->shape.rank > 1 ? 1 : -1)));
    return AS_ONNX(op, "Add", NULL, x, along_channels(b, op->in[1], x, channels));
}

static Value *lower_prelu(Builder *b, const Call *op)
{
    Value *x = op->in[0], *slope = op->in[1];
    if (slope->shape.rank == 1)
        slope = along_channels(b, slope, x, fitting_channels(op, slope));
    return AS_ONNX(op, "PRelu", NULL, x, slope);
}

static Value *normalize(const Call *op, Channels channels, bool uses_own_statistics)
{
    Builder *b = op->b;
    Value *x = to_onnx(b, op->in[0], channels), *center = op->in[3], *variance = op->in[4];
    if (uses_own_statistics) {
        AxisSet others = axis_range(0, x->shape.rank) & ~AXIS_BIT(1);
        center = mean(b, x, others);
        Value *deviation = ir_sub(b, x, center);
        variance = drop_axes(b, mean(b, ir_mul(b, deviation, deviation), others), others);
        center = drop_axes(b, center, others);
    } else if (!center || !variance) {
        return op_invalid(op, "needs the inputs mean and variance, unless is_training is set");
    }
    GPtrArray *attrs = with_float(NULL, "epsilon", op_float(op, "epsilon", 1e-4F));
    Value *y = AS_ONNX(op, "BatchNormalization", attrs, x, op->in[1], op->in[2], center, variance);
    return from_onnx(b, y, channels);
}

static Value *lower_batch_norm(Builder *b, const Call *op)
{
    (void)b;
    Value *y = normalize(op, stated_channels(op, CHANNELS_LAST), op_flag(op, "is_training", true));
    /* Files describe every output, so only a use shows that one is wanted. */
    for (int i = 1; i < op->output_count; i++) {
        if (op_wants(op, i) && op->node->out[i]->uses > 0)
            op_unsupported(op,
                           "its output %d is used, which only training needs\n"
                           "  hint: export the model in evaluation mode",
                           i);
        op->out[i] = y;
    }
    return y;
}

static Value *lower_bn_infer(Builder *b, const Call *op)
{
    (void)b;
    return normalize(op, fitting_channels(op, op->in[1]), false);
}

/* TensorFlow's nearest neighbour rounds halves up, or with neither flag rounds down. */
static Value *lower_resize(Builder *b, const Call *op)
{
    Channels channels = require_known(op, described_channels(op, 0, CHANNELS_UNKNOWN));
    bool is_linear = g_str_equal(op->def->name, "ResizeBilinearV2");
    bool aligns = op_flag(op, "align_corners", false);
    bool centers = op_flag(op, "half_pixel_centers", false);
    if (aligns && centers)
        return op_invalid(op,
                          "align_corners and half_pixel_centers are both set\n  hint: keep one");
    GPtrArray *attrs = with_string(NULL, "mode", is_linear ? "linear" : "nearest");
    with_string(attrs, "coordinate_transformation_mode",
                aligns    ? "align_corners"
                : centers ? "half_pixel"
                          : "asymmetric");
    with_string(attrs, "nearest_mode", aligns || centers ? "round_prefer_ceil" : "floor");
    with_ints(attrs, "axes", 2, (int64_t[]){ 2, 3 });
    Value *x = to_onnx(b, op->in[0], channels);
    x = is_linear && !type_in(x->type, FLOATS) ? ir_cast(b, x, OM2_F32) : x;
    return from_onnx(b, AS_ONNX(op, "Resize", attrs, x, NULL, NULL, air_vector(op, "size")),
                     channels);
}

#define RESIZE_ATTRS "align_corners? half_pixel_centers? data_format?"

const OpDef air_image_ops[] = {
    { "BatchNorm", 1, FLOATS, "x[2..] scale:float offset:float mean?:float variance?:float",
      lower_batch_norm, "epsilon? data_format? is_training?",
      .outputs =
          "y batch_mean? batch_variance? reserve_space_1? reserve_space_2? reserve_space_3?" },
    { "BNInfer", 1, FLOATS, "x[2..] scale:float offset:float mean:float variance:float",
      lower_bn_infer, .attrs = "epsilon data_format?" },
    { "BiasAdd", 1, NUMBERS, "x[1..] bias[1]", lower_bias_add, .attrs = "data_format?" },
    { "PRelu", 1, FLOATS, "x weight", .lower = lower_prelu },
    { "ResizeBilinearV2", 1, NUMBERS, "x[4] size:index", lower_resize, .attrs = RESIZE_ATTRS },
    { "ResizeNearestNeighborV2", 1, ALL_TYPES, "x[4] size:index", lower_resize,
      .attrs = RESIZE_ATTRS },
    { 0 },
};
