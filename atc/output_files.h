/* Writing the files that go with a package: reports, JSON and dependencies. */
#ifndef ATC_OUTPUT_FILES_H
#define ATC_OUTPUT_FILES_H

#include "graph/error.h"

#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* json_decref() as a GDestroyNotify. */
void json_release(gpointer json);
/* A JSON string of any bytes, or null for NULL. */
json_t *json_text(const char *text);
/* {"message": ..., "hint": ...} */
json_t *json_error(const GError *error);

/* Creates the folders that are to hold `path`. */
bool make_parent_folder(const char *path, GError **error);
/* These make the folder too, and a failure leaves an older file as it was. */
bool write_text(const char *path, const char *text, GError **error);
bool write_json(const char *path, const json_t *json, GError **error);

bool is_same_file(const char *a, const char *b);

#endif
