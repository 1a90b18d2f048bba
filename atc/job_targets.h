/* The machines that a job compiles for, and the C compiler for each. */
#ifndef ATC_JOB_TARGETS_H
#define ATC_JOB_TARGETS_H

#include "atc/job.h"

/* Sets `machines`, `machine`, `ascend_name` and `toolchain`. */
bool choose_targets(Job *job, GError **error);
Toolchain toolchain_for(const Job *job, const Machine *machine);

#endif
