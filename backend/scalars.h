/* Moves a kernel's constants out of its code and into the weights, so that kernels which differ
 * only in them are compiled once, and `cc` is given the same text after a model is recalibrated. */
#ifndef BACKEND_SCALARS_H
#define BACKEND_SCALARS_H

#include "backend/planner.h"

/* Turns literals into EXPR_SCALAR, and gives the kernel its `scalars` if there are any. */
void store_scalars(Planner *planner, Kernel *kernel);

#endif
