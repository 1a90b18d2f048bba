/* Seeded random graphs of primitives, with ragged sizes and shared and exposed intermediates.
 *
 * Values stay near 1, and only exact ones are compared or rounded, so that a different order of
 * summing can change a result only slightly. */
#ifndef TEST_SUPPORT_RANDOM_GRAPH_H
#define TEST_SUPPORT_RANDOM_GRAPH_H

#include "graph/graph.h"

/* A sorted graph. `inputs` receives a Tensor for each of its inputs. */
Graph *random_graph(guint32 seed, bool has_open_sizes, GPtrArray *inputs);

#endif
