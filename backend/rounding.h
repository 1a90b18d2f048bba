/* Which products may be rescaled, at the cost of rounding sums that could have been exact.
 *
 * A matrix that selects, counts or sums has exact products, on which a model may rely: it may cast
 * them to indices. Learnt weights and attention have none.
 */
#ifndef BACKEND_ROUNDING_H
#define BACKEND_ROUNDING_H

#include "backend/planner.h"

/* Marks the two products around each softmax. */
void find_attention(Planner *planner);
/* Whether a constant is made from floats of which few are round numbers. */
bool is_learnt(const Value *weights);
/* Whether it is learnt, and even enough that kernels/paired.h will seldom have to start again. */
bool can_be_balanced(const Value *weights);

#endif
