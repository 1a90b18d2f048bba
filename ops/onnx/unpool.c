/* Operators that put the contents of windows back into an image. */
#include "ops/compose.h"
#include "ops/onnx/window.h"
#include "ops/operands.h"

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

/* Sums x[outer, taps, middle, blocks, inner] into [outer, middle, size, inner], which has the
 * axis's padding. Position q * stride + phase takes a term from block q and from each earlier one
 * that reaches it. */
static Value *overlap_blocks(Builder *b, Value *x, const WindowAxis *axis, Dim span, Dim size)
{
    Dim taps = size_of(x, 1), blocks = size_of(x, 3), stride = dim_of(axis->stride);
    Shape grid = *SHAPE(axis->stride == 1 ? taps : dim_ceil_div(span, stride), size_of(x, 2),
                        dim_ceil_div(size, stride), stride);
    Value *dilation = ir_dim(b, dim_of(axis->dilation)), *zero = like(b, dilation, 0);
    Value *lag =
        times(b, positions_along(b, &grid, 0), axis->stride == 1 ? (double)axis->dilation : 1);
    Value *reach = ir_add(b, times(b, lag, (double)axis->stride), positions_along(b, &grid, 3));
    Value *tap = ir_div(b, reach, dilation), *block = ir_sub(b, positions_along(b, &grid, 2), lag);
    Value *is_tap = ir_binary(b, FN_AND, ir_equal(b, ir_mul(b, tap, dilation), reach),
                              ir_less(b, tap, ir_dim(b, taps)));
    Value *is_real = ir_binary(b, FN_AND, is_tap, is_within(b, block, zero, ir_dim(b, blocks)));

    /* Only the whole is clamped, which seldom disturbs the even spacing of the places. */
    Value *line = ir_add(b, ir_mul(b, tap, ir_dim(b, grid.dims[1])), positions_along(b, &grid, 1));
    Value *places = ir_add(b, ir_mul(b, line, ir_dim(b, blocks)), block);
    x = merge_axes(b, x, 1, 4);
    x = ir_gather(b, x, clamped_index(b, places, size_of(x, 1)), 1);
    x = ir_where(b, insert_axis(b, is_real, 4), x, like(b, x, 0));
    x = fold_axis(b, x->type == OM2_BOOL ? FN_MAX : FN_ADD, x, 1);
    return merge_axes(b, x, 2, 4);
}

static Value *lower_col_to_im(Builder *b, const Call *op)
{
    Value *x = op->in[0];
    Shape image = op_shape(op, "image_shape"), block = op_shape(op, "block_shape");
    Dim one = dim_of(1);
    int rank = image.rank;
    const int64_t *strides = op_window_list(op, "strides", rank, 1);
    const int64_t *dilations = op_window_list(op, "dilations", rank, 1);
    const int64_t *pads = op_window_list(op, "pads", 2 * rank, 0);
    op_require_count(op, "block_shape", block.rank, rank);
    WindowAxis axes[MAX_RANK] = { 0 };
    Shape spans = image, blocks = image;
    for (int i = 0; i < rank && !b->error; i++) {
        axes[i] =
            (WindowAxis){ 0, strides[i], dilations[i], dim_of(pads[i]), dim_of(pads[rank + i]) };
        op_require_at_least(op, block.dims[i], dim_of(1), "a block cannot be empty");
        spans.dims[i] = dim_add(dim_mul(dim_sub(block.dims[i], one), dim_of(dilations[i])), one);
        Dim room = dim_sub(window_padded(&axes[i], image.dims[i]), spans.dims[i]);
        op_require_at_least(op, room, dim_of(0), "a block must fit in the padded image");
        blocks.dims[i] = dim_add(dim_div(room, dim_of(strides[i])), one);
    }
    Dim batch = size_of(x, 0);
    Dim channels = op_divide(op, size_of(x, 1), shape_elements(&block), "the size of axis 1");
    if (b->error || !op_require_shape(op, 0, SHAPE(batch, size_of(x, 1), shape_elements(&blocks))))
        return NULL;

    for (int i = rank - 1; i >= 0; i--) {
        Dim outer = dim_mul(dim_mul(batch, channels), shape_product(&block, 0, i));
        x = ir_reshape(b, x,
                       SHAPE(outer, block.dims[i], shape_product(&blocks, 0, i), blocks.dims[i],
                             shape_product(&image, i + 1, rank)));
        x = overlap_blocks(b, x, &axes[i], spans.dims[i], window_padded(&axes[i], image.dims[i]));
        x = slice_of(b, x, 2, axes[i].pad_before, image.dims[i]);
    }
    Shape shape = *SHAPE(batch, channels);
    append_dims(b, &shape, &image, 0, rank);
    return ir_reshape(b, x, &shape);
}

const OpDef unpool_ops[] = {
    { "Col2Im", 18, NUMBERS | BOOLS, "input[3] image_shape:index block_shape:index",
      lower_col_to_im, .attrs = "dilations? pads? strides?" },
    { "MaxUnpool", 9, FLOATS, "X[3..5] I:index output_shape?:index", lower_max_unpool,
      "kernel_shape pads? strides?", .keeps_halves = true },
    { 0 },
};
