/* Moves the work around a convolution or matrix product into it, so that a product followed by
 * any number of constant scales and shifts, such as batch normalisation, is a product and an add.
 */
#include "graph/evaluate.h"
#include "passes/passes.h"

#include <float.h>
#include <math.h>

/* A product with constant weights, plus `bias` unless that is NULL. It has no other reader. */
typedef struct Affine {
    Value *product, *bias;
} Affine;

/* A finite constant that varies along the last axis of `x` at most. */
static bool is_per_channel(const Value *constant, const Value *x)
{
    int last = constant->shape.rank - 1;
    if (last >= 0 && (!dim_is(shape_product(&constant->shape, 0, last), 1) ||
                      !(dim_is(constant->shape.dims[last], 1) ||
                        dim_equal(constant->shape.dims[last], x->shape.dims[last]))))
        return false;
    g_autoptr(Tensor) numbers = peek_constant(constant);
    bool is_finite = numbers != NULL;
    for (int64_t i = 0; is_finite && i < tensor_elements(numbers); i++)
        is_finite = isfinite(tensor_get_float(numbers, i));
    return is_finite;
}

static bool is_lone_product(const Value *value)
{
    return (value_is(value, IR_CONV) || value_is(value, IR_MATMUL)) && value->uses == 1 &&
           !value->is_constant && value->node->in[1]->is_constant && type_in(value->type, FLOATS);
}

static bool match_affine(Value *value, Affine *affine)
{
    *affine = (Affine){ value, NULL };
    for (int i = 0; i < 2 && value_is_function(value, FN_ADD) && value->uses == 1; i++) {
        if (is_lone_product(value->node->in[i]))
            *affine = (Affine){ value->node->in[i], value->node->in[1 - i] };
    }
    return is_lone_product(affine->product) &&
           (!affine->bias || is_per_channel(affine->bias, affine->product));
}

/* If the node is `function` of an affine value and a per-channel constant, gives the constant. */
static Value *match(const Node *node, Function function, Affine *affine)
{
    int orders = node->params.function != function ? 0 : function == FN_SUB ? 1 : 2;
    for (int i = 0; i < orders; i++) {
        if (node->in[1 - i]->is_constant && match_affine(node->in[i], affine) &&
            is_per_channel(node->in[1 - i], affine->product))
            return node->in[1 - i];
    }
    return NULL;
}

/* (x w + c) s = x (w s) + c s */
static Value *scale_weights(Builder *b, const Node *node)
{
    Affine affine;
    Value *scale = match(node, FN_MUL, &affine);
    if (!scale)
        return NULL;
    const Node *product = affine.product->node;
    b->origin = product->origin;
    Value *scaled = rebuild(b, product, &product->params,
                            (Value *[]){ product->in[0], ir_mul(b, product->in[1], scale) });
    b->origin = node->origin;
    return affine.bias ? ir_add(b, scaled, ir_mul(b, affine.bias, scale)) : scaled;
}

/* (x w + c) + d = x w + (c + d) */
static Value *merge_biases(Builder *b, const Node *node)
{
    Affine affine;
    Value *shift = match(node, FN_ADD, &affine);
    return shift && affine.bias ? ir_add(b, affine.product, ir_add(b, affine.bias, shift)) : NULL;
}

/* y - d = y + (-d), which the rules above can take further. */
static Value *subtract_as_bias(Builder *b, const Node *node)
{
    Affine affine;
    Value *shift = match(node, FN_SUB, &affine);
    return shift ? ir_add(b, node->in[0], ir_unary(b, FN_NEG, shift)) : NULL;
}

/* If `value` is a float times one finite number, gives that factor and the other. */
static bool match_scaled(const Value *value, Value **x, double *scale)
{
    for (int i = 0; i < 2 && value_is_function(value, FN_MUL) && type_in(value->type, FLOATS);
         i++) {
        *x = value->node->in[i];
        if (value_is_uniform(value->node->in[1 - i], scale) && isfinite(*scale) &&
            shape_equal(&(*x)->shape, &value->shape))
            return true;
    }
    return false;
}

/* reshape(x w + c) s = reshape((x w + c) s), as when attention scales its heads. */
static Value *scale_before_reshape(Builder *b, const Node *node)
{
    Value *x = NULL;
    double scale = 0;
    Affine affine;
    if (!match_scaled(node->out[0], &x, &scale) || !value_is(x, IR_RESHAPE) || x->uses != 1 ||
        !match_affine(x->node->in[0], &affine))
        return NULL;
    return ir_reshape(b, ir_mul(b, x->node->in[0], ir_scalar(b, x->type, scale)), &x->shape);
}

