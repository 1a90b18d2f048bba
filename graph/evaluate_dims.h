/* The arithmetic that models do on shapes, carried out on expressions. */
#ifndef GRAPH_EVALUATE_DIMS_H
#define GRAPH_EVALUATE_DIMS_H

#include "graph/graph.h"

/* The elements of a primitive's result, from those of its operands. False unless it is a small
 * integer value that depends on symbols alone. */
bool derive_elements(const Node *node, Shape *elements);

#endif
