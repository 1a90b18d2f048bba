/* Shape operands that may be known only when the model runs.
 *
 * Their length is always fixed, since it decides a rank. Each element is taken by itself, so one
 * that depends on data does not hide what is known of the others.
 */
#ifndef OPS_OPERANDS_H
#define OPS_OPERANDS_H

#include "ops/call.h"
#include "ops/sizes.h"

typedef struct ScalarList {
    int count;
    Value **items;
} ScalarList;

/* The elements of an attribute or an input, each with rank 0. Empty if absent. */
ScalarList op_scalars(const Call *op, const char *name, Om2Type type);
/* Whether an integer or bool scalar follows from symbols alone. */
bool scalar_is_dim(Builder *b, Value *x, Dim *dim);
/* Whether it is known to be `number`. */
bool scalar_is(Builder *b, Value *x, int64_t number);
/* Whether op_dims() can read the list. */
bool op_is_known(const Call *op, const char *name);

/* As op_dims(), but an element that depends on data is measured, and must lie in `range`. */
DimList op_measure(const Call *op, const char *name, Interval range);
/* The same for one size, and for the sizes of a shape. */
Dim op_size(const Call *op, const char *name);
Shape op_shape(const Call *op, const char *name);
/* The elements of an i64 vector of fixed length, as sizes. */
Shape measure_shape(Builder *b, Value *sizes);

/* Makes the run fail, with `reason`, unless the bool scalar is true. */
void op_require(const Call *op, Value *condition, const char *reason);
/* Requires that an optional is not empty. Any other value is its own content. */
Value *op_optional_content(const Call *op, Value *x);

/* An i64 scalar, from [-rank, rank) to [0, rank). */
Value *wrap_axis(Builder *b, Value *axis, int rank);
/* For such an axis: the elements before it, its size, and the elements after it. */
Shape shape_around(Builder *b, const Shape *shape, Value *axis);
/* The list "axes" as bool[rank]: which axes it names. */
Value *op_axis_mask(const Call *op, int rank);
/* The length of the list "axes", or if it is empty the least of `count` and `rank`. */
int op_axis_count(const Call *op, int count, int rank);
/* The item that goes with `axis`, where items[i] goes with element i of the list "axes", or with
 * axis i if there is no list. `absent` if there is none. */
Value *op_item_for_axis(const Call *op, ScalarList items, int axis, int rank, Value *absent);
/* `shape` without the `count` axes that `mask` names. */
Shape shape_without(Builder *b, const Shape *shape, Value *mask, int count);

#endif
