/* Weighted sums of the pixels around positions that arrive at run time: GridSample, the grids that
 * feed it, and deformable convolution. */
#include "ops/compose.h"
#include "ops/onnx/products.h"
#include "ops/onnx/resample.h"
#include "ops/onnx/window.h"
#include "ops/operands.h"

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

static Tap tap_at(const Sampler *s, Value *position, Value *weight, Dim size)
{
    Value *inside = apply_border(s, position, dim_as(s->b, size, position->type));
    return (Tap){ clamped_index(s->b, inside, size), weight,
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

static Value *to_pixels(const Sampler *s, Value *normalized, Value *size)
{
    Builder *b = s->b;
    Value *x = linear(b, normalized, 1, 1);
    x = ir_mul(b, x, times(b, span_of(s, size), 0.5));
    return s->aligns_corners ? x : plus(b, x, -0.5);
}

static void find_taps(const Sampler *s, Tap *taps, Value *x, Dim size)
{
    Builder *b = s->b;
    if (s->border != ZEROS && s->interpolation != CUBIC)
        x = apply_border(s, x, dim_as(b, size, x->type));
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
        return ir_gather(b, s->pixels, pick(b, row, row->shape.rank - 1, dim_of(0)), 0);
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
        Value *size = dim_as(b, size_of(x, 2 + i), x->type);
        find_taps(&s, s.taps[i], to_pixels(&s, coordinate, size), size_of(x, 2 + i));
    }
    return to_channels_first(b, interpolate(&s, 0, positions_along(b, &grid->shape, 0)));
}

/* The centres of `count` pixels, where the image reaches from -1 to 1. */
static Value *normalized_centres(const Call *op, Dim count)
{
    Builder *b = op->b;
    Value *index = ir_cast(b, ir_iota(b, count), OM2_F64), *size = dim_as(b, count, OM2_F64);
    bool aligns = op_flag(op, "align_corners", false);
    Value *span = aligns ? ir_max(b, plus(b, size, -1), like(b, size, 1)) : size;
    return plus(b, ir_div(b, linear(b, index, 2, !aligns), span), -1);
}

/* In f64, since the terms often cancel. */
static Value *lower_affine_grid(Builder *b, const Call *op)
{
    Shape size = op_shape(op, "size");
    int spatial = size.rank - 2;
    if (spatial != 2 && spatial != 3)
        return op_invalid(op, "size has %d values, but needs 4 or 5", size.rank);
    op_require_shape(op, 0, SHAPE(size_of(op->in[0], 0), dim_of(spatial), dim_of(spatial + 1)));
    if (!ir_require_equal(b, size_of(op->in[0], 0), size.dims[0]))
        return op_mismatch(op, "theta and size differ in batch size");
    Value *theta = ir_cast(b, op->in[0], OM2_F64);
    for (int i = 0; i < spatial; i++)
        theta = insert_axis(b, theta, 1);
    Value *grid = pick(b, theta, size.rank, dim_of(spatial));
    for (int i = 0; i < spatial; i++) {
        Value *centres = align_at(b, normalized_centres(op, size.dims[2 + i]), 1 + i, size.rank);
        Value *factors = pick(b, theta, size.rank, dim_of(spatial - 1 - i));
        grid = ir_add(b, grid, ir_mul(b, factors, centres));
    }
    return ir_cast(b, grid, op->in[0]->type);
}

enum { IN_X, IN_W, IN_OFFSET, IN_BIAS, IN_MASK };

/* Where each tap of each window lies along `axis` before it is moved: [outputs, taps, 1]. */
static Value *tap_positions(Builder *b, const Window *window, const Shape *outputs, int axis)
{
    const WindowAxis *own = &window->axes[axis];
    Shape grid = *outputs;
    for (int i = 0; i < window->rank; i++)
        append_dim(b, &grid, dim_of(window->axes[i].size));
    Value *starts = times(b, positions_along(b, &grid, axis), (double)own->stride);
    Value *taps = times(b, positions_along(b, &grid, window->rank + axis), (double)own->dilation);
    Value *positions = ir_sub(b, ir_add(b, starts, taps), ir_dim(b, own->pad_before));
    Dim count = shape_product(&grid, window->rank, grid.rank);
    return ir_reshape(b, ir_broadcast(b, positions, &grid),
                      SHAPE(shape_elements(outputs), count, dim_of(1)));
}

/* An input of `count` numbers for each tap, as [images, outputs, taps, count]. */
static Value *per_tap(const Call *op, int position, const Shape *outputs, Dim taps, int count)
{
    Dim batch = size_of(op->in[IN_X], 0), groups = dim_of(op_count(op, "offset_group", 1));
    Shape shape = *SHAPE(batch, dim_mul(dim_mul(groups, taps), dim_of(count)));
    append_dims(op->b, &shape, outputs, 0, outputs->rank);
    op_require_shape(op, position, &shape);
    shape = *SHAPE(dim_mul(batch, groups), taps, dim_of(count), shape_elements(outputs));
    return move_axis(op->b, ir_reshape(op->b, op->in[position], &shape), 3, 1);
}

/* Gives [batch, outputs, taps, channels]. Each group of offsets has an image of its own. */
static Value *deformed_windows(const Call *op, const Window *window, const Shape *outputs, Dim taps)
{
    Builder *b = op->b;
    Value *x = op->in[IN_X];
    Dim batch = size_of(x, 0), groups = dim_of(op_count(op, "offset_group", 1));
    x = split_axis(b, x, 1, groups, op_divide(op, size_of(x, 1), groups, "the number of channels"));
    x = merge_axes(b, x, 0, 2);
    Value *offsets = per_tap(op, IN_OFFSET, outputs, taps, window->rank);
    if (b->error)
        return x;
    Sampler s = { b, LINEAR, ZEROS, .image = &x->shape, .tap_count = 2 };
    s.pixels = merge_axes(b, to_channels_last(b, x), 0, x->shape.rank - 1);
    for (int i = 0; i < window->rank; i++) {
        Value *places = ir_cast(b, tap_positions(b, window, outputs, i), x->type);
        places = ir_add(b, places, slice_of(b, offsets, 3, dim_of(i), dim_of(1)));
        find_taps(&s, s.taps[i], places, size_of(x, 2 + i));
    }
    Value *samples = interpolate(&s, 0, positions_along(b, &offsets->shape, 0));
    if (op->in[IN_MASK])
        samples = ir_mul(b, samples, per_tap(op, IN_MASK, outputs, taps, 1));
    return merge_axes(b, move_axis(b, split_axis(b, samples, 0, batch, groups), 1, 3), 3, 5);
}

/* Once the windows are sampled, it is a convolution along their taps that has one output. */
static Value *lower_deform_conv(Builder *b, const Call *op)
{
    Value *x = op->in[IN_X], *weights = op->in[IN_W];
    Window window = op_window(op, weights);
    if (!op_require_window_fits(op, &window))
        return NULL;
    Shape outputs = { 0 }, shape = *SHAPE(size_of(x, 0));
    for (int i = 0; i < window.rank; i++)
        append_dim(b, &outputs, window_count(&window.axes[i], size_of(x, 2 + i)));
    append_dims(b, &shape, &outputs, 0, outputs.rank);
    append_dim(b, &shape, size_of(weights, 0));
    weights = ir_transpose(b, merge_axes(b, weights, 2, weights->shape.rank), PERM(2, 1, 0));
    Dim taps = size_of(weights, 0);
    Window along_taps = { 2,
                          { { 1, 1, .dilation = 1 }, { op_static(op, taps), 1, .dilation = 1 } } };
    Value *y = ir_conv(b, deformed_windows(op, &window, &outputs, taps), insert_axis(b, weights, 0),
                       &along_taps, op_count(op, "group", 1));
    return to_channels_first(b, op_add_bias(op, ir_reshape(b, y, &shape), IN_BIAS));
}

const OpDef grid_sample_ops[] = {
    { "AffineGrid", 20, FLOATS, "theta[3] size:index", lower_affine_grid,
      .attrs = "align_corners?" },
    { "DeformConv", 19, FLOATS, "X[3..5] W offset B? mask?", lower_deform_conv,
      .attrs = "dilations? group? kernel_shape? offset_group? pads? strides?" },
    { "GridSample", 16, FLOATS, "X[3..5] grid:float", lower_grid_sample,
      .attrs = "align_corners? mode? padding_mode?" },
    { 0 },
};
