/* Views as index arithmetic. An index is a Shape that holds one position per axis. */
#ifndef BACKEND_INDEX_H
#define BACKEND_INDEX_H

#include "graph/graph.h"

/* Sets the axes [begin, end) of `index` to those of the element at row-major `position`. */
void index_unflatten(Shape *index, Dim position, const Shape *shape, int begin, int end);
Dim index_offset(const Shape *index, const Shape *strides);
/* Where a result's `index` falls in an operand that broadcasts to it. */
Shape index_broadcast(const Shape *index, const Shape *operand);
/* Which element of a view's operand is element `index` of the view. */
Shape index_into_operand(const Node *view, const Shape *index);
/* The reverse, for the views that have one: reshape and transpose. */
Shape index_into_view(const Node *view, const Shape *index);

#endif
