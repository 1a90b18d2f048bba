/* Runs a whole graph in order, binding its symbols and checking its guards on the way. */
#include "graph/compute.h"
#include "graph/evaluate.h"
#include "graph/shape_rules.h"
#include "graph/views.h"

typedef struct Run {
    const Graph *graph;
    Scope *scope;
    GPtrArray *tensors; /* by value id */
    int *uses_left;     /* by value id */
    GError **error;
} Run;

GPtrArray *tensors_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)tensor_unref);
}

static bool bind_inputs(Run *run, const Tensor *const *inputs)
{
    for (guint i = 0; i < run->graph->inputs->len; i++)
        scope_bind_shape(run->scope, &graph_input(run->graph, i)->shape, inputs[i]);
    for (guint i = 0; i < run->graph->inputs->len; i++) {
        const Value *input = graph_input(run->graph, i);
        Shape given = tensor_shape(inputs[i]);
        Shape wanted = scope_resolve_shape(run->scope, &input->shape);
        if (inputs[i]->type != input->type || !shape_equal(&given, &wanted))
            return compile_error(run->error, COMPILE_ERROR_SHAPE,
                                 "input \"%s\" is %s%s, but was given %s%s\n"
                                 "  hint: sizes of one name must be equal, and within their range",
                                 input->name ? input->name : "", om2_type_name(input->type),
                                 shown_shape(&input->shape), om2_type_name(inputs[i]->type),
                                 shown_shape(&given));
        run->tensors->pdata[input->id] = tensor_from_view(inputs[i]);
    }
    return true;
}

/* Those whose symbols have their values by now. */
static bool check_guards(const Run *run)
{
    for (guint i = 0; i < run->graph->guards->len; i++) {
        const Guard *guard = &g_array_index(run->graph->guards, Guard, i);
        Dim zero = scope_resolve(run->scope, guard->zero);
        if (dim_is_static(zero) && !dim_is(zero, 0))
            return origin_error(run->error, &guard->origin, COMPILE_ERROR_SHAPE, "%s\n  hint: %s",
                                guard->reason,
                                guard->is_assumption
                                    ? "if one of them is 1, lower the graph to broadcast either way"
                                    : "check the model's inputs");
    }
    return true;
}

static bool run_node(Run *run, const Node *node)
{
    g_autofree const Tensor **in = g_new(const Tensor *, node->input_count);
    g_autofree Tensor **out = g_new0(Tensor *, node->output_count);
    for (int i = 0; i < node->input_count; i++)
        in[i] = node->in[i] ? run->tensors->pdata[node->in[i]->id] : NULL;
    if (node->op != IR_OPERATOR && node->output_count == 1 && node->out[0]->contents)
        out[0] = tensor_ref(node->out[0]->contents);
    else if (!compute_in_scope(node, run->scope, in, out, run->error))
        return false;

    for (int port = 0; port < node->output_count; port++)
        run->tensors->pdata[node->out[port]->id] = out[port];
    for (int i = 0; i < node->input_count; i++) {
        if (node->in[i] && --run->uses_left[node->in[i]->id] == 0)
            tensor_unref(g_steal_pointer(&run->tensors->pdata[node->in[i]->id]));
    }
    return !op_defines_symbols(node->op) || check_guards(run);
}

GPtrArray *evaluate_body(const Graph *graph, const Scope *outer, const Tensor *const *inputs,
                         GError **error)
{
    g_auto(Scope) scope = scope_new(outer);
    g_autoptr(GPtrArray) tensors = tensors_new();
    g_ptr_array_set_size(tensors, graph->value_count);
    g_autofree int *uses_left = g_new(int, graph->value_count);
    for (int id = 0; id < graph->value_count; id++)
        uses_left[id] = ((const Value *)graph->owned_values->pdata[id])->uses;
    Run run = { graph, &scope, tensors, uses_left, error };

    bool ok = bind_inputs(&run, inputs) && check_guards(&run);
    for (guint i = 0; ok && i < graph->nodes->len; i++)
        ok = run_node(&run, graph_node(graph, i));

    g_autoptr(GPtrArray) outputs = tensors_new();
    for (guint i = 0; ok && i < graph->outputs->len; i++) {
        g_ptr_array_add(outputs, tensor_dense(tensors->pdata[graph_output(graph, i)->id], error));
        ok = outputs->pdata[i] != NULL;
    }
    return ok ? g_steal_pointer(&outputs) : NULL;
}

GPtrArray *evaluate_graph(const Graph *graph, const Tensor *const *inputs, GError **error)
{
    return evaluate_body(graph, NULL, inputs, error);
}
