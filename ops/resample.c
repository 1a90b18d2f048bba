#include "ops/resample.h"

#include "ops/compose.h"

#include <math.h>

/* Up to this many taps are added one by one, and fuse. More become a reduction. */
enum { MAX_UNROLLED_TAPS = 4 };

/* Both are [taps, outputs]. */
typedef struct Taps {
    Tensor *indices, *weights;
} Taps;

static double nearest(Rounding rounding, double x)
{
    /* A tie is still a tie after the scale has been rounded to f32. */
    const double slack = 1e-6;
    switch (rounding) {
    case HALF_DOWN:
        return ceil(x - 0.5 - slack);
    case HALF_UP:
        return floor(x + 0.5 + slack);
    case DOWN:
        return floor(x);
    default:
        return ceil(x);
    }
}

static double filter_radius(const Filter *filter)
{
    return (filter->interpolation == CUBIC ? 2 : 1) * filter->stretch;
}

/* The triangle, or Keys' cubic. */
static double filter_weight(const Filter *filter, double distance)
{
    double t = fabs(distance) / filter->stretch, a = filter->cubic_a;
    if (filter->interpolation == LINEAR)
        return MAX(1 - t, 0);
    if (t <= 1)
        return ((a + 2) * t - (a + 3)) * t * t + 1;
    return t < 2 ? a * (((t - 5) * t + 8) * t - 4) : 0;
}

static void fill_taps(const Taps *taps, const Filter *filter, int64_t output, double x, double last)
{
    int64_t count = taps->indices->sizes[0], outputs = taps->indices->sizes[1];
    if (filter->interpolation == NEAREST) {
        tensor_set_float(taps->indices, output, CLAMP(nearest(filter->rounding, x), 0, last));
        return;
    }
    double first = floor(x) + 1 - ceil(filter_radius(filter)), total = 0;
    g_autofree double *weights = g_new(double, count);
    for (int64_t i = 0; i < count; i++) {
        double position = first + (double)i, inside = CLAMP(position, 0, last);
        bool excluded = filter->excludes_outside && position != inside;
        weights[i] = excluded ? 0 : filter_weight(filter, position - x);
        total += weights[i];
        tensor_set_float(taps->indices, i * outputs + output, inside);
    }
    for (int64_t i = 0; i < count; i++)
        tensor_set_float(taps->weights, i * outputs + output, total == 0 ? 0 : weights[i] / total);
}

static Value *weighted_sum(Builder *b, Value *x, int axis, const Taps *taps)
{
    Value *indices = ir_constant(b, taps->indices), *weights = ir_constant(b, taps->weights);
    int64_t count = taps->indices->sizes[0];
    int rank = x->shape.rank;
    if (count > MAX_UNROLLED_TAPS) {
        Value *samples = ir_gather(b, x, indices, axis);
        Value *terms = ir_mul(b, samples, align_at(b, weights, axis, rank + 1));
        return drop_axes(b, ir_reduce(b, FN_ADD, terms, AXIS_BIT(axis)), AXIS_BIT(axis));
    }
    Value *sum = NULL;
    for (int64_t i = 0; i < count; i++) {
        Value *samples = ir_gather(b, x, pick(b, indices, 0, dim_of(i)), axis);
        Value *term = ir_mul(b, samples, align_at(b, pick(b, weights, 0, dim_of(i)), axis, rank));
        sum = sum ? ir_add(b, sum, term) : term;
    }
    return sum;
}

Value *resample_axis(Builder *b, Value *x, int axis, const Filter *filter, int64_t count,
                     const float *coordinates)
{
    bool blends = filter->interpolation != NEAREST;
    int64_t sizes[] = { blends ? 2 * (int64_t)ceil(filter_radius(filter)) : 1, count };
    g_autoptr(Tensor) indices = tensor_new(OM2_I64, 2, sizes, NULL);
    g_autoptr(Tensor) weights = blends ? tensor_new(x->type, 2, sizes, NULL) : NULL;
    if (!indices || (blends && !weights))
        return ir_fail(b, COMPILE_ERROR_UNSUPPORTED, "ran out of memory");
    Taps taps = { indices, weights };
    for (int64_t i = 0; i < count; i++)
        fill_taps(&taps, filter, i, coordinates[i], (double)dim_value(size_of(x, axis)) - 1);
    if (blends)
        return weighted_sum(b, x, axis, &taps);
    return ir_gather(b, x, pick(b, ir_constant(b, indices), 0, dim_of(0)), axis);
}
