#include "ops/onnx/resample.h"

#include "ops/compose.h"

/* Up to this many taps are added one by one, and fuse. More become a reduction. */
enum { MAX_UNROLLED_TAPS = 4 };

static Value *nearest(Builder *b, Rounding rounding, Value *x)
{
    /* A tie is still a tie after the scale has been rounded to f32. */
    const double half = 0.5 + 1e-6;
    if (rounding == HALF_DOWN || rounding == HALF_UP)
        x = plus(b, x, rounding == HALF_UP ? half : -half);
    return ir_unary(b, rounding == HALF_UP || rounding == DOWN ? FN_FLOOR : FN_CEIL, x);
}

/* The triangle, or Keys' cubic, at a distance `t`. */
static Value *filter_weight(Builder *b, const Filter *filter, Value *t)
{
    Value *zero = like(b, t, 0), *one = like(b, t, 1);
    if (filter->interpolation == LINEAR)
        return ir_max(b, ir_sub(b, one, t), zero);
    double a = filter->cubic_a;
    Value *near = ir_mul(b, plus(b, times(b, t, a + 2), -(a + 3)), t);
    near = plus(b, ir_mul(b, near, t), 1);
    Value *far = plus(b, ir_mul(b, plus(b, t, -5), t), 8);
    far = times(b, plus(b, ir_mul(b, far, t), -4), a);
    far = ir_where(b, ir_less(b, t, like(b, t, 2)), far, zero);
    return ir_where(b, ir_less(b, one, t), far, near);
}

/* `indices` and `weights` are [taps, outputs]. */
static Value *weighted_sum(Builder *b, Value *x, int axis, Value *indices, Value *weights)
{
    Dim taps = size_of(indices, 0);
    int rank = x->shape.rank;
    if (!dim_is_static(taps) || dim_value(taps) > MAX_UNROLLED_TAPS) {
        Value *samples = ir_gather(b, x, indices, axis);
        Value *terms = ir_mul(b, samples, align_at(b, weights, axis, rank + 1));
        return fold_axis(b, FN_ADD, terms, axis);
    }
    Value *sum = NULL;
    for (int64_t i = 0; i < dim_value(taps); i++) {
        Value *samples = ir_gather(b, x, pick(b, indices, 0, dim_of(i)), axis);
        Value *term = ir_mul(b, samples, align_at(b, pick(b, weights, 0, dim_of(i)), axis, rank));
        sum = sum ? ir_add(b, sum, term) : term;
    }
    return sum;
}

Value *resample_axis(Builder *b, Value *x, int axis, const Filter *filter, Value *coordinates)
{
    Dim size = size_of(x, axis);
    if (filter->interpolation == NEAREST)
        return ir_gather(
            b, x,
            clamped_index(b, nearest(b, filter->rounding, ir_cast(b, coordinates, OM2_F64)), size),
            axis);

    Value *centres = ir_cast(b, coordinates, x->type);
    Value *stretch = ir_cast(b, filter->stretch, x->type);
    Value *radius = ir_unary(b, FN_CEIL, times(b, stretch, filter->interpolation == CUBIC ? 2 : 1));
    Dim reach = ir_measure(b, ir_cast(b, radius, OM2_I64), (Interval){ 1, INT32_MAX });
    Value *offsets = ir_cast(b, insert_axis(b, ir_iota(b, dim_add(reach, reach)), 1), x->type);
    offsets = ir_sub(b, plus(b, offsets, 1), radius);
    Value *positions = ir_add(b, ir_unary(b, FN_FLOOR, centres), offsets);
    Value *indices = clamped_index(b, positions, size);

    Value *distances = ir_unary(b, FN_ABS, ir_sub(b, positions, centres));
    Value *weights = filter_weight(b, filter, ir_div(b, distances, stretch));
    Value *zero = like(b, x, 0);
    if (filter->excludes_outside)
        weights = ir_where(b, ir_equal(b, positions, ir_cast(b, indices, x->type)), weights, zero);
    Value *sums = ir_reduce(b, FN_ADD, weights, AXIS_BIT(0));
    Value *is_void = ir_equal(b, sums, zero);
    return weighted_sum(b, x, axis, indices, ir_where(b, is_void, zero, ir_div(b, weights, sums)));
}
