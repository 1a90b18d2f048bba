/* AIR's operators that know which axis holds the channels.
 *
 * ONNX's want them second, so an NHWC image is transposed there and back. Those views cancel
 * against the ones in ONNX's own lowerings, whose primitives are channels-last.
 */
#include "ops/air/air.h"

#include <inttypes.h>

/* The layout of an image: [batch, channels, spatial...] or [batch, spatial..., channels]. */
typedef enum Channels { CHANNELS_FIRST, CHANNELS_LAST, CHANNELS_UNKNOWN } Channels;

static const char *input_format(const Call *op, int position)
{
    const Attr *formats = op_attr(op, AIR_FORMATS, ATTR_STRING, true);
    return formats && position < formats->count ? formats->strings[position] : "";
}

static Channels channels_in(const Call *op, const char *format, Channels absent)
{
    static const char *const first[] = { "NCHW", "NCDHW", "NCL", "NC", NULL };
    if (!*format || g_str_equal(format, "ND"))
        return absent;
    if (g_str_equal(format, "NHWC") || g_str_equal(format, "NDHWC"))
        return CHANNELS_LAST;
    if (!g_strv_contains(first, format))
        op_unsupported(op, "the format %s is not supported here\n  hint: use NCHW or NHWC",
                       op_quote(op, format));
    return CHANNELS_FIRST;
}

static Channels stated_channels(const Call *op, Channels absent)
{
    return channels_in(op, op_string(op, "data_format", ""), absent);
}

static Channels described_channels(const Call *op, int position, Channels absent)
{
    return channels_in(op, input_format(op, position), stated_channels(op, absent));
}

static Channels require_known(const Call *op, Channels channels)
{
    if (channels == CHANNELS_UNKNOWN)
        op_invalid(op, "nothing says which axis of its input holds the channels\n"
                       "  hint: set the format of the input's descriptor to NCHW or NHWC");
    return channels;
}

/* Where no format is given, the length of a per-channel `vector` may leave only one choice. */
static Channels fitting_channels(const Call *op, const Value *vector)
{
    const Value *x = op->in[0];
    Dim count = shape_elements(&vector->shape);
    bool fits_first = dim_equal(size_of(x, 1), count), fits_last = dim_equal(size_of(x, -1), count);
    Channels only = x->shape.rank <= 2 || dim_is(count, 1) || (fits_first && !fits_last)
                        ? CHANNELS_FIRST
                    : fits_last && !fits_first ? CHANNELS_LAST
                                               : CHANNELS_UNKNOWN;
    return require_known(op, described_channels(op, 0, only));
}

static Value *to_onnx(Builder *b, Value *x, Channels channels)
{
    return channels == CHANNELS_LAST ? to_channels_first(b, x) : x;
}

static Value *from_onnx(Builder *b, Value *y, Channels channels)
{
    return channels == CHANNELS_LAST ? to_channels_last(b, y) : y;
}

static int height_axis(Channels channels)
{
    return channels == CHANNELS_LAST ? 1 : 2;
}

/* The height's and the width's entries, of a list that has one for each axis of the image. The
 * others must be `neutral`, as all are if the list is absent. */
static int64_t *spatial_pair(const Call *op, const char *name, Channels channels, int64_t neutral)
{
    int64_t *pair = op_new(op, int64_t, 2);
    pair[0] = pair[1] = neutral;
    DimList list = op_dims(op, name);
    if (!op_has(op, name) || !op_require_count(op, name, list.count, 4))
        return pair;
    for (int axis = 0, height = height_axis(channels); axis < 4; axis++) {
        int64_t value = dim_value(list.items[axis]);
        if (axis == height || axis == height + 1)
            pair[axis - height] = value;
        else if (value != neutral)
            op_unsupported(op,
                           "%s has %" PRId64 " for the %s of an %s image, where only %" PRId64
                           " is supported\n  hint: check that it follows the order of the axes",
                           name, value, axis == 0 ? "batch" : "channels",
                           channels == CHANNELS_LAST ? "NHWC" : "NCHW", neutral);
    }
    return pair;
}

/* From top, bottom, left, right to ONNX's order. */
static int64_t *onnx_pads(const Call *op)
{
    int64_t *pads = op_new(op, int64_t, 4);
    DimList list = op_dims(op, "pads");
    for (int i = 0; op_has(op, "pads") && op_require_count(op, "pads", list.count, 4) && i < 4; i++)
        pads[i / 2 + i % 2 * 2] = dim_value(list.items[i]);
    return pads;
}

/* As [out, in, height, width]. With no format of its own it is as TensorFlow or PyTorch has it,
 * whichever the image suggests. */
static Value *onnx_filter(const Call *op, int position, Channels channels)
{
    static const char *const known[] = { "NCHW", "NHWC", "HWCN", "CHWN", NULL };
    const char *format = input_format(op, position);
    format = *format ? format : channels == CHANNELS_LAST ? "HWCN" : "NCHW";
    if (!g_strv_contains(known, format))
        return op_unsupported(op,
                              "the filter's format %s is not supported\n  hint: use NCHW or HWCN",
                              op_quote(op, format));
    Perm perm = { .rank = 4 };
    for (int axis = 0; axis < perm.rank; axis++)
        perm.axes[axis] = (int)(strchr(format, "NCHW"[axis]) - format);
    return ir_transpose(op->b, op->in[position], &perm);
}

static GPtrArray *conv_attrs(const Call *op, Channels channels, int64_t groups)
{
    air_refuse_offsets(op);
    GPtrArray *attrs = with_int(NULL, "group", groups);
    with_ints(attrs, "strides", 2, spatial_pair(op, "strides", channels, 1));
    with_ints(attrs, "dilations", 2, spatial_pair(op, "dilations", channels, 1));
    return with_ints(attrs, "pads", 4, onnx_pads(op));
}

