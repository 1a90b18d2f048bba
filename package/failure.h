/* Errors for the code that cannot use GLib. Recording one allocates nothing. */
#ifndef PACKAGE_FAILURE_H
#define PACKAGE_FAILURE_H

#include "om2.h"

#include <stdbool.h>

typedef struct Failure {
    Om2Status status;
    char message[4096]; /* cut short if need be */
} Failure;

__attribute__((format(printf, 3, 4), cold)) void failure_set(Failure *failure, Om2Status status,
                                                             const char *format, ...);
__attribute__((format(printf, 2, 3), cold)) void failure_append(Failure *failure,
                                                                const char *format, ...);
/* Puts "`place`: " in front. */
void failure_prefix(Failure *failure, const char *place);
/* Puts the port's title in front. `role` is "input" or "output". */
__attribute__((cold)) void failure_at_port(Failure *failure, const char *role, size_t index,
                                           const Om2Port *port);

/* These record a failure and yield false, for `return failed(...)`. */
#define failed(failure, status, ...) (failure_set(failure, status, __VA_ARGS__), false)
#define failed_at_port(failure, ...) (failure_at_port(failure, __VA_ARGS__), false)
#define failed_allocation(failure) failed(failure, OM2_NO_RESOURCES, "out of memory")
#define failed_as_damaged(failure, ...)                                 \
    (failure_set(failure, OM2_BAD_PACKAGE, "the package is damaged: "), \
     failure_append(failure, __VA_ARGS__),                              \
     failure_append(failure, "\n  hint: copy it again, or compile the model again"), false)

/* Whether an errno says that memory or file descriptors ran out. */
bool is_exhaustion(int code);
/* Records "`action`: " and the meaning of errno. Exhaustion overrides `status`. */
void failure_from_errno(Failure *failure, Om2Status status, const char *action);

#endif
