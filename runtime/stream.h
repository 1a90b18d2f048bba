/* Streams and events. A stream is an in-order queue with a thread of its own.
 *
 * Work belongs to whoever submits it, so submitting allocates nothing and cannot fail. To order two
 * streams, submit work that calls event_signal() to one and work that calls event_wait() to the
 * other. Any thread may call any of these, except that a stream's own work must neither
 * synchronise nor free it. The child of a fork can only free its parent's streams.
 */
#ifndef RUNTIME_STREAM_H
#define RUNTIME_STREAM_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* A count that only rises, and starts at 0 when zeroed. It wraps, so a value that is waited for
 * must be within 2^30 of it. Whoever waits sees all that was done before the signal, and may free
 * the event at once. */
typedef struct Event {
    atomic_uint word;
} Event;

/* Raises the count to `value`, unless it is there already. */
void event_signal(Event *event, uint32_t value);
bool event_has_reached(Event *event, uint32_t value);
void event_wait(Event *event, uint32_t value);

/* To be embedded in a larger struct. Once `run` is called the stream does not touch it again. */
typedef struct StreamWork StreamWork;
struct StreamWork {
    void (*run)(StreamWork *work);
    StreamWork *next;
};

typedef struct Stream Stream;

/* NULL if memory or threads have run out. */
Stream *stream_new(void);
/* Finishes its work first. Accepts NULL. */
void stream_free(Stream *stream);

void stream_submit(Stream *stream, StreamWork *work);
/* For work that is quicker than handing it over: if the stream has nothing to do, runs it on this
 * thread, in its turn. It must not use the stream at all. False if it has not been run. */
bool stream_run_if_idle(Stream *stream, StreamWork *work);
/* These concern the work that was submitted before the call. */
void stream_synchronize(Stream *stream);
/* False if the time ran out first. */
bool stream_synchronize_for(Stream *stream, int64_t ns);

#endif
