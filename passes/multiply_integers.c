/* Quantised models say (a - y) s times (w - z) t in floats. This takes the sum in integers, where
 * it is exact and several times faster, and scales it afterwards. */
#include "graph/evaluate.h"
#include "passes/passes.h"

#include <math.h>

/* More products of two differences of bytes could overflow an i32. */
enum { MAX_TERMS = INT32_MAX / (255 * 255), MAX_VIEWS = 4 };

/* views((bytes - zero) * scale). `zero` and `scale` may be NULL. */
typedef struct Dequantized {
    Value *bytes, *zero, *scale;
    int view_count;
    const Node *views[MAX_VIEWS]; /* outermost first */
} Dequantized;

static bool is_cast_byte(const Value *value)
{
    return value_is_function(value, FN_CAST) &&
           (value->node->in[0]->type == OM2_U8 || value->node->in[0]->type == OM2_I8);
}

static bool all_constant(const Value *value, bool (*holds)(double))
{
    g_autoptr(Tensor) numbers = peek_constant(value);
    bool all = numbers != NULL;
    for (int64_t i = 0; all && i < tensor_elements(numbers); i++)
        all = holds(tensor_get_float(numbers, i));
    return all;
}

static bool is_byte_value(double number)
{
    return number == floor(number) && number >= INT8_MIN && number <= UINT8_MAX;
}

/* Products and quotients of a few such numbers are normal floats. */
static bool is_moderate_scale(double number)
{
    return number > 0x1p-40 && number < 0x1p40;
}

static bool is_zero(double number)
{
    return number == 0;
}

static bool is_finite(double number)
{
    return isfinite(number);
}

static bool match_dequantized(Value *value, Dequantized *found)
{
    *found = (Dequantized){ 0 };
    while (value->node && op_is_view(value->node->op) && found->view_count < MAX_VIEWS) {
        found->views[found->view_count++] = value->node;
        value = value->node->in[0];
    }
    const Shape *shape = &value->shape;
    if (value_is_function(value, FN_MUL)) {
        found->scale = value->node->in[1];
        value = value->node->in[0];
    }
    if (value_is_function(value, FN_SUB)) {
        found->zero = value->node->in[1];
        value = value->node->in[0];
    }
    found->bytes = is_cast_byte(value) ? value->node->in[0] : NULL;
    return found->bytes && value->type == OM2_F32 && shape_equal(&value->shape, shape) &&
           (!found->zero || is_cast_byte(found->zero) || all_constant(found->zero, is_byte_value));
}

static Value *through_views(Builder *b, const Dequantized *operand, Value *x)
{
    x = ir_broadcast(b, x, &operand->bytes->shape);
    for (int i = operand->view_count; i-- > 0;)
        x = rebuild(b, operand->views[i], &operand->views[i]->params, &x);
    return x;
}

/* A scale or zero point as the product sees it, if it varies along the last axis at most. */
static Value *per_column(Builder *b, const Dequantized *operand, Value *parameter)
{
    if (dim_is(shape_elements(&parameter->shape), 1))
        return ir_reshape(b, parameter, &(Shape){ .rank = 0 });
    if (!parameter->contents)
        return NULL;
    parameter = through_views(b, operand, parameter);
    for (int axis = 0; axis < parameter->shape.rank - 1; axis++) {
        const Tensor *numbers = parameter->contents;
        if (!numbers || numbers->sizes[axis] == 0 ||
            (numbers->sizes[axis] > 1 && numbers->strides[axis] != 0))
            return NULL;
        parameter = ir_slice(b, parameter, axis, dim_of(0), dim_of(1), 1);
    }
    return parameter;
}

/* The operand's bytes less its zero point, in i32. Multiplies `scale` by its own. */
static Value *centred(Builder *b, const Dequantized *operand, bool may_vary, Value **scale)
{
    Value *one = ir_scalar(b, OM2_F32, 1), *none = ir_scalar(b, OM2_F32, 0);
    Value *zero =
        operand->zero && is_cast_byte(operand->zero) ? operand->zero->node->in[0] : operand->zero;
    Value *own_scale = per_column(b, operand, operand->scale ? operand->scale : one);
    zero = per_column(b, operand, zero && !all_constant(zero, is_zero) ? zero : none);
    if (!zero || !own_scale || (!may_vary && (zero->shape.rank > 0 || own_scale->shape.rank > 0)))
        return NULL;
    *scale = ir_mul(b, *scale, own_scale);
    Value *bytes = through_views(b, operand, operand->bytes);
    return ir_sub(b, ir_cast(b, bytes, OM2_I32), ir_cast(b, zero, OM2_I32));
}

static Value *sum_in_integers(Builder *b, const Node *product)
{
    const Shape *right = &product->in[1]->shape;
    int last = right->rank - 1;
    Dim terms = product->op == IR_CONV ? shape_product(right, 0, last) : right->dims[last - 1];
    /* Small groups are no faster in integers. */
    bool is_thin = product->op == IR_CONV && product->params.groups > 1 &&
                   !dim_is(dim_mod(right->dims[last - 1], dim_of(4)), 0);
    Dequantized x, w;
    if (is_thin || dim_range(terms).high > MAX_TERMS || !product->in[1]->is_constant ||
        !match_dequantized(product->in[0], &x) || !match_dequantized(product->in[1], &w))
        return NULL;
    Value *scale = ir_scalar(b, OM2_F32, 1);
    Value *operands[] = { centred(b, &x, false, &scale), centred(b, &w, true, &scale) };
    if (!operands[0] || !operands[1])
        return NULL;
    return ir_mul(b, ir_cast(b, rebuild(b, product, &product->params, operands), OM2_F32), scale);
}

