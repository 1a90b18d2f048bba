/* Exchanging a transpose with the reshape that follows it. */
#ifndef PASSES_REGROUP_H
#define PASSES_REGROUP_H

#include "graph/shape.h"

/* reshape(transpose(x, perm), target) = transpose(reshape(transpose(x, before), shape), after) */
typedef struct Regrouping {
    Perm before; /* the identity, unless the reshape merges axes that lie apart in x */
    Shape shape;
    Perm after;
} Regrouping;

/* Leaves as much of the order of x, whose shape is `source`, as it can. False if only a guard
 * says that the reshape keeps the number of elements. */
bool regroup(const Shape *source, const Perm *perm, const Shape *target, Regrouping *result);

/* Whether transposing leaves the elements in their order, as it does if it only moves 1s. */
bool transpose_keeps_order(const Shape *source, const Perm *perm);

#endif
