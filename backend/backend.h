/* Graph to Program. */
#ifndef BACKEND_BACKEND_H
#define BACKEND_BACKEND_H

#include "backend/program.h"

/* Plans a sorted graph of primitives with static shapes.
 *
 * The graph is used up: its inputs and outputs keep their names, types and shapes, but its nodes
 * are rewritten into forms that only the backend understands. */
Program *plan_program(Graph *graph, const Machine *machine, GError **error);

#endif
