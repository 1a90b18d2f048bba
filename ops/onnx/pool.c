/* Pooling, over windows or over all spatial axes. */
#include "ops/compose.h"
#include "ops/onnx/window.h"

/* With ceil_mode the padding grows to hold a last, partial window, unless that would start past
 * the input. */
static Window pool_window(const Call *op)
{
    Window window = op_window(op, NULL);
    for (int i = 0; i < window.rank && op_flag(op, "ceil_mode", false); i++) {
        WindowAxis *axis = &window.axes[i];
        Dim size = size_of(op->in[0], 2 + i), stride = dim_of(axis->stride);
        Dim one = dim_of(1), span = window_span(axis);
        axis->pad_after = dim_sub(dim_min(dim_add(axis->pad_after, stride), span), one);
        Dim unused = dim_mod(dim_sub(window_padded(axis, size), span), stride);
        if (dim_is_static(unused))
            axis->pad_after = dim_max(dim_sub(axis->pad_after, unused), dim_of(0));
    }
    op_require_window_fits(op, &window);
    return window;
}

/* How many elements each window averages along one axis: made by pooling ones. */
static Value *axis_counts(const Call *op, const Window *window, int number)
{
    Builder *b = op->b;
    WindowAxis axis = window->axes[number];
    Dim size = size_of(op->in[0], 2 + number);
    if (op_flag(op, "count_include_pad", false)) {
        Dim counted = dim_min(axis.pad_after, op_window(op, NULL).axes[number].pad_after);
        size = dim_add(size, dim_add(axis.pad_before, counted));
        axis.pad_before = dim_of(0);
        axis.pad_after = dim_sub(axis.pad_after, counted);
    }
    if (dim_is(window_padded(&axis, dim_of(0)), 0))
        return like(b, op->in[0], (double)axis.size);
    Value *ones = filled(b, op->in[0]->type, 1, SHAPE(dim_of(1), size, dim_of(1)));
    Value *counts = merge_axes(b, ir_pool(b, FN_ADD, ones, &(Window){ 1, { axis } }), 0, 3);
    return align_at(b, counts, 1 + number, window->rank + 2);
}

static Value *window_counts(const Call *op, const Window *window)
{
    Value *counts = like(op->b, op->in[0], 1);
    for (int i = 0; i < window->rank; i++)
        counts = ir_mul(op->b, counts, axis_counts(op, window, i));
    return counts;
}

static Value *lower_average_pool(Builder *b, const Call *op)
{
    Window window = pool_window(op);
    Value *sums = ir_pool(b, FN_ADD, to_channels_last(b, op->in[0]), &window);
    return to_channels_first(b, ir_mul(b, sums, reciprocal(b, window_counts(op, &window))));
}

static double read_exponent(const Call *op)
{
    double p = op->opset < 2 ? op_float(op, "p", 2) : (double)op_count(op, "p", 2);
    if (!(p > 0))
        op_invalid(op, "attribute p must be positive");
    return p;
}

static Value *lower_lp_pool(Builder *b, const Call *op)
{
    Window window = pool_window(op);
    double p = read_exponent(op);
    Value *terms = power(b, ir_unary(b, FN_ABS, to_channels_last(b, op->in[0])), p);
    return to_channels_first(b, power(b, ir_pool(b, FN_ADD, terms, &window), 1 / p));
}

/* From [batch, channels, spatial...] to [batch, channels, output 0, tap 0, output 1, ...]. */
static Value *unfold(Builder *b, Value *x, Value *fill, const Window *window)
{
    for (int i = window->rank - 1; i >= 0; i--) {
        const WindowAxis *axis = &window->axes[i];
        Shape grid = *SHAPE(window_count(axis, size_of(x, 2 + i)), dim_of(axis->size));
        Value *starts = positions_along(b, &grid, 0), *taps = positions_along(b, &grid, 1);
        starts = ir_mul(b, starts, ir_dim(b, dim_of(axis->stride)));
        taps = ir_mul(b, taps, ir_dim(b, dim_of(axis->dilation)));
        x = ir_pad(b, x, fill, 2 + i, axis->pad_before, axis->pad_after);
        x = ir_gather(b, x, ir_add(b, starts, taps), 2 + i);
    }
    return x;
}

