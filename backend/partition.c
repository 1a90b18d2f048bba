#include "backend/partition.h"

#include "backend/program.h"
#include "graph/builder.h"
#include "graph/guard_list.h"
#include "graph/symbols.h"

bool names_size(const Node *node)
{
    if (node->op != IR_MEASURE || !node->in[0]->elements)
        return false;
    Interval known = dim_range(node->in[0]->elements->dims[0]);
    Interval allowed = dim_range(node->params.symbol);
    return known.low >= allowed.low && known.high <= allowed.high;
}

/* These cost nothing to make again, and more to pass on through memory. */
static bool is_remade(const Node *node)
{
    return node->out[0]->is_constant || op_is_view(node->op) || node->op == IR_DIMS ||
           node->op == IR_IOTA || names_size(node);
}

static void clear_level(gpointer pointer)
{
    Level *level = pointer;
    g_ptr_array_unref(level->names);
    g_ptr_array_unref(level->nodes);
    g_ptr_array_unref(level->results);
    g_ptr_array_unref(level->cuts);
}

static Level *level_at(GArray *levels, int number)
{
    while (levels->len <= (guint)number) {
        Level level = { g_ptr_array_new(), g_ptr_array_new(), g_ptr_array_new(),
                        g_ptr_array_new() };
        g_array_append_val(levels, level);
    }
    return &g_array_index(levels, Level, number);
}

/* The first level at which each node can run, by the id of its first result. */
static int *earliest_levels(const Graph *graph)
{
    int *earliest = g_new0(int, graph->value_count + 1);
    g_autoptr(DimSet) defined = dim_set_new();
    g_autoptr(GArray) known_from = g_array_new(FALSE, FALSE, sizeof(int));
    for (guint i = 0; i < graph->nodes->len; i++) {
        const Node *node = graph_node(graph, i);
        int level = 0;
        for (int j = 0; j < node->input_count; j++) {
            const Node *producer = node->in[j]->node;
            if (producer)
                level = MAX(level, earliest[producer->out[0]->id] + cuts_graph(producer));
        }
        g_autoptr(GArray) symbols = dim_list_new();
        if (dim_set_count(defined) > 0)
            node_collect_symbols(node, symbols);
        for (guint j = 0; j < symbols->len; j++) {
            int position = dim_set_find(defined, dim_list_at(symbols, j));
            level = MAX(level, position < 0 ? 0 : g_array_index(known_from, int, position));
        }
        earliest[node->out[0]->id] = level;
        level += cuts_graph(node);
        node_defined_symbols(node, g_array_set_size(symbols, 0));
        dim_set_add_all(defined, symbols);
        while (known_from->len < dim_set_count(defined))
            g_array_append_val(known_from, level);
    }
    return earliest;
}

/* The first and last levels that read a value. */
typedef struct Need {
    bool exists;
    int first, last;
} Need;

static void add_need(Need *need, Need more)
{
    if (more.exists)
        *need = need->exists
                    ? (Need){ true, MIN(need->first, more.first), MAX(need->last, more.last) }
                    : more;
}

static bool is_computed(const Value *value)
{
    return value->node && !cuts_graph(value->node);
}

static void add_result(Level *level, Value *value)
{
    if (!g_ptr_array_find(level->results, value, NULL))
        g_ptr_array_add(level->results, value);
}

static void reverse(GPtrArray *list)
{
    for (guint i = 0, j = list->len; i + 1 < j; i++, j--) {
        gpointer first = list->pdata[i];
        list->pdata[i] = list->pdata[j - 1];
        list->pdata[j - 1] = first;
    }
}

/* Consumers come first. Returns the levels at which the node reads its operands. */
static Need assign_node(GArray *levels, Node *node, int earliest, const Need *needs,
                        const bool *is_kept)
{
    Need need = { 0 };
    for (int i = 0; i < node->output_count; i++)
        add_need(&need, needs[node->out[i]->id]);
    if (cuts_graph(node)) {
        g_ptr_array_add(level_at(levels, earliest)->cuts, node);
        return (Need){ true, earliest, earliest };
    }
    if (names_size(node))
        g_ptr_array_add(level_at(levels, earliest)->names, node);
    if (!need.exists)
        return need;

    Level *level = level_at(levels, need.first);
    for (int i = 0; i < node->output_count; i++) {
        Value *result = node->out[i];
        bool is_read_later = needs[result->id].exists && needs[result->id].last > need.first;
        if (is_kept[result->id] || (is_read_later && !is_remade(node)))
            add_result(level, result);
    }
    if (is_remade(node))
        return need;
    g_ptr_array_add(level->nodes, node);
    return (Need){ true, need.first, need.first };
}