static bool is_scaled_sum(const Value *value)
{
    if (!value_is_function(value, FN_MUL) || value->uses != 1 ||
        !value_is_function(value->node->in[0], FN_CAST))
        return false;
    const Value *sums = value->node->in[0]->node->in[0];
    return (value_is(sums, IR_CONV) || value_is(sums, IR_MATMUL)) &&
           all_constant(value->node->in[1], is_finite);
}

/* (n s + c) / q = n (s / q) + c / q, which is how quantised operators define it. */
static Value *requantize_in_one_step(Builder *b, const Node *node)
{
    if (node->params.function != FN_DIV || !all_constant(node->in[1], is_moderate_scale))
        return NULL;
    Value *scaled = node->in[0], *bias = NULL, *step = node->in[1];
    if (value_is_function(scaled, FN_ADD) && scaled->uses == 1 &&
        scaled->node->in[1]->is_constant) {
        bias = scaled->node->in[1];
        scaled = scaled->node->in[0];
    }
    if (!is_scaled_sum(scaled))
        return NULL;
    scaled = ir_mul(b, scaled->node->in[0], ir_div(b, scaled->node->in[1], step));
    return bias ? ir_add(b, scaled, ir_div(b, bias, step)) : scaled;
}

/* If `value` is x plus or minus a byte's value, moves it to x and returns that number. */
static double strip_zero_point(Value **value, Function function)
{
    double zero = 0;
    if (!value_is_function(*value, function) || (*value)->node->in[1]->shape.rank > 0 ||
        !value_is_uniform((*value)->node->in[1], &zero) || !is_byte_value(zero))
        return 0;
    *value = (*value)->node->in[0];
    return zero;
}

/* Such a number is whole, and never NaN. */
static bool is_rounded_sum(const Value *value)
{
    if (!value_is_function(value, FN_ROUND))
        return false;
    value = value->node->in[0];
    if (value_is_function(value, FN_ADD) && all_constant(value->node->in[1], is_finite))
        value = value->node->in[0];
    return is_scaled_sum(value);
}

/* byte(n + z) - z = clamp(n), where nothing else wants the byte. */
static Value *clamp_instead_of_casting(Builder *b, const Node *node)
{
    Value *x = node->params.function == FN_MUL ? node->in[0] : NULL;
    if (!x || x->type != OM2_F32 || x->uses != 1)
        return NULL;
    double zero = strip_zero_point(&x, FN_SUB);
    if (!is_cast_byte(x) || x->uses != 1 || x->node->in[0]->uses != 1 ||
        !value_is_function(x->node->in[0], FN_CAST))
        return NULL;
    double low = x->node->in[0]->type == OM2_U8 ? 0 : INT8_MIN;
    x = x->node->in[0]->node->in[0];
    if (strip_zero_point(&x, FN_ADD) != zero || x->type != OM2_F32 || !is_rounded_sum(x))
        return NULL;
    x = ir_max(b, x, ir_scalar(b, OM2_F32, low - zero));
    return ir_mul(b, ir_min(b, x, ir_scalar(b, OM2_F32, low + UINT8_MAX - zero)), node->in[1]);
}

/* Adding 0 only clears the sign of a zero, which a cast to an integer does too. */
static Value *drop_zero_point(Builder *b, const Node *node)
{
    Value *x = node->in[0];
    if (node->params.function != FN_CAST || !type_in(node->out[0]->type, INTEGERS) ||
        strip_zero_point(&x, FN_ADD) != 0 || x == node->in[0])
        return NULL;
    return ir_cast(b, x, node->out[0]->type);
}

/* The largest of some bytes is the largest still when they are dequantised. */
static Value *pool_bytes(Builder *b, const Node *pool)
{
    Dequantized x;
    if (pool->params.function != FN_MAX || !match_dequantized(pool->in[0], &x) || !x.scale ||
        x.scale->shape.rank > 0 || (x.zero && x.zero->shape.rank > 0) ||
        !all_constant(x.scale, is_moderate_scale))
        return NULL;
    /* A window of padding alone would give the least byte, and not minus infinity. */
    for (int i = 0; i < pool->params.window.rank; i++) {
        const WindowAxis *axis = &pool->params.window.axes[i];
        if (axis->dilation > 1 ||
            dim_range(dim_max(axis->pad_before, axis->pad_after)).high >= axis->size)
            return NULL;
    }
    Value *bytes = through_views(b, &x, x.bytes);
    Value *largest = ir_cast(b, rebuild(b, pool, &pool->params, &bytes), OM2_F32);
    return ir_mul(b, x.zero ? ir_sub(b, largest, x.zero) : largest, x.scale);
}

bool multiply_integers(Graph *graph, GError **error)
{
    static const Rule rules[] = {
        { IR_CONV, sum_in_integers },
        { IR_MATMUL, sum_in_integers },
        { IR_ELEMENTWISE, requantize_in_one_step },
        { IR_POOL, pool_bytes },
        { 0 },
    };
    /* Afterwards, or they would take away the bytes that a later product wants. */
    static const Rule tidying[] = {
        { IR_ELEMENTWISE, clamp_instead_of_casting },
        { IR_ELEMENTWISE, drop_zero_point },
        { 0 },
    };
    return rewrite(graph, (const Rule *[]){ SIMPLIFYING_RULES, rules, NULL }, NULL, error) &&
           rewrite(graph, (const Rule *[]){ tidying, NULL }, NULL, error);
}
