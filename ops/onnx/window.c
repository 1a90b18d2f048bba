#include "ops/onnx/window.h"

#include "ops/compose.h"
#include "ops/sizes.h"

#include <inttypes.h>

AutoPad op_auto_pad(const Call *op)
{
    return (AutoPad)op_choice(op, "auto_pad", "NOTSET SAME_UPPER SAME_LOWER VALID");
}

static int64_t bounded(const Call *op, const char *name, Dim dim, int64_t least)
{
    int64_t value = op_static(op, dim);
    if (value >= least && value <= INT32_MAX)
        return value;
    op_invalid(op, "%s holds %" PRId64 ", but its values must be from %" PRId64 " to 2^31 - 1",
               name, value, least);
    return least;
}

const int64_t *op_window_list(const Call *op, const char *name, int count, int64_t least)
{
    DimList list = op_dims(op, name);
    bool given = list.count > 0 && op_require_count(op, name, list.count, count);
    int64_t *values = op_new(op, int64_t, count);
    for (int i = 0; i < count; i++)
        values[i] = given ? bounded(op, name, list.items[i], least) : least;
    return values;
}

Window op_declared_window(const Call *op, const Value *weights)
{
    int rank = op->in[0]->shape.rank - 2;
    bool has_kernel = op_dims(op, "kernel_shape").count > 0;
    const int64_t *sizes = op_window_list(op, "kernel_shape", rank, 1);
    const int64_t *strides = op_window_list(op, "strides", rank, 1);
    const int64_t *dilations = op_window_list(op, "dilations", rank, 1);
    const int64_t *pads = op_window_list(op, "pads", 2 * rank, 0);
    if (!weights && !has_kernel)
        op_require_count(op, "kernel_shape", 0, rank);
    if (weights && weights->shape.rank != rank + 2)
        op_mismatch(op, "the input has rank %d, but the weights have rank %d", rank + 2,
                    weights->shape.rank);

    Window window = { .rank = rank };
    for (int i = 0; i < rank; i++) {
        int64_t size = weights ? bounded(op, "the kernel", size_of(weights, 2 + i), 1) : sizes[i];
        if (has_kernel && size != sizes[i])
            op_mismatch(op, "kernel_shape has %" PRId64 " where the weights have %" PRId64,
                        sizes[i], size);
        window.axes[i] =
            (WindowAxis){ size, strides[i], dilations[i], dim_of(pads[i]), dim_of(pads[rank + i]) };
    }
    return window;
}

void window_share_padding(WindowAxis *axis, Dim total, AutoPad mode)
{
    total = larger_dim(total, dim_of(0));
    Dim half = dim_div(total, dim_of(2));
    axis->pad_before = mode == PADS_SAME_UPPER ? half : dim_sub(total, half);
    axis->pad_after = dim_sub(total, axis->pad_before);
}

Window op_window(const Call *op, const Value *weights)
{
    Window window = op_declared_window(op, weights);
    AutoPad mode = op_auto_pad(op);
    for (int i = 0; mode != PADS_AS_GIVEN && i < window.rank; i++) {
        WindowAxis *axis = &window.axes[i], declared = *axis;
        Dim size = size_of(op->in[0], 2 + i), stride = dim_of(axis->stride);
        Dim last_start = dim_mul(dim_sub(dim_ceil_div(size, stride), dim_of(1)), stride);
        Dim total = dim_sub(dim_add(last_start, window_span(axis)), size);
        window_share_padding(axis, mode == PADS_NONE ? dim_of(0) : total, mode);

        bool agree = dim_equal(axis->pad_before, declared.pad_before) &&
                     dim_equal(axis->pad_after, declared.pad_after);
        if (!agree && !dim_is(window_padded(&declared, dim_of(0)), 0))
            op_invalid(op,
                       "pads and auto_pad ask for different padding\n  hint: remove one of them");
    }
    return window;
}

bool op_require_window_fits(const Call *op, const Window *window)
{
    for (int i = 0; i < window->rank; i++) {
        const WindowAxis *axis = &window->axes[i];
        Dim padded = window_padded(axis, size_of(op->in[0], 2 + i));
        if (dim_range(dim_sub(padded, window_span(axis))).high < 0)
            op_mismatch(op,
                        "the kernel spans %s elements of axis %d, "
                        "which has only %s with its padding\n"
                        "  hint: give the model a larger input, and check that --input_shape lists "
                        "dimensions as N,C,H,W",
                        op_dim_text(op, window_span(axis)), 2 + i, op_dim_text(op, padded));
    }
    return !op->b->error;
}