/* The flat position of each element of `shape`, perhaps with the spatial axes in reverse order. */
static Value *flat_positions(Builder *b, const Shape *shape, bool column_major)
{
    Perm perm = perm_identity(shape->rank);
    for (int i = 2; column_major && i < shape->rank; i++)
        perm.axes[i] = shape->rank + 1 - i;
    Shape stored = shape_permute(shape, &perm);
    return ir_transpose(b, ir_reshape(b, ir_iota(b, shape_elements(shape)), &stored), &perm);
}

/* Where in the input each window first has its maximum. */
static Value *max_indices(const Call *op, Value *maxima, const Window *window)
{
    Builder *b = op->b;
    Value *x = op->in[0], *nowhere = ir_dim(b, shape_elements(&x->shape));
    AxisSet taps = 0;
    for (int i = 0; i < window->rank; i++) {
        maxima = insert_axis(b, maxima, 3 + 2 * i);
        taps |= AXIS_BIT(3 + 2 * i);
    }
    Value *hits = attains(b, unfold(b, x, like(b, x, 0), window), maxima);
    Value *positions = unfold(b, flat_positions(b, &x->shape, false), nowhere, window);
    Value *first =
        drop_axes(b, ir_reduce(b, FN_MIN, ir_where(b, hits, positions, nowhere), taps), taps);
    if (!op_flag(op, "storage_order", false))
        return first;
    return ir_gather(b, merge_axes(b, flat_positions(b, &x->shape, true), 0, x->shape.rank), first,
                     0);
}

static Value *lower_max_pool(Builder *b, const Call *op)
{
    Window window = pool_window(op);
    Value *maxima =
        to_channels_first(b, ir_pool(b, FN_MAX, to_channels_last(b, op->in[0]), &window));
    if (op_wants(op, 1))
        op->out[1] = max_indices(op, maxima, &window);
    return maxima;
}

static AxisSet spatial_axes(const Call *op)
{
    return axis_range(2, op->in[0]->shape.rank);
}

static Value *lower_global_average_pool(Builder *b, const Call *op)
{
    return mean(b, op->in[0], spatial_axes(op));
}

static Value *lower_global_max_pool(Builder *b, const Call *op)
{
    return ir_reduce(b, FN_MAX, op->in[0], spatial_axes(op));
}

static Value *lower_global_lp_pool(Builder *b, const Call *op)
{
    return lp_norm(b, op->in[0], spatial_axes(op), read_exponent(op));
}

#define POOL_ATTRS "auto_pad? kernel_shape pads? strides? "

const OpDef pool_ops[] = {
    { "AveragePool", 1, FLOATS, "X[3..5]", lower_average_pool,
      .attrs = POOL_ATTRS "count_include_pad? ceil_mode?@10.. dilations?@19.." },
    { "LpPool", 1, FLOATS, "X[3..5]", lower_lp_pool,
      .attrs = POOL_ATTRS "p? ceil_mode?@18.. dilations?@18.." },
    { "MaxPool", 1, FLOATS | BYTES, "X[3..5]", lower_max_pool,
      POOL_ATTRS "storage_order?@8.. ceil_mode?@10.. dilations?@10..",
      .outputs = "Y Indices?@8.." },
    { "GlobalAveragePool", 1, FLOATS, "X[2..]", .lower = lower_global_average_pool },
    { "GlobalLpPool", 1, FLOATS, "X[2..]", lower_global_lp_pool, .attrs = "p?" },
    { "GlobalMaxPool", 1, FLOATS, "X[2..]", .lower = lower_global_max_pool },
    { 0 },
};
