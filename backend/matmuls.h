/* Chooses how a product of matrices is computed. */
#ifndef BACKEND_MATMULS_H
#define BACKEND_MATMULS_H

#include "backend/planner.h"

/* Splits a very long sum of products into blocks, which threads can share and caches can hold. */
Rewrite multiply_in_blocks;
Rewrite exchange_operands;
/* Prepares a product for tiles, or makes a reduction of one that has no use for them. */
Rewrite legalize_matmul;

#endif
