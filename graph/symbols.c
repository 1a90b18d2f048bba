#include "graph/symbols.h"

#include "graph/shape_rules.h"

bool dim_mentions_any(Dim dim, const DimSet *symbols)
{
    g_autoptr(GArray) own = dim_symbols(dim);
    for (guint i = 0; i < own->len; i++) {
        if (dim_set_has(symbols, dim_list_at(own, i)))
            return true;
    }
    return false;
}

static void shape_collect_symbols(const Shape *shape, GArray *symbols)
{
    for (int axis = 0; axis < shape->rank; axis++)
        dim_collect_symbols(shape->dims[axis], symbols);
}

Dim result_symbol(const Params *params, int port, int axis)
{
    g_autofree char *name =
        g_strdup_printf("%s.%d.%d", dim_symbol_name(params->symbol), port, axis);
    return dim_symbol(name);
}

void node_defined_symbols(const Node *node, GArray *symbols)
{
    if (node->op == IR_MEASURE)
        dim_list_add(symbols, node->params.symbol);
    if (node->op != IR_IF && node->op != IR_WHILE)
        return;
    for (int port = 0; port < node->output_count; port++) {
        const Shape *shape = &node->out[port]->shape;
        for (int axis = 0; axis < shape->rank; axis++) {
            Dim dim = shape->dims[axis];
            if (dim_equal(dim, node->params.symbol) ||
                dim_equal(dim, result_symbol(&node->params, port, axis)))
                dim_list_add(symbols, dim);
        }
    }
}

void graph_input_symbols(const Graph *graph, DimSet *symbols)
{
    for (guint i = 0; i < graph->inputs->len; i++) {
        const Shape *shape = &graph_input(graph, i)->shape;
        for (int axis = 0; axis < shape->rank; axis++)
            dim_set_add_symbols(symbols, shape->dims[axis]);
    }
}

void loop_changing_symbols(const Params *params, Value *const *in, GArray *symbols)
{
    for (int i = 0; i < params->loop.carried; i++) {
        const Shape *seen = &graph_input(params->loop.body, i)->shape;
        for (int axis = 0; axis < seen->rank; axis++) {
            if (!dim_equal(seen->dims[axis], in[1 + i]->shape.dims[axis]))
                dim_list_add(symbols, seen->dims[axis]);
        }
    }
}

/* Those that it needs from outside, and those that the node which holds it binds. */
static void collect_in_body(const Graph *body, GArray *symbols)
{
    g_autoptr(DimSet) mentioned = dim_set_new();
    g_autoptr(GArray) needed = dim_list_new();
    graph_input_symbols(body, mentioned);
    for (guint i = 0; i < body->nodes->len; i++) {
        node_collect_symbols(graph_node(body, i), g_array_set_size(needed, 0));
        dim_set_add_all(mentioned, needed);
    }
    for (guint i = 0; i < body->guards->len; i++)
        dim_set_add_symbols(mentioned, graph_guard(body, i)->zero);
    for (guint i = 0; i < dim_set_count(mentioned); i++) {
        if (!dim_set_has(body->late_symbols, dim_set_at(mentioned, i)))
            dim_list_add(symbols, dim_set_at(mentioned, i));
    }
}

static void collect_in_params(const Node *node, GArray *symbols)
{
    Primitive primitive = primitive_of(node->op, node->params.function);
    for (const Field *field = primitive.fields; *field; field++) {
        Shape numbers = field_numbers(*field, &node->params);
        if (*field != FIELD_SYMBOL)
            shape_collect_symbols(&numbers, symbols);
    }
}

void node_collect_symbols(const Node *node, GArray *symbols)
{
    if (node->op == IR_OPERATOR)
        return;
    Graph *bodies[MAX_BODIES];
    int body_count = node_bodies(node, bodies);
    g_autoptr(GArray) mentioned = dim_list_new();
    g_autoptr(GArray) own = dim_list_new();
    for (int i = 0; i < node->input_count; i++)
        shape_collect_symbols(&node->in[i]->shape, mentioned);
    for (int port = 0; port < node->output_count; port++)
        shape_collect_symbols(&node->out[port]->shape, mentioned);
    collect_in_params(node, mentioned);
    for (int i = 0; i < body_count; i++)
        collect_in_body(bodies[i], mentioned);
    node_defined_symbols(node, own);
    if (node->op == IR_WHILE)
        loop_changing_symbols(&node->params, node->in, own);

    for (guint i = 0; i < mentioned->len; i++) {
        if (!dim_list_has(own, dim_list_at(mentioned, i)))
            dim_list_add(symbols, dim_list_at(mentioned, i));
    }
}
