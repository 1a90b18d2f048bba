#include "runtime/last_error.h"

static _Thread_local Failure last_failure;

Om2Status report(const Failure *failure)
{
    last_failure = *failure;
    return failure->status;
}

Om2Status report_null_argument(const char *function)
{
    failure_set(&last_failure, OM2_BAD_ARGUMENT, "%s was given a null pointer", function);
    return OM2_BAD_ARGUMENT;
}

const char *om2_last_error(void)
{
    return last_failure.message;
}
