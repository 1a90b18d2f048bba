/* ONNX's tensors, in each of the ways that it stores them. */
#ifndef FRONTEND_ONNX_TENSOR_H
#define FRONTEND_ONNX_TENSOR_H

#include "frontend/files.h"
#include "frontend/onnx_file.h"
#include "graph/tensor.h"

/* Fails unless `number` is an element type. */
bool onnx_check_type(int32_t number, GError **error);
bool onnx_check_rank(size_t rank, GError **error);

/* How many bytes a file needs for elements that take `bytes` in memory. */
size_t onnx_packed_size(Om2Type type, size_t bytes);

/* These move the elements out of the message instead of copying them, so a message converts once.
 */
Tensor *onnx_take_tensor(Onnx__Tensor *proto, SideFiles *files, GError **error);
Tensor *onnx_take_sparse_tensor(Onnx__SparseTensor *proto, SideFiles *files, GError **error);

#endif
