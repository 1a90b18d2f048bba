/* AIR's convolutions. */
#include "ops/air/layout.h"

#include <inttypes.h>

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
        y = slice_of(b, y, axis, dim_of(0), size);
    }
    return y;
}

#define CONV_INPUTS "x[4] filter[4] bias? offset_w?:any"
#define CONV_ATTRS "strides pads dilations? data_format? offset_x?"
#define TRANSPOSE_ATTRS CONV_ATTRS " groups? output_padding?"

const OpDef air_conv_ops[] = {
    { "Conv2D", 1, FLOATS, CONV_INPUTS, lower_conv, .attrs = CONV_ATTRS " groups?" },
    { "Conv2DTranspose", 1, FLOATS, "input_size:index " CONV_INPUTS, lower_conv_transpose,
      .attrs = TRANSPOSE_ATTRS },
    { "Conv2DTransposeD", 1, FLOATS, CONV_INPUTS, lower_conv_transpose,
      .attrs = "input_size " TRANSPOSE_ATTRS },
    { "DepthwiseConv2D", 1, FLOATS, CONV_INPUTS, lower_depthwise, .attrs = CONV_ATTRS },
    { 0 },
};
