/* From a file to a protobuf message, and from a message's bytes to text. */
#ifndef FRONTEND_ONNX_FILE_H
#define FRONTEND_ONNX_FILE_H

#include "graph/error.h"
#include "onnx.pb-c.h"

typedef ProtobufCBinaryData OnnxText;

/* Reads an Onnx__Model that has a graph, or an Onnx__Tensor that has a type, and releases the
 * file. The error says what the file is instead. */
void *onnx_unpack_file(const char *path, const ProtobufCMessageDescriptor *type, GError **error);
void onnx_message_free(void *message);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Onnx__Model, onnx_message_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Onnx__Tensor, onnx_message_free)

/* Interned UTF-8, in which a NUL or a stray byte has become \xNN. */
const char *onnx_text(OnnxText text);
bool onnx_text_equal(OnnxText a, OnnxText b);

#endif
