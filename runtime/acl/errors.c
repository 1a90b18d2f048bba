#include "runtime/acl/errors.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local char recent[4096];

void explain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(recent, sizeof recent, format, arguments);
    va_end(arguments);

    /* Most programs print only the code, and this is how their users ask for more. */
    const char *logs = getenv("ASCEND_SLOG_PRINT_TO_STDOUT");
    if (logs && strcmp(logs, "1") == 0)
        printf("[ERROR] ACL: %s\n", recent);
}

KeptError error_keep(aclError code, const char *message)
{
    return (KeptError){ code, message ? strdup(message) : NULL };
}

aclError error_raise(const KeptError *error)
{
    if (error->code != ACL_SUCCESS)
        explain("a queued run failed: %s", error->message ? error->message : "out of memory");
    return error->code;
}

const char *aclGetRecentErrMsg(void)
{
    return recent;
}
