#include "runtime/acl/callbacks.h"

#include "runtime/threads.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct Subscription {
    struct Subscription *next;
    const Queue *queue;
    uint64_t thread;
} Subscription;

typedef struct Callback {
    struct Callback *next;
    aclrtCallback function;
    void *user_data;
    uint64_t thread;
    Event *returned; /* NULL unless its stream waits */
} Callback;

typedef struct CallbackJob {
    Job job;
    Callback *callback;
    bool blocks;
} CallbackJob;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* of the two lists */
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static Subscription *subscriptions;
static Callback *due, **due_end = &due; /* oldest first */

/* The link that points to the queue's subscription, or to NULL. */
static Subscription **subscription_of(const Queue *queue)
{
    Subscription **link = &subscriptions;
    while (*link && (*link)->queue != queue)
        link = &(*link)->next;
    return link;
}

static void unsubscribe(Subscription **link)
{
    Subscription *subscription = *link;
    if (!subscription)
        return;
    *link = subscription->next;
    free(subscription);
    pthread_cond_broadcast(&changed);
}

void forget_subscription(const Queue *queue)
{
    pthread_mutex_lock(&lock);
    unsubscribe(subscription_of(queue));
    pthread_mutex_unlock(&lock);
}

static aclError refuse_unsubscribed_stream(void)
{
    return refuse(ACL_ERROR_STREAM_NOT_SUBSCRIBE,
                  "no thread runs the stream's callbacks\n  hint: call aclrtSubscribeReport");
}

aclError aclrtSubscribeReport(uint64_t thread, aclrtStream stream)
{
    HELD Queue *queue = NULL;
    aclError code = queue_find(stream, &queue);
    if (code != ACL_SUCCESS)
        return code;
    pthread_mutex_lock(&lock);
    Subscription **link = subscription_of(queue);
    if (*link)
        code = refuse(ACL_ERROR_REPEAT_SUBSCRIBE, "a thread is subscribed to the stream already");
    else if ((*link = malloc(sizeof **link)))
        **link = (Subscription){ NULL, queue, thread };
    else
        code = refuse_allocation();
    pthread_mutex_unlock(&lock);
    return code;
}

aclError aclrtUnSubscribeReport(uint64_t thread, aclrtStream stream)
{
    HELD Queue *queue = NULL;
    aclError code = queue_find(stream, &queue);
    if (code != ACL_SUCCESS)
        return code;
    pthread_mutex_lock(&lock);
    Subscription **link = subscription_of(queue);
    if (!*link)
        code = refuse_unsubscribed_stream();
    else if ((*link)->thread != thread)
        code = refuse(ACL_ERROR_THREAD_NOT_SUBSCRIBE,
                      "thread %" PRIu64 " is not the one that is subscribed to the stream", thread);
    else
        unsubscribe(link);
    pthread_mutex_unlock(&lock);
    return code;
}

static aclError make_due(Job *job)
{
    const CallbackJob *launch = (CallbackJob *)job;
    Event returned = { 0 };
    launch->callback->returned = launch->blocks ? &returned : NULL;
    pthread_mutex_lock(&lock);
    *due_end = launch->callback;
    due_end = &launch->callback->next;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
    if (launch->blocks)
        event_wait(&returned, 1);
    return ACL_SUCCESS;
}

static bool find_subscriber(const Queue *queue, uint64_t *thread)
{
    pthread_mutex_lock(&lock);
    const Subscription *subscription = *subscription_of(queue);
    if (subscription)
        *thread = subscription->thread;
    pthread_mutex_unlock(&lock);
    return subscription != NULL;
}

aclError aclrtLaunchCallback(aclrtCallback callback, void *userData, aclrtCallbackBlockType type,
                             aclrtStream stream)
{
    if (!callback)
        return refuse_null();
    if (type != ACL_CALLBACK_BLOCK && type != ACL_CALLBACK_NO_BLOCK)
        return refuse(ACL_ERROR_INVALID_PARAM, "%d is not an aclrtCallbackBlockType", (int)type);
    HELD Queue *queue = NULL;
    aclError code = queue_find(stream, &queue);
    if (code != ACL_SUCCESS)
        return code;
    uint64_t thread;
    if (!find_subscriber(queue, &thread))
        return refuse_unsubscribed_stream();

    CallbackJob *job = malloc(sizeof *job);
    if (!job || !(job->callback = malloc(sizeof *job->callback))) {
        free(job);
        return refuse_allocation();
    }
    *job->callback = (Callback){ .function = callback, .user_data = userData, .thread = thread };
    job->blocks = type == ACL_CALLBACK_BLOCK;
    queue_submit(queue, &job->job, make_due, job->blocks ? LENGTHY : BRIEF);
    return ACL_SUCCESS;
}

static bool is_this_thread(uint64_t thread)
{
    return thread == (uint64_t)pthread_self() || thread == (uint64_t)gettid();
}

static bool is_subscribed(void)
{
    const Subscription *subscription = subscriptions;
    while (subscription && !is_this_thread(subscription->thread))
        subscription = subscription->next;
    return subscription != NULL;
}

/* Unlinks those of the calling thread, as a list of their own. */
static Callback *take_due(void)
{
    Callback *taken = NULL, **taken_end = &taken;
    for (due_end = &due; *due_end;) {
        Callback *callback = *due_end;
        if (is_this_thread(callback->thread)) {
            *due_end = callback->next;
            callback->next = NULL;
            *taken_end = callback;
            taken_end = &callback->next;
        } else {
            due_end = &callback->next;
        }
    }
    return taken;
}

/* A thread is often started before it is subscribed, so a wait with a limit does not insist. */
static Callback *await_due(int32_t milliseconds)
{
    int64_t end_ns = monotonic_ns() + milliseconds * INT64_C(1000000);
    struct timespec end = timespec_from_ns(end_ns);
    Callback *taken;
    while (!(taken = take_due()) &&
           (milliseconds < 0 ? is_subscribed() : monotonic_ns() < end_ns)) {
        if (milliseconds < 0)
            pthread_cond_wait(&changed, &lock);
        else
            pthread_cond_clockwait(&changed, &lock, CLOCK_MONOTONIC, &end);
    }
    return taken;
}

aclError aclrtProcessReport(int32_t milliseconds)
{
    if (milliseconds < -1)
        return refuse_timeout(ACL_ERROR_INVALID_PARAM, milliseconds);
    pthread_mutex_lock(&lock);
    Callback *taken = await_due(milliseconds);
    bool subscribed = is_subscribed();
    pthread_mutex_unlock(&lock);
    if (!taken && subscribed)
        return refuse(ACL_ERROR_WAIT_CALLBACK_TIMEOUT, "no callback was due within %d ms",
                      milliseconds);
    if (!taken)
        return refuse(ACL_ERROR_THREAD_NOT_SUBSCRIBE,
                      "this thread is subscribed to no stream\n"
                      "  hint: pass its pthread_t to aclrtSubscribeReport");
    for (Callback *next; taken; taken = next) {
        next = taken->next;
        taken->function(taken->user_data);
        if (taken->returned)
            event_signal(taken->returned, 1);
        free(taken);
    }
    return ACL_SUCCESS;
}
