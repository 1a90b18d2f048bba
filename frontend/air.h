/* AIR models (docs/air.md): their files, and the way to a Graph and back.
 *
 * Errors do not include `path`: the caller prefixes it.
 */
#ifndef FRONTEND_AIR_H
#define FRONTEND_AIR_H

#include "graph/graph.h"

/* A model as AIR's messages describe it. frontend/air_model.h builds and searches one. */
typedef struct AirModel AirModel;

void air_model_unref(AirModel *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AirModel, air_model_unref)

/* Weights in side files become part of the model, and stay mapped. */
AirModel *air_load(const char *path, GError **error);
/* Replaces the file atomically. */
bool air_save(AirModel *model, const char *path, GError **error);

/* A sorted graph of operators and constants, which shares the model's weights. */
Graph *air_to_graph(AirModel *model, GError **error);
/* The reverse, for a graph that the ONNX or YAML reader gave. Operators keep their meaning, under
 * types such as "ai.onnx::17::Conv". */
AirModel *air_from_graph(const Graph *graph, GError **error);

/* air_load() and air_to_graph(). */
Graph *air_read(const char *path, GError **error);

#endif
