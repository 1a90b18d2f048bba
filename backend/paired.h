/* Matmuls and convolutions through kernels/paired.h.
 *
 * One stage gathers and balances each row's terms, and another, which is always a matmul,
 * multiplies those rows by balanced panels. Weights are balanced as they are written out, and a
 * run-time matrix by a third stage.
 */
#ifndef BACKEND_PAIRED_H
#define BACKEND_PAIRED_H

#include "backend/costs.h"
#include "backend/stage.h"

/* The value to use in place of this product's, or NULL if plain tiles are better. `matrices` is its
 * right operand, as [..., terms, columns]. */
Value *product_in_pairs(Planner *planner, const Node *node, Value *matrices,
                        const ProductSize *size);

typedef struct Balanced {
    Value *panels; /* [..., panels, depth + PAIRED_EXTRA_TERMS, lanes] */
    Value *sizes;  /* [..., 1, depth, 1]: the terms', as a panel of one column */
} Balanced;

/* Takes weights [matrices, terms, columns], and puts the axis of panels before that of matrices. */
Balanced balance_interleaved(Planner *planner, const Node *node, Value *matrices);
/* The terms of a balanced row, padding included. */
Dim paired_depth(Dim terms);

void build_row_balance(StageBuilder *builder);
void build_matrix_balance(StageBuilder *builder);

#endif
