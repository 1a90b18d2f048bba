/* What the passes share. */
#include "passes/passes.h"

#include "graph/evaluate.h"

bool apply_pass(Pass *pass, Graph *graph, GError **error)
{
    for (guint i = 0; i < graph->nodes->len; i++) {
        Graph *bodies[MAX_BODIES];
        for (int j = node_bodies(graph_node(graph, i), bodies); j-- > 0;) {
            if (!apply_pass(pass, bodies[j], error))
                return false;
        }
    }
    return pass(graph, error);
}

bool simplify(Graph *graph, GError **error)
{
    return rewrite(graph, (const Rule *[]){ SIMPLIFYING_RULES, NULL }, NULL, error);
}

bool repeats_either_way(const Node *broadcast)
{
    const Shape *from = &broadcast->in[0]->shape;
    for (int axis = 0; axis < from->rank; axis++) {
        if (!dim_is(from->dims[axis], 1) &&
            !dim_equal(from->dims[axis], broadcast->params.shape.dims[axis]))
            return true;
    }
    return false;
}

Tensor *peek_constant(const Value *value)
{
    enum { MAX_ELEMENTS = 1 << 16 };
    if (!value->is_constant || dim_value(shape_elements(&value->shape)) > MAX_ELEMENTS)
        return NULL;
    g_autoptr(Tensor) contents = evaluate_constant(value, NULL);
    return contents ? tensor_dense(contents, NULL) : NULL;
}