GArray *partition_graph(const Graph *graph, int *last_reads)
{
    GArray *levels = g_array_new(FALSE, FALSE, sizeof(Level));
    g_array_set_clear_func(levels, clear_level);
    g_autofree int *earliest = earliest_levels(graph);
    g_autofree Need *needs = g_new0(Need, graph->value_count + 1);
    /* Outputs and the operands of cuts are wanted in memory whoever else reads them. */
    g_autofree bool *is_kept = g_new0(bool, graph->value_count + 1);

    int last = 0;
    for (guint i = 0; i < graph->nodes->len; i++) {
        const Node *node = graph_node(graph, i);
        last = MAX(last, earliest[node->out[0]->id] + cuts_graph(node));
    }
    level_at(levels, last);
    for (guint i = 0; i < graph->outputs->len; i++) {
        Value *output = graph_output(graph, i);
        needs[output->id] = (Need){ true, last, last };
        is_kept[output->id] = true;
        if (!is_computed(output))
            add_result(level_at(levels, last), output);
    }
    for (guint i = graph->nodes->len; i-- > 0;) {
        Node *node = graph_node(graph, i);
        int first = node->out[0]->id;
        if (node->op == IR_CUSTOM && node_has_effect(node) && !needs[first].exists)
            needs[first] = (Need){ true, earliest[first], earliest[first] };
        Need need = assign_node(levels, node, earliest[first], needs, is_kept);
        for (int j = 0; j < node->input_count; j++) {
            add_need(&needs[node->in[j]->id], need);
            is_kept[node->in[j]->id] |= cuts_graph(node);
        }
    }
    for (guint i = 0; i < levels->len; i++) {
        reverse(level_at(levels, (int)i)->names);
        reverse(level_at(levels, (int)i)->nodes);
        reverse(level_at(levels, (int)i)->cuts);
    }
    for (int id = 0; id < graph->value_count; id++)
        last_reads[id] = needs[id].last;
    return levels;
}

typedef struct Extraction {
    Builder builder;
    GHashTable *copies;
    GPtrArray *sources;
} Extraction;

static void copy_node(Extraction *extraction, const Node *node)
{
    g_autofree Value **in = g_new(Value *, node->input_count);
    for (int i = 0; i < node->input_count; i++)
        in[i] = g_hash_table_lookup(extraction->copies, node->in[i]);
    if (names_size(node)) {
        g_hash_table_insert(extraction->copies, node->out[0], in[0]);
        return;
    }
    extraction->builder.origin = node->origin;
    Node *copy = ir_node(&extraction->builder, node->op, &node->params, node->input_count, in);
    for (int i = 0; copy && i < node->output_count; i++)
        g_hash_table_insert(extraction->copies, node->out[i], copy->out[i]);
}

/* Makes `value` available in the segment: remade from its own operands, or as a new input. */
static void bring_in(Extraction *extraction, Value *value)
{
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    g_ptr_array_add(pending, value);
    while (pending->len > 0 && !extraction->builder.error) {
        Value *next = pending->pdata[pending->len - 1];
        guint depth = pending->len;
        if (g_hash_table_contains(extraction->copies, next)) {
            g_ptr_array_remove_index(pending, depth - 1);
        } else if (!is_computed(next) || !is_remade(next->node)) {
            g_ptr_array_add(extraction->sources, next);
            g_hash_table_insert(
                extraction->copies, next,
                graph_add_input(extraction->builder.graph, next->name, next->type, &next->shape));
        } else {
            for (int i = 0; i < next->node->input_count; i++) {
                if (!g_hash_table_contains(extraction->copies, next->node->in[i]))
                    g_ptr_array_add(pending, next->node->in[i]);
            }
            if (pending->len == depth)
                copy_node(extraction, next->node);
        }
    }
}

Graph *extract_segment(const Graph *graph, const Level *level, const GPtrArray *results,
                       GPtrArray *sources, GError **error)
{
    g_autoptr(Graph) segment = graph_new_within(graph, graph->name);
    g_autoptr(GHashTable) copies = g_hash_table_new(NULL, NULL);
    Extraction extraction = { { .graph = segment }, copies, sources };
    for (guint i = 0; i < level->nodes->len; i++) {
        const Node *node = level->nodes->pdata[i];
        for (int j = 0; j < node->input_count; j++)
            bring_in(&extraction, node->in[j]);
        if (!extraction.builder.error)
            copy_node(&extraction, node);
    }
    for (guint i = 0; i < results->len; i++) {
        Value *result = results->pdata[i];
        bring_in(&extraction, result);
        graph_add_output(segment, result->name ? result->name : "",
                         g_hash_table_lookup(copies, result));
    }
    /* The whole graph's guards have these among them. */
    graph_truncate_guards(segment, 0);
    return builder_finish(&extraction.builder, error) && graph_sort(segment, error)
               ? g_steal_pointer(&segment)
               : NULL;
}
