/* The one device and its contexts. Memory, models and streams belong to the process, so all that a
 * context holds is its default stream. */
#include "runtime/acl/device.h"

#include "runtime/acl/errors.h"
#include "runtime/acl/queues.h"

typedef struct Context {
    Object object;
    aclrtStream stream;
} Context;

static Table contexts = EMPTY_TABLE;
static pthread_mutex_t device_lock = PTHREAD_MUTEX_INITIALIZER; /* to set and reset it */
static _Atomic(aclrtContext) default_context;
static size_t device_users; /* the sets that no reset has answered yet */
static _Thread_local aclrtContext current_context;

static aclError check_device(int32_t device)
{
    if (device == 0)
        return ACL_SUCCESS;
    return refuse(ACL_ERROR_RT_INVALID_DEVICEID,
                  "there is no device %d\n  hint: use 0, which is this machine's CPU", device);
}

static aclError refuse_context(void)
{
    return refuse(ACL_ERROR_RT_CONTEXT_NULL,
                  "there is no such context, or none is current\n"
                  "  hint: call aclrtSetDevice, aclrtCreateContext or aclrtSetCurrentContext");
}

static Context *find_current(void)
{
    Context *context = table_find(&contexts, (uintptr_t)current_context);
    return context ? context : table_find(&contexts, (uintptr_t)atomic_load(&default_context));
}

aclError default_stream(aclrtStream *stream)
{
    HELD Context *context = find_current();
    if (!context)
        return refuse_context();
    *stream = context->stream;
    return ACL_SUCCESS;
}

aclError aclrtCreateContext(aclrtContext *context, int32_t device)
{
    if (!context)
        return refuse_null();
    aclrtStream stream = NULL;
    aclError code = check_device(device);
    if (code != ACL_SUCCESS || (code = aclrtCreateStream(&stream)) != ACL_SUCCESS)
        return code;
    HELD Context *made = object_new(sizeof *made, NULL);
    if (made)
        made->stream = stream;
    if (!made || !table_add(&contexts, made)) {
        aclrtDestroyStream(stream);
        return refuse_allocation();
    }
    *context = current_context = (aclrtContext)made->object.handle;
    return ACL_SUCCESS;
}

static aclError destroy_context(aclrtContext handle)
{
    HELD Context *context = table_remove(&contexts, (uintptr_t)handle);
    return context ? aclrtDestroyStream(context->stream) : refuse_context();
}

aclError aclrtDestroyContext(aclrtContext context)
{
    if (!context)
        return refuse_null();
    if (context == default_context)
        return refuse(ACL_ERROR_RT_PARAM_INVALID,
                      "the default context cannot be destroyed\n  hint: call aclrtResetDevice");
    return destroy_context(context);
}

aclError aclrtSetCurrentContext(aclrtContext context)
{
    if (!context)
        return refuse_null();
    HELD Context *found = table_find(&contexts, (uintptr_t)context);
    if (!found)
        return refuse_context();
    current_context = context;
    return ACL_SUCCESS;
}

aclError aclrtGetCurrentContext(aclrtContext *context)
{
    if (!context)
        return refuse_null();
    HELD Context *found = current_context ? find_current() : NULL;
    *context = found ? (aclrtContext)found->object.handle : NULL;
    return found ? ACL_SUCCESS : refuse_context();
}

aclError aclrtSetDevice(int32_t device)
{
    aclError code = check_device(device);
    if (code != ACL_SUCCESS)
        return code;
    pthread_mutex_lock(&device_lock);
    aclrtContext context = default_context;
    if (!context)
        code = aclrtCreateContext(&context, device);
    default_context = current_context = context;
    device_users += code == ACL_SUCCESS;
    pthread_mutex_unlock(&device_lock);
    return code;
}

aclError release_device(size_t users)
{
    await_all_queues();
    pthread_mutex_lock(&device_lock);
    if (current_context == default_context)
        current_context = NULL;
    device_users -= users < device_users ? users : device_users;
    bool is_unused = device_users == 0;
    aclrtContext context = is_unused ? atomic_exchange(&default_context, NULL) : NULL;
    pthread_mutex_unlock(&device_lock);
    /* Until then a failure may be another user's, who must hear of it. */
    aclError code = is_unused ? aclrtSynchronizeDevice() : ACL_SUCCESS;
    aclError later = context ? destroy_context(context) : ACL_SUCCESS;
    return later != ACL_SUCCESS ? later : code;
}

aclError aclrtResetDevice(int32_t device)
{
    aclError code = check_device(device);
    return code != ACL_SUCCESS ? code : release_device(1);
}

aclError aclrtGetDevice(int32_t *device)
{
    if (!device)
        return refuse_null();
    aclrtContext context;
    aclError code = aclrtGetCurrentContext(&context);
    if (code == ACL_SUCCESS)
        *device = 0;
    return code;
}

aclError aclrtGetDeviceCount(uint32_t *count)
{
    if (!count)
        return refuse_null();
    *count = 1;
    return ACL_SUCCESS;
}

aclError aclrtGetRunMode(aclrtRunMode *mode)
{
    if (!mode)
        return refuse_null();
    *mode = ACL_DEVICE;
    return ACL_SUCCESS;
}
