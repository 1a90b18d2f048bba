/* A folder for one test's files. */
#ifndef TEST_SUPPORT_SCRATCH_H
#define TEST_SUPPORT_SCRATCH_H

#include <glib.h>

typedef struct Scratch Scratch;

Scratch *scratch_new(void);
/* Also removes the folder, with all that is in it. */
void scratch_free(Scratch *scratch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scratch, scratch_free)

/* Interned. */
const char *scratch_path(const Scratch *scratch, const char *name);
/* Returns the file's path. A `size` of -1 stands for the length of a string. */
const char *scratch_write(const Scratch *scratch, const char *name, const void *data, gssize size);

#endif
