/* The failure that om2_last_error() reports: one for each thread. */
#ifndef RUNTIME_LAST_ERROR_H
#define RUNTIME_LAST_ERROR_H

#include "package/failure.h"

/* Publishes `failure` and returns its status, for `return report(...)`. */
Om2Status report(const Failure *failure);
Om2Status report_null_argument(const char *function);

#endif
