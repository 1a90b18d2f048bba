/* Finding values among keys, by hashing or, for floats, by halving. */
#ifndef OPS_LOOKUP_H
#define OPS_LOOKUP_H

#include "graph/builder.h"

/* For each element of `x`, the i64 position of the last equal one among `keys`, or else their
 * number. Both hold numbers or both strings, and `keys` is a constant vector. NaN equals NaN. */
Value *find_keys(Builder *b, Value *keys, Value *x);

/* An empty hash table (kernels/text_tables.h) with room for `count` entries, of so many int32_t. */
GArray *hash_slots_new(int64_t count, int fields);
/* A constant i32 vector. */
Value *int_table(Builder *b, const GArray *numbers);

#endif
