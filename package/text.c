#include "package/text.h"

#include <glib.h>

char *package_text(const char *bytes)
{
    GString *text = g_string_new(NULL);
    const char *invalid;
    while (!g_utf8_validate(bytes, -1, &invalid)) {
        g_string_append_len(text, bytes, invalid - bytes);
        g_string_append_printf(text, "\\x%02x", (unsigned char)*invalid);
        bytes = invalid + 1;
    }
    return g_string_free(g_string_append(text, bytes), FALSE);
}
