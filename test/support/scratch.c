#include "test/support/scratch.h"

#include <check.h>
#include <ftw.h>
#include <stdio.h>

struct Scratch {
    char *folder;
};

Scratch *scratch_new(void)
{
    Scratch *scratch = g_new(Scratch, 1);
    scratch->folder = g_dir_make_tmp("atc-test-XXXXXX", NULL);
    ck_assert_ptr_nonnull(scratch->folder);
    return scratch;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

void scratch_free(Scratch *scratch)
{
    ck_assert_int_eq(nftw(scratch->folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
    g_free(scratch->folder);
    g_free(scratch);
}

const char *scratch_path(const Scratch *scratch, const char *name)
{
    g_autofree char *path = g_build_filename(scratch->folder, name, NULL);
    return g_intern_string(path);
}

const char *scratch_write(const Scratch *scratch, const char *name, const void *data, gssize size)
{
    const char *path = scratch_path(scratch, name);
    ck_assert(g_file_set_contents_full(path, data, size, G_FILE_SET_CONTENTS_NONE, 0666, NULL));
    return path;
}
