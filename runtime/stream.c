#include "runtime/stream.h"

#include "runtime/threads.h"

#include <stdlib.h>

/* An event's word is twice its count, plus this. One word lets a signal end with one write. */
enum { SOMEONE_ASLEEP = 1 };

/* About what waking a thread costs. Streams may outnumber cores, so they must not spin for long. */
enum { SLEEP_AFTER_NS = 20 * 1000 };

struct Stream {
    pthread_mutex_t lock; /* of the queue and its count */
    StreamWork *first, **end;
    uint32_t count; /* of all the work ever submitted */
    Event submitted, finished;
    pthread_t thread;
    unsigned epoch;
};

static bool holds(unsigned word, uint32_t value)
{
    return (int32_t)((word & ~(unsigned)SOMEONE_ASLEEP) - 2 * value) >= 0;
}

void event_signal(Event *event, uint32_t value)
{
    unsigned word = atomic_load_explicit(&event->word, memory_order_relaxed);
    do {
        if (holds(word, value))
            return;
    } while (!atomic_compare_exchange_weak(&event->word, &word, 2 * value));
    if (word & SOMEONE_ASLEEP)
        futex_wake_all(&event->word);
}

bool event_has_reached(Event *event, uint32_t value)
{
    return holds(atomic_load_explicit(&event->word, memory_order_acquire), value);
}

void event_wait(Event *event, uint32_t value)
{
    for (Wait wait = { 0 }; !event_has_reached(event, value);) {
        if (spin(&wait, SLEEP_AFTER_NS))
            continue;
        unsigned word = atomic_fetch_or(&event->word, SOMEONE_ASLEEP);
        if (!holds(word, value))
            futex_wait(&event->word, word | SOMEONE_ASLEEP);
    }
}

static StreamWork *take_all(Stream *stream)
{
    pthread_mutex_lock(&stream->lock);
    StreamWork *first = stream->first;
    stream->first = NULL;
    stream->end = &stream->first;
    pthread_mutex_unlock(&stream->lock);
    return first;
}

/* Work without a function ends the thread. */
static void *stream_main(void *argument)
{
    Stream *stream = argument;
    for (uint32_t done = 0;;) {
        event_wait(&stream->submitted, done + 1);
        for (StreamWork *work = take_all(stream), *next; work; work = next) {
            if (!work->run)
                return NULL;
            next = work->next;
            work->run(work);
            event_signal(&stream->finished, ++done);
        }
    }
}

Stream *stream_new(void)
{
    Stream *stream = malloc(sizeof *stream);
    if (!stream)
        return NULL;
    *stream = (Stream){ PTHREAD_MUTEX_INITIALIZER, .end = &stream->first, .epoch = process_epoch };
    if (thread_start(&stream->thread, stream_main, stream))
        return stream;
    free(stream);
    return NULL;
}

void stream_free(Stream *stream)
{
    StreamWork last = { 0 };
    if (stream && stream->epoch == process_epoch) {
        stream_submit(stream, &last);
        pthread_join(stream->thread, NULL);
    }
    free(stream);
}

void stream_submit(Stream *stream, StreamWork *work)
{
    work->next = NULL;
    pthread_mutex_lock(&stream->lock);
    *stream->end = work;
    stream->end = &work->next;
    uint32_t count = ++stream->count;
    pthread_mutex_unlock(&stream->lock);
    event_signal(&stream->submitted, count);
}

bool stream_run_if_idle(Stream *stream, StreamWork *work)
{
    pthread_mutex_lock(&stream->lock);
    bool is_idle = event_has_reached(&stream->finished, stream->count);
    if (is_idle)
        work->run(work);
    pthread_mutex_unlock(&stream->lock);
    return is_idle;
}

static uint32_t submitted_count(Stream *stream)
{
    pthread_mutex_lock(&stream->lock);
    uint32_t count = stream->count;
    pthread_mutex_unlock(&stream->lock);
    return count;
}

void stream_synchronize(Stream *stream)
{
    event_wait(&stream->finished, submitted_count(stream));
}

bool stream_synchronize_for(Stream *stream, int64_t ns)
{
    Event *finished = &stream->finished;
    uint32_t count = submitted_count(stream);
    for (int64_t end = monotonic_ns() + ns; !event_has_reached(finished, count);) {
        int64_t left = end - monotonic_ns();
        if (left <= 0)
            return false;
        unsigned word = atomic_fetch_or(&finished->word, SOMEONE_ASLEEP);
        if (!holds(word, count))
            futex_wait_for(&finished->word, word | SOMEONE_ASLEEP, left);
    }
    return true;
}
