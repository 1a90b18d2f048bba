/* What atc tells of a package that it has written or is given. It runs none of its code. */
#ifndef ATC_PACKAGE_INFO_H
#define ATC_PACKAGE_INFO_H

#include "atc/output_files.h"
#include "package/reader.h"

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Package, package_close)

/* package_open_file(), with the path in its error. */
bool open_package(const char *path, Package *package, GError **error);

/* The manifest and the metadata in one new object, or NULL. `has_tasks` adds debug.json. */
json_t *package_json(const Package *package, bool has_tasks, Failure *failure);
/* The same from a file. */
json_t *package_to_json(const char *path, bool has_tasks, GError **error);
/* For --mode=6. */
bool describe_package(const char *path, GString *text, GError **error);

#endif
