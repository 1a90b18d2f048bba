/* Looking things up in a source graph, and rewiring it, for the flags that change its interface. */
#ifndef ATC_GRAPH_EDITS_H
#define ATC_GRAPH_EDITS_H

#include "graph/graph.h"

/* These fail with a suggestion, after `asker` and a colon. */
Value *find_input(const Graph *graph, const char *name, const char *asker, GError **error);
/* `name` is "node:index" or a tensor's. Finds what no output needs, too. */
Value *find_tensor(const Graph *graph, const char *name, const char *asker, GError **error);
/* For each output, "node:index" if it is a node's result, seen through any cast that a flag added;
 * otherwise NULL. */
GPtrArray *output_result_names(const Graph *graph);

/* The places (Value **) from which `node` and its subgraphs read. The caller frees the array. */
GPtrArray *node_readings(const Node *node);
/* Those that hold `value`, in the order of the model's nodes and then of its outputs. */
GPtrArray *value_readings(const Graph *graph, const Value *value);

/* Adds a cast of `x`, whose type need not be known yet. Nothing reads the result, and the graph is
 * no longer sorted. */
Value *add_cast(Graph *graph, Value *x, Om2Type type, Origin origin);

#endif
