/* ONNX Runtime's matrix products and convolution (com.microsoft). */
#include "ops/delegate.h"
#include "ops/onnx/activation.h"
#include "ops/onnx/products.h"

#include <math.h>

static Value *turned_operand(const Call *op, int position, const char *batch, const char *matrix)
{
    Value *x = op->in[position];
    int rank = x->shape.rank;
    if (rank >= 2 && op_flag(op, batch, false))
        x = move_axis(op->b, x, 0, rank - 2);
    return rank >= 2 && op_flag(op, matrix, false) ? move_axis(op->b, x, rank - 1, rank - 2) : x;
}

static Value *lower_fused_matmul(Builder *b, const Call *op)
{
    Value *x = turned_operand(op, 0, "transBatchA", "transA");
    Value *y = turned_operand(op, 1, "transBatchB", "transB");
    return times(b, op_matmul(op, x, y), op_float(op, "alpha", 1));
}

static Value *lower_matmul_integer_to_float(Builder *b, const Call *op)
{
    (void)b;
    Quantized x = { op->in[0], op->in[2], op->in[4] }, y = { op->in[1], op->in[3], op->in[5] };
    return op_add_bias(op, op_scaled_matmul(op, x, y), 6);
}

static Value *lower_dynamic_quantize_matmul(Builder *b, const Call *op)
{
    (void)b;
    Quantized weights = { op->in[1], op->in[2], op->in[3] };
    return op_add_bias(op, op_dynamic_matmul(op, op->in[0], weights), 4);
}

/* The attribute "activation", which may be absent, with its parameters. */
static Value *activated(const Call *op, Value *y, FloatList parameters)
{
    Builder *b = op->b;
    const char *name = op_string(op, "activation", "");
    if (g_str_equal(name, "Clip") && op_require_count(op, "activation_params", parameters.count, 2))
        return clamp(b, y, like(b, y, parameters.items[0]), like(b, y, parameters.items[1]));
    const Activation *found = activation_find(name);
    if (!found)
        return *name ? op_unsupported(op, "activation %s is not supported", op_quote(op, name)) : y;
    Activation activation = *found;
    if (found->parameters >= 1 && parameters.count >= 1 && !isnan(parameters.items[0]))
        activation.alpha = parameters.items[0];
    if (found->parameters >= 2 && parameters.count >= 2 && !isnan(parameters.items[1]))
        activation.beta = parameters.items[1];
    return activation.apply(b, y, &activation);
}

static Value *lower_fused_gemm(Builder *b, const Call *op)
{
    (void)b;
    const double parameters[] = { op_float(op, "activation_alpha", NAN),
                                  op_float(op, "activation_beta", NAN) };
    Value *y = as_onnx(op, "Gemm", own_attrs_without(op, "activation"), op->input_count, op->in);
    return activated(op, y, (FloatList){ 2, parameters });
}

static Value *lower_fused_conv(Builder *b, const Call *op)
{
    Value *y = to_channels_first(b, op_convolve(op, op->in[0], op->in[1], 2));
    if (op->in[3] && op_require_shape(op, 3, &y->shape))
        y = ir_add(b, y, op->in[3]);
    return activated(op, y, op_floats(op, "activation_params"));
}

const OpDef fused_product_ops[] = {
    { "FusedMatMul", 1, FLOATS, "A[1..] B[1..]", lower_fused_matmul,
      .attrs = "alpha? transA? transB? transBatchA? transBatchB?" },
    { "DynamicQuantizeMatMul", 1, TYPE_BIT(OM2_F32), "A B:byte b_scale b_zero_point?:byte bias?",
      .lower = lower_dynamic_quantize_matmul },
    { "MatMulIntegerToFloat", 1, NARROW_FLOATS,
      "A:byte B:byte a_scale b_scale a_zero_point?:byte b_zero_point?:byte bias?",
      .lower = lower_matmul_integer_to_float },
    { "FusedConv", 1, FLOATS, "X[3..5] W B? Z?", lower_fused_conv,
      .attrs = CONV_ATTRS " activation? activation_params?" },
    { "FusedGemm", 1, FLOATS, "A[2] B[2] C?", lower_fused_gemm,
      .attrs = "activation? activation_alpha? activation_beta? alpha? beta? transA? transB?" },
    { 0 },
};
