/* Activations. They keep to the functions that have vector forms wherever accuracy allows. */
#include "ops/onnx/activation.h"

#include "ops/call.h"
#include "ops/compose.h"

#include <math.h>

static Value *if_negative(Builder *b, Value *x, Value *replacement)
{
    return ir_where(b, is_negative(b, x), replacement, x);
}

static Value *affine(Builder *b, Value *x, const Activation *self)
{
    return plus(b, times(b, x, self->alpha), self->beta);
}

static Value *relu(Builder *b, Value *x, const Activation *self)
{
    (void)self;
    return ir_max(b, x, like(b, x, 0));
}

static Value *sigmoid(Builder *b, Value *x, const Activation *self)
{
    (void)self;
    return ir_unary(b, FN_SIGMOID, x);
}

static Value *scaled_tanh(Builder *b, Value *x, const Activation *self)
{
    return times(b, ir_unary(b, FN_TANH, times(b, x, self->beta)), self->alpha);
}

static Value *leaky_relu(Builder *b, Value *x, const Activation *self)
{
    return if_negative(b, x, times(b, x, self->alpha));
}

static Value *thresholded_relu(Builder *b, Value *x, const Activation *self)
{
    Value *passes = ir_less(b, like(b, x, self->alpha), x);
    return ir_where(b, passes, x, like(b, x, 0));
}

static Value *hard_sigmoid(Builder *b, Value *x, const Activation *self)
{
    Value *line = affine(b, x, self), *zero = like(b, x, 0);
    return clamp(b, line, zero, like(b, x, 1));
}

static Value *exp_minus_one(Builder *b, Value *x)
{
    return plus(b, ir_unary(b, FN_EXP, x), -1);
}

static Value *elu(Builder *b, Value *x, const Activation *self)
{
    return if_negative(b, x, times(b, exp_minus_one(b, x), self->alpha));
}

static Value *softsign(Builder *b, Value *x, const Activation *self)
{
    (void)self;
    return ir_div(b, x, plus(b, ir_unary(b, FN_ABS, x), 1));
}

/* log(1 + exp(x)), arranged so that exp cannot overflow. */
static Value *softplus(Builder *b, Value *x, const Activation *self)
{
    Value *small = ir_unary(b, FN_EXP, ir_unary(b, FN_NEG, ir_unary(b, FN_ABS, x)));
    Value *tail = ir_unary(b, FN_LOG1P, small);
    return ir_add(b, relu(b, x, self), tail);
}

const Activation *activation_find(const char *name)
{
    static const Activation activations[] = {
        { "Affine", affine, 2, 1, 0 },
        { "Elu", elu, 1, 1, 0 },
        { "HardSigmoid", hard_sigmoid, 2, 0.2F, 0.5 },
        { "LeakyRelu", leaky_relu, 1, 0.01F, 0 },
        { "Relu", relu, 0, 0, 0 },
        { "ScaledTanh", scaled_tanh, 2, 1, 1 },
        { "Sigmoid", sigmoid, 0, 0, 0 },
        { "Softplus", softplus, 0, 0, 0 },
        { "Softsign", softsign, 0, 0, 0 },
        { "Tanh", scaled_tanh, 0, 1, 1 },
        { "ThresholdedRelu", thresholded_relu, 1, 1, 0 },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(activations); i++) {
        if (g_ascii_strcasecmp(activations[i].name, name) == 0)
            return &activations[i];
    }
    return NULL;
}

static Value *lower_named(Builder *b, const Call *op)
{
    Activation activation = *activation_find(op->def->name);
    activation.alpha = op_float(op, "alpha", activation.alpha);
    activation.beta = op_float(op, "beta", activation.beta);
    return activation.apply(b, op->in[0], &activation);
}

static Value *lower_celu(Builder *b, const Call *op)
{
    Value *x = op->in[0];
    double alpha = op_float(op, "alpha", 1);
    if (alpha == 0)
        return op_invalid(op, "attribute alpha is a divisor, so it cannot be 0");
    return if_negative(b, x, times(b, exp_minus_one(b, times(b, x, 1 / alpha)), alpha));
}

static Value *lower_selu(Builder *b, const Call *op)
{
    bool is_early = op->opset < 6;
    Activation inner = { .alpha = op_float(op, "alpha", is_early ? 1.6732F : 1.67326319F) };
    return times(b, elu(b, op->in[0], &inner),
                 op_float(op, "gamma", is_early ? 1.0507F : 1.05070102F));
}

