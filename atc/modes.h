/* What each --mode does for one job. */
#ifndef ATC_MODES_H
#define ATC_MODES_H

#include "atc/compile.h"

/* Adds what there is to tell to job->notes. */
bool run_mode(const Job *job, const Watcher *watcher, GError **error);

#endif
