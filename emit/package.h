/* Puts a model's Programs, with their sources and libraries, into a package. */
#ifndef EMIT_PACKAGE_H
#define EMIT_PACKAGE_H

#include "emit/source.h"

typedef struct TargetBuild {
    Program *program;
    Sources *sources;
    GBytes *library;
} TargetBuild;

/* The programs share their weights, and are in the order in which they were planned. The weights
 * are evaluated as they are written. The two lists are as for package_write(). */
bool emit_package(const char *path, const TargetBuild *builds, size_t count,
                  const char *const *options, const char *const *attributes,
                  GCancellable *cancellable, GError **error);

#endif
