/* Rows of different lengths, which operators such as Tokenizer must pad to the longest.
 *
 * One long row makes the padded matrix far larger than its contents. So a lowering that can work on
 * the rows themselves asks for them back, and if all do, the matrix is never made.
 */
#ifndef OPS_RAGGED_H
#define OPS_RAGGED_H

#include "graph/builder.h"

typedef struct Ragged {
    Value *ends;  /* i64[rows]: the running sums of the rows' lengths */
    Value *items; /* an i64 vector: the rows end to end, and then the item that pads them */
    Dim width;
} Ragged;

/* The i64[rows] whose running sums are `ends`. */
Value *row_lengths(Builder *b, Value *ends);
/* The longest of those, or 0. */
Dim longest_row(Builder *b, Value *ends);

/* i64[rows, width]. */
Value *ragged_pad(Builder *b, const Ragged *rows);
/* Whether `x` is what ragged_pad() gave, perhaps reshaped, and if so from what. */
bool ragged_source(const Value *x, Ragged *rows);
/* The rows of any i64 matrix. */
Ragged ragged_rows(Builder *b, Value *matrix);

#endif
