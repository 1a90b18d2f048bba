#include "backend/integers.h"

#include "backend/packing.h"
#include "graph/evaluate.h"

enum {
    BYTE_RANGE = 255,
    BYTE_MIDDLE = 128,
    /* So many products of two differences of bytes still have an exact sum in f32. */
    MAX_FLOAT_TERMS = (1 << 24) / (4 * BYTE_RANGE * BYTE_RANGE),
};

static bool is_byte(Om2Type type)
{
    return type == OM2_U8 || type == OM2_I8;
}

/* Whether every element is a byte, or the difference of two. Small constants have been folded, so
 * they are looked at. */
static bool is_within_bytes(const Value *value, bool may_be_difference)
{
    while (value->node && op_is_view(value->node->op))
        value = value->node->in[0];
    if (value_is_function(value, FN_CAST))
        return is_byte(value->node->in[0]->type);
    if (value_is_function(value, FN_SUB))
        return may_be_difference && is_within_bytes(value->node->in[0], false) &&
               is_within_bytes(value->node->in[1], false);
    const Tensor *numbers = value_is(value, IR_CONSTANT) ? value->contents : NULL;
    bool within = numbers != NULL;
    for (int64_t i = 0; within && i < tensor_elements(numbers); i++)
        within =
            tensor_get_int(numbers, i) >= -BYTE_RANGE && tensor_get_int(numbers, i) <= BYTE_RANGE;
    return within;
}

/* An operand as bytes - zero. `zero` is i32, or NULL for none. */
typedef struct Bytes {
    Value *bytes, *zero;
} Bytes;

static bool match_bytes(Builder *b, Value *value, Bytes *found)
{
    const Node *node = value->node;
    if (value_is_function(value, FN_CAST)) {
        *found = (Bytes){ node->in[0], NULL };
        return true;
    }
    if (value_is_function(value, FN_SUB)) {
        if (!match_bytes(b, node->in[0], found) || found->zero ||
            !shape_equal(&found->bytes->shape, &value->shape))
            return false;
        found->zero = node->in[1];
        if (dim_is(shape_elements(&found->zero->shape), 1))
            found->zero = ir_reshape(b, found->zero, &(Shape){ .rank = 0 });
        return true;
    }
    if (!op_is_view(node->op) || !match_bytes(b, node->in[0], found) ||
        (found->zero && found->zero->shape.rank > 0))
        return false;
    const Node *view = ir_node(b, node->op, &node->params, 1, &found->bytes);
    found->bytes = view ? view->out[0] : found->bytes;
    return true;
}

/* The same numbers, from bytes of the other signedness if need be. */
static Bytes with_type(Builder *b, Bytes x, Om2Type type)
{
    if (x.bytes->type == type)
        return x;
    Value *shift = ir_int_scalar(b, OM2_I32, type == OM2_U8 ? BYTE_MIDDLE : -BYTE_MIDDLE);
    double zero = 0;
    x.bytes = ir_cast(b, ir_add(b, ir_cast(b, x.bytes, OM2_I32), shift), type);
    x.zero = x.zero ? ir_add(b, x.zero, shift) : shift;
    x.zero = value_is_uniform(x.zero, &zero) && zero == 0 ? NULL : x.zero;
    return x;
}

/* The right operand's axes over which a product sums. */
static AxisSet summed_axes(const Node *node)
{
    int last = node->in[1]->shape.rank - 1;
    return node->op == IR_CONV ? AXIS_BIT(last) - 1 : AXIS_BIT(last - 1);
}

/* `padding` is what a convolution reads outside its input, or NULL for 0. */
static Value *narrow_product(Planner *planner, const Node *node, Value *left, Value *right,
                             Value *padding)
{
    Builder *b = &planner->builder;
    int last = right->shape.rank - 1;
    Dim terms = right->shape.dims[last - 1], group = dim_of(terms_per_lane(right));
    Dim missing = dim_sub(dim_round_up(terms, group), terms);
    if (!dim_is(missing, 0)) {
        left = pad_with(b, left, NULL, last, dim_of(0), missing);
        right = pad_with(b, right, NULL, last - 1, dim_of(0), missing);
    }
    Node *product =
        add_stage_node(planner, node, (Method){ 0 }, padding ? 3 : 2, &node->out[0]->shape);
    product->in[0] = left;
    product->in[1] = right;
    if (padding)
        product->in[2] = padding;
    return product->out[0];
}

/* (a - y)(w - z), summed, is a w - y (w - z) - z a, each summed. */
static Value *product_of_bytes(Planner *planner, const Node *node)
{
    Builder *b = &planner->builder;
    Bytes left, right;
    if (!match_bytes(b, node->in[0], &left) || !match_bytes(b, node->in[1], &right))
        return NULL;
    Om2Type left_type = planner->machine->has_signed_dots ? OM2_I8 : OM2_U8;
    left = with_type(b, left, left_type);
    right = with_type(b, right, OM2_I8);
    int last = node->in[1]->shape.rank - 1;
    bool is_conv = node->op == IR_CONV;
    if (left.zero && left.zero->shape.rank > 0 &&
        (is_conv || !dim_is(left.zero->shape.dims[last], 1)))
        return NULL;
    if (right.zero &&
        (is_conv || (right.zero->shape.rank > 0 && !dim_is(right.zero->shape.dims[last - 1], 1))))
        return NULL;

    Value *sums = narrow_product(planner, node, left.bytes, right.bytes,
                                 left.zero && is_conv ? ir_cast(b, left.zero, left_type) : NULL);
    if (left.zero) {
        Value *columns = ir_reduce(b, FN_ADD, node->in[1], summed_axes(node));
        sums = ir_sub(b, sums, ir_mul(b, left.zero, columns));
    }
    if (right.zero) {
        Value *rows = ir_reduce(b, FN_ADD, ir_cast(b, left.bytes, OM2_I32), AXIS_BIT(last));
        sums = ir_sub(b, sums, ir_mul(b, right.zero, rows));
    }
    return sums;
}

static Value *product_of_floats(Builder *b, const Node *node)
{
    Value *operands[] = { ir_cast(b, node->in[0], OM2_F32), ir_cast(b, node->in[1], OM2_F32) };
    const Node *product = ir_node(b, node->op, &node->params, 2, operands);
    return product ? ir_cast(b, product->out[0], OM2_I32) : NULL;
}

Value *narrow_integer_product(Planner *planner, Node *node)
{
    Builder *b = &planner->builder;
    const Shape *right = &node->in[1]->shape;
    if (node->out[0]->type != OM2_I32 || right->rank >= MAX_RANK - 1 ||
        !is_within_bytes(node->in[0], true) || !is_within_bytes(node->in[1], true))
        return NULL;

    /* Groups cannot be padded to whole lanes, and depthwise tiles are for floats alone. */
    Dim channels = right->dims[right->rank - 2];
    if (node->op == IR_CONV && node->params.groups > 1 &&
        !dim_is(dim_mod(channels, dim_of(4)), 0)) {
        Dim terms = shape_product(right, 0, right->rank - 1);
        return dim_range(terms).high <= MAX_FLOAT_TERMS ? product_of_floats(b, node) : NULL;
    }
    Value *sums = planner->machine->has_byte_dots ? product_of_bytes(planner, node) : NULL;
    return sums ? sums
                : narrow_product(planner, node, ir_cast(b, node->in[0], OM2_I16),
                                 ir_cast(b, node->in[1], OM2_I16), NULL);
}
