/* The message behind aclGetRecentErrMsg(): one for each thread. */
#ifndef RUNTIME_ACL_ERRORS_H
#define RUNTIME_ACL_ERRORS_H

#include "acl/acl.h"

/* For a parameter that means nothing on a CPU. */
#define UNUSED __attribute__((unused))

__attribute__((format(printf, 1, 2), cold)) void explain(const char *format, ...);

/* These record a message and yield a code or another result, for `return refuse(...)`. */
#define refuse(code, ...) (explain(__VA_ARGS__), (code))
#define refuse_null_with(result) refuse(result, "%s was given a null pointer", __func__)
#define refuse_null() refuse_null_with(ACL_ERROR_INVALID_PARAM)
#define refuse_allocation_with(result) refuse(result, "memory or threads have run out")
#define refuse_allocation() refuse_allocation_with(ACL_ERROR_BAD_ALLOC)
#define refuse_timeout(code, milliseconds) \
    refuse(code, "%d is not a time-out\n  hint: -1 waits for ever", milliseconds)

/* A failure on its way to another thread. A zeroed one is none. */
typedef struct KeptError {
    aclError code;
    char *message;
} KeptError;

/* It owns a copy of `message`, which is NULL if memory has run out. */
KeptError error_keep(aclError code, const char *message);
/* Makes it the calling thread's, if it is a failure, and returns its code. */
aclError error_raise(const KeptError *error);

#endif
