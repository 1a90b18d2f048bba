#include "backend/narrow_inputs.h"

/* If `value` is a view of an f16 input that has been widened, the same view of that input. */
static Value *view_before_widening(Builder *b, const Value *value)
{
    const Node *node = value->node;
    if (value_is_function(value, FN_CAST))
        return !node->in[0]->node && node->in[0]->type == OM2_F16 ? node->in[0] : NULL;
    Value *narrow = node && op_is_view(node->op) ? view_before_widening(b, node->in[0]) : NULL;
    const Node *view = narrow ? ir_node(b, node->op, &node->params, 1, &narrow) : NULL;
    return view ? view->out[0] : NULL;
}

/* Each slice widens its own elements, which is cheaper than a wide copy for them to share. */
Value *slice_before_widening(Planner *planner, Node *node)
{
    Value *narrow = view_before_widening(&planner->builder, node->out[0]);
    return narrow ? ir_cast(&planner->builder, narrow, node->out[0]->type) : NULL;
}

/* If `value` is an input's bytes as floats, scaled or not, another that is the same. */
static Value *widened_again(Builder *b, const Value *value)
{
    const Node *node = value->node;
    if (value_is_function(value, FN_MUL) && value_is_function(node->in[0], FN_CAST) &&
        node->in[1]->is_constant && node->in[1]->shape.rank == 0) {
        Value *widened = widened_again(b, node->in[0]);
        return widened ? ir_mul(b, widened, node->in[1]) : NULL;
    }
    if (!value_is_function(value, FN_CAST) || value->type != OM2_F32)
        return NULL;
    const Value *source = node->in[0];
    while (source->node && op_is_view(source->node->op) && source->node->op != IR_TRANSPOSE)
        source = source->node->in[0];
    return !source->node && source->type == OM2_U8 ? ir_cast(b, node->in[0], OM2_F32) : NULL;
}

/* Each colour that is mixed from a picture's channels widens them itself, without a wide copy. */
Value *widen_for_each_reader(Planner *planner, Node *node)
{
    for (int i = 0; i < node->input_count; i++) {
        const Value *operand = node->in[i];
        Value *own = operand->uses > 1 && shape_equal(&operand->shape, &node->out[0]->shape)
                         ? widened_again(&planner->builder, operand)
                         : NULL;
        node->in[i] = own ? own : node->in[i];
    }
    return NULL;
}
