/* The tables of signal processing: windows and mel filters. They are worked out in f64. */
#include "ops/compose.h"
#include "ops/operands.h"

static Value *as_output(const Call *op, Value *x)
{
    return ir_cast(op->b, x, op_element_type(op, "output_datatype", OM2_F32, NUMBERS));
}

static Value *count_up(Builder *b, Dim count)
{
    return ir_cast(b, ir_iota(b, count), OM2_F64);
}

/* a0 - a1 cos(t) + a2 cos(2t), over one period. */
static Value *cosine_window(const Call *op, double a0, double a1, double a2)
{
    Builder *b = op->b;
    Dim size = op_size(op, "size");
    op_require_at_least(op, size, dim_of(0), "a size cannot be negative");
    Value *period = plus(b, dim_as(b, size, OM2_F64), op_flag(op, "periodic", true) ? 0 : -1);
    Value *angles = ir_div(b, times(b, count_up(b, size), 2 * G_PI), period);
    Value *sum = times(b, ir_unary(b, FN_COS, angles), -a1);
    if (a2 != 0)
        sum = ir_add(b, sum, times(b, ir_unary(b, FN_COS, times(b, angles, 2)), a2));
    return as_output(op, plus(b, sum, a0));
}

static Value *lower_hann(Builder *b, const Call *op)
{
    (void)b;
    return cosine_window(op, 0.5, 0.5, 0);
}

static Value *lower_hamming(Builder *b, const Call *op)
{
    (void)b;
    return cosine_window(op, 25.0 / 46, 21.0 / 46, 0);
}

static Value *lower_blackman(Builder *b, const Call *op)
{
    (void)b;
    return cosine_window(op, 0.42, 0.5, 0.08);
}

enum { MEL_CORNER_HERTZ = 700 };

static Value *number_input(const Call *op, int position)
{
    return ir_cast(op->b, op_scalar_input(op, position), OM2_F64);
}

/* Mels, but for a factor that would cancel. */
static Value *to_pitch(Builder *b, Value *hertz)
{
    return ir_unary(b, FN_LOG1P, ir_div(b, hertz, like(b, hertz, MEL_CORNER_HERTZ)));
}

/* The bins at which the triangles start, peak and end. */
static Value *mel_corners(const Call *op, Dim count, Dim length)
{
    Builder *b = op->b;
    Value *lowest = number_input(op, 3), *low = to_pitch(b, lowest);
    Value *range = ir_sub(b, to_pitch(b, number_input(op, 4)), low);
    Value *rise = ir_mul(b, count_up(b, count), ir_div(b, range, dim_as(b, count, OM2_F64)));
    /* From the lowest frequency itself, so that the first corner is exact. */
    Value *hertz = ir_mul(b, plus(b, lowest, MEL_CORNER_HERTZ), ir_unary(b, FN_EXPM1, rise));
    Value *scaled = ir_mul(b, ir_add(b, lowest, hertz), plus(b, dim_as(b, length, OM2_F64), 1));
    return ir_unary(b, FN_FLOOR, ir_div(b, scaled, number_input(op, 2)));
}

static Value *lower_mel_weight_matrix(Builder *b, const Call *op)
{
    Dim bands = op_size(op, "num_mel_bins"), length = op_size(op, "dft_length");
    op_require_at_least(op, dim_min(bands, length), dim_of(0), "a size cannot be negative");
    Value *corners = mel_corners(op, dim_add(bands, dim_of(2)), length);
    Value *start = slice_of(b, corners, 0, dim_of(0), bands);
    Value *peak = slice_of(b, corners, 0, dim_of(1), bands);
    Value *end = slice_of(b, corners, 0, dim_of(2), bands);
    Value *bins = insert_axis(b, count_up(b, dim_add(dim_div(length, dim_of(2)), dim_of(1))), 1);
    Value *foot = ir_where(b, ir_less(b, bins, peak), start, end);
    Value *slope = ir_div(b, ir_sub(b, bins, foot), ir_sub(b, peak, foot));
    Value *is_inside = is_within(b, bins, start, end), *zero = like(b, bins, 0);
    slope = ir_where(b, is_inside, ir_unary(b, FN_ABS, slope), zero);
    Value *is_peak = ir_equal(b, bins, peak);
    return as_output(op, ir_where(b, is_peak, like(b, bins, 1), slope));
}

#define WINDOW_ATTRS "output_datatype? periodic?"

const OpDef signal_ops[] = {
    { "BlackmanWindow", 17, NUMBERS, "size:index", lower_blackman, .attrs = WINDOW_ATTRS },
    { "HammingWindow", 17, NUMBERS, "size:index", lower_hamming, .attrs = WINDOW_ATTRS },
    { "HannWindow", 17, NUMBERS, "size:index", lower_hann, .attrs = WINDOW_ATTRS },
    { "MelWeightMatrix", 17, NUMBERS,
      "num_mel_bins:index dft_length:index sample_rate:index lower_edge_hertz:float "
      "upper_edge_hertz:float",
      lower_mel_weight_matrix, .attrs = "output_datatype?" },
    { 0 },
};
