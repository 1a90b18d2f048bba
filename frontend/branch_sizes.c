#include "frontend/branch_sizes.h"

#include "frontend/common.h"

#include <string.h>

typedef enum Reader { THEN = 1, ELSE = 2, OTHER = 4 } Reader;

static void mark(const Graph *graph, const Value *value, Reader reader, guint8 *readers)
{
    if (value && graph_owns(graph, value))
        readers[value->id] |= reader;
}

static Reader reader_of(const Attr *branch)
{
    return strcmp(branch->name, "then_branch") == 0 ? THEN : ELSE;
}

/* Notes, by id, which side of `choice` reads each value of `graph` from within `body`. */
static void mark_reads(const Graph *graph, const Graph *body, const Node *choice, Reader reader,
                       guint8 *readers)
{
    for (guint i = 0; i < body->outputs->len; i++)
        mark(graph, graph_output(body, i), reader, readers);
    for (guint i = 0; i < body->nodes->len; i++) {
        const Node *node = graph_node(body, i);
        for (int j = 0; j < node->input_count; j++)
            mark(graph, node->in[j], reader, readers);
        for (guint j = 0; node->attrs && j < node->attrs->len; j++) {
            const Attr *attr = node->attrs->pdata[j];
            if (attr->kind == ATTR_GRAPH)
                mark_reads(graph, attr->graph, choice, node == choice ? reader_of(attr) : reader,
                           readers);
        }
    }
}

static bool joins_only_branches(const Graph *graph, const guint8 *readers, Dim symbol)
{
    int sides = 0;
    for (guint i = 0; i < graph->inputs->len; i++) {
        const Value *input = graph_input(graph, i);
        int side = readers[input->id];
        for (int axis = 0; axis < input->shape.rank; axis++) {
            if (dim_equal(input->shape.dims[axis], symbol))
                sides |= side == (THEN | ELSE) ? OTHER : side;
        }
    }
    return sides == (THEN | ELSE);
}

static void rename_in_else(Graph *graph, const guint8 *readers, Dim symbol, Dim replacement)
{
    for (guint i = 0; i < graph->inputs->len; i++) {
        Value *input = graph_input(graph, i);
        for (int axis = 0; readers[input->id] == ELSE && axis < input->shape.rank; axis++)
            input->shape.dims[axis] = dim_substitute(input->shape.dims[axis], symbol, replacement);
    }
}

static void separate_for(Graph *graph, const Node *choice)
{
    g_autofree guint8 *readers = g_new0(guint8, graph->value_count);
    mark_reads(graph, graph, choice, OTHER, readers);
    for (guint i = 0; i < graph->inputs->len; i++) {
        const Value *input = graph_input(graph, i);
        for (int axis = 0; readers[input->id] == ELSE && axis < input->shape.rank; axis++) {
            Dim size = input->shape.dims[axis];
            if (dim_is_symbol(size) && joins_only_branches(graph, readers, size))
                rename_in_else(graph, readers, size, unnamed_dim(input->name, axis));
        }
    }
}

void separate_branch_sizes(Graph *graph)
{
    for (guint i = 0; i < graph->nodes->len; i++) {
        const Node *node = graph_node(graph, i);
        if (node->op == IR_OPERATOR && !*node->domain && strcmp(node->origin.op_type, "If") == 0)
            separate_for(graph, node);
    }
}
