#include "runtime/acl/queues.h"

#include "runtime/acl/callbacks.h"
#include "runtime/acl/device.h"

#include <stdlib.h>

static Table queues = EMPTY_TABLE;

/* Jobs do not hold their queue, so this never runs on the stream's own thread. */
static void queue_destroy(void *object)
{
    Queue *queue = object;
    stream_free(queue->stream);
    free(queue->failure.message);
}

static aclError refuse_stream(void)
{
    return refuse(ACL_ERROR_RT_STREAM_CONTEXT, "there is no such stream, or it has been destroyed");
}

aclError queue_find(aclrtStream stream, Queue **queue)
{
    aclError code = stream ? ACL_SUCCESS : default_stream(&stream);
    if (code != ACL_SUCCESS)
        return code;
    *queue = table_find(&queues, (uintptr_t)stream);
    return *queue ? ACL_SUCCESS : refuse_stream();
}

static void run_job(StreamWork *work)
{
    Job *job = (Job *)work;
    Queue *queue = job->queue;
    aclError code = job->run(job);
    free(job);
    if (code == ACL_SUCCESS)
        return;
    pthread_mutex_lock(&queue->lock);
    if (queue->failure.code == ACL_SUCCESS)
        queue->failure = error_keep(code, aclGetRecentErrMsg());
    pthread_mutex_unlock(&queue->lock);
}

void queue_submit(Queue *queue, Job *job, JobFunction *run, Duration duration)
{
    *job = (Job){ { run_job, NULL }, run, queue };
    if (duration == LENGTHY || !stream_run_if_idle(queue->stream, &job->work))
        stream_submit(queue->stream, &job->work);
}

KeptError queue_failure(Queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    KeptError copy = error_keep(queue->failure.code, queue->failure.message);
    pthread_mutex_unlock(&queue->lock);
    return copy;
}

static aclError report_failure(Queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    aclError code = error_raise(&queue->failure);
    free(queue->failure.message);
    queue->failure = (KeptError){ 0 };
    pthread_mutex_unlock(&queue->lock);
    return code;
}

static aclError synchronize(Queue *queue)
{
    stream_synchronize(queue->stream);
    return report_failure(queue);
}

aclError aclrtCreateStream(aclrtStream *stream)
{
    if (!stream)
        return refuse_null();
    HELD Queue *queue = object_new(sizeof *queue, queue_destroy);
    if (!queue)
        return refuse_allocation();
    pthread_mutex_init(&queue->lock, NULL);
    queue->stream = stream_new();
    if (!queue->stream || !table_add(&queues, queue))
        return refuse_allocation();
    *stream = (aclrtStream)queue->object.handle;
    return ACL_SUCCESS;
}

aclError aclrtDestroyStream(aclrtStream stream)
{
    if (!stream)
        return refuse_null();
    HELD Queue *queue = table_remove(&queues, (uintptr_t)stream);
    if (!queue)
        return refuse_stream();
    aclError code = synchronize(queue);
    forget_subscription(queue);
    return code;
}

aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t milliseconds)
{
    if (milliseconds < -1)
        return refuse_timeout(ACL_ERROR_RT_PARAM_INVALID, milliseconds);
    HELD Queue *queue = NULL;
    aclError code = queue_find(stream, &queue);
    if (code != ACL_SUCCESS)
        return code;
    if (milliseconds == -1)
        return synchronize(queue);
    if (!stream_synchronize_for(queue->stream, milliseconds * INT64_C(1000000)))
        return refuse(ACL_ERROR_RT_WAIT_TIMEOUT, "the stream is still busy after %d ms",
                      milliseconds);
    return report_failure(queue);
}

aclError aclrtSynchronizeStream(aclrtStream stream)
{
    return aclrtSynchronizeStreamWithTimeout(stream, -1);
}

/* Lets go of `queue`, which is NULL to begin with, and holds the next. */
static Queue *next_queue(Queue *queue)
{
    HELD Queue *previous = queue;
    return table_next(&queues, previous ? previous->object.handle : 0);
}

void await_all_queues(void)
{
    for (Queue *queue = NULL; (queue = next_queue(queue));)
        stream_synchronize(queue->stream);
}

/* One call reports one failure, and leaves any others with their streams. */
aclError aclrtSynchronizeDevice(void)
{
    await_all_queues();
    aclError code = ACL_SUCCESS;
    for (Queue *queue = NULL; (queue = next_queue(queue));)
        code = code == ACL_SUCCESS ? report_failure(queue) : code;
    return code;
}
