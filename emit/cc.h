/* Runs the system's C compiler, in a temporary folder that is gone when it returns. */
#ifndef EMIT_CC_H
#define EMIT_CC_H

#include "emit/source.h"

typedef struct Toolchain {
    const char *command; /* as in $CC: a program and its arguments, quoted as for a shell */
    int jobs;
} Toolchain;

/* Returns the bytes of the shared library. */
GBytes *compile_sources(const Sources *sources, const Toolchain *toolchain,
                        GCancellable *cancellable, GError **error);
/* emit/plugin.c: the same for `text`, which is the plugin's source at `path`. */
GBytes *compile_plugin(const char *path, GBytes *text, const char *cc_flag,
                       const Toolchain *toolchain, GCancellable *cancellable, GError **error);

#endif
