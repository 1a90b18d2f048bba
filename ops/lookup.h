/* Finding values among keys, in time that grows with the logarithm of their number. */
#ifndef OPS_LOOKUP_H
#define OPS_LOOKUP_H

#include "graph/builder.h"

/* For each element of `x`, the i64 position of the last of `sorted` that is not above it, or else
 * 0. `sorted` is a vector of fixed length, and is not empty. */
Value *search_sorted(Builder *b, Value *sorted, Value *x);

/* For each element of `x`, the i64 position of the last equal one among `keys`, or else their
 * number. Both hold numbers or both strings, and `keys` is a constant vector. NaN equals NaN. */
Value *find_keys(Builder *b, Value *keys, Value *x);
/* The same for the rows of integers x[..., width] among keys[count, width]. */
Value *find_rows(Builder *b, Value *keys, Value *x);

/* Whether the rows along the last axis are equal. That axis goes. */
Value *rows_equal(Builder *b, Value *x, Value *y);

#endif
