/* A name of its own for each value that is written, across a graph and its subgraphs. */
#ifndef FRONTEND_YAML_NAMES_H
#define FRONTEND_YAML_NAMES_H

#include "graph/graph.h"

typedef struct ValueNames ValueNames;

ValueNames *value_names_new(void);
void value_names_free(ValueNames *names);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ValueNames, value_names_free)

/* Gives the graph's inputs and outputs the first pick. A value with no name takes its output's. */
void value_names_reserve(ValueNames *names, const Graph *graph);
/* Its own name, with _2, _3, ... after it if that is taken; or _1, _2, ... NULL gives NULL. */
const char *value_name(ValueNames *names, const Value *value);

#endif
