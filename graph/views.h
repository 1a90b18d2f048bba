/* Other ways to look at a tensor's storage, in constant time.
 *
 * A view is a Tensor held by value that borrows its source's storage. It must not be passed to
 * tensor_ref(): tensor_from_view() makes a counted tensor of it.
 */
#ifndef GRAPH_VIEWS_H
#define GRAPH_VIEWS_H

#include "graph/tensor.h"

Tensor *tensor_from_view(const Tensor *view);

Tensor view_transpose(const Tensor *x, const Perm *perm);
Tensor view_slice(const Tensor *x, int axis, int64_t start, int64_t size, int64_t step);
/* `x` has that rank, or rank 0. */
Tensor view_broadcast(const Tensor *x, int rank, const int64_t *sizes);
/* Undoes broadcasting: axes that only repeat get size 1. */
Tensor view_compact(const Tensor *x);
/* Replaces `axis` by `count` axes along which its first element repeats. */
Tensor view_replace_axis(const Tensor *x, int axis, int count, const int64_t *sizes);
/* False if no strides can describe the result. A dense tensor always succeeds. */
bool view_reshape(const Tensor *x, int rank, const int64_t *sizes, Tensor *view);

#endif
