/* Checks that a graph is one that the builder could have made, in order. */
#include "graph/primitives.h"
#include "graph/shape_rules.h"
#include "graph/symbols.h"

static bool verify_graph(const Graph *graph, DimSet *bound, GError **error);

static void verify_primitive(Builder *b, const Node *node)
{
    if (node->output_count != primitive_output_count(node->op, &node->params))
        ir_fail(b, COMPILE_ERROR_INVALID, "it has %d results", node->output_count);
    Inference it = {
        .b = b, .params = &node->params, .input_count = node->input_count, .in = node->in
    };
    for (; !b->error && it.port < node->output_count && primitive_infer(node->op, &it); it.port++) {
        const Value *result = node->out[it.port];
        if (!result || result->type != it.type || !shape_equal(&result->shape, &it.shape))
            ir_fail(b, COMPILE_ERROR_SHAPE, "result %d of %s should be %s%s", it.port,
                    primitive_name(node), om2_type_name(it.type), shown_shape(&it.shape));
    }
}

static void verify_bound(Builder *b, const GArray *symbols, const DimSet *bound)
{
    for (guint i = 0; i < symbols->len; i++) {
        if (!dim_set_has(bound, dim_list_at(symbols, i)))
            ir_fail(b, COMPILE_ERROR_INVALID,
                    "nothing before it defines the symbol %s\n  hint: a symbol comes from an "
                    "input's shape, or from a measure, an if or a while",
                    shown_dim(dim_list_at(symbols, i)));
    }
}

static void define(Builder *b, const GArray *symbols, DimSet *bound)
{
    for (guint i = 0; i < symbols->len; i++) {
        Dim symbol = dim_list_at(symbols, i);
        if (dim_set_has(bound, symbol))
            ir_fail(b, COMPILE_ERROR_INVALID,
                    "the symbol %s is also defined elsewhere\n  hint: give it a name of its own",
                    shown_dim(symbol));
        dim_set_add(bound, symbol);
    }
}

static void verify_bodies(Builder *b, const Node *node, DimSet *bound)
{
    guint outside = dim_set_count(bound);
    g_autoptr(GArray) changing = dim_list_new();
    if (node->op == IR_WHILE)
        loop_changing_symbols(&node->params, node->in, changing);
    define(b, changing, bound);
    Graph *bodies[MAX_BODIES];
    guint shared = dim_set_count(bound);
    for (int i = node_bodies(node, bodies); i-- > 0 && !b->error;) {
        verify_graph(bodies[i], bound, &b->error);
        dim_set_truncate(bound, shared);
    }
    dim_set_truncate(bound, outside);
}

static void verify_symbols(Builder *b, const Node *node, DimSet *bound)
{
    g_autoptr(GArray) symbols = dim_list_new();
    node_collect_symbols(node, symbols);
    verify_bound(b, symbols, bound);
    verify_bodies(b, node, bound);
    g_array_set_size(symbols, 0);
    node_defined_symbols(node, symbols);
    define(b, symbols, bound);
}

static bool is_defined(const Graph *graph, const bool *defined, const Value *value)
{
    return graph_owns(graph, value) && defined[value->id];
}

static void verify_node(Builder *b, const Graph *graph, const Node *node, bool *defined)
{
    b->origin = node->origin;
    for (int i = 0; i < node->input_count; i++) {
        if (node->in[i] && !is_defined(graph, defined, node->in[i]))
            ir_fail(b, COMPILE_ERROR_INVALID, "operand %d is not defined before it", i);
    }
    for (int port = 0; port < node->output_count; port++) {
        const Value *result = node->out[port];
        if (result && (result->node != node || !graph_owns(graph, result) || defined[result->id]))
            ir_fail(b, COMPILE_ERROR_INVALID, "result %d is also defined elsewhere", port);
        else if (result)
            defined[result->id] = true;
    }
    if (node->op != IR_OPERATOR)
        verify_primitive(b, node);
}

/* `bound` has the symbols that it may use, and gains those that it defines. */
static bool verify_graph(const Graph *graph, DimSet *bound, GError **error)
{
    g_autoptr(Graph) scratch = graph_new("guards");
    Builder b = { .graph = scratch };
    g_autofree bool *defined = g_new0(bool, graph->value_count + 1);
    for (guint i = 0; i < graph->inputs->len; i++)
        defined[graph_input(graph, i)->id] = true;
    for (guint i = 0; !b.error && i < graph->nodes->len; i++) {
        verify_node(&b, graph, graph_node(graph, i), defined);
        if (!b.error)
            verify_symbols(&b, graph_node(graph, i), bound);
    }
    for (guint i = 0; i < graph->guards->len; i++) {
        const Guard *guard = graph_guard(graph, i);
        g_autoptr(GArray) symbols = dim_symbols(guard->zero);
        b.origin = guard->origin;
        verify_bound(&b, symbols, bound);
    }
    if (!builder_finish(&b, error))
        return false;

    for (guint i = 0; i < graph->outputs->len; i++) {
        if (!is_defined(graph, defined, graph_output(graph, i)))
            return compile_error(error, COMPILE_ERROR_INVALID, "output %u is not defined", i);
    }
    return true;
}

bool graph_verify(const Graph *graph, GError **error)
{
    g_autoptr(DimSet) bound = dim_set_new();
    graph_input_symbols(graph, bound);
    return verify_graph(graph, bound, error);
}
