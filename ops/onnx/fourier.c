/* DFT and STFT. Their last axis holds a real number, or a real and an imaginary part. */
#include "ops/compose.h"
#include "ops/onnx/fft.h"
#include "ops/operands.h"

static Dim half_spectrum(Dim n)
{
    return dim_add(dim_div(n, dim_of(2)), dim_of(1));
}

/* `x`, always with both parts if only the run knows how many it has. */
static Value *read_signal(const Call *op, Value *x)
{
    Dim parts = size_of(x, -1);
    const char *reason = "the last dimension must be 1 for real numbers or 2 for complex ones";
    op_require_at_least(op, parts, dim_of(1), reason);
    op_require_at_least(op, dim_of(2), parts, reason);
    return dim_is_static(parts) ? x : fit_axis(op->b, x, x->shape.rank - 1, dim_of(2));
}

static void require_real(const Call *op, const Value *signal)
{
    op_require_at_least(op, dim_of(1), size_of(signal, -1),
                        "a one-sided transform needs a real input");
}

/* The real signal of length n whose spectrum starts with `x`. The bins that are left out mirror
 * others, which therefore count twice. */
static Value *inverse_of_half(const Call *op, Value *x, Dim n)
{
    Builder *b = op->b;
    Value *bins = ir_iota(b, half_spectrum(n)), *one = like(b, bins, 1);
    Value *is_mirrored = is_within(b, times(b, bins, 2), one, ir_dim(b, n));
    x = fit_axis(b, x, 2, half_spectrum(n));
    x = ir_mul(b, x, plus(b, ir_cast(b, is_mirrored, x->type), 1));
    return slice_of(b, op_fft(op, fit_axis(b, x, 2, n), true), 1, dim_of(0), dim_of(1));
}

static Value *transform_axis(const Call *op, Value *x, int axis)
{
    Builder *b = op->b;
    bool is_inverse = op_flag(op, "inverse", false), is_onesided = op_flag(op, "onesided", false);
    int last = x->shape.rank - 1;
    Dim n = size_of(x, axis);
    if (op->in[1])
        n = op_size(op, "dft_length");
    else if (is_inverse && is_onesided)
        n = dim_sub(dim_add(n, n), dim_of(2));
    if (!op_require_at_least(op, n, dim_of(1), "the length of the transform must be positive"))
        return x;
    x = move_axis(b, x, axis, last);
    Shape shape = x->shape;
    x = merge_axes(b, x, 0, last - 1);
    x = is_inverse && is_onesided ? inverse_of_half(op, x, n)
                                  : op_fft(op, fit_axis(b, x, 2, n), is_inverse);
    if (is_inverse) {
        x = ir_div(b, x, dim_as(b, n, x->type));
    } else if (is_onesided) {
        require_real(op, op->in[0]);
        x = slice_of(b, x, 2, dim_of(0), half_spectrum(n));
    }
    shape.dims[last - 1] = size_of(x, 1);
    shape.dims[last] = size_of(x, 2);
    return move_axis(b, ir_reshape(b, x, &shape), last, axis);
}

static Value *lower_dft(Builder *b, const Call *op)
{
    Value *x = read_signal(op, op->in[0]);
    if (b->error)
        return NULL;
    int rank = x->shape.rank;
    const char *reason = "the axis cannot be the last, which holds the parts of a number";
    if (op_is_known(op, "axis")) {
        int axis = op_axis(op, op->opset < 20 ? 1 : -2, rank);
        return axis == rank - 1 ? op_invalid(op, "%s", reason) : transform_axis(op, x, axis);
    }
    Value *axis = wrap_axis(b, ir_cast(b, op_scalar_input(op, 2), OM2_I64), rank);
    op_require(op, ir_less(b, axis, like(b, axis, rank - 1)), reason);
    Shape signal = x->shape;
    signal.rank--;
    Shape shape = shape_around(b, &signal, axis);
    append_dim(b, &shape, size_of(x, -1));
    x = transform_axis(op, ir_reshape(b, x, &shape), 1);
    Value *is_chosen = ir_equal(b, ir_iota(b, dim_of(signal.rank)), axis);
    shape = measure_shape(b, ir_where(b, is_chosen, ir_dim(b, size_of(x, 1)), ir_dims(b, &signal)));
    append_dim(b, &shape, size_of(x, -1));
    return ir_reshape(b, x, &shape);
}

static Value *lower_stft(Builder *b, const Call *op)
{
    /* PyTorch exports a real signal without the last axis. */
    Value *signal = op->in[0]->shape.rank == 2 ? insert_axis(b, op->in[0], 2) : op->in[0];
    Value *x = read_signal(op, signal), *window = op->in[2];
    Dim samples = size_of(x, 1), step = op_size(op, "frame_step"), one = dim_of(1);
    Dim n = window ? size_of(window, 0) : op->in[3] ? op_size(op, "frame_length") : samples;
    if (window && op->in[3])
        op_require_shape(op, 2, SHAPE(op_size(op, "frame_length")));
    op_require_at_least(op, step, one, "frame_step must be positive");
    op_require_at_least(op, n, one, "the length of a frame must be positive");
    if (!op_require_at_least(op, samples, n, "the signal must be at least as long as a frame"))
        return NULL;
    Shape grid = *SHAPE(dim_add(dim_div(dim_sub(samples, n), step), one), n);
    Value *starts = ir_mul(b, positions_along(b, &grid, 0), ir_dim(b, step));
    Value *frames = ir_gather(b, x, ir_add(b, starts, positions_along(b, &grid, 1)), 1);
    frames = move_axis(b, merge_axes(b, frames, 0, 2), 2, 1);
    Value *y = op_fft(op, window ? ir_mul(b, frames, window) : frames, false);
    if (op_flag(op, "onesided", true)) {
        require_real(op, signal);
        y = slice_of(b, y, 2, dim_of(0), half_spectrum(n));
    }
    return split_axis(b, move_axis(b, y, 1, 2), 0, size_of(x, 0), grid.dims[0]);
}

const OpDef fourier_ops[] = {
    { "DFT", 17, FLOATS, "input[2..] dft_length?:index axis?:index@20..", lower_dft,
      .attrs = "axis?@..19 inverse? onesided?" },
    { "STFT", 17, FLOATS, "signal[2..3] frame_step:index window?[1] frame_length?:index",
      lower_stft, .attrs = "onesided?" },
    { 0 },
};
