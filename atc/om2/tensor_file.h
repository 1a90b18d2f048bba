/* A model's inputs and outputs as files: .npy, ONNX .pb, or raw .bin. Errors name the file. */
#ifndef ATC_OM2_TENSOR_FILE_H
#define ATC_OM2_TENSOR_FILE_H

#include "graph/tensor.h"
#include "om2.h"

typedef enum FileFormat { FORMAT_NPY, FORMAT_PB, FORMAT_BIN, FORMAT_COUNT } FileFormat;

/* The name is also the extension. */
const char *file_format_name(FileFormat format);
bool file_format_from_name(const char *name, FileFormat *format);

bool file_is_raw(const char *path);

/* Reads by the file's extension. The result is dense, and has the port's type and every size that
 * the port fixes. A raw file's length settles one open dimension, but no more. */
Tensor *tensor_file_read(const char *path, const Om2Port *port, GError **error);

/* `tensor` is dense. Only a .pb file holds the name. A failure leaves no partial file. */
bool tensor_file_write(const char *path, FileFormat format, const char *name, const Tensor *tensor,
                       GError **error);

#endif
