/* Conditions on symbols, for the builder and the shape rules. */
#ifndef GRAPH_GUARDS_H
#define GRAPH_GUARDS_H

#include "graph/builder.h"

/* Proves nothing first. */
void graph_add_guard(Graph *graph, Guard guard);

/* Whether it holds in every run that passes the graph's guards. False proves nothing. */
bool graph_knows_equal(const Graph *graph, Dim x, Dim y);
bool graph_knows_at_least(const Graph *graph, Dim x, Dim least);

/* As ir_guard_equal(), but a failure at run time may only mean that one of them is a repeated 1. */
bool ir_assume_equal(Builder *b, Dim x, Dim y);
/* Requires that `dim` is `target` or 1. False if it can be neither. */
bool ir_guard_repeats(Builder *b, Dim dim, Dim target);

/* For a pass whose new nodes brought the guards from `first_new` on, which follow from the others.
 * Drops them, unless one of the others is checked so late that a new node could run before it. */
void graph_settle_guards(Graph *graph, guint first_new);

#define BROADCAST_REASON "sizes that broadcast together must be equal or 1"

#endif
