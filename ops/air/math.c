/* AIR's elementwise operators, products and reductions. */
#include "ops/air/air.h"

#include <math.h>

static const char *onnx_name(const char *name)
{
    static const char *const renamed[][2] = {
        { "AddV2", "Add" },
        { "ClipByValue", "Clip" },
        { "GreaterEqual", "GreaterOrEqual" },
        { "LessEqual", "LessOrEqual" },
        { "LogicalAnd", "And" },
        { "LogicalNot", "Not" },
        { "LogicalOr", "Or" },
        { "LogSoftmaxV2", "LogSoftmax" },
        { "Maximum", "Max" },
        { "Minimum", "Min" },
        { "RealDiv", "Div" },
        { "ReduceMaxD", "ReduceMax" },
        { "ReduceMeanD", "ReduceMean" },
        { "ReduceSumD", "ReduceSum" },
        { "SelectV2", "Where" },
        { "SoftmaxV2", "Softmax" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(renamed); i++) {
        if (g_str_equal(renamed[i][0], name))
            return renamed[i][1];
    }
    return name;
}

static Value *lower_alike(Builder *b, const Call *op)
{
    (void)b;
    return as_onnx(op, onnx_name(op->def->name), NULL, op->inputs.count, op->in);
}

static Value *lower_not_equal(Builder *b, const Call *op)
{
    return ir_unary(b, FN_NOT, AS_ONNX(op, "Equal", NULL, op->in[0], op->in[1]));
}

static Value *lower_rsqrt(Builder *b, const Call *op)
{
    return reciprocal(b, AS_ONNX(op, "Sqrt", NULL, op->in[0]));
}

static Value *lower_square(Builder *b, const Call *op)
{
    return ir_mul(b, op->in[0], op->in[0]);
}

static Value *lower_relu6(Builder *b, const Call *op)
{
    Value *x = op->in[0];
    return AS_ONNX(op, "Clip", NULL, x, like(b, x, 0), like(b, x, 6));
}

/* Unlike ONNX's, the limits may be whole tensors. */
static Value *lower_clip(Builder *b, const Call *op)
{
    if (op->in[1]->shape.rank == 0 && op->in[2]->shape.rank == 0)
        return lower_alike(b, op);
    return AS_ONNX(op, "Min", NULL, AS_ONNX(op, "Max", NULL, op->in[0], op->in[1]), op->in[2]);
}

static Value *lower_gelu(Builder *b, const Call *op)
{
    (void)b;
    GPtrArray *attrs = with_string(NULL, "approximate", op_string(op, "approximate", "none"));
    return AS_ONNX(op, "Gelu", attrs, op->in[0]);
}

static Value *lower_leaky_relu(Builder *b, const Call *op)
{
    (void)b;
    return AS_ONNX(op, "LeakyRelu", with_float(NULL, "alpha", op_float(op, "negative_slope", 0)),
                   op->in[0]);
}

static Value *lower_hard_sigmoid(Builder *b, const Call *op)
{
    (void)b;
    GPtrArray *attrs = with_float(NULL, "alpha", op_float(op, "alpha", 1.0 / 6));
    return AS_ONNX(op, "HardSigmoid", with_float(attrs, "beta", op_float(op, "beta", 0.5)),
                   op->in[0]);
}

static Value *scaled_and_shifted(const Call *op)
{
    Value *x = times(op->b, op->in[0], op_float(op, "scale", 1));
    double shift = op_float(op, "shift", 0);
    return shift == 0 ? x : plus(op->b, x, shift);
}

static double log_of_base(const Call *op)
{
    double base = op_float(op, "base", -1);
    if (base != -1 && !(base > 0))
        op_invalid(op, "attribute base is %g, but must be positive, or -1 for e", base);
    return base == -1 ? 1 : log(base);
}

static Value *lower_exp(Builder *b, const Call *op)
{
    return AS_ONNX(op, "Exp", NULL, times(b, scaled_and_shifted(op), log_of_base(op)));
}

static Value *lower_log(Builder *b, const Call *op)
{
    return times(b, AS_ONNX(op, "Log", NULL, scaled_and_shifted(op)), 1 / log_of_base(op));
}

static Value *lower_cast(Builder *b, const Call *op)
{
    (void)b;
    Om2Type type = op_element_type(op, "dst_type", OM2_NO_TYPE, ALL_TYPES);
    return AS_ONNX(op, "Cast", with_int(NULL, "to", type), op->in[0]);
}

/* ONNX's takes one axis, so several are brought to the end and merged. */
static Value *lower_softmax(Builder *b, const Call *op)
{
    Value *x = op->in[0];
    const char *type = onnx_name(op->def->name);
    int rank = x->shape.rank;
    AxisList axes = op_axes(op, "axes", rank);
    if (axes.count <= 1)
        return AS_ONNX(op, type, with_int(NULL, "axis", axes.count ? axes.items[0] : -1), x);
    Perm perm = { .rank = rank };
    for (int axis = 0, kept = 0, moved = rank - axes.count; axis < rank; axis++)
        perm.axes[axes.set & AXIS_BIT(axis) ? moved++ : kept++] = axis;
    x = ir_transpose(b, x, &perm);
    Value *y = AS_ONNX(op, type, NULL, merge_axes(b, x, rank - axes.count, rank));
    Perm back = perm_inverse(&perm);
    return ir_transpose(b, ir_reshape(b, y, &x->shape), &back);
}

static Value *lower_matmul(Builder *b, const Call *op)
{
    (void)b;
    air_refuse_offsets(op);
    GPtrArray *attrs = with_int(NULL, "transA", op_flag(op, "transpose_x1", false));
    with_int(attrs, "transB", op_flag(op, "transpose_x2", false));
    return AS_ONNX(op, "Gemm", attrs, op->in[0], op->in[1], op->in[2]);
}

static Value *adjoint(const Call *op, Value *x, const char *name)
{
    int rank = x->shape.rank;
    return op_flag(op, name, false) && rank >= 2 ? move_axis(op->b, x, rank - 1, rank - 2) : x;
}

static Value *lower_batch_matmul(Builder *b, const Call *op)
{
    air_refuse_offsets(op);
    Value *product = AS_ONNX(op, "MatMul", NULL, adjoint(op, op->in[0], "adj_x1"),
                             adjoint(op, op->in[1], "adj_x2"));
    if (!op->in[2])
        return product;
    op_require_broadcast(op, 2, op->in[2], &product->shape);
    return ir_add(b, product, op->in[2]);
}

static Value *lower_reduce(Builder *b, const Call *op)
{
    (void)b;
    bool has_input = op->in[1] != NULL;
    GPtrArray *attrs = with_int(NULL, "keepdims", op_flag(op, "keep_dims", false));
    with_int(attrs, "noop_with_empty_axes", op_flag(op, "noop_with_empty_axes", has_input));
    return AS_ONNX(op, onnx_name(op->def->name), attrs, op->in[0], air_vector(op, "axes"));
}

static Value *lower_arg_max(Builder *b, const Call *op)
{
    Om2Type type = op_element_type(op, "dtype", OM2_I64, INTEGERS);
    GPtrArray *attrs = with_int(NULL, "axis", air_axis(op, "dimension", op->in[0]->shape.rank));
    return ir_cast(b, AS_ONNX(op, "ArgMax", with_int(attrs, "keepdims", 0), op->in[0]), type);
}

static Value *lower_layer_norm(Builder *b, const Call *op)
{
    Value *x = op->in[0];
    int rank = x->shape.rank, first = air_axis(op, "begin_norm_axis", rank);
    Shape parameters = { 0 };
    append_dims(b, &parameters, &x->shape, air_axis(op, "begin_params_axis", rank), rank);
    op_require_broadcast(op, 1, op->in[1], &parameters);
    op_require_broadcast(op, 2, op->in[2], &parameters);
    GPtrArray *attrs = with_float(NULL, "epsilon", op_float(op, "epsilon", 1e-7F));
    with_int(with_int(attrs, "axis", first), "stash_type", x->type);
    Value *in[] = { x, ir_cast(b, op->in[1], x->type), ir_cast(b, op->in[2], x->type) };
    as_onnx_into(op, "LayerNormalization", attrs, 3, in, 2, op->out);
    Value *deviation = ir_sub(b, x, op->out[1]);
    op->out[2] = mean(b, ir_mul(b, deviation, deviation), axis_range(first, rank));
    return op->out[0];
}

#define POWER_ATTRS "base? scale? shift?"
#define MATMUL_ATTRS "transpose_x1? transpose_x2? offset_x?"
#define ADJOINT_ATTRS "adj_x1? adj_x2? offset_x?"
#define REDUCE_ATTRS "keep_dims? noop_with_empty_axes?"

const OpDef air_math_ops[] = {
    { "Abs", 1, ALL_TYPES, "x", lower_alike, .keeps_halves = true },
    { "Ceil", 1, ALL_TYPES, "x", lower_alike, .keeps_halves = true },
    { "Cos", 1, ALL_TYPES, "x", lower_alike, .keeps_halves = true },
    { "Erf", 1, ALL_TYPES, "x", lower_alike, .keeps_halves = true },
    { "Floor", 1, ALL_TYPES, "x", lower_alike, .keeps_halves = true },
    { "HardSwish", 1, ALL_TYPES, "x", lower_alike, .keeps_halves = true },
    { "Identity", 1, ALL_TYPES, "x", lower_alike, .keeps_halves = true },
    { "LogicalNot", 1, ALL_TYPES, "x", lower_alike, .keeps_halves = true },
    { "Neg", 1, ALL_TYPES, "x", lower_alike, .keeps_halves = true },
    { "Reciprocal", 1, ALL_TYPES, "x", lower_alike, .keeps_halves = true },
    { "Relu", 1, ALL_TYPES, "x", lower_alike, .keeps_halves = true },
    { "Sigmoid", 1, ALL_TYPES, "x", lower_alike, .keeps_halves = true },
    { "Sin", 1, ALL_TYPES, "x", lower_alike, .keeps_halves = true },
    { "Softplus", 1, ALL_TYPES, "x", lower_alike, .keeps_halves = true },
    { "Sqrt", 1, ALL_TYPES, "x", lower_alike, .keeps_halves = true },
    { "Tanh", 1, ALL_TYPES, "x", lower_alike, .keeps_halves = true },
    { "Cast", 1, ALL_TYPES, "x", lower_cast, "dst_type", .keeps_halves = true },
    { "Exp", 1, FLOATS, "x", lower_exp, .attrs = POWER_ATTRS },
    { "Gelu", 1, FLOATS, "x", lower_gelu, .attrs = "approximate?" },
    { "HardSigmoid", 1, FLOATS, "input_x", lower_hard_sigmoid, .attrs = "alpha? beta?" },
    { "LeakyRelu", 1, FLOATS, "x", lower_leaky_relu, .attrs = "negative_slope?" },
    { "Log", 1, FLOATS, "x", lower_log, .attrs = POWER_ATTRS },
    { "Relu6", 1, NUMBERS, "x", .lower = lower_relu6 },
    { "Rsqrt", 1, FLOATS, "x", .lower = lower_rsqrt },
    { "Square", 1, NUMBERS, "x", .lower = lower_square },

    { "Add", 1, ALL_TYPES, "x1 x2", lower_alike, .keeps_halves = true },
    { "AddV2", 1, ALL_TYPES, "x1 x2", lower_alike, .keeps_halves = true },
    { "Div", 1, ALL_TYPES, "x1 x2", lower_alike, .keeps_halves = true },
    { "Equal", 1, ALL_TYPES, "x1 x2", lower_alike, .keeps_halves = true },
    { "Greater", 1, ALL_TYPES, "x1 x2", lower_alike, .keeps_halves = true },
    { "GreaterEqual", 1, ALL_TYPES, "x1 x2", lower_alike, .keeps_halves = true },
    { "Less", 1, ALL_TYPES, "x1 x2", lower_alike, .keeps_halves = true },
    { "LessEqual", 1, ALL_TYPES, "x1 x2", lower_alike, .keeps_halves = true },
    { "LogicalAnd", 1, ALL_TYPES, "x1 x2", lower_alike, .keeps_halves = true },
    { "LogicalOr", 1, ALL_TYPES, "x1 x2", lower_alike, .keeps_halves = true },
    { "Maximum", 1, ALL_TYPES, "x1 x2", lower_alike, .keeps_halves = true },
    { "Minimum", 1, ALL_TYPES, "x1 x2", lower_alike, .keeps_halves = true },
    { "Mul", 1, ALL_TYPES, "x1 x2", lower_alike, .keeps_halves = true },
    { "Pow", 1, ALL_TYPES, "x1 x2:number", lower_alike, .keeps_halves = true },
    { "RealDiv", 1, ALL_TYPES, "x1 x2", lower_alike, .keeps_halves = true },
    { "SelectV2", 1, ALL_TYPES, "condition:bool then else", lower_alike, .keeps_halves = true },
    { "Sub", 1, ALL_TYPES, "x1 x2", lower_alike, .keeps_halves = true },
    { "ClipByValue", 1, NUMBERS, "x clip_value_min clip_value_max", .lower = lower_clip },
    { "NotEqual", 1, ALL_TYPES, "x1 x2", .lower = lower_not_equal },

    { "BatchMatMul", 1, WIDE_NUMBERS, "x1[1..] x2[1..]", lower_batch_matmul,
      .attrs = ADJOINT_ATTRS },
    { "BatchMatMulV2", 1, WIDE_NUMBERS, "x1[1..] x2[1..] bias? offset_w?:any", lower_batch_matmul,
      .attrs = ADJOINT_ATTRS },
    { "MatMul", 1, WIDE_NUMBERS, "x1[2] x2[2] bias?", lower_matmul, .attrs = MATMUL_ATTRS },
    { "MatMulV2", 1, WIDE_NUMBERS, "x1[2] x2[2] bias? offset_w?:any", lower_matmul,
      .attrs = MATMUL_ATTRS },

    { "ArgMaxD", 1, NUMBERS, "x", lower_arg_max, .attrs = "dimension dtype?" },
    { "ArgMaxV2", 1, NUMBERS, "x dimension:index", lower_arg_max, .attrs = "dtype?" },
    { "LayerNorm", 1, FLOATS, "x[1..] gamma:float beta:float", lower_layer_norm,
      "begin_norm_axis? begin_params_axis? epsilon?", .outputs = "y mean? variance?" },
    { "LogSoftmaxV2", 1, FLOATS, "logits[1..]", lower_softmax, .attrs = "axes?" },
    { "SoftmaxV2", 1, FLOATS, "x[1..]", lower_softmax, .attrs = "axes?" },
    { "ReduceMax", 1, ALL_TYPES, "x axes:index", lower_reduce, .attrs = REDUCE_ATTRS },
    { "ReduceMaxD", 1, ALL_TYPES, "x", lower_reduce, .attrs = "axes " REDUCE_ATTRS },
    { "ReduceMean", 1, WIDE_NUMBERS, "x axes:index", lower_reduce, .attrs = REDUCE_ATTRS },
    { "ReduceMeanD", 1, WIDE_NUMBERS, "x", lower_reduce, .attrs = "axes " REDUCE_ATTRS },
    { "ReduceSum", 1, WIDE_NUMBERS, "x axes:index", lower_reduce, .attrs = REDUCE_ATTRS },
    { "ReduceSumD", 1, WIDE_NUMBERS, "x", lower_reduce, .attrs = "axes " REDUCE_ATTRS },
    { 0 },
};
