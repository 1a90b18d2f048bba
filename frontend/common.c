#include "frontend/common.h"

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

Tensor *tensor_from_stored(Om2Type type, int rank, const int64_t *sizes, GBytes *storage)
{
    if (type != OM2_BOOL)
        return tensor_from_bytes(type, rank, sizes, storage);
    size_t count = 0;
    const uint8_t *stored = g_bytes_get_data(storage, &count);
    uint8_t *bits = g_malloc(count);
    for (size_t i = 0; i < count; i++)
        bits[i] = stored[i] != 0;
    g_autoptr(GBytes) clean = g_bytes_new_take(bits, count);
    return tensor_from_bytes(type, rank, sizes, clean);
}
