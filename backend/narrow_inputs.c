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
