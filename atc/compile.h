/* The way through the compiler, from a model's file to its package. */
#ifndef ATC_COMPILE_H
#define ATC_COMPILE_H

#include "atc.h"
#include "atc/job.h"
#include "atc/stores.h"

typedef struct Watcher {
    AtcProgress *progress; /* may be NULL */
    void *context;
    GCancellable *cancellable;
    AtcGraphSummary **summary; /* if not NULL, receives one to free with g_free() */
    Stores *stores;
} Watcher;

/* Every job that lowers a model starts with this. */
bool refresh_operators(Job *job, const Watcher *watcher, GError **error);

/* Puts the model's path before an error about it: next to the line and column, if it has them. */
void blame_model(const Job *job, GError **error);

/* Returns the summary as text. `error` must not be NULL. */
char *compile_job(const Job *job, const Watcher *watcher, GError **error);

#endif
