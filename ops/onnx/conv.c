/* Convolution. */
#include "ops/compose.h"
#include "ops/onnx/products.h"
#include "ops/onnx/window.h"

bool op_require_channels(const Call *op, const Value *weights, Dim expected)
{
    Dim channels = size_of(op->in[0], 1);
    if (!ir_require_equal(op->b, channels, expected))
        op_mismatch(op,
                    "input has %s channels, but weights %s need %s\n"
                    "  hint: check that --input_shape lists dimensions as N,C,H,W",
                    op_dim_text(op, channels), op_shape_text(op, &weights->shape),
                    op_dim_text(op, expected));
    return !op->b->error;
}

Value *op_add_bias(const Call *op, Value *y, int bias)
{
    if (bias < 0 || !op->in[bias])
        return y;
    op_require_shape(op, bias, SHAPE(size_of(y, -1)));
    return ir_add(op->b, y, op->in[bias]);
}

Value *op_convolve(const Call *op, Value *x, Value *weights, int bias)
{
    Builder *b = op->b;
    int64_t groups = op_count(op, "group", 1);
    Window window = op_window(op, weights);
    op_require_channels(op, weights, dim_mul(size_of(weights, 1), dim_of(groups)));
    op_divide(op, size_of(weights, 0), dim_of(groups), "the number of filters");
    op_require_window_fits(op, &window);

    Perm perm = { .rank = window.rank + 2 };
    for (int i = 0; i < perm.rank; i++)
        perm.axes[i] = i < window.rank ? i + 2 : perm.rank - 1 - i;
    weights = ir_transpose(b, weights, &perm);
    return op_add_bias(op, ir_conv(b, to_channels_last(b, x), weights, &window, groups), bias);
}

static Value *lower_conv(Builder *b, const Call *op)
{
    return to_channels_first(b, op_convolve(op, op->in[0], op->in[1], 2));
}

const OpDef conv_ops[] = {
    { "Conv", 1, FLOATS, "X[3..5] W B?", lower_conv, .attrs = CONV_ATTRS },
    { 0 },
};
