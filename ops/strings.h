/* Tensors and sequences of strings, which exist only during lowering.
 *
 * Each is a container (ops/container.h) of type OM2_STRING, with two parts. Its `words` are a table
 * u8[count, width] whose rows are filled up with zeros and end with one; row 0 is empty. Its
 * `codes` are i64 of its own kind and shape, which pick rows. An operator that only moves elements
 * moves the codes, so it needs no code of its own for strings.
 */
#ifndef OPS_STRINGS_H
#define OPS_STRINGS_H

#include "ops/call.h"

static inline bool holds_strings(const Value *x)
{
    return x->type == OM2_STRING;
}

static inline Value *strings_codes(const Value *text)
{
    return text->node->in[0];
}

static inline Value *strings_words(const Value *text)
{
    return text->node->in[1];
}

Value *strings_new(Builder *b, Value *codes, Value *words);
/* The table that has only the empty string. */
Value *blank_words(Builder *b);
Value *strings_constant(Builder *b, const Tensor *strings);
Value *one_string(Builder *b, const char *text);
/* An attribute as a vector of strings, or as one. Empty if it is absent. */
Value *op_strings(const Call *op, const char *name, bool is_list);

/* A tensor's strings, in order: u8[elements, width]. And back. */
Value *strings_rows(Builder *b, const Value *text);
Value *strings_from_rows(Builder *b, Value *rows, const Shape *shape);
/* The same tensor, without the words that it does not use. */
Value *strings_compact(Builder *b, const Value *text);
/* Pads or cuts the last axis. */
Value *with_width(Builder *b, Value *rows, Dim width);

/* These take numbers as well as strings. The first is ir_gather() along axis 0. */
Value *any_gather(Builder *b, Value *x, Value *indices);
/* The vector `x` and then the scalar `last`. */
Value *any_append(Builder *b, Value *x, Value *last);

/* If the operator only moves elements and these are strings, replaces each such input by its codes
 * and returns the words that they now share. Otherwise NULL. */
Value *strings_unwrap_inputs(const Call *op);
void strings_wrap_outputs(const Call *op, Value *words);

#endif
