/* What ONNX Runtime's quantiser writes besides ONNX's own operators (com.microsoft).
 *
 * Most are an operator between DequantizeLinear and QuantizeLinear, and are lowered as just that.
 * A quantised tensor is three inputs in a row: itself, its scale and its zero point.
 */
#include "ops/delegate.h"

static Value *dequantized(const Call *op, int first)
{
    return AS_ONNX(op, "DequantizeLinear", NULL, op->in[first], op_scalar_input(op, first + 1),
                   op_scalar_input(op, first + 2));
}

/* By input `scale` and the next. */
static Value *quantized(const Call *op, Value *y, int scale)
{
    const Value *typed = op->in[scale + 1] ? op->in[scale + 1] : op->in[0];
    return AS_ONNX(op, "QuantizeLinear", with_int(NULL, "output_dtype", typed->type), y,
                   op_scalar_input(op, scale), op_scalar_input(op, scale + 1));
}

static const char *plain_name(const Call *op)
{
    return op->def->name + strlen("QLinear");
}

static Value *lower_unary(Builder *b, const Call *op)
{
    bool channels_last = op_flag(op, "channels_last", false);
    Value *x = dequantized(op, 0);
    x = AS_ONNX(op, plain_name(op), own_attrs_without(op, "channels_last"),
                channels_last ? to_channels_first(b, x) : x);
    return quantized(op, channels_last ? to_channels_last(b, x) : x, 3);
}

static Value *lower_binary(Builder *b, const Call *op)
{
    Value *x = dequantized(op, 0);
    return quantized(op, ir_binary(b, op->def->function, x, dequantized(op, 3)), 6);
}

static Value *lower_where(Builder *b, const Call *op)
{
    Value *x = dequantized(op, 1);
    return quantized(op, ir_where(b, op->in[0], x, dequantized(op, 4)), 7);
}

static Value *lower_softmax(Builder *b, const Call *op)
{
    int rank = op->in[0]->shape.rank, axis = op_axis(op, -1, rank);
    AxisSet axes = op_int(op, "opset", 13) < 13 ? axis_range(axis, rank) : AXIS_BIT(axis);
    return quantized(op, softmax(b, dequantized(op, 0), axes), 3);
}

static Value *lower_concat(Builder *b, const Call *op)
{
    (void)b;
    int count = (op->input_count - 2) / 3;
    if (op->input_count != 2 + 3 * count)
        return op_invalid(op, "each tensor must come with a scale and a zero point");
    Value **parts = op_new(op, Value *, count);
    for (int i = 0; i < count; i++)
        parts[i] = dequantized(op, 2 + 3 * i);
    return quantized(op, as_onnx(op, "Concat", own_attrs_without(op, NULL), count, parts), 0);
}

/* The bias is added to the integer sums. Without a scale for it, the result stays a float. */
static Value *lower_gemm(Builder *b, const Call *op)
{
    enum { A, A_SCALE, A_ZERO, B, B_SCALE, B_ZERO, BIAS, Y_SCALE, Y_ZERO };
    if (!op->in[Y_SCALE] != !op->in[Y_ZERO])
        return op_invalid(op, "y_scale and y_zero_point must be given together");
    Value *x = move_axis(b, op->in[A], op_flag(op, "transA", false), 0);
    Value *weights = move_axis(b, op->in[B], op_flag(op, "transB", false), 0);
    Value *sums =
        AS_ONNX(op, "MatMulInteger", NULL, x, weights, op_scalar_input(op, A_ZERO), op->in[B_ZERO]);
    if (op->in[BIAS] && op_require_broadcast(op, BIAS, op->in[BIAS], &sums->shape))
        sums = ir_add(b, sums, op->in[BIAS]);
    op_require_broadcast(op, B_SCALE, op->in[B_SCALE], SHAPE(size_of(sums, 1)));
    Value *scale = times(b, op_scalar_input(op, A_SCALE), op_float(op, "alpha", 1));
    Value *y = ir_mul(b, ir_cast(b, sums, OM2_F32), ir_mul(b, scale, op->in[B_SCALE]));
    return op->in[Y_SCALE] ? quantized(op, y, Y_SCALE) : y;
}

/* These took 16 and 4 bits before ONNX's own did. */
static Value *lower_as_namesake(Builder *b, const Call *op)
{
    (void)b;
    return as_onnx(op, op->def->name, own_attrs_without(op, NULL), op->input_count, op->in);
}

enum { ONLY_F32 = TYPE_BIT(OM2_F32) };

#define TO_BYTES " y_scale y_zero_point?:byte"
#define ONE_TENSOR "X:byte x_scale x_zero_point?:byte" TO_BYTES
#define TWO_TENSORS "A:byte a_scale a_zero_point?:byte B:byte b_scale b_zero_point?:byte"

const OpDef quantized_layer_ops[] = {
    { "DequantizeLinear", 1, FLOATS, "x:any x_scale x_zero_point?:any", lower_as_namesake, "axis?",
      .keeps_halves = true },
    { "QuantizeLinear", 1, FLOATS, "x y_scale y_zero_point?:any", lower_as_namesake, "axis?",
      .keeps_halves = true },
    { "QGemm", 1, ONLY_F32,
      "A:byte[2] a_scale a_zero_point:byte B:byte[2] b_scale b_zero_point:byte C?:index y_scale? "
      "y_zero_point?:byte",
      lower_gemm, .attrs = "alpha? transA? transB?" },
    { "QLinearAdd", 1, ONLY_F32, TWO_TENSORS TO_BYTES, lower_binary, .function = FN_ADD },
    { "QLinearMul", 1, ONLY_F32, TWO_TENSORS TO_BYTES, lower_binary, .function = FN_MUL },
    { "QLinearAveragePool", 1, ONLY_F32, ONE_TENSOR, lower_unary,
      .attrs = "auto_pad? ceil_mode? channels_last? count_include_pad? kernel_shape pads? "
               "strides?" },
    { "QLinearConcat", 1, ONLY_F32, "y_scale y_zero_point:byte inputs*:any", lower_concat,
      .attrs = "axis" },
    { "QLinearGlobalAveragePool", 1, ONLY_F32, ONE_TENSOR, lower_unary, .attrs = "channels_last?" },
    { "QLinearLeakyRelu", 1, ONLY_F32, ONE_TENSOR, lower_unary, .attrs = "alpha?" },
    { "QLinearSigmoid", 1, ONLY_F32, ONE_TENSOR, .lower = lower_unary },
    { "QLinearSoftmax", 1, ONLY_F32, ONE_TENSOR, lower_softmax, .attrs = "axis? opset" },
    { "QLinearWhere", 1, ONLY_F32, "condition:bool " TWO_TENSORS " y_scale y_zero_point:byte",
      .lower = lower_where },
    { 0 },
};
