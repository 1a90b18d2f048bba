#include "atc/job_file.h"

#include "frontend/files.h"
#include "frontend/typing_slips.h"
#include "frontend/yaml_tree.h"

#define MODELS_KEY "models"

/* A number, or a list of them such as a shape. */
static bool append_row(GString *text, const Item *row, GError **error)
{
    for (guint i = 0; i < list_length(row); i++) {
        const Item *item = list_at(row, i);
        if (!item_expect(item, ITEM_SCALAR, "a word or a number", error))
            return false;
        g_string_append_printf(text, "%s%s", i ? "," : "", item->text);
    }
    return true;
}

/* Writes a list, a mapping or a list of mappings as the command line would have it. */
static bool append_items(GString *text, const Item *value, char separator, GError **error)
{
    for (guint i = 0; i < list_length(value); i++) {
        const Item *item = list_at(value, i);
        bool is_map = item->kind == ITEM_MAP;
        for (guint j = 0; j < (is_map ? map_length(item) : 1); j++) {
            if (text->len)
                g_string_append_c(text, separator);
            if (is_map)
                g_string_append_printf(text, "%s:", map_key(item, j)->text);
            if (!append_row(text, is_map ? map_value(item, j) : item, error))
                return false;
        }
    }
    return true;
}

static void make_paths_relative(Flags *flags, const Flag *flag, const char *folder)
{
    const char separator[] = { flag_separator(flag), '\0' };
    g_auto(GStrv) paths = split_list(flags_get(flags, flag->name), separator);
    for (char **path = paths; *path; path++) {
        g_autofree char *written = *path;
        bool stands = g_path_is_absolute(written) || g_str_equal(folder, ".");
        *path = stands ? g_strdup(written) : g_build_filename(folder, written, NULL);
    }
    g_autofree char *joined = g_strjoinv(separator, paths);
    flags_set(flags, flag, joined);
}

static bool read_entry(Flags *flags, const Item *key, const Item *value, const char *folder,
                       GError **error)
{
    if (strpbrk(key->text, ":="))
        return item_error(error, key,
                          "\"%s\" is not a flag\n  hint: write flag: value, with a "
                          "space after the colon",
                          escaped_name(key->text));
    const Flag *flag = flag_lookup(key->text + strspn(key->text, "-"), error);
    if (!flag)
        return item_blame(error, key);
    if (g_str_equal(flag->name, "config"))
        return item_error(error, key,
                          "a job file cannot name another\n"
                          "  hint: list several models under " MODELS_KEY ":");
    if (g_hash_table_contains(flags, flag))
        return item_error(error, key, "%s is given twice\n  hint: keep one", flag->name);
    char separator = flag_separator(flag);
    if (!separator && value->children)
        return item_expect(value, ITEM_SCALAR, "one value", error);
    g_autoptr(GString) text = g_string_new(NULL);
    if (!append_items(text, value, separator, error))
        return false;
    flags_set(flags, flag, text->str);
    if (flag_is_path(flag) && flags_get_path(flags, flag->name))
        make_paths_relative(flags, flag, folder);
    return true;
}

static Flags *read_flags(const Item *map, bool is_root, const char *folder, GError **error)
{
    g_autoptr(Flags) flags = flags_new();
    if (!item_expect(map, ITEM_MAP, "flags as keys, such as model: a.onnx", error))
        return NULL;
    for (guint i = 0; i < map_length(map); i++) {
        const Item *key = map_key(map, i);
        if (!(is_root && g_str_equal(key->text, MODELS_KEY)) &&
            !read_entry(flags, key, map_value(map, i), folder, error))
            return NULL;
    }
    return g_steal_pointer(&flags);
}

static GPtrArray *read_jobs(const Item *root, const char *folder, const Flags *overrides,
                            GError **error)
{
    bool is_list = root->kind == ITEM_LIST;
    g_autoptr(Flags) shared = is_list ? flags_new() : read_flags(root, true, folder, error);
    if (!shared)
        return NULL;
    const Item *models = is_list ? root : map_find(root, MODELS_KEY);
    g_autoptr(GPtrArray) jobs = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
    for (guint i = 0; i < MAX(list_length(models), 1); i++) {
        g_autoptr(Flags) own = list_length(models)
                                   ? read_flags(list_at(models, i), false, folder, error)
                                   : flags_new();
        if (!own)
            return NULL;
        Flags *flags = flags_new();
        flags_override(flags, shared);
        flags_override(flags, own);
        flags_override(flags, overrides);
        g_ptr_array_add(jobs, flags);
    }
    return g_steal_pointer(&jobs);
}

GPtrArray *job_file_read(const char *path, const Flags *overrides, GError **error)
{
    g_autoptr(GBytes) contents = map_file(path, error);
    if (!contents) {
        g_prefix_error(error, "%s: ", path);
        return NULL;
    }
    size_t size = 0;
    const char *text = g_bytes_get_size(contents) ? g_bytes_get_data(contents, &size) : "";
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GPtrArray) items = NULL;
    const Item *root = tree_parse(text, size, &items, error);
    GPtrArray *jobs = root ? read_jobs(root, folder, overrides, error) : NULL;
    if (!jobs) {
        hint_at_typing_slip(text, size, error);
        g_prefix_error(error, "%s:", path);
    }
    return jobs;
}
