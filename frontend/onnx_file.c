#include "frontend/onnx_file.h"

#include "frontend/files.h"
#include "frontend/protobuf_file.h"

#include <errno.h>

void *onnx_unpack_file(const char *path, const ProtobufCMessageDescriptor *type, GError **error)
{
    g_autoptr(GBytes) contents = map_file(path, error);
    if (!contents)
        return NULL;
    size_t size = 0;
    const uint8_t *data = g_bytes_get_data(contents, &size);
    errno = 0;
    void *message = size ? protobuf_c_message_unpack(type, NULL, size, data) : NULL;

    if (!message && errno == ENOMEM) {
        refuse_for_memory(error);
        return NULL;
    }

    /* Every field is optional, so much that is not ONNX unpacks without complaint. */
    bool is_model = type == &onnx__model__descriptor;
    if (message && (is_model ? ((Onnx__Model *)message)->graph != NULL
                             : ((Onnx__Tensor *)message)->has_data_type))
        return message;
    onnx_message_free(message);
    explain_bad_protobuf(contents, "ONNX", is_model ? "model" : "tensor", error);
    return NULL;
}

void onnx_message_free(void *message)
{
    protobuf_c_message_free_unpacked(message, NULL);
}

const char *onnx_text(OnnxText text)
{
    g_autoptr(GString) valid = g_string_sized_new(text.len);
    for (size_t done = 0; done < text.len;) {
        const char *start = (const char *)text.data + done, *end = NULL;
        bool is_whole = g_utf8_validate_len(start, text.len - done, &end);
        g_string_append_len(valid, start, end - start);
        done += end - start;
        if (!is_whole)
            g_string_append_printf(valid, "\\x%02x", text.data[done++]);
    }
    return intern_text(valid->str);
}

bool onnx_text_equal(OnnxText a, OnnxText b)
{
    return a.len == b.len && (a.len == 0 || memcmp(a.data, b.data, a.len) == 0);
}
