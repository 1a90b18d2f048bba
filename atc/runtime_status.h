/* A failure of libom2 as one of the compiler's errors. */
#ifndef ATC_RUNTIME_STATUS_H
#define ATC_RUNTIME_STATUS_H

#include "graph/error.h"
#include "om2.h"

static inline bool check_status(Om2Status status, GError **error)
{
    return status == OM2_OK || compile_error(error, COMPILE_ERROR_INVALID, "%s", om2_last_error());
}

#endif
