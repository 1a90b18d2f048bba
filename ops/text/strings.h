/* Tensors and sequences of strings, which exist only during lowering.
 *
 * Each is a container (ops/container.h) of type OM2_STRING, with two parts. Its `words` are a
 * vector of bytes that holds strings, each ended by a NUL, and starts with the empty one. Its
 * `codes` are i64 of its own kind and shape: the offsets of its elements among the words. An
 * operator that only moves elements moves the codes, so it needs no code of its own for strings.
 * One that looks inside them calls a routine (graph/text_routines.h).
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

/* The two operands that a routine takes for a tensor of strings. */
#define STRING_PARTS(text) strings_codes(text), strings_words(text)

Value *strings_new(Builder *b, Value *codes, Value *words);
/* The strings that start at the offsets `starts` of a vector of `bytes`. */
Value *strings_at(Builder *b, Value *starts, Value *bytes);
/* The words that hold only the empty string. */
Value *blank_words(Builder *b);
Value *strings_constant(Builder *b, const Tensor *strings);
Value *one_string(Builder *b, const char *text);
/* An attribute as a vector of strings, or as one. Empty if it is absent. */
Value *op_strings(const Call *op, const char *name, bool is_list);

enum { STRING_PAIR_PARTS = 4 };

/* Stores the STRING_PARTS() of the two, broadcast to one shape. */
void strings_broadcast(Builder *b, const Value *x, const Value *y, Value **parts);
/* Broadcasts, like ir_equal(). */
Value *strings_equal(Builder *b, const Value *x, const Value *y);

/* Runs a writer that gives one string for each element of its first operand. */
Value *strings_write(Builder *b, TextRoutine writer, Value *const *in);
/* The same tensor, without the words that it does not use. */
Value *strings_compact(Builder *b, const Value *text);

typedef struct Pieces {
    Value *text; /* a vector of strings */
    Value *ends; /* an i64 vector: how many of them come from each source and those before it */
} Pieces;

/* Runs a writer that gives any number. */
Pieces strings_cut(Builder *b, TextRoutine writer, Value *const *in);
/* A matrix with a row for each source, filled up with the string `padding`. */
Value *pad_pieces(Builder *b, const Pieces *pieces, Value *padding);
/* Gives such a matrix the axes of `sources` in place of its first. */
Value *rows_for_each(Builder *b, const Value *matrix, const Value *sources);

/* Replaces each of `values` that holds strings by its codes among the words that this returns. Only
 * the first may be a sequence. */
Value *strings_share_words(Builder *b, int count, Value **values);

/* These take numbers as well as strings. The first is ir_gather() along axis 0. */
Value *any_gather(Builder *b, Value *x, Value *indices);
/* The vector `x` and then the scalar `last`. */
Value *any_append(Builder *b, Value *x, Value *last);

/* If the operator only moves elements and these are strings, replaces each such input by its codes
 * and returns the words that they now share. Otherwise NULL. */
Value *strings_unwrap_inputs(const Call *op);
void strings_wrap_outputs(const Call *op, Value *words);

#endif
