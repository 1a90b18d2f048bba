/* GridSample: a weighted sum of the pixels around positions that arrive at run time. */
#include "ops/call.h"
#include "ops/compose.h"
#include "ops/resample.h"

enum { MAX_TAPS = 4 };

typedef enum Border { ZEROS, CLAMPED, REFLECTED } Border;

/* Along one axis, for each point of the grid. */
typedef struct Tap {
    Value *index;  /* always in range */
    Value *weight; /* or NULL for 1 */
    Value *inside; /* or NULL if the border makes no zeros */
} Tap;

typedef struct Sampler {
    Builder *b;
    Interpolation interpolation;
    Border border;
    bool aligns_corners;
    Value *pixels; /* [batch * spatial, channels] */
    const Shape *image;
    int tap_count;
    Tap taps[MAX_WINDOW_RANK][MAX_TAPS];
} Sampler;

/* a * x + c */
static Value *linear(Builder *b, Value *x, double a, double c)
{
    Value *scaled = ir_mul(b, x, like(b, x, a));
    return ir_add(b, scaled, like(b, x, c));
}

/* From one edge of the image to the other. */
static Value *span_of(const Sampler *s, Value *size)
{
    return s->aligns_corners ? plus(s->b, size, -1) : size;
}

static Value *apply_border(const Sampler *s, Value *x, Value *size)
{
    Builder *b = s->b;
    if (s->border == REFLECTED) {
        double low = s->aligns_corners ? 0 : -0.5;
        Value *period = times(b, span_of(s, size), 2);
        period = ir_max(b, period, like(b, x, 1));
        Value *phase = ir_binary(b, FN_REM, ir_unary(b, FN_ABS, plus(b, x, -low)), period);
        x = plus(b, ir_min(b, phase, ir_sub(b, period, phase)), low);
    }
    Value *first = like(b, x, 0);
    return clamp(b, x, first, plus(b, size, -1));
}

static Tap tap_at(const Sampler *s, Value *position, Value *weight, Value *size)
{
    Value *inside = apply_border(s, position, size);
    return (Tap){ ir_cast(s->b, inside, OM2_I64), weight,
                  s->border == ZEROS ? ir_equal(s->b, inside, position) : NULL };
}

/* Keys' cubic with a = -0.75, at a distance below 1 or, if `far`, from 1 to 2. */
static Value *cubic_weight(Builder *b, Value *t, bool far)
{
    const double a = -0.75;
    Value *sum = far ? linear(b, t, a, -5 * a) : linear(b, t, a + 2, -(a + 3));
    sum = linear(b, ir_mul(b, sum, t), 1, far ? 8 * a : 0);
    return linear(b, ir_mul(b, sum, t), 1, far ? -4 * a : 1);
}

static void find_taps(const Sampler *s, Tap *taps, Value *normalized, Value *size)
{
    Builder *b = s->b;
    Value *x = linear(b, normalized, 1, 1);
    x = ir_mul(b, x, times(b, span_of(s, size), 0.5));
    x = s->aligns_corners ? x : plus(b, x, -0.5);
    if (s->border != ZEROS && s->interpolation != CUBIC)
        x = apply_border(s, x, size);
    if (s->interpolation == NEAREST) {
        taps[0] = tap_at(s, ir_unary(b, FN_ROUND, x), NULL, size);
        return;
    }
    Value *base = ir_unary(b, FN_FLOOR, x), *fraction = ir_sub(b, x, base);
    for (int i = 0; i < s->tap_count; i++) {
        int offset = i + 1 - s->tap_count / 2;
        Value *distance =
            offset > 0 ? linear(b, fraction, -1, offset) : linear(b, fraction, 1, -offset);
        Value *weight = s->interpolation == CUBIC ? cubic_weight(b, distance, i == 0 || i == 3)
                                                  : linear(b, distance, -1, 1);
        taps[i] = tap_at(s, linear(b, base, 1, offset), weight, size);
    }
}

/* Interpolates along `axis` and those after it. `row` numbers the position on those before. */
static Value *interpolate(const Sampler *s, int axis, Value *row)
{
    Builder *b = s->b;
    if (2 + axis == s->image->rank)
        return ir_gather(b, s->pixels, drop_axes(b, row, AXIS_BIT(s->image->rank - 1)), 0);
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

static Value *lower_grid_sample(Builder *b, const Call *op)
{
    Value *x = op->in[0], *grid = ir_cast(b, op->in[1], x->type);
    int rank = x->shape.rank, spatial = rank - 2;
    Shape expected = *SHAPE(size_of(x, 0));
    for (int i = 0; i < spatial; i++)
        append_dim(b, &expected, size_of(grid, 1 + i));
    append_dim(b, &expected, dim_of(spatial));
    op_require_shape(op, 1, &expected);

    static const Interpolation modes[] = { LINEAR, NEAREST, CUBIC };
    const char *names = op->opset < 20 ? "bilinear nearest bicubic" : "linear nearest cubic";
    Sampler s = { .b = b,
                  .image = &x->shape,
                  .interpolation = modes[op_choice(op, "mode", names)] };
    s.border = (Border)op_choice(op, "padding_mode", "zeros border reflection");
    s.aligns_corners = op_flag(op, "align_corners", false);
    s.tap_count = s.interpolation == NEAREST ? 1 : s.interpolation == LINEAR ? 2 : MAX_TAPS;
    s.pixels = merge_axes(b, to_channels_last(b, x), 0, rank - 1);
    for (int i = 0; i < spatial; i++) {
        /* The grid lists coordinates from the innermost axis out. */
        Value *coordinate = ir_slice(b, grid, rank - 1, dim_of(spatial - 1 - i), dim_of(1), 1);
        find_taps(&s, s.taps[i], coordinate, dim_as(b, size_of(x, 2 + i), x->type));
    }
    return to_channels_first(b, interpolate(&s, 0, positions_along(b, &grid->shape, 0)));
}

const OpDef grid_sample_ops[] = {
    { "GridSample", 16, FLOATS, "X[3..5] grid:float", lower_grid_sample,
      .attrs = "align_corners? mode? padding_mode?" },
    { 0 },
};
