/* Writing tensors in the YAML form: small ones in the text and large ones in a side file. */
#ifndef FRONTEND_YAML_WRITE_TENSOR_H
#define FRONTEND_YAML_WRITE_TENSOR_H

#include "frontend/yaml_emit.h"
#include "graph/tensor.h"

/* A side file in the making. It replaces `path` only when it is complete, since the graph may have
 * the old one mapped. */
typedef struct TensorStore TensorStore;

TensorStore *tensor_store_new(const char *path);
/* Frees the store, and reports its first failure. If nothing was stored, there is no file. */
bool tensor_store_finish(TensorStore *store, GError **error);

/* With no store, every tensor goes in the text. */
void out_tensor(YamlOut *out, const Tensor *tensor, TensorStore *store);
void out_shape(YamlOut *out, const Shape *shape);
void out_dim(YamlOut *out, Dim dim);

#endif
