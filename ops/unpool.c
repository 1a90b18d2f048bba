/* Operators that put the contents of windows back into an image. */
#include "ops/compose.h"
#include "ops/operands.h"
#include "ops/window.h"

static Value *lower_max_unpool(Builder *b, const Call *op)
{
    Value *x = op->in[0];
    Window window = op_declared_window(op, NULL);
    Shape covered = x->shape;
    for (int i = 0; i < window.rank; i++) {
        const WindowAxis *axis = &window.axes[i];
        Dim last = dim_mul(dim_sub(size_of(x, 2 + i), dim_of(1)), dim_of(axis->stride));
        covered.dims[2 + i] =
            dim_sub(dim_add(last, window_span(axis)), window_padded(axis, dim_of(0)));
    }
    Shape shape = op->in[2] ? op_shape(op, "output_shape") : covered;
    op_require_shape(op, 1, &x->shape);
    if (!op_require_count(op, "output_shape", shape.rank, x->shape.rank))
        return NULL;

    const Shape *indexed = op_follows_onnx_tests(op, 22) ? &covered : &shape;
    Value *indices = merge_axes(b, ir_cast(b, op->in[1], OM2_I64), 0, shape.rank);
    x = scatter_vector(b, FN_COPY, shape_elements(indexed), indices,
                       merge_axes(b, x, 0, shape.rank));
    x = ir_reshape(b, x, indexed);
    for (int axis = 0; axis < shape.rank; axis++)
        x = fit_axis(b, x, axis, shape.dims[axis]);
    return x;
}

/* Adds an axis to `places`[taps, blocks], which number the pixels of the padded image. */
static Value *extend_places(Builder *b, Value *places, const WindowAxis *axis, Dim taps, Dim padded)
{
    Dim span = dim_add(dim_mul(dim_sub(taps, dim_of(1)), dim_of(axis->dilation)), dim_of(1));
    Dim blocks = dim_add(dim_div(dim_sub(padded, span), dim_of(axis->stride)), dim_of(1));
    Shape grid = *SHAPE(dim_of(1), taps, dim_of(1), blocks);
    Value *within = times(b, positions_along(b, &grid, 1), (double)axis->dilation);
    Value *own = ir_add(b, within, times(b, positions_along(b, &grid, 3), (double)axis->stride));
    places = insert_axis(b, insert_axis(b, places, 1), 3);
    places = ir_add(b, ir_mul(b, places, ir_dim(b, padded)), own);
    return merge_axes(b, merge_axes(b, places, 2, 4), 0, 2);
}

static Value *lower_col_to_im(Builder *b, const Call *op)
{
    Value *x = op->in[0], *places = filled(b, OM2_I64, 0, SHAPE(dim_of(1), dim_of(1)));
    Shape image = op_shape(op, "image_shape"), block = op_shape(op, "block_shape"), padded = image;
    int rank = image.rank;
    const int64_t *strides = op_window_list(op, "strides", rank, 1);
    const int64_t *dilations = op_window_list(op, "dilations", rank, 1);
    const int64_t *pads = op_window_list(op, "pads", 2 * rank, 0);
    op_require_count(op, "block_shape", block.rank, rank);
    for (int i = 0; i < rank && !b->error; i++) {
        WindowAxis axis = { 0, strides[i], dilations[i], dim_of(pads[i]), dim_of(pads[rank + i]) };
        padded.dims[i] = window_padded(&axis, image.dims[i]);
        op_require_at_least(op, block.dims[i], dim_of(1), "a block cannot be empty");
        places = extend_places(b, places, &axis, block.dims[i], padded.dims[i]);
    }
    Dim batch = size_of(x, 0), taps = size_of(places, 0);
    Dim channels = op_divide(op, size_of(x, 1), taps, "the size of axis 1");
    if (!op_require_shape(op, 0, SHAPE(batch, size_of(x, 1), size_of(places, 1))))
        return NULL;

    Dim planes = dim_mul(batch, channels);
    x = move_axis(b, ir_reshape(b, x, SHAPE(planes, shape_elements(&places->shape))), 0, 1);
    Value *zeros = filled(b, x->type, 0, SHAPE(shape_elements(&padded), planes));
    Function sum = x->type == OM2_BOOL ? FN_MAX : FN_ADD;
    x = move_axis(b, ir_scatter(b, sum, zeros, merge_axes(b, places, 0, 2), x), 0, 1);
    Shape shape = *SHAPE(batch, channels);
    append_dims(b, &shape, &padded, 0, rank);
    x = ir_reshape(b, x, &shape);
    for (int i = 0; i < rank; i++)
        x = slice_of(b, x, 2 + i, dim_of(pads[i]), image.dims[i]);
    return x;
}

const OpDef unpool_ops[] = {
    { "Col2Im", 18, NUMBERS | BOOLS, "input[3] image_shape:index block_shape:index",
      lower_col_to_im, .attrs = "dilations? pads? strides?" },
    { "MaxUnpool", 9, FLOATS, "X[3..5] I:index output_shape?:index", lower_max_unpool,
      "kernel_shape pads? strides?", .keeps_halves = true },
    { 0 },
};
