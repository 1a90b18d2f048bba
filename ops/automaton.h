/* Finite automata, built while compiling and run over the rows of a tensor. */
#ifndef OPS_AUTOMATON_H
#define OPS_AUTOMATON_H

#include "ops/call.h"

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

#endif
