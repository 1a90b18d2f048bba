/* What the passes share. */
#include "passes/passes.h"

#include "graph/evaluate.h"

bool apply_pass(Pass *pass, Graph *graph, GError **error)
{
    for (guint i = 0; i < graph->nodes->len; i++) {
        const Node *node = graph_node(graph, i);
        if (node->op == IR_RECURRENCE && !apply_pass(pass, node->params.recurrence.body, error))
            return false;
    }
    return pass(graph, error);
}

bool simplify(Graph *graph, GError **error)
{
    return rewrite(graph, (const Rule *[]){ SIMPLIFYING_RULES, NULL }, NULL, error);
}

Tensor *peek_constant(const Value *value)
{
    enum { MAX_ELEMENTS = 1 << 16 };
    if (!value->is_constant || dim_value(shape_elements(&value->shape)) > MAX_ELEMENTS)
        return NULL;
    g_autoptr(Tensor) contents = evaluate_constant(value, NULL);
    return contents ? tensor_dense(contents, NULL) : NULL;
}
