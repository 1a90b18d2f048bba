/* The calls that concern the whole process, and those for faults that only an NPU has. */
#include "package/json.h"
#include "runtime/acl/device.h"
#include "runtime/acl/errors.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum Phase { UNINITIALISED, INITIALISED, FINALISED } Phase;

static _Atomic Phase phase;

/* An empty file will do, and editors may have put a byte-order mark first. */
static aclError check_json(const char *path, const char *text)
{
    static const char mark[] = "\xEF\xBB\xBF";
    text += strncmp(text, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
    if (!text[strspn(text, " \t\r\n")])
        return ACL_SUCCESS;
    Failure failure;
    Json *config = parse_json((Span){ (const unsigned char *)text, strlen(text) }, path, &failure);
    if (!config)
        return refuse(ACL_ERROR_PARSE_FILE, "%s\n  hint: {} is enough", failure.message);
    free_json(config);
    return ACL_SUCCESS;
}

static aclError check_config(const char *path)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return refuse(ACL_ERROR_INVALID_FILE,
                      "%s: %s\n  hint: aclInit needs no file here, and accepts NULL", path,
                      strerror(errno));
    char *text = NULL;
    bool is_read = getdelim(&text, &(size_t){ 0 }, '\0', file) >= 0;
    aclError code = is_read      ? check_json(path, text)
                    : feof(file) ? ACL_SUCCESS
                                 : refuse(ACL_ERROR_INVALID_FILE, "%s: %s", path, strerror(errno));
    free(text);
    fclose(file);
    return code;
}

aclError aclInit(const char *configPath)
{
    aclError code =
        phase != INITIALISED && configPath && *configPath ? check_config(configPath) : ACL_SUCCESS;
    if (code == ACL_SUCCESS && atomic_exchange(&phase, INITIALISED) == INITIALISED)
        return refuse(ACL_ERROR_REPEAT_INITIALIZE, "aclInit has been called already");
    return code;
}

aclError aclFinalize(void)
{
    Phase found = INITIALISED;
    if (atomic_compare_exchange_strong(&phase, &found, FINALISED))
        return release_device(SIZE_MAX);
    if (found == FINALISED)
        return refuse(ACL_ERROR_REPEAT_FINALIZE, "aclFinalize has been called already");
    return refuse(ACL_ERROR_UNINITIALIZE, "aclFinalize was called before aclInit");
}

aclError aclrtGetVersion(int32_t *major, int32_t *minor, int32_t *patch)
{
    if (!major || !minor || !patch)
        return refuse_null();
    *major = ACL_MAJOR_VERSION;
    *minor = ACL_MINOR_VERSION;
    *patch = ACL_PATCH_VERSION;
    return ACL_SUCCESS;
}

const char *aclrtGetSocName(void)
{
    return "native";
}

aclError aclrtSetExceptionInfoCallback(UNUSED aclrtExceptionInfoCallback callback)
{
    return ACL_SUCCESS;
}

uint32_t aclrtGetTaskIdFromExceptionInfo(UNUSED const aclrtExceptionInfo *info)
{
    return UINT32_MAX;
}

uint32_t aclrtGetStreamIdFromExceptionInfo(UNUSED const aclrtExceptionInfo *info)
{
    return UINT32_MAX;
}

uint32_t aclrtGetDeviceIdFromExceptionInfo(UNUSED const aclrtExceptionInfo *info)
{
    return UINT32_MAX;
}

aclError aclmdlCreateAndGetOpDesc(UNUSED uint32_t device, UNUSED uint32_t stream,
                                  UNUSED uint32_t task, UNUSED char *name, UNUSED size_t nameSize,
                                  UNUSED aclTensorDesc **inputs, UNUSED size_t *inputCount,
                                  UNUSED aclTensorDesc **outputs, UNUSED size_t *outputCount)
{
    return refuse(ACL_ERROR_FEATURE_UNSUPPORTED,
                  "there are no device faults to describe\n"
                  "  hint: after a run fails, aclGetRecentErrMsg() names the node");
}
