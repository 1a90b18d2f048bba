/* Chooses how a product of matrices is computed. */
#ifndef BACKEND_MATMULS_H
#define BACKEND_MATMULS_H

#include "backend/planner.h"

Rewrite exchange_operands;
/* Packs the right operand, or makes a reduction of a product that has no use for tiles. */
Rewrite legalize_matmul;

#endif
