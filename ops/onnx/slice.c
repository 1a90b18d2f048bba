/* Slice.
 *
 * Each bound becomes a cut between two elements, from 0 to the size of the axis. Going forward an
 * index means the cut before its element, and going backward the cut after it.
 */
#include "ops/compose.h"
#include "ops/operands.h"

enum {
    /* An axis is assumed to be at least this long, if a bound reaches so far into it. */
    SHORT_REACH = 4,
    /* Exporters write this, INT32_MAX or INT64_MAX for "to the end". */
    ENDLESS_REACH = 999999999,
};

/* min(reach, size), for a reach of at least 0. */
static Dim limit_reach(Builder *b, Dim reach, Dim size)
{
    if (dim_is_static(size) || !dim_is_static(reach))
        return smaller_dim(reach, size);
    int64_t length = dim_value(reach);
    if (length == 0 || (length <= SHORT_REACH && assume_at_least(b, size, reach)))
        return reach;
    if (length > INT64_MAX / 2 ||
        (length >= ENDLESS_REACH &&
         ir_guard_at_least(b, reach, size, "the axis is longer than a slice to its end allows")))
        return size;
    return smaller_dim(reach, size);
}

static Dim cut_at(Builder *b, Dim index, Dim size, bool backward)
{
    Dim zero = dim_of(0), one = dim_of(1);
    Dim from_start = dim_add(index, dim_of(backward)), from_end = dim_sub(zero, from_start);
    if (assume_at_least(b, index, zero))
        return limit_reach(b, from_start, size);
    if (assume_at_least(b, dim_of(-1), index))
        return dim_sub(size, limit_reach(b, from_end, size));
    Dim wraps = dim_min(dim_max(dim_sub(zero, index), zero), one);
    return dim_min(dim_max(dim_add(from_start, dim_mul(wraps, size)), zero), size);
}

static Value *slice_by_dims(Builder *b, Value *x, int axis, Dim start, Dim end, int64_t step)
{
    Dim size = size_of(x, axis), one = dim_of(1);
    bool backward = step < 0;
    Dim first = cut_at(b, start, size, backward), last = cut_at(b, end, size, backward);
    if (backward && !dim_equal(first, size))
        first = larger_dim(first, smaller_dim(one, size));
    Dim low = backward ? last : first, high = backward ? first : last, span = dim_sub(high, low);
    if (!dim_is(low, 0) && !dim_equal(high, size))
        span = larger_dim(span, dim_of(0));
    /* A step past the end takes one element, however large it is. */
    int64_t longest = CLAMP(dim_range(size).high, 1, (int64_t)1 << 40);
    step = CLAMP(step, -longest, longest);
    Dim count = dim_ceil_div(span, dim_of(ABS(step)));
    if (dim_is(count, 0))
        return slice_of(b, x, axis, dim_of(0), count);
    return ir_slice(b, x, axis, dim_sub(first, dim_of(backward)), count, step);
}

/* `shift` is 1 going backward, and otherwise 0. */
static Value *cut_at_value(Builder *b, Value *index, Value *size, Value *shift)
{
    Value *from_start = ir_where(b, is_negative(b, index), ir_add(b, index, size), index);
    Value *cut = ir_add(b, ir_min(b, from_start, size), shift);
    return clamp(b, cut, like(b, cut, 0), size);
}

static Value *slice_by_values(const Call *op, Value *x, int axis, Value *start, Value *end,
                              Value *step)
{
    Builder *b = op->b;
    op_require(op, ir_cast(b, step, OM2_BOOL), "a step cannot be 0");
    Value *size = ir_dim(b, size_of(x, axis)), *one = like(b, size, 1), *zero = like(b, size, 0);
    Value *backward = is_negative(b, step), *shift = ir_cast(b, backward, OM2_I64);
    Value *first = cut_at_value(b, start, size, shift), *last = cut_at_value(b, end, size, shift);
    first = ir_max(b, first, ir_min(b, shift, size));
    Value *span = ir_sub(b, last, first), *longest = ir_max(b, size, one);
    span = ir_max(b, ir_where(b, backward, ir_unary(b, FN_NEG, span), span), zero);
    Value *bounded = clamp(b, step, ir_unary(b, FN_NEG, longest), longest);
    Value *stride = ir_max(b, ir_unary(b, FN_ABS, bounded), one);
    Dim count = ir_measure(b, ir_div(b, ir_add(b, span, plus(b, stride, -1)), stride), ANY_SIZE);
    if (scalar_is(b, step, 1))
        return slice_of(b, x, axis, ir_measure(b, first, ANY_SIZE), count);
    Value *offsets = ir_mul(b, ir_iota(b, count), bounded);
    return ir_gather(b, x, ir_add(b, offsets, ir_sub(b, first, shift)), axis);
}

static Value *slice_axis(const Call *op, Value *x, int axis, Value *start, Value *end, Value *step)
{
    Builder *b = op->b;
    Dim first, last, stride;
    if (scalar_is(b, step, 0))
        return op_invalid(op, "the step along axis %d is 0", axis);
    if (scalar_is_dim(b, start, &first) && scalar_is_dim(b, end, &last) &&
        scalar_is_dim(b, step, &stride) && dim_is_static(stride))
        return slice_by_dims(b, x, axis, first, last, dim_value(stride));
    return slice_by_values(op, x, axis, start, end, step);
}

static Value *lower_slice(Builder *b, const Call *op)
{
    Value *x = op->in[0];
    ScalarList starts = op_scalars(op, "starts", OM2_I64), ends = op_scalars(op, "ends", OM2_I64);
    ScalarList steps = op_scalars(op, "steps", OM2_I64);
    int rank = x->shape.rank, count = op_axis_count(op, starts.count, rank);
    op_require_count(op, "starts", starts.count, count);
    op_require_count(op, "ends", ends.count, count);
    if (steps.count > 0)
        op_require_count(op, "steps", steps.count, count);
    Value *zero = ir_dim(b, dim_of(0)), *one = ir_dim(b, dim_of(1));
    Value *endless = ir_dim(b, dim_of(INT64_MAX));
    for (int axis = 0; axis < rank && !b->error; axis++) {
        Value *start = op_item_for_axis(op, starts, axis, rank, zero);
        Value *end = op_item_for_axis(op, ends, axis, rank, endless);
        x = slice_axis(op, x, axis, start, end, op_item_for_axis(op, steps, axis, rank, one));
    }
    return x;
}

const OpDef slice_ops[] = {
    { "Slice", 1, ALL_TYPES,
      "data starts:index@10.. ends:index@10.. axes?:index@10.. steps?:index@10..", lower_slice,
      "starts@..9 ends@..9 axes?@..9", .keeps_halves = true },
    { 0 },
};
