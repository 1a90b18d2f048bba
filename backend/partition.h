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
    GPtrArray *nodes;   /* in order, without those that any segment can make for itself */
    GPtrArray *results; /* the values that it must leave in memory */
    GPtrArray *cuts;
} Level;

static inline bool cuts_graph(const Node *node)
{
    return node->op == IR_MEASURE || node->op == IR_IF || node->op == IR_WHILE;
}

/* An array of Level. Each of the graph's outputs is among the results of one. `last_reads`
 * receives, by each value's id, the last level that reads it. */
GArray *partition_graph(const Graph *graph, int *last_reads);

/* The segment as a graph whose outputs are `results`. `sources` receives the value that each of its
 * inputs stands for. */
Graph *extract_segment(const Graph *graph, const Level *level, const GPtrArray *results,
                       GPtrArray *sources, GError **error);

#endif
