/* ACL's events. Each record is an object of its own, so recording again, resetting or destroying an
 * event changes nothing for the work that already waits on it. */
#include "runtime/acl/queues.h"
#include "runtime/threads.h"

#include <stdlib.h>

typedef struct Record {
    Object object;
    Event reached; /* rises to 1 once the rest is set */
    int64_t time_ns;
    KeptError failure;
    atomic_bool is_reset;
} Record;

typedef struct Marker {
    Object object;
    pthread_mutex_t lock;
    Record *latest;
    Record *awaited; /* the next, if a stream waits for it already */
} Marker;

typedef struct RecordJob {
    Job job;
    Record *record;
} RecordJob;

static Table markers = EMPTY_TABLE;

static void record_destroy(void *object)
{
    free(((Record *)object)->failure.message);
}

static void marker_destroy(void *object)
{
    Marker *marker = object;
    if (marker->awaited)
        event_signal(&marker->awaited->reached, 1);
    object_release(marker->awaited);
    object_release(marker->latest);
}

static aclError refuse_event(void)
{
    return refuse(ACL_ERROR_INVALID_PARAM, "there is no such event, or it has been destroyed");
}

aclError aclrtCreateEvent(aclrtEvent *event)
{
    if (!event)
        return refuse_null();
    HELD Marker *marker = object_new(sizeof *marker, marker_destroy);
    if (marker)
        pthread_mutex_init(&marker->lock, NULL);
    if (!marker || !table_add(&markers, marker))
        return refuse_allocation();
    *event = (aclrtEvent)marker->object.handle;
    return ACL_SUCCESS;
}

aclError aclrtCreateEventWithFlag(aclrtEvent *event, UNUSED uint32_t flags)
{
    return aclrtCreateEvent(event);
}

aclError aclrtDestroyEvent(aclrtEvent event)
{
    HELD Marker *marker = table_remove(&markers, (uintptr_t)event);
    return marker ? ACL_SUCCESS : refuse_event();
}

static aclError reach_record(Job *job)
{
    HELD Record *record = ((RecordJob *)job)->record;
    record->time_ns = monotonic_ns();
    record->failure = queue_failure(job->queue);
    event_signal(&record->reached, 1);
    return ACL_SUCCESS;
}

static aclError await_record(Job *job)
{
    HELD Record *record = ((RecordJob *)job)->record;
    event_wait(&record->reached, 1);
    return ACL_SUCCESS;
}

static aclError reset_record(Job *job)
{
    HELD Record *record = ((RecordJob *)job)->record;
    if (record)
        record->is_reset = true;
    return ACL_SUCCESS;
}

/* These choose a job's record, with the marker locked. False if memory has run out. */
typedef bool RecordChoice(Marker *marker, Record **record);

static bool choose_next(Marker *marker, Record **record)
{
    if (!marker->awaited)
        marker->awaited = object_new(sizeof(Record), record_destroy);
    *record = marker->awaited;
    return *record != NULL;
}

static bool choose_new(Marker *marker, Record **record)
{
    if (!choose_next(marker, record))
        return false;
    object_release(marker->latest);
    marker->latest = *record;
    marker->awaited = NULL;
    return true;
}

static bool choose_latest(Marker *marker, Record **record)
{
    *record = marker->latest;
    return true;
}

static bool choose_to_await(Marker *marker, Record **record)
{
    return marker->latest && !marker->latest->is_reset ? choose_latest(marker, record)
                                                       : choose_next(marker, record);
}

/* The caller holds `*record`. */
static aclError take_record(aclrtEvent event, RecordChoice *choose, Record **record)
{
    HELD Marker *marker = table_find(&markers, (uintptr_t)event);
    if (!marker)
        return refuse_event();
    pthread_mutex_lock(&marker->lock);
    bool chosen = choose(marker, record);
    object_hold(*record);
    pthread_mutex_unlock(&marker->lock);
    return chosen ? ACL_SUCCESS : refuse_allocation();
}

static aclError submit(aclrtEvent event, aclrtStream stream, RecordChoice *choose, JobFunction *run,
                       Duration duration)
{
    HELD Queue *queue = NULL;
    aclError code = queue_find(stream, &queue);
    if (code != ACL_SUCCESS)
        return code;
    RecordJob *job = malloc(sizeof *job);
    code = job ? take_record(event, choose, &job->record) : refuse_allocation();
    if (code == ACL_SUCCESS)
        queue_submit(queue, &job->job, run, duration);
    else
        free(job);
    return code;
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream)
{
    return submit(event, stream, choose_new, reach_record, BRIEF);
}

aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream)
{
    return submit(event, stream, choose_latest, reset_record, BRIEF);
}

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event)
{
    return submit(event, stream, choose_to_await, await_record, LENGTHY);
}

aclError aclrtSynchronizeEvent(aclrtEvent event)
{
    HELD Record *record = NULL;
    aclError code = take_record(event, choose_latest, &record);
    if (!record)
        return code;
    event_wait(&record->reached, 1);
    return error_raise(&record->failure);
}

static bool is_reached(Record *record)
{
    return record && event_has_reached(&record->reached, 1);
}

aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus *status)
{
    if (!status)
        return refuse_null();
    HELD Record *record = NULL;
    aclError code = take_record(event, choose_latest, &record);
    *status = is_reached(record) && !record->is_reset ? ACL_EVENT_RECORDED_STATUS_COMPLETE
                                                      : ACL_EVENT_RECORDED_STATUS_NOT_READY;
    return code;
}

static aclError time_of(aclrtEvent event, int64_t *time_ns)
{
    HELD Record *record = NULL;
    aclError code = take_record(event, choose_latest, &record);
    if (code != ACL_SUCCESS)
        return code;
    if (!is_reached(record))
        return refuse(ACL_ERROR_RT_PARAM_INVALID,
                      "the event has no time yet\n  hint: record it, and synchronise its stream");
    *time_ns = record->time_ns;
    return ACL_SUCCESS;
}

aclError aclrtEventElapsedTime(float *milliseconds, aclrtEvent start, aclrtEvent end)
{
    if (!milliseconds)
        return refuse_null();
    int64_t start_ns = 0, end_ns = 0;
    aclError code = time_of(start, &start_ns);
    if (code == ACL_SUCCESS && (code = time_of(end, &end_ns)) == ACL_SUCCESS)
        *milliseconds = (float)((double)(end_ns - start_ns) / 1e6);
    return code;
}
