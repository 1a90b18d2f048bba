/* Pools that are quicker one axis at a time. */
#ifndef BACKEND_POOLS_H
#define BACKEND_POOLS_H

#include "backend/planner.h"

Value *pool_axis_by_axis(Planner *planner, Node *node);

#endif
