#include "atc/test_folder.h"

#include "atc/flags.h"
#include "frontend/files.h"

char *numbered_file(const char *data_set, const char *stem, size_t number)
{
    g_autofree char *path = g_strdup_printf("%s/%s_%zu.pb", data_set, stem, number);
    return g_file_test(path, G_FILE_TEST_EXISTS) ? g_steal_pointer(&path) : NULL;
}

GPtrArray *find_data_sets(const char *folder, GError **error)
{
    g_autoptr(GPtrArray) sets = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *input = numbered_file(folder, "input", 0);
    g_autofree char *output = numbered_file(folder, "output", 0);
    if (input || output)
        g_ptr_array_add(sets, g_strdup(folder));
    g_autoptr(GPtrArray) paths = list_folder(folder, NULL);
    for (guint i = 0; paths && i < paths->len; i++) {
        g_autofree char *name = g_path_get_basename(paths->pdata[i]);
        if (g_str_has_prefix(name, "test_data_set"))
            g_ptr_array_add(sets, g_strdup(paths->pdata[i]));
    }
    if (sets->len > 0)
        return g_steal_pointer(&sets);
    (void)flag_error(
        error, "%s %s\n  hint: name an ONNX test folder, or none for random inputs", folder,
        paths ? "has no input_0.pb and no test_data_set_0" : "is not a folder that can be read");
    return NULL;
}
