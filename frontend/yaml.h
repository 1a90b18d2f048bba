/* The YAML form of a graph, for operators and primitives alike. docs/yaml.md defines it.
 *
 * Errors do not include `path`: the caller prefixes it. Those about the text start with
 * "line:column: ".
 */
#ifndef FRONTEND_YAML_H
#define FRONTEND_YAML_H

#include "graph/graph.h"

/* A sorted graph. Side files are found relative to `path`. */
Graph *yaml_read(const char *path, GError **error);
/* The same from text. Side files are found relative to the working directory. */
Graph *yaml_parse(const char *text, GError **error);

/* Writes a sorted graph so that it reads back exactly. Large tensors go to `path` + ".bin".
 * Meanwhile this thread holds back the signals that end a process, so no temporary file stays. */
bool yaml_write(const Graph *graph, const char *path, GError **error);
/* The same with every tensor in the text, so for small graphs. */
char *yaml_to_string(const Graph *graph);

#endif
