#include "frontend/branch_sizes.h"

#include "frontend/common.h"

#include <string.h>

typedef enum Reader { THEN = 1, ELSE = 2, OTHER = 4 } Reader;

/* How often each input is read: in the whole graph, and in each branch of one If. */
typedef struct Reads {
    GHashTable *all, *in_then, *in_else;
} Reads;

static guint count_of(GHashTable *counts, const Value *input)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(counts, input));
}

static void count_read(Value *value, GHashTable *counts)
{
    if (value && !value->node)
        g_hash_table_insert(counts, value, GUINT_TO_POINTER(count_of(counts, value) + 1));
}

static void count_reads(const Graph *graph, GHashTable *counts)
{
    for (guint i = 0; i < graph->outputs->len; i++)
        count_read(graph_output(graph, i), counts);
    for (guint i = 0; i < graph->nodes->len; i++) {
        const Node *node = graph_node(graph, i);
        for (int j = 0; j < node->input_count; j++)
            count_read(node->in[j], counts);
        for (guint j = 0; node->attrs && j < node->attrs->len; j++) {
            const Attr *attr = node->attrs->pdata[j];
            if (attr->kind == ATTR_GRAPH)
                count_reads(attr->graph, counts);
        }
    }
}

static GHashTable *reads_in_branch(const Node *choice, const char *name)
{
    GHashTable *counts = g_hash_table_new(NULL, NULL);
    const Attr *branch = attrs_find(choice->attrs, name);
    if (branch && branch->kind == ATTR_GRAPH)
        count_reads(branch->graph, counts);
    return counts;
}

/* OTHER unless one branch has all the input's reads, and 0 if there are none. */
static int reader_of(const Reads *reads, const Value *input)
{
    guint all = count_of(reads->all, input);
    if (all == 0)
        return 0;
    if (count_of(reads->in_then, input) == all)
        return THEN;
    return count_of(reads->in_else, input) == all ? ELSE : OTHER;
}

static bool joins_only_branches(const Graph *graph, const Reads *reads, Dim symbol)
{
    int sides = 0;
    for (guint i = 0; i < graph->inputs->len && !(sides & OTHER); i++) {
        const Value *input = graph_input(graph, i);
        for (int axis = 0; axis < input->shape.rank; axis++) {
            if (dim_equal(input->shape.dims[axis], symbol))
                sides |= reader_of(reads, input);
        }
    }
    return sides == (THEN | ELSE);
}

static void rename_in_else(Graph *graph, const Reads *reads, Dim symbol, Dim replacement)
{
    for (guint i = 0; i < graph->inputs->len; i++) {
        Value *input = graph_input(graph, i);
        for (int axis = 0; reader_of(reads, input) == ELSE && axis < input->shape.rank; axis++)
            input->shape.dims[axis] = dim_substitute(input->shape.dims[axis], symbol, replacement);
    }
}

static void separate_for(Graph *graph, const Node *choice, GHashTable *all)
{
    g_autoptr(GHashTable) in_then = reads_in_branch(choice, "then_branch");
    g_autoptr(GHashTable) in_else = reads_in_branch(choice, "else_branch");
    const Reads reads = { all, in_then, in_else };
    for (guint i = 0; g_hash_table_size(in_else) > 0 && i < graph->inputs->len; i++) {
        const Value *input = graph_input(graph, i);
        for (int axis = 0; reader_of(&reads, input) == ELSE && axis < input->shape.rank; axis++) {
            Dim size = input->shape.dims[axis];
            if (dim_is_symbol(size) && joins_only_branches(graph, &reads, size))
                rename_in_else(graph, &reads, size, unnamed_dim(input->name, axis));
        }
    }
}

void separate_branch_sizes(Graph *graph)
{
    g_autoptr(GHashTable) all = g_hash_table_new(NULL, NULL);
    count_reads(graph, all);
    for (guint i = 0; i < graph->nodes->len; i++) {
        const Node *node = graph_node(graph, i);
        if (node->op == IR_OPERATOR && !*node->domain && strcmp(node->origin.op_type, "If") == 0)
            separate_for(graph, node, all);
    }
}
