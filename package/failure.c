#include "package/failure.h"

#include "package/shape_text.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

void failure_set(Failure *failure, Om2Status status, const char *format, ...)
{
    failure->status = status;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failure->message, sizeof failure->message, format, arguments);
    va_end(arguments);
}

void failure_append(Failure *failure, const char *format, ...)
{
    size_t length = strlen(failure->message);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failure->message + length, sizeof failure->message - length, format, arguments);
    va_end(arguments);
}

void failure_prefix(Failure *failure, const char *place)
{
    Failure cause = *failure;
    failure_set(failure, cause.status, "%s: %s", place, cause.message);
}

void failure_at_port(Failure *failure, const char *role, size_t index, const Om2Port *port)
{
    failure_prefix(failure, port_title(role, index, port).text);
}

bool is_exhaustion(int code)
{
    return code == ENOMEM || code == EMFILE || code == ENFILE;
}

void failure_from_errno(Failure *failure, Om2Status status, const char *action)
{
    int code = errno;
    char buffer[128];
    failure_set(failure, is_exhaustion(code) ? OM2_NO_RESOURCES : status, "%s: %s", action,
                strerror_r(code, buffer, sizeof buffer));
}
