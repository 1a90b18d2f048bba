/* One walk over the source, in order. ops/ says what each operator becomes. */
#include "passes/lower.h"

#include "graph/guard_list.h"
#include "graph/primitives.h"
#include "ops/boundary.h"
#include "ops/custom.h"
#include "ops/text/strings.h"

static Value *lowered(const Inliner *inliner, const Value *source)
{
    Value *value = g_hash_table_lookup(inliner->lowered, source);
    g_assert(value);
    return value;
}

static bool lower_into(Graph *graph, const Graph *source, Guesses *guesses, GError **error);

static void copy_primitive(Builder *b, Guesses *guesses, const Node *node, Value *const *in,
                           Value **out)
{
    for (int i = 0; i < node->input_count; i++) {
        if (!in[i])
            ir_fail(b, COMPILE_ERROR_INVALID,
                    "input %d is missing\n  hint: a primitive has no optional inputs", i);
    }
    /* Passes change a body in place, so it cannot be the source's. */
    Params params = node->params;
    Graph **places[MAX_BODIES];
    g_autoptr(GPtrArray) bodies = g_ptr_array_new_with_free_func((GDestroyNotify)graph_unref);
    for (int i = 0; i < params_bodies(node->op, &params, places) && !b->error; i++) {
        const Graph *source = *places[i];
        *places[i] = ir_new_body(b, source->name);
        g_ptr_array_add(bodies, *places[i]);
        lower_into(*places[i], source, guesses, &b->error);
    }
    if (b->error)
        return;
    const Node *copy =
        node->op == IR_OPERATOR
            ? ir_named_node(b, node->origin.op_type, node->attrs, node->input_count, in)
            : ir_node(b, node->op, &params, node->input_count, in);
    if (!copy)
        return;
    if (node->output_count > copy->output_count)
        ir_fail(b, COMPILE_ERROR_INVALID, "has %d outputs, but gives %d\n  hint: remove the rest",
                node->output_count, copy->output_count);
    for (int i = 0; i < MIN(node->output_count, copy->output_count); i++)
        out[i] = copy->out[i];
}

static void lower_node(Builder *b, Inliner *inliner, const Node *node)
{
    g_autofree Value **in = g_new0(Value *, node->input_count + 1);
    g_autofree Value **out = g_new0(Value *, node->output_count + 1);
    for (int i = 0; i < node->input_count; i++)
        in[i] = node->in[i] ? lowered(inliner, node->in[i]) : NULL;

    b->origin = node->origin;
    /* Not through the builder, so that a reserved type is refused where it is used. */
    if (node->op == IR_CONSTANT && holds_strings(node->out[0]))
        out[0] = strings_constant(b, node->params.tensor);
    else if (node->op == IR_CONSTANT)
        out[0] = graph_add_constant(b->graph, node->out[0]->name, node->params.tensor);
    else if (node->op == IR_OPERATOR && custom_ops_know(b->graph->custom_ops, node))
        custom_lower(b, node, in, out, inliner);
    else if (node->op != IR_OPERATOR || names_primitive(node))
        copy_primitive(b, inliner->guesses, node, in, out);
    else
        operator_lower(b, node, in, out, inliner);

    for (int i = 0; i < node->output_count && !b->error; i++) {
        if (!node->out[i])
            continue;
        /* An operator that changes nothing gives back its input, which keeps its own name. */
        if (!out[i]->name)
            out[i]->name = node->out[i]->name;
        g_hash_table_insert(inliner->lowered, node->out[i], out[i]);
    }
}

static void inline_graph(Builder *b, Inliner *inliner, const Graph *graph, Value *const *inputs,
                         Value **outputs)
{
    Origin origin = b->origin;
    for (guint i = 0; i < graph->inputs->len; i++)
        g_hash_table_insert(inliner->lowered, graph_input(graph, i), inputs[i]);
    for (guint i = 0; i < graph->nodes->len && !b->error; i++)
        lower_node(b, inliner, graph_node(graph, i));
    if (b->error)
        return;
    for (guint i = 0; i < graph->outputs->len; i++)
        outputs[i] = lowered(inliner, graph_output(graph, i));
    b->origin = origin;
}

/* For a model, or the body of a primitive: neither reads anything from outside. */
static bool lower_into(Graph *graph, const Graph *source, Guesses *guesses, GError **error)
{
    for (guint i = 0; i < source->guards->len; i++)
        graph_append_guard(graph, *graph_guard(source, i));
    Builder builder = { .graph = graph };
    g_autoptr(GHashTable) values = g_hash_table_new(NULL, NULL);
    Inliner inliner = { inline_graph, values, .guesses = guesses };
    g_autofree Value **inputs = g_new0(Value *, source->inputs->len + 1);
    g_autofree Value **outputs = g_new0(Value *, source->outputs->len + 1);
    if (boundary_add_inputs(&builder, source, inputs))
        inline_graph(&builder, &inliner, source, inputs, outputs);
    if (!builder.error)
        boundary_add_outputs(&builder, source, outputs);
    return builder_finish(&builder, error) && graph_sort(graph, error);
}

static Graph *lower_with_guesses(const Graph *source, bool schedules_on_host, GError **error)
{
    g_autoptr(GHashTable) reversed = g_hash_table_new(NULL, NULL);
    for (int retries = 0;; retries++) {
        Guesses guesses = { reversed, NULL };
        g_autoptr(Graph) graph = graph_new_like(source);
        graph->schedules_on_host = schedules_on_host;
        graph->may_name_sizes = true;
        g_autoptr(GError) failure = NULL;
        if (lower_into(graph, source, &guesses, &failure)) {
            graph->may_name_sizes = false;
            g_clear_error(error);
            return g_steal_pointer(&graph);
        }
        if (retries == 0)
            g_propagate_error(error, g_steal_pointer(&failure));
        if (!guesses.latest || retries == MAX_REVERSED_GUESSES)
            return NULL;
        g_hash_table_add(reversed, (void *)guesses.latest);
    }
}

/* Starts over for host scheduling: data may decide a size after the nodes that it would take. */
Graph *lower_operators(const Graph *source, GError **error)
{
    if (!check_supported(source, error))
        return NULL;
    g_autoptr(Graph) graph = lower_with_guesses(source, false, error);
    if (graph && graph_wants_host_scheduling(graph))
        return lower_with_guesses(source, true, error);
    return g_steal_pointer(&graph);
}
