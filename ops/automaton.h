/* Finite automata, built while compiling and run over the rows of a tensor. */
#ifndef OPS_AUTOMATON_H
#define OPS_AUTOMATON_H

#include "ops/call.h"

/* The next state i64[n], from the last and a column. `table` is scan_columns()'s own. */
typedef Value *ColumnStep(Builder *b, Value *state, Value *element, Value *table);
/* Starts each row of x i64[n, width] in state `first`, and gives the state after each element.
 * `table` is an i64 tensor, or NULL. */
Value *scan_columns(Builder *b, int64_t first, Value *x, Value *table, ColumnStep *next);
/* Column j is column j + offset of `x`, where that exists. Before the start it is 0, and after the
 * end it is the last. */
Value *shifted_columns(Builder *b, Value *x, int64_t offset);

/* Starts each row of inputs i64[n, width] in state 0, and gives the state after each element.
 * `moves` holds the next state for each state and each of the `alphabet` inputs, as int32_t. */
Value *run_automaton(Builder *b, Value *inputs, const GArray *moves, int alphabet);

/* A constant i64 vector, from int32_t. */
Value *int_table(Builder *b, const GArray *numbers);

/* The code point that starts at each byte of `rows` (ops/strings.h), or -1 where none does: i64.
 * The run fails unless the rows are UTF-8. */
Value *op_code_points(const Call *op, Value *rows);

/* Whether all of each row matches `pattern`, which has RE2's syntax: bool[n]. */
Value *op_regex_match(const Call *op, Value *rows, const char *pattern);
/* For each byte, the bytes of the longest match that starts there: i64. It is 0 unless that has
 * `least` characters or more. A NUL within a row parts it into two strings. */
Value *op_longest_matches(const Call *op, Value *rows, const char *pattern, int64_t least);

#endif
