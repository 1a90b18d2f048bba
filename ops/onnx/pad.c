/* Operators that extend or crop a tensor at the ends of its axes. */
#include "ops/compose.h"
#include "ops/operands.h"

enum { LONG_RUN = 16 };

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

/* What happens at one end of an axis. At least one of the two is 0. */
typedef struct Margin {
    Dim removed, added;
} Margin;

/* In this form the two cancel in the result's size, whatever the sign of `amount`. */
static Margin margin_of(const Builder *b, Dim amount)
{
    Dim zero = dim_of(0);
    Dim added = known_at_least(b, amount, zero) ? amount : larger_dim(amount, zero);
    return (Margin){ dim_sub(added, amount), added };
}

static Margin measure_margin(Builder *b, Value *amount)
{
    Dim known;
    if (scalar_is_dim(b, amount, &known))
        return margin_of(b, known);
    Value *added = ir_max(b, amount, like(b, amount, 0));
    Dim removed = ir_measure(b, ir_sub(b, added, amount), ANY_SIZE);
    return (Margin){ removed, ir_measure(b, added, ANY_SIZE) };
}

/* Crops first. */
static Value *pad_axis(const Call *op, Value *x, int axis, Margin before, Margin after, Value *fill,
                       PadMode mode)
{
    Builder *b = op->b;
    Dim size = dim_sub(size_of(x, axis), dim_add(before.removed, after.removed));
    if (dim_range(size).high < 0)
        return op_mismatch(op, "the pads remove more than the %s elements of axis %d",
                           op_dim_text(op, size_of(x, axis)), axis);
    x = ir_slice(b, x, axis, before.removed, size, 1);
    if (dim_is(before.added, 0) && dim_is(after.added, 0))
        return x;
    if (mode == PAD_CONSTANT)
        return ir_pad(b, x, fill, axis, before.added, after.added);
    if (dim_is(size, 0))
        return op_mismatch(op, "axis %d is empty, so there is nothing to pad it with", axis);
    Value *positions = ir_iota(b, dim_add(size, dim_add(before.added, after.added)));
    positions = ir_sub(b, positions, ir_dim(b, before.added));
    positions = fold_positions(b, mode, positions, size);
    if (dim_range(shape_product(&x->shape, axis + 1, x->shape.rank)).high >= LONG_RUN)
        return ir_gather(b, x, positions, axis);
    /* Short runs are slow to gather, so only the margins are. */
    Value *first = slice_of(b, positions, 0, dim_of(0), before.added);
    Value *last = slice_of(b, positions, 0, dim_add(before.added, size), after.added);
    first = ir_gather(b, x, first, axis);
    return ir_concat(b, 3, (Value *[]){ first, x, ir_gather(b, x, last, axis) }, axis);
}

static Value *lower_pad(Builder *b, const Call *op)
{
    Value *x = op->in[0], *none = ir_dim(b, dim_of(0));
    int rank = x->shape.rank, count = op_axis_count(op, rank, rank);
    PadMode mode = (PadMode)op_choice(op, "mode", "constant reflect edge wrap");
    const char *name = op->opset < 2 ? "paddings" : "pads";
    ScalarList pads = op_scalars(op, name, OM2_I64);
    if (!op_require_count(op, name, pads.count, 2 * count))
        return NULL;
    Value *fill = op->in[2] ? op_scalar_input(op, 2) : like(b, x, op_float(op, "value", 0));
    Margin margins[MAX_RANK][2];
    for (int end = 0; end < 2; end++) {
        ScalarList amounts = { count, end ? pads.items + count : pads.items };
        for (int axis = 0; axis < rank; axis++)
            margins[axis][end] = measure_margin(b, op_item_for_axis(op, amounts, axis, rank, none));
    }
    for (int axis = 0; axis < rank && !b->error; axis++)
        x = pad_axis(op, x, axis, margins[axis][0], margins[axis][1], fill, mode);
    return x;
}

static Value *lower_center_crop_pad(Builder *b, const Call *op)
{
    Value *x = op->in[0], *zero = like(b, x, 0);
    AxisList axes = op_axes_or_first(op, x->shape.rank, x->shape.rank);
    Shape sizes = op_shape(op, "shape");
    op_require_count(op, "shape", sizes.rank, axes.count);
    for (int i = 0; i < axes.count && !b->error; i++) {
        Margin both = margin_of(b, dim_sub(sizes.dims[i], size_of(x, axes.items[i])));
        Margin before = { dim_div(both.removed, dim_of(2)), dim_div(both.added, dim_of(2)) };
        Margin after = { dim_sub(both.removed, before.removed), dim_sub(both.added, before.added) };
        x = pad_axis(op, x, axes.items[i], before, after, zero, PAD_CONSTANT);
    }
    return x;
}

const OpDef pad_ops[] = {
    { "CenterCropPad", 18, ALL_TYPES, "input_data shape:index", lower_center_crop_pad, "axes?",
      .keeps_halves = true },
    { "Pad", 1, ALL_TYPES, "data pads:index@11.. constant_value?@11.. axes?:index@18..", lower_pad,
      "mode? paddings@..1 pads@2..10 value?@..10", .keeps_halves = true },
    { 0 },
};