/* Looks behind a transpose, if there is one. */
static Value *untransposed(Value *x, Perm *perm)
{
    *perm = value_is(x, IR_TRANSPOSE) ? x->node->params.perm : perm_identity(x->shape.rank);
    return value_is(x, IR_TRANSPOSE) ? x->node->in[0] : x;
}

/* Open sizes are taken to be alike, and neither tiny nor huge. */
static Dim typical_size(Dim symbol, void *unused G_GNUC_UNUSED)
{
    enum { TYPICAL_SIZE = 128 };
    return dim_of(CLAMP(TYPICAL_SIZE, dim_range(symbol).low, dim_range(symbol).high));
}

static int64_t typical_elements(const Value *value)
{
    return dim_value(dim_map_symbols(shape_elements(&value->shape), typical_size, NULL));
}

/* x (y s) = (x s) y unless x is the larger, so that attention reads its keys where they lie. */
static Value *scale_smaller_factor(Builder *b, const Node *matmul)
{
    Perm perm;
    Value *x = matmul->in[0], *y = NULL;
    const Value *scaled = untransposed(matmul->in[1], &perm);
    double scale = 0;
    if (scaled->is_constant || scaled->uses != 1 || matmul->in[1]->uses != 1 ||
        !match_scaled(scaled, &y, &scale) || typical_elements(x) > typical_elements(y))
        return NULL;
    x = ir_mul(b, x, ir_scalar(b, x->type, scale));
    return ir_matmul(b, x, ir_transpose(b, y, &perm));
}

/* Whether `value` folds each row of `x` with `function`. */
static bool folds_rows(const Value *value, Function function, const Value *x)
{
    return value_is(value, IR_REDUCE) && value->node->params.function == function &&
           value->node->in[0] == x && value->node->params.axes == AXIS_BIT(x->shape.rank - 1);
}

/* Whether e = exp(x - max(x)) and r = 1 / sum(e). */
static bool are_softmax_factors(const Value *e, const Value *r)
{
    double one = 0;
    if (!value_is_function(e, FN_EXP) || !value_is_function(e->node->in[0], FN_SUB) ||
        !value_is_function(r, FN_DIV))
        return false;
    const Node *difference = e->node->in[0]->node;
    return folds_rows(difference->in[1], FN_MAX, difference->in[0]) &&
           folds_rows(r->node->in[1], FN_ADD, e) && value_is_uniform(r->node->in[0], &one) &&
           one == 1 && shape_equal(&r->shape, &r->node->in[1]->shape);
}

/* (e r) v = (e v) r, which saves attention a pass over its scores. */
static Value *normalise_result(Builder *b, const Node *matmul)
{
    const Value *weights = matmul->in[0];
    if (!value_is_function(weights, FN_MUL) || weights->uses != 1 || weights->type != OM2_F32)
        return NULL;
    Value *e = weights->node->in[0], *r = weights->node->in[1];
    if (!are_softmax_factors(e, r) || typical_elements(matmul->out[0]) >= typical_elements(e))
        return NULL;
    /* With no terms r is 1 / 0, which must not spoil the product's zeros. */
    r = ir_min(b, r, ir_scalar(b, OM2_F32, FLT_MAX));
    return ir_mul(b, ir_matmul(b, e, matmul->in[1]), r);
}

/* The padding of a model's first convolution lies behind the transpose to channels-last. */
static Value *pad_in_window(Builder *b, const Node *conv)
{
    Perm perm;
    const Value *x = untransposed(conv->in[0], &perm);
    double fill = 0;
    if (!value_is(x, IR_PAD) || !value_is_uniform(x->node->in[1], &fill) || fill != 0)
        return NULL;
    const Node *pad = x->node;
    Params params = conv->params;
    int spatial_axis = perm_inverse(&perm).axes[pad->params.axis] - 1;
    if (spatial_axis < 0 || spatial_axis >= params.window.rank)
        return NULL;
    WindowAxis *along = &params.window.axes[spatial_axis];
    along->pad_before = dim_add(along->pad_before, pad->params.pad.before);
    along->pad_after = dim_add(along->pad_after, pad->params.pad.after);
    return rebuild(b, conv, &params,
                   (Value *[]){ ir_transpose(b, pad->in[0], &perm), conv->in[1] });
}

bool fold_into_products(Graph *graph, GError **error)
{
    static const Rule rules[] = {
        { IR_ELEMENTWISE, scale_weights },    { IR_ELEMENTWISE, merge_biases },
        { IR_ELEMENTWISE, subtract_as_bias }, { IR_ELEMENTWISE, scale_before_reshape },
        { IR_MATMUL, scale_smaller_factor },  { IR_MATMUL, normalise_result },
        { IR_CONV, pad_in_window },           { 0 },
    };
    return rewrite(graph, (const Rule *[]){ SIMPLIFYING_RULES, rules, NULL }, NULL, error);
}
