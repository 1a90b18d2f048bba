#include "atc/depfile.h"

static bool append_path(GString *rules, const char *path, bool is_target, GError **error)
{
    if (strpbrk(path, "\n\t;=|\\"))
        return compile_error(error, COMPILE_ERROR_OPTION,
                             "--depfile: Make cannot name the file \"%s\"\n"
                             "  hint: rename it, without any of ; = | \\ or control characters",
                             escaped_name(path));
    for (const char *next = path; *next; next++) {
        if (*next == '$')
            g_string_append_c(rules, '$');
        else if (strchr(" #:*?[", *next) || (is_target && *next == '%'))
            g_string_append_c(rules, '\\');
        g_string_append_c(rules, *next);
    }
    return true;
}

bool append_dependencies(GString *rules, const char *target, const GPtrArray *paths, GError **error)
{
    g_autoptr(GString) empty_rules = g_string_new(NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) rule = g_string_new(NULL);
    if (!append_path(rule, target, true, error))
        return false;
    g_string_append_c(rule, ':');
    for (guint i = 0; i < paths->len; i++) {
        if (!g_hash_table_add(seen, paths->pdata[i]))
            continue;
        g_string_append(rule, " \\\n  ");
        if (!append_path(rule, paths->pdata[i], false, error) ||
            !append_path(empty_rules, paths->pdata[i], true, error))
            return false;
        g_string_append(empty_rules, ":\n");
    }
    g_string_append_printf(rules, "%s\n%s", rule->str, empty_rules->str);
    return true;
}
