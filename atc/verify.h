/* --verify: runs a new package beside the evaluator, and finds where they part. */
#ifndef ATC_VERIFY_H
#define ATC_VERIFY_H

#include "atc/job.h"

bool wants_verification(const Job *job);

/* `source` is the graph of operators that `job->output` was compiled from, which this may change.
 * Adds a line to `report` if they agree. The package stays either way. */
bool verify_package(const Job *job, Graph *source, GCancellable *cancellable, GString *report,
                    GError **error);

#endif
