/* Graphs as YAML text, so that a test shows before and after. */
#ifndef TEST_SUPPORT_GRAPHS_H
#define TEST_SUPPORT_GRAPHS_H

#include "graph/graph.h"

/* Fails the test, with the reader's message, if the text is not a graph. */
Graph *parse_or_fail(const char *text);

/* Compares the `nodes` section of yaml_to_string(graph), without its heading, to `expected`: one
 * line for each node, "" for none. Constants are not nodes here: they have a section of their own.
 * A value with no name is called after its output, or else _1, _2, ... in order of appearance. */
void assert_nodes(const Graph *graph, const char *expected);

#endif
