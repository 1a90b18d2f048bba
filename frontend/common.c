#include "frontend/common.h"

#include "graph/primitives.h"

#include <inttypes.h>

const char *canonical_domain(const char *domain)
{
    return intern_text(strcmp(domain, "ai.onnx") == 0 ? "" : domain);
}

bool check_opset(const char *domain, int64_t version, GError **error)
{
    if (!*domain && version > NEWEST_OPSET)
        return compile_error(error, COMPILE_ERROR_UNSUPPORTED,
                             "opset %" PRId64 " is newer than %d, the last that is supported\n"
                             "  hint: export the model for opset %d or lower",
                             version, NEWEST_OPSET, NEWEST_OPSET);
    if (version < (*domain ? 0 : 1) || version > INT_MAX)
        return compile_error(error, COMPILE_ERROR_INVALID,
                             "there is no opset %" PRId64 " of domain \"%s\"\n"
                             "  hint: opsets count from 1",
                             version, *domain ? escaped_name(domain) : "ai.onnx");
    return true;
}

bool check_operator_name(const char *domain, const char *type, GError **error)
{
    return *domain || !primitive_exists(type) ||
           compile_error(error, COMPILE_ERROR_UNSUPPORTED,
                         "ONNX has no such operator\n  hint: its operators start with a capital");
}

Dim unnamed_dim(const char *input_name, int axis)
{
    g_autofree char *name = g_strdup_printf("%s[%d]", input_name, axis);
    return dim_symbol(name);
}

bool is_unnamed_dim(const char *name)
{
    static const char *const names[] = { "",    "?",       "*",       "-1",  "none", "null",
                                         "unk", "unknown", "dynamic", "any", NULL };
    g_autofree char *word = g_strstrip(g_ascii_strdown(name, -1));
    return g_strv_contains(names, word);
}

Tensor *tensor_from_stored(Om2Type type, int rank, const int64_t *sizes, GBytes *storage,
                           GError **error)
{
    size_t bytes = 0;
    const uint8_t *stored = g_bytes_get_data(storage, &bytes);
    if (type != OM2_BOOL && (uintptr_t)stored % MAX(om2_type_size(type), 1) == 0)
        return tensor_from_bytes(type, rank, sizes, storage);
    Tensor *copy = tensor_new(type, rank, sizes, error);
    if (copy && type != OM2_BOOL)
        memcpy(copy->data, stored, bytes);
    for (size_t i = 0; copy && type == OM2_BOOL && i < bytes; i++)
        ((bool *)copy->data)[i] = stored[i] != 0;
    return copy;
}
