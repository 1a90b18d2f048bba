/* Shapes and axis permutations: small values, passed by pointer and returned by value. */
#ifndef GRAPH_SHAPE_H
#define GRAPH_SHAPE_H

#include "graph/dim.h"
#include "om2_types.h"

enum { MAX_RANK = OM2_MAX_RANK };

/* Also serves as a list of one Dim per axis: an index, or strides. */
typedef struct Shape {
    int rank;
    Dim dims[MAX_RANK];
} Shape;

/* Axis i of a transposed tensor is axis axes[i] of its source. */
typedef struct Perm {
    int rank;
    int axes[MAX_RANK];
} Perm;

/* Bit i stands for axis i. */
typedef uint32_t AxisSet;

#define AXIS_BIT(axis) ((AxisSet)1 << (axis))

Shape shape_of(int rank, const int64_t *sizes);
/* The reverse, for a static shape. */
void shape_sizes(const Shape *shape, int64_t *sizes);
bool shape_equal(const Shape *a, const Shape *b);
bool shape_is_static(const Shape *shape);
/* The product of the dimensions [begin, end). */
Dim shape_product(const Shape *shape, int begin, int end);
Dim shape_elements(const Shape *shape);
/* Row-major, in elements. */
Shape shape_dense_strides(const Shape *shape);
Shape shape_permute(const Shape *shape, const Perm *perm);
/* "[1,3,n,n]" */
char *shape_to_string(const Shape *shape);

Perm perm_identity(int rank);
bool perm_is_identity(const Perm *perm);
Perm perm_inverse(const Perm *perm);
/* Transposing by the result is transposing by `first` and then by `second`. */
Perm perm_compose(const Perm *first, const Perm *second);
/* Takes axis `from` to position `to`, and keeps the order of the others. */
Perm perm_move_axis(int rank, int from, int to);

#endif
