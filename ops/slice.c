/* Operators that cut, join and extend tensors along axes. */
#include "ops/call.h"
#include "ops/compose.h"

/* A bound of a slice, counted from the start and brought into [low, high]. */
static Dim slice_bound(const Call *op, Dim bound, Dim size, int64_t low, Dim high)
{
    Interval range = dim_range(bound);
    if (range.low < 0 && range.high >= 0)
        op_static(op, bound); /* its sign decides what it means */
    if (range.high < 0)
        bound = dim_add(bound, size);
    return dim_min(dim_max(bound, dim_of(low)), high);
}

static Value *slice_axis(const Call *op, Value *x, int axis, Dim start, Dim end, int64_t step)
{
    Dim size = size_of(x, axis);
    Dim high = step > 0 ? size : dim_sub(size, dim_of(1));
    start = slice_bound(op, start, size, 0, high);
    end = slice_bound(op, end, size, step > 0 ? 0 : -1, high);
    Dim span = dim_max(step > 0 ? dim_sub(end, start) : dim_sub(start, end), dim_of(0));
    /* A step past the end takes one element, however large it is. */
    int64_t longest = MAX(dim_range(size).high, 1);
    step = CLAMP(step, -longest, longest);
    Dim count = dim_ceil_div(span, dim_of(ABS(step)));
    if (dim_is(count, 0))
        return ir_slice(op->b, x, axis, dim_of(0), count, 1);
    return ir_slice(op->b, x, axis, start, count, step);
}

static Value *lower_slice(Builder *b, const Call *op)
{
    Value *x = op->in[0];
    DimList starts = op_dims(op, "starts"), ends = op_dims(op, "ends"),
            steps = op_dims(op, "steps");
    AxisList axes = op_axes_or_first(op, starts.count, x->shape.rank);
    op_require_count(op, "starts", starts.count, axes.count);
    op_require_count(op, "ends", ends.count, axes.count);
    if (steps.count > 0)
        op_require_count(op, "steps", steps.count, axes.count);
    for (int i = 0; i < axes.count && !b->error; i++) {
        int64_t step = steps.count > 0 ? op_static(op, steps.items[i]) : 1;
        if (step == 0)
            return op_invalid(op, "the step along axis %d is 0", axes.items[i]);
        x = slice_axis(op, x, axes.items[i], starts.items[i], ends.items[i], step);
    }
    return x;
}

/* Equal parts, except that with num_outputs the last may be smaller. */
static DimList even_parts(const Call *op, Dim size)
{
    int count = op->output_count;
    Dim part = dim_ceil_div(size, dim_of(count));
    if (op_has(op, "num_outputs"))
        op_require_count(op, "the list of outputs", count, (int)op_count(op, "num_outputs", 0));
    else
        op_divide(op, size, dim_of(count), "the size of the axis");
    Dim *parts = op_new(op, Dim, count);
    for (int i = 0; i < count; i++) {
        parts[i] = dim_min(part, size);
        size = dim_sub(size, parts[i]);
    }
    return (DimList){ count, parts };
}

static Value *lower_split(Builder *b, const Call *op)
{
    Value *x = op->in[0];
    int axis = op_axis(op, 0, x->shape.rank);
    Dim size = size_of(x, axis), total = dim_of(0), start = dim_of(0);
    DimList parts = op_dims(op, "split");
    if (parts.count > 0 && op_has(op, "num_outputs"))
        return op_invalid(op, "has both split and num_outputs, but takes only one");
    if (parts.count == 0)
        parts = even_parts(op, size);
    op_require_count(op, "split", parts.count, op->output_count);
    for (int i = 0; i < parts.count; i++) {
        if (dim_range(parts.items[i]).high < 0)
            return op_invalid(op, "split holds the negative size %s",
                              op_dim_text(op, parts.items[i]));
        total = dim_add(total, parts.items[i]);
    }
    if (!ir_require_equal(b, total, size))
        return op_mismatch(op, "the parts add up to %s, but axis %d has size %s",
                           op_dim_text(op, total), axis, op_dim_text(op, size));
    for (int i = 0; i < parts.count && !b->error; i++) {
        op->out[i] = ir_slice(b, x, axis, start, parts.items[i], 1);
        start = dim_add(start, parts.items[i]);
    }
    return op->out[0];
}

static Value *lower_concat(Builder *b, const Call *op)
{
    return ir_concat(b, op->input_count, op->in, op_axis(op, 0, op->in[0]->shape.rank));
}

