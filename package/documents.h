/* The JSON entries of a package, as the writer stores them. */
#ifndef PACKAGE_DOCUMENTS_H
#define PACKAGE_DOCUMENTS_H

#include "package/writer.h"

#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

GBytes *package_meta_document(const PackageContents *contents);
GBytes *package_debug_document(const PackageContents *contents);
/* `checksums` maps the name of every other entry to its checksum. `weight_parts` may be NULL. */
GBytes *package_manifest_document(const PackageContents *contents, size_t count, json_t *checksums,
                                  json_t *weight_parts);

#endif
