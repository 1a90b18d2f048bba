/* Chooses how a pool is computed: whole or an axis at a time, and along lines or across channels.
 */
#ifndef BACKEND_POOLS_H
#define BACKEND_POOLS_H

#include "backend/planner.h"

Value *legalize_pool(Planner *planner, Node *node);

#endif
