/* Element types, shapes and tensors in the YAML form. */
#ifndef FRONTEND_YAML_TENSOR_H
#define FRONTEND_YAML_TENSOR_H

#include "frontend/files.h"
#include "frontend/yaml_tree.h"
#include "graph/symbol_source.h"

bool item_to_int(const Item *item, int64_t *value, GError **error);
/* "f32", and other tools' names for it: "float32", "FLOAT". */
bool item_to_type(const Item *item, Om2Type *type, GError **error);
bool item_to_dim(const Item *item, const SymbolSource *symbols, Dim *dim, GError **error);
/* With an `input_name` and `symbols`, dimensions may be symbolic or unknown. */
bool item_to_shape(const Item *item, const char *input_name, const SymbolSource *symbols,
                   Shape *shape, GError **error);
Tensor *item_to_tensor(const Item *item, SideFiles *files, GError **error);

#endif
