#include "ops/text/ragged.h"

#include "ops/compose.h"

Value *row_lengths(Builder *b, Value *ends)
{
    Value *starts = ir_pad(b, ends, like(b, ends, 0), 0, dim_of(1), dim_of(0));
    return ir_sub(b, ends, slice_of(b, starts, 0, dim_of(0), size_of(ends, 0)));
}

Dim longest_row(Builder *b, Value *ends)
{
    Value *longest = largest_of(b, row_lengths(b, ends));
    return ir_measure(b, ir_max(b, longest, like(b, ends, 0)), (Interval){ 0, INT64_MAX });
}

Value *ragged_pad(Builder *b, const Ragged *rows)
{
    return ir_text_rows(b, TEXT_PAD_ROWS, rows->width, (Value *[]){ rows->ends, rows->items });
}

bool ragged_source(const Value *x, Ragged *rows)
{
    while (x->node && x->node->op == IR_RESHAPE)
        x = x->node->in[0];
    const Node *node = x->node;
    if (!node || node->op != IR_TEXT || node->params.text.routine != TEXT_PAD_ROWS)
        return false;
    *rows = (Ragged){ node->in[0], node->in[1], node->params.text.width };
    return true;
}

Ragged ragged_rows(Builder *b, Value *matrix)
{
    Dim count = size_of(matrix, 0), width = size_of(matrix, 1);
    Ragged rows;
    if (ragged_source(matrix, &rows) && shape_equal(&rows.ends->shape, SHAPE(count)) &&
        dim_equal(rows.width, width))
        return rows;
    /* No row is short, so any item can stand for the padding. */
    Value *ends = ir_mul(b, plus(b, ir_iota(b, count), 1), ir_dim(b, width));
    return (Ragged){ ends, merge_axes(b, matrix, 0, 2), width };
}
