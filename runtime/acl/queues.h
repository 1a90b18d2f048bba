/* ACL's streams: those of the runtime, with work that they own and a failure that they keep. */
#ifndef RUNTIME_ACL_QUEUES_H
#define RUNTIME_ACL_QUEUES_H

#include "runtime/acl/errors.h"
#include "runtime/acl/objects.h"
#include "runtime/stream.h"

typedef struct Queue {
    Object object;
    Stream *stream;
    pthread_mutex_t lock; /* of the failure */
    KeptError failure;    /* the first that nobody has been told of */
} Queue;

/* The first member of a block from malloc(), which is freed once `run` has returned. */
typedef struct Job Job;
typedef aclError JobFunction(Job *job);
struct Job {
    StreamWork work;
    JobFunction *run;
    Queue *queue;
};

/* The caller holds `*queue`. A null `stream` is the default one. */
aclError queue_find(aclrtStream stream, Queue **queue);
/* A job that is brief, and waits for nothing, is done at once if the stream is idle. */
typedef enum Duration { LENGTHY, BRIEF } Duration;
void queue_submit(Queue *queue, Job *job, JobFunction *run, Duration duration);
/* A copy, which leaves the failure to be reported again. */
KeptError queue_failure(Queue *queue);
/* Waits for the work of every stream, and leaves any failures with them. */
void await_all_queues(void);

#endif
