/* Sizes that share a name, but that no run uses together.
 *
 * A merged decoder is one If over two models, and takes the inputs of both. Callers pass empty
 * placeholders for those of the branch not taken, whatever their dimensions are called.
 */
#ifndef FRONTEND_BRANCH_SIZES_H
#define FRONTEND_BRANCH_SIZES_H

#include "graph/graph.h"

/* Where an input's symbol occurs only in inputs that just one branch of an If reads, gives the
 * two branches a symbol each. The graph is of operators, and sorted. */
void separate_branch_sizes(Graph *graph);

#endif
