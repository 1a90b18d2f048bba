/* Ordering a graph's nodes and dropping the dead ones, without recursion. */
#include "graph/custom.h"
#include "graph/symbols.h"

#include <string.h>

typedef enum Mark { UNSEEN, ON_PATH, PLACED } Mark;

typedef struct Visit {
    Node *node;
    guint first_pending; /* where its operands start in Sort.pending */
} Visit;

typedef struct Sort {
    Graph *graph;
    Mark *marks;        /* by node id */
    GArray *path;       /* Visit; each node waits for the next */
    GPtrArray *pending; /* Value: the operands that nodes on the path have yet to wait for */
    GPtrArray *order;
    GHashTable *definers; /* from a symbol's `sum` to the first result of its definer */
} Sort;

static void add_read(const Graph *graph, Value *value, GPtrArray *reads)
{
    if (value && graph_owns(graph, value))
        g_ptr_array_add(reads, value);
}

/* Appends the values of `graph` that `node` or its subgraphs read, the first operand last. */
static void add_reads(const Graph *graph, const Node *node, GPtrArray *reads)
{
    for (guint i = 0; node->attrs && i < node->attrs->len; i++) {
        const Attr *attr = node->attrs->pdata[i];
        if (attr->kind != ATTR_GRAPH)
            continue;
        for (guint j = 0; j < attr->graph->nodes->len; j++)
            add_reads(graph, graph_node(attr->graph, j), reads);
        for (guint j = 0; j < attr->graph->outputs->len; j++)
            add_read(graph, graph_output(attr->graph, j), reads);
    }
    for (int i = node->input_count - 1; i >= 0; i--)
        add_read(graph, node->in[i], reads);
}

static GHashTable *find_definers(const Graph *graph)
{
    GHashTable *definers = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < graph->nodes->len; i++) {
        const Node *node = graph_node(graph, i);
        if (!op_defines_symbols(node->op))
            continue;
        g_autoptr(GArray) symbols = dim_list_new();
        node_defined_symbols(node, symbols);
        for (guint j = 0; j < symbols->len; j++)
            g_hash_table_insert(definers, (void *)g_array_index(symbols, Dim, j).sum, node->out[0]);
    }
    return definers;
}

static void add_definers(const Sort *sort, const GArray *symbols, GPtrArray *reads)
{
    for (guint i = 0; i < symbols->len; i++)
        add_read(sort->graph,
                 g_hash_table_lookup(sort->definers, g_array_index(symbols, Dim, i).sum), reads);
}

static void add_needs(const Sort *sort, const Node *node, GPtrArray *reads)
{
    if (g_hash_table_size(sort->definers) > 0) {
        g_autoptr(GArray) symbols = dim_list_new();
        node_collect_symbols(node, symbols);
        add_definers(sort, symbols, reads);
    }
    add_reads(sort->graph, node, reads);
}

bool node_has_effect(const Node *node)
{
    if (node->op == IR_CUSTOM)
        return !custom_is_pure(node->params.custom) && !node->params.custom->queried_outputs;
    bool has_effect = false;
    Graph *bodies[MAX_BODIES];
    for (int count = node_bodies(node, bodies); count-- > 0;) {
        for (guint i = 0; i < bodies[count]->nodes->len && !has_effect; i++)
            has_effect = node_has_effect(graph_node(bodies[count], i));
    }
    return has_effect;
}

/* Until a graph is lowered, nothing shows what needs the symbols of its primitives. */
static bool always_stays(const Node *node, bool has_operators)
{
    const char *type = node->origin.op_type;
    if (node->op != IR_OPERATOR)
        return node->op == IR_MEASURE || node_has_effect(node) ||
               (has_operators && op_defines_symbols(node->op));
    return node->output_count > 0 && attrs_find(node->attrs, "symbol") &&
           (strcmp(type, "measure") == 0 || strcmp(type, "if") == 0 || strcmp(type, "while") == 0);
}

/* What is needed whatever the nodes read. */
static void add_roots(const Sort *sort, GPtrArray *reads)
{
    const Graph *graph = sort->graph;
    for (guint i = 0; i < graph->outputs->len; i++)
        add_read(graph, graph_output(graph, i), reads);
    for (guint i = 0; i < graph->awaited->len; i++)
        add_read(graph, graph->awaited->pdata[i], reads);
    bool has_operators = false;
    for (guint i = 0; i < graph->nodes->len; i++)
        has_operators |= graph_node(graph, i)->op == IR_OPERATOR;
    for (guint i = 0; i < graph->nodes->len; i++) {
        if (always_stays(graph_node(graph, i), has_operators))
            add_read(graph, graph_node(graph, i)->out[0], reads);
    }
    g_autoptr(DimSet) symbols = dim_set_new();
    for (guint i = 0; g_hash_table_size(sort->definers) > 0 && i < graph->guards->len; i++)
        dim_set_add_symbols(symbols, graph_guard(graph, i)->zero);
    add_definers(sort, symbols->dims, reads);
}

