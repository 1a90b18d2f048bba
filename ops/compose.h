/* Small compositions of primitives that many lowerings share.
 *
 * Like the builder's functions, they are safe on its placeholder, whatever axes they are given.
 */
#ifndef OPS_COMPOSE_H
#define OPS_COMPOSE_H

#include "graph/builder.h"

/* Pointers to literals: SHAPE(rows, dim_of(1)), PERM(1, 0). */
#define COUNT_OF(type, ...) ((int)(sizeof((type[]){ __VA_ARGS__ }) / sizeof(type)))
#define SHAPE(...) (&(Shape){ COUNT_OF(Dim, __VA_ARGS__), { __VA_ARGS__ } })
#define PERM(...) (&(Perm){ COUNT_OF(int, __VA_ARGS__), { __VA_ARGS__ } })

/* The axes [begin, end). */
static inline AxisSet axis_range(int begin, int end)
{
    return begin < end ? AXIS_BIT(end) - AXIS_BIT(begin) : 0;
}

/* A negative axis counts from the end. 1 if there is no such axis. */
Dim size_of(const Value *x, int axis);
/* These fail past MAX_RANK. */
void append_dim(Builder *b, Shape *shape, Dim dim);
void append_dims(Builder *b, Shape *shape, const Shape *source, int begin, int end);

/* A scalar of the type of `x`. */
Value *like(Builder *b, const Value *x, double value);
Value *dim_as(Builder *b, Dim dim, Om2Type type);
/* A copy of `count` items. */
Value *constant_vector(Builder *b, Om2Type type, const void *items, int64_t count);
Value *filled(Builder *b, Om2Type type, double value, const Shape *shape);

Value *insert_axis(Builder *b, Value *x, int axis);
/* Removes axes of size 1. */
Value *drop_axes(Builder *b, Value *x, AxisSet axes);
/* Makes one axis of [begin, end). */
Value *merge_axes(Builder *b, Value *x, int begin, int end);
Value *split_axis(Builder *b, Value *x, int axis, Dim outer, Dim inner);
/* Spells the size of `axis` in another way. */
Value *with_size(Builder *b, Value *x, int axis, Dim size);
Value *move_axis(Builder *b, Value *x, int from, int to);
Value *reverse_axis(Builder *b, Value *x, int axis);
Value *slice_of(Builder *b, Value *x, int axis, Dim start, Dim size);
/* Cuts `axis` short, or extends it with zeros. */
Value *fit_axis(Builder *b, Value *x, int axis, Dim size);
Value *join(Builder *b, Value *x, Value *y, int axis);
/* Position `index` of `axis`, without that axis. */
Value *pick(Builder *b, Value *x, int axis, Dim index);
/* Shapes `x` so that, broadcast against `rank` axes, its first axis lines up with `axis`. */
Value *align_at(Builder *b, Value *x, int axis, int rank);
/* The i64 positions along `axis` of `shape`, ready to broadcast against it. */
Value *positions_along(Builder *b, const Shape *shape, int axis);
Value *to_channels_last(Builder *b, Value *x);
Value *to_channels_first(Builder *b, Value *x);

Value *plus(Builder *b, Value *x, double term);
Value *times(Builder *b, Value *x, double factor);
Value *is_negative(Builder *b, Value *x);
Value *is_nan(Builder *b, Value *x);
Value *is_finite(Builder *b, Value *x);
Value *clamp(Builder *b, Value *x, Value *low, Value *high);
Value *reciprocal(Builder *b, Value *x);
Value *power(Builder *b, Value *x, double exponent);
/* The integer remainder that has the divisor's sign. */
Value *floor_mod(Builder *b, Value *x, Value *y);

/* Whether low <= x < high. */
Value *is_within(Builder *b, Value *x, Value *low, Value *high);
/* The i64 index of a position on an axis of `size`. Clamps as integers, so that not even a NaN
 * leaves the axis. */
Value *clamped_index(Builder *b, Value *position, Dim size);
/* `index` as i64. It is a fault unless it lies in [0, size): none counts from the end. */
Value *checked_index(Builder *b, Value *index, Dim size);
/* The same for a length, which may equal `size`. */
Value *checked_length(Builder *b, Value *length, Dim size);

/* Over all elements, with rank 0. */
Value *total(Builder *b, Value *x);
Value *largest_of(Builder *b, Value *x);
Value *all_true(Builder *b, Value *x);
/* Folds one axis away. */
Value *fold_axis(Builder *b, Function function, Value *x, int axis);
/* Like ir_reduce(), the first two leave the axes with size 1. */
Value *mean(Builder *b, Value *x, AxisSet axes);
Value *lp_norm(Builder *b, Value *x, AxisSet axes, double p);
/* Between each row of one matrix and each column of another. */
Value *squared_distances(Builder *b, Value *rows, Value *columns);
Value *softmax(Builder *b, Value *x, AxisSet axes);
Value *log_softmax(Builder *b, Value *x, AxisSet axes);
/* Where `x` is its own maximum or minimum `extreme`. A NaN counts as both. */
Value *attains(Builder *b, Value *x, Value *extreme);
/* The first or last position of the max or min along `axis`, which stays with size 1. */
Value *arg_extreme(Builder *b, Function function, Value *x, int axis, bool last);

/* The row-major positions in `shape` that `indices` select along `axis`; on other axes each index
 * keeps its own place. */
Value *element_positions(Builder *b, const Shape *shape, Value *indices, int axis);
/* The same, counted afresh at each position along the axes before `first`. */
Value *positions_within(Builder *b, const Shape *shape, Value *indices, int axis, int first);
Value *gather_elements(Builder *b, Value *x, Value *indices, int axis);
/* Scatters the elements of a vector into `size` zeros. */
Value *scatter_vector(Builder *b, Function function, Dim size, Value *indices, Value *updates);

#endif