Value *gelu(Builder *b, Value *x, bool uses_tanh)
{
    Value *curve = NULL;
    if (uses_tanh) {
        Activation cubic = { .alpha = 0.044715 * sqrt(2 / G_PI), .beta = sqrt(2 / G_PI) };
        curve = ir_unary(b, FN_TANH, ir_mul(b, x, affine(b, ir_mul(b, x, x), &cubic)));
    } else {
        curve = ir_unary(b, FN_ERF, times(b, x, 1 / G_SQRT2));
    }
    Value *half = times(b, x, 0.5);
    return ir_mul(b, half, plus(b, curve, 1));
}

static Value *lower_gelu(Builder *b, const Call *op)
{
    return gelu(b, op->in[0], op_choice(op, "approximate", "none tanh"));
}

static Value *lower_hard_swish(Builder *b, const Call *op)
{
    Activation gate = { .alpha = 1.0 / 6, .beta = 0.5 };
    return ir_mul(b, op->in[0], hard_sigmoid(b, op->in[0], &gate));
}

static Value *lower_swish(Builder *b, const Call *op)
{
    Value *x = op->in[0];
    return ir_mul(b, x, ir_unary(b, FN_SIGMOID, times(b, x, op_float(op, "alpha", 1))));
}

/* tanh(log(1 + e)) = n / (n + 2), where n = e * (e + 2). From x = 20 on it rounds to 1. */
static Value *lower_mish(Builder *b, const Call *op)
{
    Value *x = op->in[0];
    Value *e = ir_unary(b, FN_EXP, ir_min(b, x, like(b, x, 20)));
    Value *n = ir_mul(b, e, plus(b, e, 2));
    return ir_mul(b, x, ir_div(b, n, plus(b, n, 2)));
}

static Value *lower_prelu(Builder *b, const Call *op)
{
    Value *x = op->in[0], *slope = op->in[1];
    /* Before opset 7 a vector had one slope for each channel. */
    if (op->opset < 7 && slope->shape.rank == 1 && x->shape.rank > 1)
        slope = align_at(b, slope, 1, x->shape.rank);
    op_require_broadcast(op, 1, slope, &x->shape);
    return if_negative(b, x, ir_mul(b, x, slope));
}

static Value *lower_shrink(Builder *b, const Call *op)
{
    /* The attributes are fractions even when the elements are integers. */
    Value *x = ir_cast(b, op->in[0], type_in(op->type, INTEGERS) ? OM2_F64 : op->in[0]->type);
    double bias = op_float(op, "bias", 0), threshold = op_float(op, "lambd", 0.5);
    Value *above = ir_less(b, like(b, x, threshold), x);
    Value *below = ir_less(b, x, like(b, x, -threshold));
    Value *lowered = plus(b, x, -bias), *raised = plus(b, x, bias);
    Value *shrunk = ir_where(b, below, raised, ir_where(b, above, lowered, like(b, x, 0)));
    return ir_cast(b, shrunk, op->in[0]->type);
}

const OpDef activation_ops[] = {
    { "Celu", 12, FLOATS, "X", lower_celu, .attrs = "alpha?" },
    { "Elu", 1, FLOATS, "X", lower_named, .attrs = "alpha?" },
    { "Gelu", 20, FLOATS, "X", lower_gelu, .attrs = "approximate?" },
    { "HardSigmoid", 1, FLOATS, "X", lower_named, .attrs = "alpha? beta?" },
    { "HardSwish", 14, FLOATS, "X", .lower = lower_hard_swish },
    { "LeakyRelu", 1, FLOATS, "X", lower_named, .attrs = "alpha?" },
    { "Mish", 18, FLOATS, "X", .lower = lower_mish },
    { "PRelu", 1, WIDE_NUMBERS, "X slope", .lower = lower_prelu },
    { "Relu", 1, FLOATS | SIGNED, "X", .lower = lower_named },
    { "Selu", 1, FLOATS, "X", lower_selu, .attrs = "alpha? gamma?" },
    { "Shrink", 9, NUMBERS, "input", lower_shrink, .attrs = "bias? lambd?" },
    { "Softplus", 1, FLOATS, "X", .lower = lower_named },
    { "Softsign", 1, FLOATS, "input", .lower = lower_named },
    { "Swish", 24, FLOATS, "X", lower_swish, .attrs = "alpha?" },
    { "ThresholdedRelu", 10, FLOATS, "X", lower_named, .attrs = "alpha?" },
    { 0 },
};
