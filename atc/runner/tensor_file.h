/* A model's inputs and outputs as files: .npy, ONNX .pb, or raw .bin. Errors name the file. */
#ifndef ATC_RUNNER_TENSOR_FILE_H
#define ATC_RUNNER_TENSOR_FILE_H

#include "frontend/onnx.h"
#include "om2.h"

typedef enum FileFormat { FORMAT_NPY, FORMAT_PB, FORMAT_BIN, FORMAT_COUNT } FileFormat;

/* The name is also the extension. */
const char *file_format_name(FileFormat format);
bool file_format_from_name(const char *name, FileFormat *format);

bool file_is_raw(const char *path);

/* Reads by the file's extension. The tensors are dense, and have the port's type and every size
 * that the port fixes. A raw file's length settles one open dimension, but no more.
 * Elements that need no rearranging stay mapped from a .npy or .bin file. */
bool value_file_read(const char *path, const Om2Port *port, OnnxValue *value, GError **error);

/* `wanted`, unless only a .pb file can hold what the port gives. */
FileFormat file_format_for(const Om2Port *port, FileFormat wanted);
/* Its tensors are dense. Only a .pb file holds the name. A failure leaves no partial file. */
bool value_file_write(const char *path, FileFormat format, const char *name, const OnnxValue *value,
                      GError **error);

#endif
