/* A source model as JSON, for --mode=1 and --mode=5. */
#ifndef ATC_MODEL_JSON_H
#define ATC_MODEL_JSON_H

#include "atc/output_files.h"
#include "graph/graph.h"

/* Tensors appear by type and shape, without their contents. `infers_shapes` adds those of each
 * node's results, and fails if the model cannot be lowered. */
json_t *model_to_json(const Graph *source, bool infers_shapes, GError **error);

#endif
