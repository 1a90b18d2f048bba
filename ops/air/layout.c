#include "ops/air/layout.h"

#include <inttypes.h>

const char *input_format(const Call *op, int position)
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

Channels stated_channels(const Call *op, Channels absent)
{
    return channels_in(op, op_string(op, "data_format", ""), absent);
}

Channels described_channels(const Call *op, int position, Channels absent)
{
    return channels_in(op, input_format(op, position), stated_channels(op, absent));
}

Channels require_known(const Call *op, Channels channels)
{
    if (channels == CHANNELS_UNKNOWN)
        op_invalid(op, "nothing says which axis of its input holds the channels\n"
                       "  hint: set the format of the input's descriptor to NCHW or NHWC");
    return channels;
}

Channels fitting_channels(const Call *op, const Value *vector)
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

Value *to_onnx(Builder *b, Value *x, Channels channels)
{
    return channels == CHANNELS_LAST ? to_channels_first(b, x) : x;
}

Value *from_onnx(Builder *b, Value *y, Channels channels)
{
    return channels == CHANNELS_LAST ? to_channels_last(b, y) : y;
}

int height_axis(Channels channels)
{
    return channels == CHANNELS_LAST ? 1 : 2;
}

int64_t *spatial_pair(const Call *op, const char *name, Channels channels, int64_t neutral)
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

int64_t *onnx_pads(const Call *op)
{
    int64_t *pads = op_new(op, int64_t, 4);
    DimList list = op_dims(op, "pads");
    for (int i = 0; op_has(op, "pads") && op_require_count(op, "pads", list.count, 4) && i < 4; i++)
        pads[i / 2 + i % 2 * 2] = dim_value(list.items[i]);
    return pads;
}
