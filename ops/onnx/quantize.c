/* Linear quantisation, and products of quantised tensors, which are summed exactly in i32. */
#include "ops/compose.h"
#include "ops/onnx/cast.h"
#include "ops/onnx/products.h"

enum {
    QUANTIZED =
        BYTES | TYPE_BIT(OM2_I16) | TYPE_BIT(OM2_U16) | (SMALL_TYPES & ~TYPE_BIT(OM2_F8E8M0))
};

static bool is_single(const Value *value)
{
    return dim_is(shape_elements(&value->shape), 1);
}

/* A scale or zero point for the whole of `x`, or for each position along `axis`. */
static Value *per_axis(const Call *op, int position, const Value *x, int axis)
{
    if (is_single(op->in[position]))
        return op_scalar_input(op, position);
    op_require_shape(op, position, SHAPE(size_of(x, axis)));
    return align_at(op->b, op->in[position], axis, x->shape.rank);
}

static Value *per_block(const Call *op, int position, int axis, Dim block)
{
    Builder *b = op->b;
    Shape shape = op->in[0]->shape;
    Dim size = shape.dims[axis];
    shape.dims[axis] = dim_ceil_div(size, block);
    op_require_shape(op, position, &shape);
    Value *blocks = insert_axis(b, op->in[position], axis + 1);
    if (b->error)
        return blocks;
    shape = blocks->shape;
    shape.dims[axis + 1] = block;
    blocks = merge_axes(b, ir_broadcast(b, blocks, &shape), axis, axis + 2);
    return ir_slice(b, blocks, axis, dim_of(0), size, 1);
}

/* A scale or zero point of QuantizeLinear or DequantizeLinear, as an f32 that lines up with x. */
static Value *parameter(const Call *op, int position)
{
    Value *value = op->in[position], *x = op->in[0];
    if (!value)
        return NULL;
    if (is_single(value))
        value = op_scalar_input(op, position);
    else if (op_int(op, "block_size", 0) == 0)
        value = per_axis(op, position, x, op_axis(op, 1, x->shape.rank));
    else
        value = per_block(op, position, op_axis(op, 1, x->shape.rank),
                          dim_of(op_count(op, "block_size", 0)));
    return ir_cast(op->b, value, OM2_F32);
}

/* Ties round to even before the zero point is added, and the cast saturates. */
static Value *quantize(Builder *b, Value *scaled, Value *zero_point, Om2Type type)
{
    Value *rounded = ir_unary(b, FN_ROUND, scaled);
    if (zero_point)
        rounded = ir_add(b, rounded, ir_cast(b, zero_point, rounded->type));
    return cast_saturating(b, rounded, type);
}

static Value *round_to(Builder *b, Value *x, Om2Type precision)
{
    return ir_cast(b, ir_cast(b, x, precision), precision == OM2_F64 ? OM2_F64 : OM2_F32);
}

static Value *lower_quantize(Builder *b, const Call *op)
{
    Om2Type usual = op->in[2] ? op->in[2]->type : OM2_U8, scale_type = op->in[1]->type;
    Om2Type type = op_element_type(op, "output_dtype", usual, QUANTIZED);
    if (op->in[2] && type != usual)
        return op_invalid(op, "output_dtype is %s, but the zero point is %s", om2_type_name(type),
                          om2_type_name(usual));
    bool saturates = op_flag(op, "saturate", true);
    Om2Type precision = op_element_type(op, "precision",
                                        type_in(scale_type, FLOATS) ? scale_type : OM2_F32, FLOATS);
    Value *x = round_to(b, op->in[0], precision);
    Value *scale = round_to(b, parameter(op, 1), precision);
    Value *scaled = round_to(b, ir_div(b, x, scale), precision);
    Value *zero_point = parameter(op, 2);
    if (!type_in(type, SMALL_FLOATS))
        return quantize(b, scaled, zero_point, type);
    if (zero_point)
        scaled = ir_add(b, scaled, ir_cast(b, zero_point, scaled->type));
    return saturates ? cast_saturating(b, scaled, type) : ir_cast(b, scaled, type);
}

static Value *lower_dequantize(Builder *b, const Call *op)
{
    Value *x = ir_cast(b, op->in[0], OM2_F32), *zero_point = parameter(op, 2);
    x = zero_point ? ir_sub(b, x, zero_point) : x;
    Om2Type type = op_element_type(op, "output_dtype", small_type_carrier(op->in[1]->type), FLOATS);
    return ir_cast(b, ir_mul(b, x, parameter(op, 1)), type);
}

static Value *lower_dynamic_quantize(Builder *b, const Call *op)
{
    Value *x = op->in[0], *zero = like(b, x, 0);
    AxisSet all = axis_range(0, x->shape.rank);
    Value *low = ir_min(b, drop_axes(b, ir_reduce(b, FN_MIN, x, all), all), zero);
    Value *high = ir_max(b, drop_axes(b, ir_reduce(b, FN_MAX, x, all), all), zero);
    Value *range = ir_sub(b, high, low), *step = ir_div(b, range, like(b, x, UINT8_MAX));
    Value *all_zero = ir_equal(b, range, zero);
    Value *scale = ir_where(b, all_zero, like(b, x, 1), step);
    op->out[1] = scale;
    op->out[2] = quantize(b, ir_unary(b, FN_NEG, ir_div(b, low, scale)), NULL, OM2_U8);
    return quantize(b, ir_div(b, x, scale), op->out[2], OM2_U8);
}

