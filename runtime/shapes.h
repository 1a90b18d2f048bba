/* Checks tensors' types and shapes against a model, and reads its symbols from them. */
#ifndef RUNTIME_SHAPES_H
#define RUNTIME_SHAPES_H

#include "package/failure.h"
#include "package/meta.h"

/* Checks all but the open dimensions. The message does not name the tensor. */
bool check_form(const Om2Tensor *tensor, const Om2Port *port, Failure *failure);

/* Checks the inputs' forms, gears, ranges and shared dimensions, and sets their symbols in `sizes`.
 * Each cache's room is set as if it were dense. */
bool bind_shapes(const ModelMeta *meta, const Om2Tensor *inputs, int64_t *sizes, Failure *failure);

#endif
