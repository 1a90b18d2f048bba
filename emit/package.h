/* Puts a Program, its sources and its library into a package. */
#ifndef EMIT_PACKAGE_H
#define EMIT_PACKAGE_H

#include "emit/source.h"

/* Evaluates the weights one at a time, as they are written. The two lists are as for
 * package_write(). */
bool emit_package(const char *path, Program *program, const Sources *sources, GBytes *library,
                  const char *const *options, const char *const *attributes,
                  GCancellable *cancellable, GError **error);

#endif
