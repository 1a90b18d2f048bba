#include "atc/temporary_package.h"

#include <glib/gstdio.h>

TemporaryPackage *temporary_package_new(GError **error)
{
    g_autofree char *folder = g_dir_make_tmp("atc-XXXXXX", error);
    return folder ? g_build_filename(folder, "model.om2", NULL) : NULL;
}

void temporary_package_free(TemporaryPackage *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    (void)g_unlink(path);
    (void)g_rmdir(folder);
    g_free(path);
}
