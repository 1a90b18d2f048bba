/* A folder for one test's files. */
#ifndef TEST_SUPPORT_SCRATCH_H
#define TEST_SUPPORT_SCRATCH_H

#include <glib.h>

/* A new folder's path. Freeing it removes the folder, with all that is in it. */
typedef char ScratchFolder;
ScratchFolder *scratch_folder_new(void);
void scratch_folder_free(ScratchFolder *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ScratchFolder, scratch_folder_free)

/* Interned. */
const char *scratch_path(const ScratchFolder *folder, const char *name);
/* Returns the file's path. A `size` of -1 stands for the length of a string. */
const char *scratch_write(const ScratchFolder *folder, const char *name, const void *data,
                          gssize size);

#endif
