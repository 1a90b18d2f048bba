#include "atc/output_files.h"

#include "frontend/files.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <sys/stat.h>

void json_release(gpointer json)
{
    json_decref(json);
}

json_t *json_text(const char *text)
{
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    return valid ? json_string(valid) : json_null();
}

json_t *json_error(const GError *error)
{
    g_auto(GStrv) parts = g_strsplit(error->message, "\n  hint: ", 2);
    return json_pack("{so so}", "message", json_text(parts[0]), "hint",
                     json_text(parts[0] ? parts[1] : NULL));
}

bool make_parent_folder(const char *path, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    return g_mkdir_with_parents(folder, 0777) == 0 ||
           compile_error(error, COMPILE_ERROR_OPTION,
                         "cannot write %s: %s\n  hint: choose another place", path,
                         g_strerror(errno));
}

bool write_text(const char *path, const char *text, GError **error)
{
    if (!make_parent_folder(path, error))
        return false;
    if (replace_text_file(path, text, error))
        return true;
    g_prefix_error(error, "%s: ", path);
    return false;
}

bool write_json(const char *path, const json_t *json, GError **error)
{
    /* Nine digits tell any two floats apart. */
    char *text = json_dumps(json, JSON_INDENT(2) | JSON_REAL_PRECISION(9));
    g_autofree char *lines = g_strconcat(text, "\n", NULL);
    free(text);
    return write_text(path, lines, error);
}

bool is_same_file(const char *a, const char *b)
{
    GStatBuf first, second;
    return a && b && g_stat(a, &first) == 0 && g_stat(b, &second) == 0 &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}
