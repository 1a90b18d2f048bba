/* Naming a node in a message. */
#include "graph/graph.h"

/* Leaves letters of any script readable, and nothing that a terminal would act on. */
static void append_escaped(GString *text, const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    for (const char *next = valid; *next; next = g_utf8_next_char(next)) {
        gunichar letter = g_utf8_get_char(next);
        if (letter == '\n')
            g_string_append(text, "\\n");
        else if (g_unichar_iscntrl(letter))
            g_string_append_printf(text, "\\x%02x", letter);
        else
            g_string_append_unichar(text, letter);
    }
}

const char *escaped_name(const char *name)
{
    g_autoptr(GString) text = g_string_new(NULL);
    append_escaped(text, name);
    return intern_text(text->str);
}

char *origin_to_string(const Origin *origin)
{
    GString *text = g_string_new(NULL);
    if (origin->line > 0)
        g_string_append_printf(text, "%d:%d: ", origin->line, origin->column);
    g_string_append(text, "node");
    if (origin->name) {
        append_escaped(g_string_append(text, " \""), origin->name);
        g_string_append_c(text, '"');
    }
    if (origin->op_type) {
        append_escaped(g_string_append(text, " ("), origin->op_type);
        g_string_append_c(text, ')');
    }
    return g_string_free(text, FALSE);
}

bool origin_error(GError **error, const Origin *origin, CompileError code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *place = origin_to_string(origin);
    return compile_error(error, code, "%s: %s", place, message);
}
