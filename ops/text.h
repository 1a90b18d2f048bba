/* What the operators of other families do with strings. */
#ifndef OPS_TEXT_H
#define OPS_TEXT_H

#include "ops/strings.h"

/* Broadcasts, like ir_equal(). */
Value *strings_equal(Builder *b, const Value *x, const Value *y);
Value *strings_from_numbers(Builder *b, Value *x);
/* The run fails unless each string is a number. */
Value *op_parse_numbers(const Call *op, const Value *x, Om2Type type);

/* The largest element of the i64 `x`, or 0, as a size. */
Dim measure_largest(Builder *b, Value *x);
/* Strings in `shape`, cut from all the bytes of `rows` by two i64 vectors. */
Value *substrings(Builder *b, Value *rows, Value *starts, Value *lengths, const Shape *shape);

#endif
