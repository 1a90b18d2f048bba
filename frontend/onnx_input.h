/* The declared type of an ONNX graph's input. */
#ifndef FRONTEND_ONNX_INPUT_H
#define FRONTEND_ONNX_INPUT_H

#include "frontend/onnx_file.h"
#include "graph/graph.h"

/* Gives `input` its kind, type and shape: for a sequence or an optional, those of the tensors
 * inside, if that is what it holds. A subgraph's inputs need not declare any. */
bool onnx_type_input(Value *input, const Onnx__ValueType *type, bool is_required, GError **error);

#endif