static bool report_cycle(const Sort *sort, const Node *start, GError **error)
{
    enum { MAX_NAMED = 8 };
    guint position = 0;
    while (g_array_index(sort->path, Visit, position).node != start)
        position++;

    g_autoptr(GString) others = g_string_new(NULL);
    for (guint i = position + 1; i < sort->path->len && i <= position + MAX_NAMED; i++) {
        const Origin *origin = &g_array_index(sort->path, Visit, i).node->origin;
        g_autofree char *name = origin_to_string(&(Origin){ origin->name, origin->op_type, 0, 0 });
        g_string_append_printf(others, "%s %s", i == position + 1 ? ", through" : ",", name);
    }
    if (sort->path->len - position - 1 > MAX_NAMED)
        g_string_append_printf(others, " and %u more", sort->path->len - position - 1 - MAX_NAMED);
    return origin_error(error, &start->origin, COMPILE_ERROR_INVALID,
                        "the graph has a cycle: this node depends on its own result%s\n"
                        "  hint: check the names of these nodes' inputs and outputs",
                        others->str);
}

static bool enter(Sort *sort, Node *node, GError **error)
{
    if (!node || sort->marks[node->id] == PLACED)
        return true;
    if (sort->marks[node->id] == ON_PATH)
        return report_cycle(sort, node, error);
    sort->marks[node->id] = ON_PATH;
    Visit visit = { node, sort->pending->len };
    g_array_append_val(sort->path, visit);
    add_needs(sort, node, sort->pending);
    return true;
}

/* Places `root` after everything that it depends on. */
static bool place(Sort *sort, Node *root, GError **error)
{
    bool ok = enter(sort, root, error);
    while (ok && sort->path->len > 0) {
        Visit visit = g_array_index(sort->path, Visit, sort->path->len - 1);
        if (sort->pending->len > visit.first_pending) {
            const Value *read = g_ptr_array_steal_index(sort->pending, sort->pending->len - 1);
            ok = enter(sort, read->node, error);
        } else {
            sort->marks[visit.node->id] = PLACED;
            g_ptr_array_add(sort->order, visit.node);
            g_array_set_size(sort->path, sort->path->len - 1);
        }
    }
    return ok;
}

bool node_is_used(const Node *node)
{
    for (int port = 0; port < node->output_count; port++) {
        if (node->out[port] && node->out[port]->uses > 0)
            return true;
    }
    return false;
}

static void count_and_clear(GPtrArray *reads)
{
    for (guint i = 0; i < reads->len; i++)
        ((Value *)reads->pdata[i])->uses++;
    g_ptr_array_set_size(reads, 0);
}

static void keep_used(const Sort *sort)
{
    Graph *graph = sort->graph;
    const GPtrArray *order = sort->order;
    for (int id = 0; id < graph->value_count; id++)
        ((Value *)graph->owned_values->pdata[id])->uses = 0;
    g_autoptr(GPtrArray) reads = g_ptr_array_new();
    add_roots(sort, reads);
    count_and_clear(reads);
    for (guint i = order->len; i-- > 0;) {
        if (node_is_used(order->pdata[i]))
            add_needs(sort, order->pdata[i], reads);
        count_and_clear(reads);
    }

    g_ptr_array_set_size(graph->nodes, 0);
    for (guint i = 0; i < order->len; i++) {
        if (node_is_used(order->pdata[i]))
            g_ptr_array_add(graph->nodes, order->pdata[i]);
    }
}

bool graph_sort(Graph *graph, GError **error)
{
    g_autofree Mark *marks = g_new0(Mark, graph->owned_nodes->len + 1);
    g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(Visit));
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    g_autoptr(GPtrArray) order = g_ptr_array_new();
    g_autoptr(GHashTable) definers = find_definers(graph);
    Sort sort = { graph, marks, path, pending, order, definers };

    for (guint i = 0; i < graph->nodes->len; i++) {
        if (!place(&sort, graph_node(graph, i), error))
            return false;
    }
    /* An output may have brought back a node that an earlier sort dropped. */
    for (guint i = 0; i < graph->outputs->len; i++) {
        const Value *output = graph_output(graph, i);
        if (output && graph_owns(graph, output) && !place(&sort, output->node, error))
            return false;
    }
    keep_used(&sort);
    return true;
}
