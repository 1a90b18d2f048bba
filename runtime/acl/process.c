/* The calls that concern the whole process, and those for faults that only an NPU has. */
#include "runtime/acl/errors.h"

#include <errno.h>
#include <jansson.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>

typedef enum Phase { UNINITIALISED, INITIALISED, FINALISED } Phase;

static _Atomic Phase phase;

/* Leaves the file at its first character that counts, and returns whether there is one. */
static bool skip_blanks(FILE *file)
{
    int end = 0;
    if (fscanf(file, "\xEF\xBB\xBF%n", &end) == EOF || end == 0)
        rewind(file);
    int next;
    while ((next = getc(file)) != EOF && next != '\0' && strchr(" \t\r\n", next))
        continue;
    return ungetc(next, file) != EOF;
}

static aclError check_config(const char *path)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return refuse(ACL_ERROR_INVALID_FILE,
                      "%s: %s\n  hint: aclInit needs no file here, and accepts NULL", path,
                      strerror(errno));
    json_error_t error;
    json_t *config = skip_blanks(file) ? json_loadf(file, 0, &error) : json_object();
    aclError code = ACL_SUCCESS;
    if (ferror(file))
        code = refuse(ACL_ERROR_INVALID_FILE, "%s: %s", path, strerror(errno));
    else if (!config)
        code = refuse(ACL_ERROR_PARSE_FILE, "%s: it is not JSON: %s\n  hint: {} is enough", path,
                      error.text);
    json_decref(config);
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
        return aclrtResetDevice(0);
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
