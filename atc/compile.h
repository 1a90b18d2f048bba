/* The way through the compiler, from a model's file to its package. */
#ifndef ATC_COMPILE_H
#define ATC_COMPILE_H

#include "atc.h"
#include "atc/options.h"

typedef struct Watcher {
    AtcProgress *progress; /* may be NULL */
    void *context;
    GCancellable *cancellable;
} Watcher;

/* Returns the summary. */
char *compile_job(const Job *job, const Watcher *watcher, GError **error);

#endif
