/* ONNX models and tensor files.
 *
 * Errors do not include `path`: the caller prefixes it.
 */
#ifndef FRONTEND_ONNX_H
#define FRONTEND_ONNX_H

#include "graph/graph.h"

/* A sorted graph of operators and constants, with the model's local functions inlined. Only its
 * inputs and constants have types. External data stays mapped for as long as its tensors live. */
Graph *onnx_read(const char *path, GError **error);

/* A file that holds one TensorProto, as in ONNX test folders. Unless `name` is NULL, it receives
 * the tensor's name ("" if it has none), which the caller frees. */
Tensor *onnx_read_tensor(const char *path, char **name, GError **error);
bool onnx_write_tensor(const char *path, const char *name, const Tensor *tensor, GError **error);

/* A tensor, or a SequenceProto or an OptionalProto of them. */
typedef struct OnnxValue {
    bool is_optional, is_sequence;
    GPtrArray *tensors; /* NULL for an empty optional */
} OnnxValue;

void onnx_value_clear(OnnxValue *value);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OnnxValue, onnx_value_clear)

/* The files do not tell their kind, so `value` comes with its flags set. An optional may also be
 * given as its content. */
bool onnx_read_value(const char *path, OnnxValue *value, GError **error);
bool onnx_write_value(const char *path, const char *name, const OnnxValue *value, GError **error);

#endif
