/* What atc tells of a package that it has written or is given. It runs none of its code. */
#ifndef ATC_PACKAGE_INFO_H
#define ATC_PACKAGE_INFO_H

#include "atc/output_files.h"
#include "package/reader.h"

/* The manifest and the metadata in one new object, or NULL. `has_tasks` adds debug.json. */
json_t *package_json(const Package *package, bool has_tasks, Failure *failure);
/* The same from a file. */
json_t *package_to_json(const char *path, bool has_tasks, GError **error);
/* For --mode=6. */
bool describe_package(const char *path, GString *text, GError **error);
/* Gives the package a second name, NAME_linux_ARCH.om, if it has free dimensions. */
bool link_host_name(const char *path, const char *target, GString *text, GError **error);

#endif
