/* What the readers of ONNX and AIR need to know about a protobuf file besides its messages. */
#ifndef FRONTEND_PROTOBUF_FILE_H
#define FRONTEND_PROTOBUF_FILE_H

#include "graph/error.h"

#include <stdint.h>

/* Moves `position` past the number. False if the bytes end first. */
bool read_varint(const uint8_t *data, size_t size, uint64_t *position, uint64_t *value);

/* Says what a file is, given that it is not the "model" or "tensor" that is `wanted`, in `format`.
 * Returns false. */
bool explain_bad_protobuf(GBytes *contents, const char *format, const char *wanted, GError **error);

/* For when unpacking fails with ENOMEM. */
void refuse_for_memory(GError **error);

#endif
