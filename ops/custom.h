/* Nodes whose operators come from plugins. docs/custom-operators.md gives the rules. */
#ifndef OPS_CUSTOM_H
#define OPS_CUSTOM_H

#include "graph/custom.h"
#include "ops/operators.h"

/* As operator_lower(), for a node that custom_ops_know(). */
void custom_lower(Builder *b, const Node *node, Value *const *in, Value **out, Inliner *inliner);

/* Whether a lowered graph is one in which small nodes should go to the host. */
bool graph_wants_host_scheduling(const Graph *graph);

/* ops/custom_shapes.c. These give the call its results, or fail in the builder. The second takes
 * them from a built-in's, and is false if the operator cannot be trusted with such a node. */
void infer_results(Builder *b, CustomCall *call, const NodeUsage *usage);
bool adopt_results(Builder *b, CustomCall *call, const NodeUsage *usage, Value *const *built_in);

#endif
