/* How a loop nest becomes vectors. */
#ifndef BACKEND_LANES_H
#define BACKEND_LANES_H

#include "backend/planner.h"

/* `fold` may be NULL. So far, the stage has only the sources of that. */
Lanes choose_lanes(const Planner *planner, const Stage *stage, const Expr *fold);
/* Whether the finished stage gains nothing from kernels/vector.h, whose lanes are all 32 bits. */
bool suits_plain_loop(const Planner *planner, const Stage *stage);

#endif
