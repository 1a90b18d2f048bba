#include "ops/onnx/sampler.h"

#include "ops/compose.h"

enum { MAX_TAPS = 4 };

/* Along one axis, for each point of the grid. */
typedef struct Tap {
    Value *index;  /* always in range */
    Value *weight; /* or NULL for 1 */
    Value *inside; /* or NULL if the border makes no zeros */
} Tap;

typedef struct Sampler {
    Builder *b;
    Sampling how;
    Value *pixels; /* [batch * spatial, channels], or with `planes` the image as a vector */
    Value *planes; /* where each channel starts, or NULL */
    const Shape *image;
    int tap_count;
    Tap taps[MAX_WINDOW_RANK][MAX_TAPS];
} Sampler;

static Value *apply_border(const Sampler *s, Value *x, Value *size)
{
    Builder *b = s->b;
    if (s->how.border == REFLECTED) {
        double low = s->how.aligns_corners ? 0 : -0.5;
        Value *period = times(b, s->how.aligns_corners ? plus(b, size, -1) : size, 2);
        period = ir_max(b, period, like(b, x, 1));
        Value *phase = ir_binary(b, FN_REM, ir_unary(b, FN_ABS, plus(b, x, -low)), period);
        x = plus(b, ir_min(b, phase, ir_sub(b, period, phase)), low);
    }
    Value *first = like(b, x, 0);
    return clamp(b, x, first, plus(b, size, -1));
}

static Tap tap_at(const Sampler *s, Value *position, Value *weight, Dim size)
{
    Value *inside = apply_border(s, position, dim_as(s->b, size, position->type));
    return (Tap){ clamped_index(s->b, inside, size), weight,
                  s->how.border == ZEROS ? ir_equal(s->b, inside, position) : NULL };
}

/* a * x + c */
static Value *linear(Builder *b, Value *x, double a, double c)
{
    return plus(b, times(b, x, a), c);
}

/* Keys' cubic with a = -0.75, at a distance below 1 or, if `far`, from 1 to 2. */
static Value *cubic_weight(Builder *b, Value *t, bool far)
{
    const double a = -0.75;
    Value *sum = far ? linear(b, t, a, -5 * a) : linear(b, t, a + 2, -(a + 3));
    sum = plus(b, ir_mul(b, sum, t), far ? 8 * a : 0);
    return plus(b, ir_mul(b, sum, t), far ? -4 * a : 1);
}

static void find_taps(const Sampler *s, Tap *taps, Value *x, Dim size)
{
    Builder *b = s->b;
    if (s->how.border != ZEROS && s->how.interpolation != CUBIC)
        x = apply_border(s, x, dim_as(b, size, x->type));
    if (s->how.interpolation == NEAREST) {
        taps[0] = tap_at(s, ir_unary(b, FN_ROUND, x), NULL, size);
        return;
    }
    Value *base = ir_unary(b, FN_FLOOR, x), *fraction = ir_sub(b, x, base);
    for (int i = 0; i < s->tap_count; i++) {
        int offset = i + 1 - s->tap_count / 2;
        Value *distance = offset > 0 ? linear(b, fraction, -1, offset) : plus(b, fraction, -offset);
        Value *weight = s->how.interpolation == CUBIC ? cubic_weight(b, distance, i == 0 || i == 3)
                                                      : linear(b, distance, -1, 1);
        taps[i] = tap_at(s, plus(b, base, offset), weight, size);
    }
}

/* Interpolates along `axis` and those after it. `row` numbers the position on those before. */
static Value *interpolate(const Sampler *s, int axis, Value *row)
{
    Builder *b = s->b;
    if (2 + axis == s->image->rank)
        return ir_gather(b, s->pixels,
                         s->planes ? ir_add(b, row, s->planes)
                                   : pick(b, row, row->shape.rank - 1, dim_of(0)),
                         0);
    Value *start = ir_mul(b, row, ir_dim(b, s->image->dims[2 + axis])), *sum = NULL;
    for (int i = 0; i < s->tap_count; i++) {
        const Tap *tap = &s->taps[axis][i];
        Value *term = interpolate(s, axis + 1, ir_add(b, start, tap->index));
        term = tap->weight ? ir_mul(b, term, tap->weight) : term;
        term = tap->inside ? ir_where(b, tap->inside, term, like(b, term, 0)) : term;
        sum = sum ? ir_add(b, sum, term) : term;
    }
    return sum;
}

/* Bringing each pixel's channels together pays only if they then fill vectors, and are read. One
 * image needs no copy for that, and a computed one may lie so already. */
static bool should_read_planes(const Sampler *s, const Value *x, const Shape *points)
{
    Dim reads = shape_product(points, 1, points->rank);
    for (int axis = 2; axis < x->shape.rank; axis++)
        reads = dim_mul(reads, dim_of(s->tap_count));
    bool is_sparse = dim_range(dim_sub(shape_product(&x->shape, 2, x->shape.rank), reads)).low > 0;
    return x->type == OM2_F64 || (is_sparse && !x->node && !dim_is(size_of(x, 0), 1));
}

Value *sample_pixels(Builder *b, Value *x, Sampling sampling, Value *const *coordinates)
{
    static const int tap_counts[] = { [NEAREST] = 1, [LINEAR] = 2, [CUBIC] = MAX_TAPS };
    if (b->error)
        return x;
    int rank = x->shape.rank;
    Sampler s = { b, sampling, .image = &x->shape,
                  .tap_count = tap_counts[sampling.interpolation] };
    Value *images = positions_along(b, &coordinates[0]->shape, 0);
    if (should_read_planes(&s, x, &coordinates[0]->shape)) {
        s.pixels = merge_axes(b, x, 0, rank);
        s.planes =
            ir_mul(b, ir_iota(b, size_of(x, 1)), ir_dim(b, shape_product(&x->shape, 2, rank)));
        images = ir_mul(b, images, ir_dim(b, size_of(x, 1)));
    } else {
        s.pixels = merge_axes(b, to_channels_last(b, x), 0, rank - 1);
    }
    for (int i = 0; i < rank - 2; i++)
        find_taps(&s, s.taps[i], coordinates[i], size_of(x, 2 + i));
    return interpolate(&s, 0, images);
}
