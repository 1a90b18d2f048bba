/* Large reductions, done in two steps so that threads can share them and read memory in order. */
#ifndef BACKEND_REDUCTIONS_H
#define BACKEND_REDUCTIONS_H

#include "backend/planner.h"

Rewrite reduce_rows_first;
Rewrite reduce_in_blocks;

#endif
