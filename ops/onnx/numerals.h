/* Casts between numbers and strings (ops/text/strings.h). */
#ifndef OPS_ONNX_NUMERALS_H
#define OPS_ONNX_NUMERALS_H

#include "ops/text/strings.h"

Value *strings_from_numbers(Builder *b, Value *x);
/* The run fails unless each string is a number. */
Value *op_parse_numbers(const Call *op, const Value *text, Om2Type type);

#endif
