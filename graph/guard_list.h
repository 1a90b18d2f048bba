/* A graph's guards, filed by symbol so that a proof reads only those that bear on it. */
#ifndef GRAPH_GUARD_LIST_H
#define GRAPH_GUARD_LIST_H

#include "graph/graph.h"

/* Takes it as it is, and interns its texts. */
void graph_append_guard(Graph *graph, Guard guard);
/* Keeps only the first `count`. */
void graph_truncate_guards(Graph *graph, guint count);

/* A list of the `zero` of each guard that mentions no symbol but those of `dim`. */
GArray *graph_zeros_within(const Graph *graph, Dim dim);

#endif
