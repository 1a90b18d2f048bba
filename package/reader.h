/* Reads OM2 packages (docs/package.md), for any target, without running their code.
 *
 * An open package has passed every check: the manifest against its CRC, the version, and all other
 * entries against the manifest's checksums, but for weights that only other targets read. The ZIP
 * structure needs no check of its own, since damage to it either does not matter or leads to bytes
 * that fail theirs.
 */
#ifndef PACKAGE_READER_H
#define PACKAGE_READER_H

#include "package/json.h"
#include "package/meta.h"
#include "package/target.h"
#include "package/zip_directory.h"

typedef struct Package {
    /* Of the targets in the manifest, the best that this machine runs, or else the first. The
     * metadata is that one's. */
    size_t model;
    ModelMeta meta;
    Span weights;
    Json *manifest;
    Json *meta_json; /* holds the strings of `meta` */
    ZipDirectory directory;
    Span mapping; /* empty if the bytes are the caller's */
} Package;

/* After a failure there is nothing to close, though closing does no harm. */
bool package_open_file(const char *path, Package *package, Failure *failure);
/* `bytes` must outlive the package. */
bool package_open_memory(Span bytes, Package *package, Failure *failure);
void package_close(Package *package);

/* Checks what opening left out. */
bool package_verify_other_weights(const Package *package, Failure *failure);

bool package_entry(const Package *package, const char *name, Span *contents, Failure *failure);
/* The library for that target, if this machine runs it. */
bool package_native_library(const Package *package, Span *library, Failure *failure);

/* debug.json, for free_json(), or NULL. Only faults and people need it, so it is
 * parsed on request. */
Json *package_read_debug(const Package *package, Failure *failure);

#endif
