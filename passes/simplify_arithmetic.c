/* Identities of elementwise nodes that hold for NaN, infinities and signed zeros too.
 *
 * So x * 0, x - x, x == x and, for floats, x + 0 all stay.
 */
#include "graph/evaluate.h"
#include "passes/passes.h"

#include <math.h>

static Value *as_result(Builder *b, const Node *node, Value *value)
{
    return ir_broadcast(b, value, &node->out[0]->shape);
}

/* f(broadcast(x), y) = broadcast(f(x, y)), and the outer one goes if y has the full shape. */
static Value *broadcast_implicitly(Builder *b, const Node *node)
{
    Value *in[3];
    bool changed = false;
    for (int i = 0; i < node->input_count; i++) {
        const Node *source = node->in[i]->node;
        bool is_plain = value_is(node->in[i], IR_BROADCAST) && !repeats_either_way(source);
        in[i] = is_plain ? source->in[0] : node->in[i];
        changed |= in[i] != node->in[i];
    }
    return changed ? as_result(b, node, rebuild(b, node, &node->params, in)) : NULL;
}

static bool is_neutral(Function function, const Value *operand, bool on_the_right)
{
    double number = 0;
    if (!value_is_uniform(operand, &number))
        return false;
    bool is_float = type_in(operand->type, FLOATS);
    switch (function) {
    case FN_ADD:
        return number == 0 && (!is_float || signbit(number));
    case FN_SUB:
        return on_the_right && number == 0 && !signbit(number);
    case FN_MUL:
        return number == 1;
    case FN_DIV:
    case FN_POW:
        return on_the_right && number == 1;
    case FN_MAX:
        return number == -INFINITY;
    case FN_MIN:
        return number == INFINITY;
    case FN_AND:
        return operand->type == OM2_BOOL && number == 1;
    case FN_OR:
    case FN_XOR:
        return number == 0;
    default:
        return false;
    }
}

/* x * 1 = x, and the like. */
static Value *drop_neutral_operand(Builder *b, const Node *node)
{
    for (int i = 0; node->input_count == 2 && i < 2; i++) {
        if (is_neutral(node->params.function, node->in[i], i == 1))
            return as_result(b, node, node->in[1 - i]);
    }
    return NULL;
}

static Value *drop_identity(Builder *b G_GNUC_UNUSED, const Node *node)
{
    Function function = node->params.function;
    Value *x = node->in[0];
    if (function == FN_COPY || (function == FN_CAST && x->type == node->out[0]->type))
        return x;
    bool undoes_itself = function == FN_NEG || function == FN_NOT;
    return undoes_itself && value_is_function(x, function) ? x->node->in[0] : NULL;
}

/* pow(x, 0.5) is sqrt(x), except that it is +0 for -0 and +inf for -inf. */
static Value *half_power(Builder *b, Value *x)
{
    Value *is_lowest = ir_equal(b, x, ir_scalar(b, x->type, -INFINITY));
    Value *root = ir_unary(b, FN_ABS, ir_unary(b, FN_SQRT, x));
    return ir_where(b, is_lowest, ir_scalar(b, x->type, INFINITY), root);
}

static Value *expand_power(Builder *b, const Node *node)
{
    double exponent = 0;
    if (node->params.function != FN_POW || !value_is_uniform(node->in[1], &exponent))
        return NULL;
    Value *x = node->in[0];
    if (exponent == 2)
        return as_result(b, node, ir_mul(b, x, x));
    if (exponent == 3)
        return as_result(b, node, ir_mul(b, ir_mul(b, x, x), x));
    if (exponent == 0.5)
        return as_result(b, node, half_power(b, x));
    if ((exponent == -1 || exponent == -0.5) && type_in(x->type, FLOATS))
        return as_result(
            b, node, ir_div(b, ir_scalar(b, x->type, 1), exponent == -1 ? x : half_power(b, x)));
    return NULL;
}

static Value *decide_where(Builder *b, const Node *node)
{
    double condition = 1;
    if (node->params.function != FN_WHERE ||
        (node->in[1] != node->in[2] && !value_is_uniform(node->in[0], &condition)))
        return NULL;
    return as_result(b, node, node->in[condition != 0 ? 1 : 2]);
}

/* where(not c, x, y) = where(c, y, x) */
static Value *swap_branches(Builder *b, const Node *node)
{
    if (node->params.function != FN_WHERE || !value_is_function(node->in[0], FN_NOT))
        return NULL;
    return ir_where(b, node->in[0]->node->in[0], node->in[2], node->in[1]);
}

/* How many bits of an integer's size the type holds exactly. */
static int exact_bits(Om2Type type)
{
    switch (type) {
    case OM2_BOOL:
        return 1;
    case OM2_BF16:
        return 8;
    case OM2_F16:
        return 11;
    case OM2_F32:
        return 24;
    case OM2_F64:
        return 53;
    default:
        return 8 * (int)om2_type_size(type) - type_in(type, SIGNED);
    }
}

static bool is_lossless(Om2Type from, Om2Type to)
{
    if (type_in(from, FLOATS))
        return type_in(to, FLOATS) && om2_type_size(to) > om2_type_size(from);
    return exact_bits(to) >= exact_bits(from) && !(type_in(from, SIGNED) && type_in(to, UNSIGNED));
}

static Value *merge_casts(Builder *b, const Node *node)
{
    if (node->params.function != FN_CAST || !value_is_function(node->in[0], FN_CAST))
        return NULL;
    Value *x = node->in[0]->node->in[0];
    Om2Type middle = node->in[0]->type, last = node->out[0]->type;
    if ((TYPE_BIT(x->type) | TYPE_BIT(middle) | TYPE_BIT(last)) & SMALL_TYPES)
        return NULL;
    /* An integer that does not fit saturates by way of a float, but would wrap around directly. */
    bool would_wrap = type_in(x->type, INTEGERS) && type_in(middle, FLOATS) &&
                      type_in(last, INTEGERS) && !is_lossless(x->type, last);
    return is_lossless(x->type, middle) && !would_wrap ? ir_cast(b, x, last) : NULL;
}

const Rule arithmetic_rules[] = {
    { IR_ELEMENTWISE, drop_identity },        { IR_ELEMENTWISE, broadcast_implicitly },
    { IR_ELEMENTWISE, drop_neutral_operand }, { IR_ELEMENTWISE, expand_power },
    { IR_ELEMENTWISE, decide_where },         { IR_ELEMENTWISE, swap_branches },
    { IR_ELEMENTWISE, merge_casts },          { 0 },
};