typedef enum PadMode { PAD_CONSTANT, PAD_REFLECT, PAD_EDGE, PAD_WRAP } PadMode;

/* Brings positions on either side of an axis back into it. */
static Value *fold_positions(Builder *b, PadMode mode, Value *positions, Dim size)
{
    Dim last = dim_sub(size, dim_of(1));
    if (mode == PAD_WRAP)
        return floor_mod(b, positions, ir_dim(b, size));
    if (mode == PAD_EDGE) {
        Value *first = like(b, positions, 0);
        return clamp(b, positions, first, ir_dim(b, last));
    }
    Value *period = ir_dim(b, dim_max(dim_add(last, last), dim_of(1)));
    Value *phase = floor_mod(b, positions, period);
    return ir_min(b, phase, ir_sub(b, period, phase));
}

/* Negative amounts crop, and they do so first. */
static Value *pad_axis(const Call *op, Value *x, int axis, Dim before, Dim after, Value *fill,
                       PadMode mode)
{
    Builder *b = op->b;
    Dim zero = dim_of(0);
    Dim size = dim_add(size_of(x, axis), dim_add(dim_min(before, zero), dim_min(after, zero)));
    if (dim_range(size).high < 0)
        return op_mismatch(op, "the pads remove more than the %s elements of axis %d",
                           op_dim_text(op, size_of(x, axis)), axis);
    x = ir_slice(b, x, axis, dim_sub(zero, dim_min(before, zero)), size, 1);
    before = dim_max(before, zero);
    after = dim_max(after, zero);
    if (dim_is(before, 0) && dim_is(after, 0))
        return x;
    if (mode == PAD_CONSTANT)
        return ir_pad(b, x, fill, axis, before, after);
    if (dim_is(size, 0))
        return op_mismatch(op, "axis %d is empty, so there is nothing to pad it with", axis);
    Value *positions = ir_iota(b, dim_add(size, dim_add(before, after)));
    positions = ir_sub(b, positions, ir_dim(b, before));
    return ir_gather(b, x, fold_positions(b, mode, positions, size), axis);
}

static Value *lower_pad(Builder *b, const Call *op)
{
    Value *x = op->in[0];
    PadMode mode = (PadMode)op_choice(op, "mode", "constant reflect edge wrap");
    AxisList axes = op_axes_or_first(op, x->shape.rank, x->shape.rank);
    DimList pads = op_dims(op, "pads");
    op_require_count(op, "pads", pads.count, 2 * axes.count);
    Value *fill = op->in[2] ? op_scalar_input(op, 2) : like(b, x, op_float(op, "value", 0));
    for (int i = 0; i < axes.count && !b->error; i++)
        x = pad_axis(op, x, axes.items[i], pads.items[i], pads.items[axes.count + i], fill, mode);
    return x;
}

static Value *lower_center_crop_pad(Builder *b, const Call *op)
{
    Value *x = op->in[0], *zero = like(b, x, 0);
    AxisList axes = op_axes_or_first(op, x->shape.rank, x->shape.rank);
    Shape sizes = op_shape(op, "shape");
    op_require_count(op, "shape", sizes.rank, axes.count);
    for (int i = 0; i < axes.count && !b->error; i++) {
        int64_t growth = op_static(op, dim_sub(sizes.dims[i], size_of(x, axes.items[i])));
        x = pad_axis(op, x, axes.items[i], dim_of(growth / 2), dim_of(growth - growth / 2), zero,
                     PAD_CONSTANT);
    }
    return x;
}

const OpDef slice_ops[] = {
    { "CenterCropPad", 18, ALL_TYPES, "input_data shape:index", lower_center_crop_pad, "axes?",
      .keeps_halves = true },
    { "Concat", 4, ALL_TYPES, "inputs*", lower_concat, "axis", .keeps_halves = true },
    { "Pad", 2, ALL_TYPES, "data pads:index@11.. constant_value?@11.. axes?:index@18..", lower_pad,
      "mode? pads@..10 value?@..10", .keeps_halves = true },
    { "Slice", 1, ALL_TYPES,
      "data starts:index@10.. ends:index@10.. axes?:index@10.. steps?:index@10..", lower_slice,
      "starts@..9 ends@..9 axes?@..9", .keeps_halves = true },
    { "Split", 2, ALL_TYPES, "input split?:index@13..", lower_split,
      "axis? split?@..12 num_outputs?@18..", "outputs*", .keeps_halves = true },
    { 0 },
};
