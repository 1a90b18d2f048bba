/* Finding, mapping and replacing files, and the side files that hold a model's weights. */
#ifndef FRONTEND_FILES_H
#define FRONTEND_FILES_H

#include "graph/error.h"

#include <stdint.h>
#include <stdio.h>

/* The error does not include `path`. */
GBytes *map_file(const char *path, GError **error);
/* Until it is called with NULL, adds a copy of each path that this thread maps to `paths`. */
void record_mapped_files(GPtrArray *paths);
/* Fails if `contents` is the pointer that Git LFS leaves in place of a file. */
bool refuse_lfs_pointer(GBytes *contents, GError **error);

/* The path of each entry of a folder, sorted. The error includes `folder`. */
GPtrArray *list_folder(const char *folder, GError **error);
/* For "~/file" after "--flag=", where no shell expands it. Any other path is just copied. */
char *expand_home(const char *path);

typedef void FilePrinter(FILE *stream, const void *contents);

/* Creates or replaces a file in one step, without holding its bytes in memory. A failure leaves an
 * older file as it was. A link, pipe or device, such as /dev/stdout, is written through instead.
 * The error does not include `path`. */
bool replace_file(const char *path, FilePrinter *print, const void *contents, GError **error);
bool replace_text_file(const char *path, const char *text, GError **error);

/* The files in one model's folder, each mapped once. */
typedef struct SideFiles SideFiles;

SideFiles *side_files_new(const char *model_path);
void side_files_free(SideFiles *files);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SideFiles, side_files_free)

/* Part of the file `location`, which the result keeps mapped. The location comes from the model,
 * so it may not lead out of the folder; symbolic links are the user's own, and may. */
GBytes *side_files_slice(SideFiles *files, const char *location, uint64_t offset, size_t length,
                         GError **error);
/* The same for a file that must have exactly `length` bytes. */
GBytes *side_files_whole(SideFiles *files, const char *location, size_t length, GError **error);

#endif
