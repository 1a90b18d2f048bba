/* How the builder makes operands fit together. graph/builder.h describes the two modes. */
#ifndef GRAPH_BROADCASTING_H
#define GRAPH_BROADCASTING_H

#include "graph/builder.h"

/* False if they cannot fit. */
bool broadcast_shapes(Builder *b, const Shape *x, const Shape *y, Shape *both);
/* `x` with the rank of `shape`, and each dimension either that shape's or the constant 1. NULL if
 * it cannot fit. */
Value *align_to(Builder *b, Value *x, const Shape *shape);

#endif