/* Which operand of a product a parameter belongs to, and so the axis along which it may vary. */
typedef enum Side { LEFT_MATRIX, RIGHT_MATRIX, IMAGE, FILTERS } Side;

static Value *product_parameter(const Call *op, int position, const Value *x, Side side)
{
    Value *value = op->in[position];
    if (side == IMAGE || is_single(value) || x->shape.rank < 2)
        return op_scalar_input(op, position);
    if (side == FILTERS)
        return per_axis(op, position, x, 0);
    int kept = x->shape.rank - (side == LEFT_MATRIX ? 2 : 1);
    if (value->shape.rank == 1)
        return per_axis(op, position, x, kept);
    Shape shape = x->shape;
    shape.dims[side == LEFT_MATRIX ? kept + 1 : kept - 1] = dim_of(1);
    op_require_broadcast(op, position, value, &shape);
    return value;
}

/* An operand minus its zero point, in i32. */
static Value *centered(const Call *op, int operand, int zero_point, Side side)
{
    Builder *b = op->b;
    Value *x = ir_cast(b, op->in[operand], OM2_I32);
    if (!op->in[zero_point])
        return x;
    if (op->in[zero_point]->type != op->in[operand]->type)
        return op_mismatch(op,
                           "input %s must have the type of %s\n  hint: quantise the model again",
                           op_input_text(op, zero_point), op_input_text(op, operand));
    return ir_sub(b, x, ir_cast(b, product_parameter(op, zero_point, x, side), OM2_I32));
}

static Value *lower_matmul_integer(Builder *b, const Call *op)
{
    (void)b;
    Value *x = centered(op, 0, 2, LEFT_MATRIX);
    return op_matmul(op, x, centered(op, 1, 3, RIGHT_MATRIX));
}

static Value *lower_conv_integer(Builder *b, const Call *op)
{
    Value *x = centered(op, 0, 2, IMAGE);
    return to_channels_first(b, op_convolve(op, x, centered(op, 1, 3, FILTERS), -1));
}

/* Inputs 6 and 7 are the output's scale and zero point. */
static Value *requantize(const Call *op, Value *sums, Value *left_scale, Value *right_scale)
{
    Builder *b = op->b;
    Value *scale = ir_mul(b, left_scale, right_scale);
    scale = ir_div(b, scale, op_scalar_input(op, 6));
    Value *scaled = ir_mul(b, ir_cast(b, sums, scale->type), scale);
    return quantize(b, scaled, op_scalar_input(op, 7), op->in[7]->type);
}

static Value *lower_qlinear_matmul(Builder *b, const Call *op)
{
    Value *x = centered(op, 0, 2, LEFT_MATRIX), *y = centered(op, 3, 5, RIGHT_MATRIX);
    Value *left_scale = product_parameter(op, 1, x, LEFT_MATRIX);
    Value *right_scale = product_parameter(op, 4, y, RIGHT_MATRIX);
    /* A vector operand has no axis in the product, so the other's scales must not have one. */
    if (y->shape.rank == 1 && left_scale->shape.rank > 0)
        left_scale = drop_axes(b, left_scale, AXIS_BIT(left_scale->shape.rank - 1));
    if (x->shape.rank == 1 && right_scale->shape.rank > 1)
        right_scale = drop_axes(b, right_scale, AXIS_BIT(right_scale->shape.rank - 2));
    return requantize(op, op_matmul(op, x, y), left_scale, right_scale);
}

static Value *lower_qlinear_conv(Builder *b, const Call *op)
{
    Value *x = centered(op, 0, 2, IMAGE), *weights = centered(op, 3, 5, FILTERS);
    Value *sums = op_convolve(op, x, weights, 8);
    Value *image_scale = op_scalar_input(op, 1);
    Value *filter_scales = per_axis(op, 4, sums, MAX(sums->shape.rank - 1, 0));
    return to_channels_first(b, requantize(op, sums, image_scale, filter_scales));
}

const OpDef quantize_ops[] = {
    { "QuantizeLinear", 10, QUANTIZED, "x:number y_scale:any y_zero_point?", lower_quantize,
      "axis?@13.. saturate?@19.. block_size?@21.. output_dtype?@21.. precision?@23..",
      .keeps_halves = true },
    { "DequantizeLinear", 10, QUANTIZED | TYPE_BIT(OM2_I32), "x x_scale:scale x_zero_point?",
      lower_dequantize, "axis?@13.. block_size?@21.. output_dtype?@23..", .keeps_halves = true },
    { "DynamicQuantizeLinear", 11, TYPE_BIT(OM2_F32), "x", lower_dynamic_quantize,
      .outputs = "y y_scale y_zero_point" },
    { "MatMulInteger", 10, BYTES, "A[1..] B:byte[1..] a_zero_point? b_zero_point?:byte",
      .lower = lower_matmul_integer },
    { "ConvInteger", 10, BYTES, "x[3..5] w:byte x_zero_point? w_zero_point?:byte",
      lower_conv_integer, .attrs = CONV_ATTRS },
    { "QLinearMatMul", 10, FLOATS,
      "a:byte[1..] a_scale a_zero_point:byte b:byte[1..] b_scale b_zero_point:byte y_scale "
      "y_zero_point:byte",
      .lower = lower_qlinear_matmul },
    { "QLinearConv", 10, TYPE_BIT(OM2_I32),
      "x:byte[3..5] x_scale:float x_zero_point:byte w:byte w_scale:float w_zero_point:byte "
      "y_scale:float y_zero_point:byte B?",
      lower_qlinear_conv, .attrs = CONV_ATTRS },
    { 0 },
};
