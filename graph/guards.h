/* Conditions on symbols, for the builder and the shape rules. */
#ifndef GRAPH_GUARDS_H
#define GRAPH_GUARDS_H

#include "graph/builder.h"

/* Whether the two are equal in every run that passes the graph's guards. False proves nothing. */
bool graph_knows_equal(const Graph *graph, Dim x, Dim y);

/* As ir_guard_equal(), but a failure at run time may only mean that one of them is a repeated 1. */
bool ir_assume_equal(Builder *b, Dim x, Dim y);
/* Requires that `dim` is `target` or 1. False if it can be neither. */
bool ir_guard_repeats(Builder *b, Dim dim, Dim target);

#define BROADCAST_REASON "sizes that broadcast together must be equal or 1"

#endif
