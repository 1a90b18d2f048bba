/* Checks that a graph is one that the builder could have made, in order. */
#include "graph/primitives.h"
#include "graph/shape_rules.h"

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
    if (node->op == IR_RECURRENCE && !b->error)
        graph_verify(node->params.recurrence.body, &b->error);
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

bool graph_verify(const Graph *graph, GError **error)
{
    g_autoptr(Graph) scratch = graph_new("guards");
    Builder b = { .graph = scratch };
    g_autofree bool *defined = g_new0(bool, graph->value_count + 1);
    for (guint i = 0; i < graph->inputs->len; i++)
        defined[graph_input(graph, i)->id] = true;
    for (guint i = 0; !b.error && i < graph->nodes->len; i++)
        verify_node(&b, graph, graph_node(graph, i), defined);
    if (!builder_finish(&b, error))
        return false;

    for (guint i = 0; i < graph->outputs->len; i++) {
        if (!is_defined(graph, defined, graph_output(graph, i)))
            return compile_error(error, COMPILE_ERROR_INVALID, "output %u is not defined", i);
    }
    return true;
}
