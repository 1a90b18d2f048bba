/* Cuts a graph where a size is read from data, or control flow is taken.
 *
 * The graph falls into levels. Each has a segment of ordinary nodes and then the cuts that those
 * make possible. Cuts come as early as they can, so that independent ones share a level; other
 * nodes come as late as they can, next to the readers that they may fuse with.
 */
#ifndef BACKEND_PARTITION_H
#define BACKEND_PARTITION_H

#include "graph/graph.h"

typedef struct Level {
    GPtrArray *names;   /* the nodes that name a size, which come before all else */
    GPtrArray *nodes;   /* in order, without those that any segment can make for itself */
    GPtrArray *results; /* the values that it must leave in memory */
    GPtrArray *cuts;
} Level;

/* Whether it is a measure that needs no data and no check, like those of ir_name_size(). */
bool names_size(const Node *node);

static inline bool cuts_graph(const Node *node)
{
    return op_defines_symbols(node->op) && !names_size(node);
}

/* An array of Level. Each of the graph's outputs is among the results of one. `last_reads`
 * receives, by each value's id, the last level that reads it. */
GArray *partition_graph(const Graph *graph, int *last_reads);

/* The segment as a graph whose outputs are `results`. `sources` receives the value that each of its
 * inputs stands for. */
Graph *extract_segment(const Graph *graph, const Level *level, const GPtrArray *results,
                       GPtrArray *sources, GError **error);

#endif
