/* What the names in an ONNX model stand for.
 *
 * Nodes come in any order, and a function's inputs and outputs are other names for its caller's
 * values. So names are only recorded while the model is read, and looked up once all are known.
 * They are compared as bytes, and must outlive their table.
 */
#ifndef FRONTEND_ONNX_NAMES_H
#define FRONTEND_ONNX_NAMES_H

#include "frontend/onnx_file.h"
#include "graph/graph.h"

/* One graph's or one function call's names. */
typedef struct Names Names;

/* A subgraph also sees the names of `outer`. */
Names *names_new(Names *outer);
void names_free(Names *names);

/* These fail if `names` itself has the name already. A NULL `value` is an omitted one. */
bool names_define(Names *names, const OnnxText *name, Value *value, GError **error);
bool names_alias(Names *names, const OnnxText *name, Names *target_names, const OnnxText *target,
                 GError **error);

/* What names_define() gave this very table, or NULL. */
Value *names_defined(const Names *names, const OnnxText *name);
/* The empty name gives NULL. Fails if nothing defines the name. */
bool names_resolve(Names *names, const OnnxText *name, Value **value, GError **error);

#endif