static Value *lower_conv(Builder *b, const Call *op)
{
    Channels channels = described_channels(op, 0, CHANNELS_LAST);
    GPtrArray *attrs = conv_attrs(op, channels, op_count(op, "groups", 1));
    Value *x = to_onnx(b, op->in[0], channels), *filter = onnx_filter(op, 1, channels);
    return from_onnx(b, AS_ONNX(op, "Conv", attrs, x, filter, op->in[2]), channels);
}

/* The filter is [channels * multiplier, 1, h, w], or else [multiplier, channels, h, w]. */
static Value *lower_depthwise(Builder *b, const Call *op)
{
    Channels channels = described_channels(op, 0, CHANNELS_LAST);
    Value *x = to_onnx(b, op->in[0], channels), *filter = onnx_filter(op, 1, channels);
    if (!dim_is(size_of(filter, 1), 1)) {
        if (!ir_require_equal(b, size_of(filter, 1), size_of(x, 1)))
            op_mismatch(op, "the input has %s channels, but the filter has %s",
                        op_dim_text(op, size_of(x, 1)), op_dim_text(op, size_of(filter, 1)));
        filter = insert_axis(b, merge_axes(b, move_axis(b, filter, 1, 0), 0, 2), 1);
    }
    GPtrArray *attrs = conv_attrs(op, channels, op_static(op, size_of(x, 1)));
    return from_onnx(b, AS_ONNX(op, "Conv", attrs, x, filter, op->in[2]), channels);
}

/* input_size is the shape of the result, or all zeros. It settles what the strides leave open, so
 * the most that they allow is computed, and then cut to size. */
static Value *lower_conv_transpose(Builder *b, const Call *op)
{
    int first = signature_find(&op->inputs, "x");
    Channels channels = described_channels(op, first, CHANNELS_LAST);
    Shape asked = op_shape(op, "input_size");
    bool is_sized = false;
    for (int axis = 0; axis < asked.rank; axis++)
        is_sized |= !dim_is(asked.dims[axis], 0);
    if (is_sized && !op_require_count(op, "input_size", asked.rank, 4))
        return NULL;
    int64_t *extra = spatial_pair(op, "output_padding", channels, 0);
    const int64_t *strides = spatial_pair(op, "strides", channels, 1);
    for (int i = 0; is_sized && i < 2; i++)
        extra[i] = MAX(extra[i], MAX(strides[i], 1) - 1);
    GPtrArray *attrs = conv_attrs(op, channels, op_count(op, "groups", 1));
    Value *y = AS_ONNX(op, "ConvTranspose", with_ints(attrs, "output_padding", 2, extra),
                       to_onnx(b, op->in[first], channels), onnx_filter(op, first + 1, channels),
                       op->in[first + 2]);
    y = from_onnx(b, y, channels);
    for (int axis = 0, height = height_axis(channels); is_sized && axis < 4 && !b->error; axis++) {
        Dim most = size_of(y, axis), size = asked.dims[axis];
        int64_t slack = axis == height || axis == height + 1 ? extra[axis - height] : 0;
        if (!ir_require_at_least(b, most, size) ||
            !ir_require_at_least(b, size, dim_sub(most, dim_of(slack))))
            return op_mismatch(op,
                               "input_size is %s, but axis %d of the result can be at most %s, "
                               "and %" PRId64 " less at least",
                               op_shape_text(op, &asked), axis, op_dim_text(op, most), slack);
        y = ir_slice(b, y, axis, dim_of(0), size, 1);
    }
    return y;
}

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
        y = ir_slice(b, y, axis, dim_of(0), size_of(averages, axis), 1);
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

#define CONV_INPUTS "x[4] filter[4] bias? offset_w?:any"
#define CONV_ATTRS "strides pads dilations? data_format? offset_x?"
#define TRANSPOSE_ATTRS CONV_ATTRS " groups? output_padding?"
#define OLD_POOL_ATTRS "ksize strides padding data_format?"
#define POOL_ATTRS "ksize strides padding_mode? pads? data_format? global_pooling? ceil_mode?"
#define RESIZE_ATTRS "align_corners? half_pixel_centers? data_format?"

const OpDef air_image_ops[] = {
    { "Conv2D", 1, FLOATS, CONV_INPUTS, lower_conv, .attrs = CONV_ATTRS " groups?" },
    { "Conv2DTranspose", 1, FLOATS, "input_size:index " CONV_INPUTS, lower_conv_transpose,
      .attrs = TRANSPOSE_ATTRS },
    { "Conv2DTransposeD", 1, FLOATS, CONV_INPUTS, lower_conv_transpose,
      .attrs = "input_size " TRANSPOSE_ATTRS },
    { "DepthwiseConv2D", 1, FLOATS, CONV_INPUTS, lower_depthwise, .attrs = CONV_ATTRS },

    { "AvgPool", 1, FLOATS, "x[4]", lower_average_pool, .attrs = OLD_POOL_ATTRS },
    { "AvgPoolV2", 1, FLOATS, "x[4]", lower_average_pool,
      .attrs = POOL_ATTRS " exclusive? divisor_override?" },
    { "MaxPool", 1, FLOATS | BYTES, "x[4]", lower_max_pool, .attrs = OLD_POOL_ATTRS },
    { "MaxPoolV3", 1, FLOATS | BYTES, "x[4]", lower_max_pool, .attrs = POOL_ATTRS },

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
