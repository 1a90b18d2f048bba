/* Stores weights in fewer bits, on request, for the tiles of kernels/weight_formats.h. */
#ifndef BACKEND_SMALL_WEIGHTS_H
#define BACKEND_SMALL_WEIGHTS_H

#include "backend/planner.h"

/* The requested format, or the next wider one that suits these f32 [..., terms, columns]. Only a
 * product that takes its terms in one run can have them quantised. */
WeightFormat choose_weight_format(const Planner *planner, const Value *matrices, bool is_one_run);
/* Takes panels of f32. Quantised ones are bytes, [..., panels, bytes per column, width]. */
Value *shrink_panels(Planner *planner, const Node *node, Value *panels, WeightFormat format);
/* A rewrite for gathers: a table of embeddings is stored as f16. */
Value *shrink_table(Planner *planner, Node *node);

#endif
