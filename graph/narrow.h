/* What a graph's guards say of the ranges of its symbols. */
#ifndef GRAPH_NARROW_H
#define GRAPH_NARROW_H

#include "graph/graph.h"

/* Equal to `dim` in every run that passes the guards: max(n - 1, 0) is n - 1 once n >= 1. */
Dim graph_narrow(const Graph *graph, Dim dim);
/* Whether `dim` is at least 0 in each such run. False proves nothing. */
bool graph_ranges_show_natural(const Graph *graph, Dim dim);

#endif
