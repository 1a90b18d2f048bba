#include "atc/runner/tensor_file.h"

#include "atc/runner/npy.h"
#include "frontend/common.h"
#include "frontend/files.h"
#include "package/dense.h"
#include "package/shape_text.h"

static const char *const format_names[FORMAT_COUNT] = {
    [FORMAT_NPY] = "npy",
    [FORMAT_PB] = "pb",
    [FORMAT_BIN] = "bin",
};

const char *file_format_name(FileFormat format)
{
    return format_names[format];
}

bool file_format_from_name(const char *name, FileFormat *format)
{
    for (int i = 0; i < FORMAT_COUNT; i++) {
        if (g_ascii_strcasecmp(name, format_names[i]) == 0) {
            *format = (FileFormat)i;
            return true;
        }
    }
    return false;
}

static bool format_of(const char *path, FileFormat *format)
{
    const char *dot = strrchr(path, '.');
    return dot && file_format_from_name(dot + 1, format);
}

bool file_is_raw(const char *path)
{
    FileFormat format;
    return format_of(path, &format) && format == FORMAT_BIN;
}

static Tensor *parse_raw(GBytes *file, const Om2Port *port, GError **error)
{
    int64_t shape[OM2_MAX_RANK];
    int open_count = 0, open_axis = 0;
    for (int axis = 0; axis < port->rank; axis++) {
        shape[axis] = port->shape[axis] == OM2_OPEN ? 1 : port->shape[axis];
        if (port->shape[axis] == OM2_OPEN) {
            open_count++;
            open_axis = axis;
        }
    }
    size_t size = g_bytes_get_size(file), bytes = 0;
    bool possible = dense_bytes(port->type, port->rank, shape, &bytes);
    if (open_count > 1 || (open_count == 1 && bytes == 0)) {
        g_set_error(error, COMPILE_ERROR, COMPILE_ERROR_SHAPE,
                    "a .bin file does not tell the open dimensions of %s\n"
                    "  hint: add --input_shape=\"%s:SIZES\"",
                    port_text(port).text, port->name);
        return NULL;
    }
    if (open_count == 1)
        shape[open_axis] = (int64_t)(size / bytes);
    if (possible && (open_count == 1 ? size % bytes == 0 : size == bytes))
        return tensor_from_stored(port->type, port->rank, shape, file, error);
    g_set_error(error, COMPILE_ERROR, COMPILE_ERROR_SHAPE,
                "it has %zu bytes, but the model wants %s, which is %s%zu\n"
                "  hint: a .bin file holds only the elements, little-endian and in row-major order",
                size, port_text(port).text, open_count ? "a multiple of " : "", bytes);
    return NULL;
}

static bool read_any_shape(const char *path, const Om2Port *port, OnnxValue *value, GError **error)
{
    FileFormat format;
    if (!format_of(path, &format))
        return compile_error(
            error, COMPILE_ERROR_FILE,
            "%s: the extension does not tell its format\n"
            "  hint: give a .npy file, an ONNX .pb tensor, or raw elements as .bin",
            path);
    if (format == FORMAT_PB) {
        bool is_read = onnx_read_value(path, value, error);
        if (!is_read)
            g_prefix_error(error, "%s: ", path);
        return is_read;
    }
    if (value->is_sequence || (format == FORMAT_BIN && port->type == OM2_STRING))
        return compile_error(error, COMPILE_ERROR_FILE,
                             "%s: a .%s file cannot hold %s\n  hint: give an ONNX .pb file", path,
                             format_names[format], port_text(port).text);

    g_autoptr(GBytes) file = map_file(path, error);
    Tensor *tensor = NULL;
    if (file)
        tensor = format == FORMAT_NPY ? npy_parse(file, port->type, error)
                                      : parse_raw(file, port, error);
    if (!tensor)
        g_prefix_error(error, "%s: ", path);
    value->tensors = g_ptr_array_new_with_free_func((GDestroyNotify)tensor_unref);
    g_ptr_array_add(value->tensors, tensor);
    return tensor != NULL;
}

static bool check_tensor(const char *path, const Tensor *tensor, const Om2Port *port,
                         GError **error)
{
    bool same_shape = tensor->rank == port->rank || port->rank == OM2_ANY_RANK;
    for (int axis = 0; same_shape && axis < port->rank; axis++)
        same_shape = port->shape[axis] == OM2_OPEN || port->shape[axis] == tensor->sizes[axis];
    return (same_shape && tensor->type == port->type) ||
           compile_error(
               error, COMPILE_ERROR_SHAPE, "%s holds %s, but the model wants %s\n  hint: %s", path,
               shape_text(tensor->type, tensor->rank, tensor->sizes).text, port_text(port).text,
               same_shape ? "convert the elements before saving them, as with NumPy's astype()"
                          : "`om2 inspect` lists the inputs in order, with their shapes");
}

bool value_file_read(const char *path, const Om2Port *port, OnnxValue *value, GError **error)
{
    *value = (OnnxValue){ port->is_optional, port->kind == OM2_KIND_SEQUENCE, NULL };
    bool fits = read_any_shape(path, port, value, error);
    for (guint i = 0; fits && value->tensors && i < value->tensors->len; i++)
        fits = check_tensor(path, value->tensors->pdata[i], port, error);
    return fits;
}

FileFormat file_format_for(const Om2Port *port, FileFormat wanted)
{
    bool is_container = port->is_optional || port->kind == OM2_KIND_SEQUENCE;
    return is_container || (port->type == OM2_STRING && wanted == FORMAT_BIN) ? FORMAT_PB : wanted;
}

bool value_file_write(const char *path, FileFormat format, const char *name, const OnnxValue *value,
                      GError **error)
{
    bool is_written = format == FORMAT_PB    ? onnx_write_value(path, name, value, error)
                      : format == FORMAT_NPY ? npy_write(path, value->tensors->pdata[0], error)
                                             : raw_write(path, value->tensors->pdata[0], error);
    if (!is_written)
        g_prefix_error(error, "%s: ", path);
    return is_written;
}
