#include "emit/files.h"

#include "package/writer.h"

#include <ftw.h>
#include <stdio.h>

enum { MAX_OPEN_FOLDERS = 8 };

static bool write_file(const char *folder, const PackageSource *file, GError **error)
{
    g_autofree char *path = g_build_filename(folder, file->name, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    gsize size = 0;
    const char *text = g_bytes_get_data(file->bytes, &size);
    g_mkdir_with_parents(parent, 0700);
    return g_file_set_contents_full(path, text, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0666,
                                    error);
}

bool write_sources(const char *folder, const GArray *files, GError **error)
{
    bool ok = true;
    for (guint i = 0; ok && i < files->len; i++)
        ok = write_file(folder, &g_array_index(files, PackageSource, i), error);
    return ok;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    (void)remove(path);
    return 0;
}

void remove_tree(const char *folder)
{
    nftw(folder, remove_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}
