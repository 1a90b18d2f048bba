/* libascendcl: the ACL API for running models, on this machine's CPU. docs/acl.md is the guide.
 *
 * Any thread may make any call. One that fails returns an error, or else NULL, 0 or an undefined
 * type or format, and aclGetRecentErrMsg() explains it.
 */
#ifndef ATC_ACL_H
#define ATC_ACL_H

#include "acl_base.h"
#include "acl_mdl.h"
#include "acl_op.h"
#include "acl_rt.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define ACL_MAJOR_VERSION 1
#define ACL_MINOR_VERSION 4
#define ACL_PATCH_VERSION 0

/* `configPath` is NULL, empty, or a JSON file, whose settings all concern an NPU. */
aclError aclInit(const char *configPath);
/* Resets the device, however often it was set. What the program made can still be destroyed. */
aclError aclFinalize(void);

aclError aclrtGetVersion(int32_t *major, int32_t *minor, int32_t *patch);
/* Why the calling thread's latest failing call failed; valid until its next. Never NULL. */
const char *aclGetRecentErrMsg(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
