/* The arithmetic that models do on shapes, carried out on expressions. */
#ifndef GRAPH_EVALUATE_DIMS_H
#define GRAPH_EVALUATE_DIMS_H

#include "graph/builder.h"

/* The elements of a primitive's result, from those of its operands. False unless it is a small
 * integer value that depends on symbols alone. A bool counts only if the ranges decide it. */
bool derive_elements(const Graph *graph, const Node *node, Shape *elements);

/* The same for the i64 scalar `x`, trying harder: it uses what b's graph has measured already, and
 * adds guards that keep arithmetic on floats exact. */
bool derive_size(Builder *b, const Value *x, Dim *size);

#endif
