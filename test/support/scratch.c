#include "test/support/scratch.h"

#include <check.h>
#include <ftw.h>
#include <stdio.h>

ScratchFolder *scratch_folder_new(void)
{
    char *folder = g_dir_make_tmp("atc-test-XXXXXX", NULL);
    ck_assert_ptr_nonnull(folder);
    return folder;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

void scratch_folder_free(ScratchFolder *folder)
{
    ck_assert_int_eq(nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
    g_free(folder);
}

const char *scratch_path(const ScratchFolder *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_intern_string(path);
}

const char *scratch_write(const ScratchFolder *folder, const char *name, const void *data,
                          gssize size)
{
    const char *path = scratch_path(folder, name);
    ck_assert(g_file_set_contents_full(path, data, size, G_FILE_SET_CONTENTS_NONE, 0666, NULL));
    return path;
}
