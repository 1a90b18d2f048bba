/* What the operators of other families do with strings. */
#ifndef OPS_TEXT_H
#define OPS_TEXT_H

#include "ops/strings.h"

/* Broadcasts, like ir_equal(). */
Value *strings_equal(Builder *b, const Value *x, const Value *y);
Value *strings_from_numbers(Builder *b, Value *x);
/* The run fails unless each string is a number. */
Value *op_parse_numbers(const Call *op, const Value *x, Om2Type type);

#endif
