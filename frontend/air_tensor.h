/* AIR's element types, descriptors and weights. */
#ifndef FRONTEND_AIR_TENSOR_H
#define FRONTEND_AIR_TENSOR_H

#include "frontend/air_model.h"

/* Attributes number the types in one way and descriptors in another. OM2_NO_TYPE, or -1, if the
 * other side has no such type. */
Om2Type air_type_of_attr(int64_t number);
int64_t air_attr_of_type(Om2Type type);

/* "NCHW", "NHWC", ...; "" for ND and for a blank or NULL descriptor. An NPU's tiling gives way to
 * the format that it was made from. */
const char *air_logical_format(const Air__Desc *desc);
/* False if AIR has no such format, or it is a tiling. */
bool air_set_format(AirModel *model, Air__Desc *desc, const char *format);

/* Gives `input` what a Data node declares. A subgraph's inputs need not declare anything. */
bool air_type_input(Value *input, const Air__Op *data, bool is_required, GError **error);
/* The result shares the model's bytes. */
Tensor *air_read_tensor(AirModel *model, const Air__Tensor *proto, GError **error);
/* Turns each node whose weights are in a side file into a plain Const. */
bool air_embed_weights(AirModel *model, GError **error);

/* A size of -1 is open, and a rank of -1 unknown. */
Air__Desc *air_write_desc(AirModel *model, Om2Type type, int rank, const int64_t *sizes);
/* Shares the tensor's bytes, if it is dense. */
Air__Tensor *air_write_tensor(AirModel *model, const Tensor *tensor, GError **error);

#endif
