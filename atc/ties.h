/* Where a number lies almost halfway between two quantised levels, either is right, and every later
 * layer feels the choice. So the evaluator can check a package only by choosing as it does.
 *
 * Both functions take a sorted graph of primitives whose outputs are plain tensors.
 */
#ifndef ATC_TIES_H
#define ATC_TIES_H

#include "graph/graph.h"

/* Appends an output for each tensor that the graph quantises when it runs. Returns their number. */
guint expose_quantised(Graph *graph);

/* Takes away the outputs that expose_quantised() added, for each of which `choices` has a Tensor.
 * The graph then rounds as those do where that is a near tie, and nowhere else. */
bool follow_ties(Graph *graph, const GPtrArray *choices, GError **error);

#endif
