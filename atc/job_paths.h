/* What a job reads, with which reader, and where it writes. */
#ifndef ATC_JOB_PATHS_H
#define ATC_JOB_PATHS_H

#include "atc/job.h"

/* Sets `read` for `model`. `framework` is that flag's value, or NULL. */
bool choose_reader(Job *job, const char *framework, GError **error);
/* Sets `model`, `read` and `output` as the job's mode needs them, and the default check report. */
bool choose_paths(Job *job, GError **error);

#endif
