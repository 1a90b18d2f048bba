/* Cutting a tensor into parts, which SplitToSequence shares with Split. */
#ifndef OPS_ONNX_SPLIT_H
#define OPS_ONNX_SPLIT_H

#include "ops/call.h"

/* Stores one part for each of the lengths, which must add up to the size of the axis. */
void op_split(const Call *op, Value *x, int axis, DimList lengths, Value **parts);

#endif
