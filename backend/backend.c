/* The order of the backend's steps, and the tables that they share. */
#include "backend/backend.h"

#include "backend/planner.h"

/* A constant is computed with the model instead of stored, if it is far larger than its sources. */
enum { ALWAYS_STORED_ELEMENTS = 1 << 14, MAX_STORED_GROWTH = 32 };

static void classify_constant(Planner *planner, const Value *value, ValuePlan *plan)
{
    const Node *node = value->node;
    int64_t elements = dim_value(shape_elements(&value->shape));
    int64_t sources = node->op == IR_CONSTANT ? elements : 0;
    for (int i = 0; i < node->input_count; i++)
        sources = MIN(elements, sources + plan_of(planner, node->in[i])->source_elements);
    plan->source_elements = sources;

    bool is_free_view = node->op == IR_BROADCAST || (op_is_view(node->op) && sources == 1);
    bool is_small = elements <= ALWAYS_STORED_ELEMENTS || elements / MAX_STORED_GROWTH <= sources;
    /* Once planned, these could no longer be evaluated for a weight that is made from them. */
    bool is_rewritten = node->op == IR_MATMUL || node->op == IR_CONV || node->op == IR_RECURRENCE;
    plan->is_weight = !is_free_view && (is_small || is_rewritten);
    plan->in_memory = plan->is_weight;
}

ValuePlan *plan_of(Planner *planner, const Value *value)
{
    if ((guint)value->id >= planner->plans->len)
        g_ptr_array_set_size(planner->plans, planner->graph->value_count);
    ValuePlan *plan = planner->plans->pdata[value->id];
    if (!plan) {
        plan = planner->plans->pdata[value->id] = g_new0(ValuePlan, 1);
        plan->in_memory = value->node == NULL;
        if (value->node && value->is_constant)
            classify_constant(planner, value, plan);
    }
    return plan;
}

static void replace_values(Value **values, guint count, GHashTable *replacements)
{
    for (guint i = 0; i < count; i++) {
        Value *replacement = g_hash_table_lookup(replacements, values[i]);
        values[i] = replacement ? replacement : values[i];
    }
}

void rewrite_nodes(Planner *planner, Op op, Rewrite *rewrite)
{
    Graph *graph = planner->graph;
    g_autoptr(GHashTable) replacements = g_hash_table_new(NULL, NULL);
    for (guint i = 0, count = graph->nodes->len; i < count && !planner->builder.error; i++) {
        Node *node = graph_node(graph, i);
        replace_values(node->in, node->input_count, replacements);
        if (plan_of(planner, node->out[0])->is_weight || node->op != op)
            continue;
        planner->builder.origin = node->origin;
        Value *replacement = rewrite(planner, node);
        if (replacement)
            g_hash_table_insert(replacements, node->out[0], replacement);
    }
    replace_values((Value **)graph->outputs->pdata, graph->outputs->len, replacements);
    if (!planner->builder.error)
        graph_sort(graph, &planner->builder.error);
}

static bool node_is_static(const Node *node)
{
    const Params *params = &node->params;
    bool is_static = node->op != IR_DIMS && shape_is_static(&node->out[0]->shape) &&
                     (node->op != IR_SLICE || dim_is_static(params->slice.start)) &&
                     (node->op != IR_PAD || dim_is_static(params->pad.before));
    for (int i = 0; (node->op == IR_CONV || node->op == IR_POOL) && i < params->window.rank; i++)
        is_static &= dim_is_static(params->window.axes[i].pad_before);
    return is_static;
}

static bool check_static(const Graph *graph, GError **error)
{
    const Origin *origin =
        graph->guards->len ? &g_array_index(graph->guards, Guard, 0).origin : NULL;
    for (guint i = 0; i < graph->nodes->len && !origin; i++) {
        const Node *node = graph_node(graph, i);
        if (node->op == IR_RECURRENCE && !check_static(node->params.recurrence.body, error))
            return false;
        origin = node_is_static(node) ? NULL : &node->origin;
    }
    return !origin || origin_error(error, origin, COMPILE_ERROR_UNSUPPORTED,
                                   "it depends on a dimension that has no fixed size\n"
                                   "  hint: write a number in its place");
}

Program *plan_program(Graph *graph, const Machine *machine, GError **error)
{
    static void (*const steps[])(Planner *) = {
        inline_recurrences, legalize_graph, place_values, fuse_nodes, form_kernels,
    };

    if (!check_static(graph, error))
        return NULL;
    g_autoptr(Program) program = program_new(machine, graph);
    g_autoptr(GPtrArray) plans = g_ptr_array_new_with_free_func(g_free);
    Planner planner = { program, machine, graph, { .graph = graph }, plans, program_list(program) };
    for (guint i = 0; i < graph->inputs->len; i++) {
        Buffer *buffer = place_of(&planner, graph_input(graph, i))->buffer;
        buffer->space = SPACE_INPUT;
        buffer->position = i;
    }

    for (size_t i = 0; i < G_N_ELEMENTS(steps) && !planner.builder.error; i++)
        steps[i](&planner);
    if (!builder_finish(&planner.builder, error))
        return NULL;
    plan_memory(program);
    return g_steal_pointer(&program);
}
