/* The one loop nest over strided tensors, and the scalar functions as its innermost loops. */
#ifndef GRAPH_ROWS_H
#define GRAPH_ROWS_H

#include "graph/functions.h"
#include "graph/tensor.h"

enum { MAX_ROW_TENSORS = 4 };

/* `count` evenly spaced elements of each tensor. The result is tensor 0. */
typedef struct Row {
    void *data[MAX_ROW_TENSORS];
    int64_t strides[MAX_ROW_TENSORS]; /* in elements */
    int64_t count;
    const void *context;
    int fault; /* an Om2Fault */
} Row;

typedef void RowFunction(Row *row);

/* Covers tensors of equal sizes with rows, in whatever order suits the cache. The result may
 * repeat elements and be an operand too, which makes a reduction. Returns an Om2Fault. */
int for_each_row(RowFunction *function, const void *context, int count, const Tensor *tensors);

/* `type` is that of the last operand. Not for FN_CAST. */
RowFunction *row_function(Function function, Om2Type type);
RowFunction *row_cast(Om2Type to, Om2Type from);

/* Writes `source`, broadcast and cast as need be, to the elements that `target` views. */
void tensor_assign(const Tensor *target, const Tensor *source);

#endif
