/* Chooses how a pool is computed: whole or an axis at a time, and along lines or across channels.
 */
#ifndef BACKEND_POOLS_H
#define BACKEND_POOLS_H

#include "backend/planner.h"

Value *legalize_pool(Planner *planner, Node *node);
/* How many lines each plane has, if the stage pools down small ones through padding; or 0. Finding
 * the taps of such a line would take longer than folding them. */
int lines_to_unroll(const Machine *machine, const Stage *stage);

#endif
