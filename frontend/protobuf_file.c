#include "frontend/protobuf_file.h"

#include "frontend/files.h"

#include <inttypes.h>

/* What people bring in place of a model. */
static const struct {
    size_t offset;
    const char *magic, *what, *remedy;
} other_formats[] = {
    { 0, "PK\3\4", "a ZIP archive, such as a PyTorch checkpoint",
      "export a checkpoint with torch.onnx.export(), or unzip an archive first" },
    { 0, "\x80\2", "a Python pickle, such as a PyTorch checkpoint",
      "export it with torch.onnx.export()" },
    { 0, "\x80\4", "a Python pickle", "load it in Python and export it to ONNX" },
    { 0, "\x1f\x8b", "a gzip archive", "unpack it first" },
    { 0, "\x89HDF", "an HDF5 file, such as a Keras model", "convert it with tf2onnx" },
    { 0, "\x93NUMPY", "a NumPy array", "check the file's name and extension" },
    { 0, "IMOD", "a model already compiled for an NPU", "use the file that it was compiled from" },
    { 0, "GGUF", "a GGUF file", "export the original model to ONNX" },
    { 4, "TFL3", "a TensorFlow Lite model", "convert it with tf2onnx" },
    { 4, "ORTM", "a model in ONNX Runtime's own format", "use the .onnx file that it came from" },
    { 8, "{\"", "a safetensors file, which holds only weights", "export the model to ONNX" },
    { 0, "<", "a web page or XML", "download the raw file, not the page that shows it" },
};

bool read_varint(const uint8_t *data, size_t size, uint64_t *position, uint64_t *value)
{
    *value = 0;
    for (unsigned shift = 0; *position < size; shift += 7) {
        uint8_t byte = data[(*position)++];
        *value |= shift < 64 ? (uint64_t)(byte & 0x7f) << shift : 0;
        if (byte < 0x80)
            return true;
    }
    return false;
}

/* The least size that the outermost fields call for, or 0 if they do not look like a model's. */
static uint64_t declared_size(const uint8_t *data, size_t size)
{
    enum { VARINT = 0, COUNTED = 2, LAST_FIELD = 31 };
    uint64_t position = 0, key = 0, value = 0;
    while (position < size) {
        if (!read_varint(data, size, &position, &key) ||
            !read_varint(data, size, &position, &value))
            return size + 1;
        if (key / 8 == 0 || key / 8 > LAST_FIELD || (key % 8 != VARINT && key % 8 != COUNTED))
            return 0;
        if (key % 8 == COUNTED)
            position += MIN(value, UINT64_MAX / 2);
    }
    return position;
}

static bool looks_like_text(const uint8_t *data, size_t size)
{
    for (size_t i = 0; i < MIN(size, 256); i++) {
        if (g_ascii_iscntrl(data[i]) && !g_ascii_isspace(data[i]))
            return false;
    }
    return true;
}

bool explain_bad_protobuf(GBytes *contents, const char *format, const char *wanted, GError **error)
{
    size_t size = 0;
    const uint8_t *data = g_bytes_get_data(contents, &size);
    if (size == 0)
        return compile_error(error, COMPILE_ERROR_FILE,
                             "the file is empty\n  hint: export or download it again");
    if (!refuse_lfs_pointer(contents, error))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(other_formats); i++) {
        size_t offset = other_formats[i].offset, length = strlen(other_formats[i].magic);
        if (size >= offset + length && memcmp(data + offset, other_formats[i].magic, length) == 0)
            return compile_error(error, COMPILE_ERROR_FILE,
                                 "this is not an %s %s but %s\n  hint: %s", format, wanted,
                                 other_formats[i].what, other_formats[i].remedy);
    }
    if (looks_like_text(data, size))
        return compile_error(error, COMPILE_ERROR_FILE,
                             "this is a text file, not an %s %s\n"
                             "  hint: look inside it; %s files are binary",
                             format, wanted, format);
    uint64_t declared = declared_size(data, size);
    if (declared > size)
        return compile_error(error, COMPILE_ERROR_FILE,
                             "the file is truncated: it has %zu bytes of at least %" PRIu64 "\n"
                             "  hint: download or copy it again",
                             size, declared);
    if (size > INT_MAX)
        return compile_error(error, COMPILE_ERROR_FILE,
                             "the file is larger than the 2 GiB that %s allows\n"
                             "  hint: save the model with its weights as external data",
                             format);
    return compile_error(error, COMPILE_ERROR_FILE,
                         "this is not an %s %s, or it is damaged or incomplete\n"
                         "  hint: check that it is the right file, and export or download it again",
                         format, wanted);
}

void refuse_for_memory(GError **error)
{
    (void)compile_error(error, COMPILE_ERROR_FILE,
                        "there is not enough memory to read it\n"
                        "  hint: raise `ulimit -v`, or save the weights as external data");
}
