/* Chooses how a product of matrices is computed. */
#ifndef BACKEND_MATMULS_H
#define BACKEND_MATMULS_H

#include "backend/planner.h"

/* Makes a very long sum of products a block of terms at a time. */
Rewrite multiply_in_blocks;
Rewrite exchange_operands;
/* Prepares a product for tiles, or makes a reduction of one that has no use for them. */
Rewrite legalize_matmul;

#endif
