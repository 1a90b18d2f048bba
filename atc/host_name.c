#include "atc/host_name.h"

#include "atc/package_info.h"
#include "package/dense.h"

#include <errno.h>
#include <unistd.h>

static bool has_free_dimensions(const ModelMeta *meta)
{
    bool is_open = false;
    for (size_t i = 0; i < meta->input_count; i++)
        is_open |= port_is_open(&meta->inputs[i]);
    for (size_t i = 0; i < meta->output_count; i++)
        is_open |= port_is_open(&meta->outputs[i]);
    return is_open && meta->gear_count == 0;
}

/* A hard link, so that a script may move or delete either name. */
bool link_host_name(const char *path, const char *target, GString *text, GError **error)
{
    g_auto(Package) package = { 0 };
    if (!open_package(path, &package, error))
        return false;
    if (!has_free_dimensions(&package.meta))
        return true;
    g_autofree char *name =
        g_strdup_printf("%.*s_linux_%s.om", (int)(strrchr(path, '.') - path), path,
                        g_str_has_prefix(target, "aarch64") ? "aarch64" : "x86_64");
    if ((unlink(name) != 0 && errno != ENOENT) || link(path, name) != 0)
        return compile_error(error, COMPILE_ERROR_FILE,
                             "cannot link %s as %s: %s\n  hint: copy it instead", path, name,
                             g_strerror(errno));
    g_string_append_printf(text, "Linked it as %s\n", name);
    return true;
}
