/* What one call of atc does, from its flags to the files that it leaves. */
#ifndef ATC_INVOCATION_H
#define ATC_INVOCATION_H

#include "atc/compile.h"

/* Returns what to tell the user, even after a failure. */
char *run_flags(const Flags *flags, const Watcher *watcher, GError **error);

#endif
