/* Concrete tensors: a graph's constants and the evaluator's results.
 *
 * A tensor is a strided view of shared storage, so views of weights cost nothing and a broadcast
 * stays small. Tensors are reference-counted, and immutable once their creator has filled them.
 * The elements of a tensor of strings are interned.
 */
#ifndef GRAPH_TENSOR_H
#define GRAPH_TENSOR_H

#include "graph/shape.h"

typedef struct Tensor {
    Om2Type type;
    int rank;
    int64_t sizes[MAX_RANK];
    int64_t strides[MAX_RANK]; /* in elements; may be zero or negative */
    void *data;                /* element 0, aligned to its size; NULL for the reserved types */
    GBytes *storage;
} Tensor;

/* False if a size is negative or the tensor would be too large to address. */
bool tensor_byte_size(Om2Type type, int rank, const int64_t *sizes, size_t *bytes);

/* Dense and zeroed. Fails if the size is out of range or memory runs out. */
Tensor *tensor_new(Om2Type type, int rank, const int64_t *sizes, GError **error);
/* A dense view of `storage`, which must hold exactly the elements. Takes its own reference, or a
 * copy if the bytes are misaligned. A reserved type takes NULL: it keeps only type and sizes. */
Tensor *tensor_from_bytes(Om2Type type, int rank, const int64_t *sizes, GBytes *storage);
Tensor *tensor_ref(const Tensor *tensor);
void tensor_unref(Tensor *tensor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tensor, tensor_unref)

int64_t tensor_elements(const Tensor *tensor);
Shape tensor_shape(const Tensor *tensor);
/* The same elements in row-major order: a new reference, and a copy only if need be. */
Tensor *tensor_dense(const Tensor *tensor, GError **error);
/* Same type, sizes and bits. */
bool tensor_equal(const Tensor *a, const Tensor *b);

/* One element, counted in row-major order and converted as a cast would. For small tensors. */
double tensor_get_float(const Tensor *tensor, int64_t position);
int64_t tensor_get_int(const Tensor *tensor, int64_t position);
void tensor_set_float(Tensor *tensor, int64_t position, double value);
void tensor_set_int(Tensor *tensor, int64_t position, int64_t value);

#endif
