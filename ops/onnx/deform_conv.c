/* DeformConv: a convolution in which each tap of each window is moved by an offset of its own. */
#include "ops/compose.h"
#include "ops/onnx/products.h"
#include "ops/onnx/sampler.h"
#include "ops/onnx/window.h"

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
    Value *coordinates[MAX_WINDOW_RANK];
    for (int i = 0; i < window->rank; i++) {
        Value *places = ir_cast(b, tap_positions(b, window, outputs, i), x->type);
        coordinates[i] = ir_add(b, places, slice_of(b, offsets, 3, dim_of(i), dim_of(1)));
    }
    Value *samples = sample_pixels(b, x, (Sampling){ LINEAR, ZEROS, false }, coordinates);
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

const OpDef deform_conv_ops[] = {
    { "DeformConv", 19, FLOATS, "X[3..5] W offset B? mask?", lower_deform_conv,
      .attrs = "dilations? group? kernel_shape? offset_group? pads? strides?" },
    { 0 },
};
