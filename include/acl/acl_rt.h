/* ACL: the device, contexts, memory, streams, events and callbacks.
 *
 * There is one device, number 0: this machine. Its memory is the host's.
 */
#ifndef ATC_ACL_RT_H
#define ATC_ACL_RT_H

#include "acl_base.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define ACL_EVENT_TIME_LINE 8U

typedef enum aclrtRunMode { ACL_DEVICE = 0, ACL_HOST = 1 } aclrtRunMode;

typedef enum aclrtMemcpyKind {
    ACL_MEMCPY_HOST_TO_HOST = 0,
    ACL_MEMCPY_HOST_TO_DEVICE = 1,
    ACL_MEMCPY_DEVICE_TO_HOST = 2,
    ACL_MEMCPY_DEVICE_TO_DEVICE = 3
} aclrtMemcpyKind;

typedef enum aclrtMemMallocPolicy {
    ACL_MEM_MALLOC_HUGE_FIRST = 0,
    ACL_MEM_MALLOC_HUGE_ONLY = 1,
    ACL_MEM_MALLOC_NORMAL_ONLY = 2,
    ACL_MEM_MALLOC_HUGE_FIRST_P2P = 3,
    ACL_MEM_MALLOC_HUGE_ONLY_P2P = 4,
    ACL_MEM_MALLOC_NORMAL_ONLY_P2P = 5
} aclrtMemMallocPolicy;

typedef enum aclrtCallbackBlockType {
    ACL_CALLBACK_NO_BLOCK = 0,
    ACL_CALLBACK_BLOCK = 1
} aclrtCallbackBlockType;

typedef enum aclrtEventRecordedStatus {
    ACL_EVENT_RECORDED_STATUS_NOT_READY = 0,
    ACL_EVENT_RECORDED_STATUS_COMPLETE = 1
} aclrtEventRecordedStatus;

typedef struct aclrtExceptionInfo aclrtExceptionInfo;
typedef void (*aclrtCallback)(void *userData);
typedef void (*aclrtExceptionInfoCallback)(aclrtExceptionInfo *info);

/* Makes the default context, if there is none, and makes it current. */
aclError aclrtSetDevice(int32_t device);
/* Waits for every stream, and the default context is then no longer the calling thread's. It is
 * destroyed once each set has had its reset, or by aclFinalize(), so libraries can share it. */
aclError aclrtResetDevice(int32_t device);
aclError aclrtGetDevice(int32_t *device);
aclError aclrtGetDeviceCount(uint32_t *count);
/* ACL_DEVICE, so that programs which ask copy nothing. */
aclError aclrtGetRunMode(aclrtRunMode *mode);

/* A context holds a default stream. Each thread has a current one, and a new one becomes that. */
aclError aclrtCreateContext(aclrtContext *context, int32_t device);
aclError aclrtDestroyContext(aclrtContext context);
aclError aclrtSetCurrentContext(aclrtContext context);
aclError aclrtGetCurrentContext(aclrtContext *context);

/* Aligned to 64 bytes. Huge pages are a wish, whatever the policy says. */
aclError aclrtMalloc(void **memory, size_t size, aclrtMemMallocPolicy policy);
aclError aclrtMallocHost(void **memory, size_t size);
aclError aclrtFree(void *memory);
aclError aclrtFreeHost(void *memory);

/* These fail if `count` exceeds `capacity`, and do not wait for any stream. */
aclError aclrtMemcpy(void *to, size_t capacity, const void *from, size_t count,
                     aclrtMemcpyKind kind);
aclError aclrtMemset(void *to, size_t capacity, int32_t value, size_t count);
aclError aclrtMemcpyAsync(void *to, size_t capacity, const void *from, size_t count,
                          aclrtMemcpyKind kind, aclrtStream stream);
aclError aclrtMemsetAsync(void *to, size_t capacity, int32_t value, size_t count,
                          aclrtStream stream);

/* A stream does its work in order, on a thread of its own. NULL stands for the default stream of
 * the current context. Synchronising or destroying it waits for that work, and returns the first
 * failure that has not been reported yet. An idle stream leaves work of a few microseconds to the
 * call that queues it. */
aclError aclrtCreateStream(aclrtStream *stream);
aclError aclrtDestroyStream(aclrtStream stream);
aclError aclrtSynchronizeStream(aclrtStream stream);
/* -1 waits for ever and 0 polls. Gives ACL_ERROR_RT_WAIT_TIMEOUT if work remains. */
aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t milliseconds);
aclError aclrtSynchronizeDevice(void);

/* An event stands for its latest record, which is complete once the stream has reached it. Every
 * event keeps time, whatever its flags. */
aclError aclrtCreateEvent(aclrtEvent *event);
aclError aclrtCreateEventWithFlag(aclrtEvent *event, uint32_t flags);
aclError aclrtDestroyEvent(aclrtEvent event);
aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream);
/* Once the stream gets here, the event counts as not recorded. A later record is not affected. */
aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream);
/* If the event is not recorded, the stream waits for its next record, or until it is destroyed. */
aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event);
/* Returns at once if it was never recorded. Reports a failure of the work before the record. */
aclError aclrtSynchronizeEvent(aclrtEvent event);
aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus *status);
/* Both must be complete. */
aclError aclrtEventElapsedTime(float *milliseconds, aclrtEvent start, aclrtEvent end);

/* Picks the thread, by its pthread_t or its kernel id, that will run a stream's callbacks. */
aclError aclrtSubscribeReport(uint64_t thread, aclrtStream stream);
aclError aclrtUnSubscribeReport(uint64_t thread, aclrtStream stream);
/* The callback is due once the stream gets here. With ACL_CALLBACK_BLOCK, later work waits until it
 * has returned, and so does synchronising. */
aclError aclrtLaunchCallback(aclrtCallback callback, void *userData, aclrtCallbackBlockType type,
                             aclrtStream stream);
/* Waits for a callback of the calling thread to be due, and runs all that are. -1 waits for as long
 * as the thread is subscribed. */
aclError aclrtProcessReport(int32_t milliseconds);

/* These are for faults of an NPU, so the callback is never called and there are no ids. */
aclError aclrtSetExceptionInfoCallback(aclrtExceptionInfoCallback callback);
uint32_t aclrtGetTaskIdFromExceptionInfo(const aclrtExceptionInfo *info);
uint32_t aclrtGetStreamIdFromExceptionInfo(const aclrtExceptionInfo *info);
uint32_t aclrtGetDeviceIdFromExceptionInfo(const aclrtExceptionInfo *info);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
