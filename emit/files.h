/* Puts generated files on disk, and takes them away again. */
#ifndef EMIT_FILES_H
#define EMIT_FILES_H

#include <glib.h>
#include <stdbool.h>

/* `files` are PackageSources. */
bool write_sources(const char *folder, const GArray *files, GError **error);
void remove_tree(const char *folder);

#endif
