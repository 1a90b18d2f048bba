/* The threads behind Om2Services.parallel.
 *
 * One thread at a time calls it, and works too; a task does not call it again. Thread t always
 * starts on the t-th contiguous share of the units, so it finds its data from earlier tasks in its
 * own cache. The caller waits only for units that a worker has begun: a worker that is asleep,
 * descheduled or could not be started costs nothing but its help.
 */
#ifndef RUNTIME_POOL_H
#define RUNTIME_POOL_H

#include "om2_abi.h"

#include <stdbool.h>
#include <stddef.h>

/* Hardware prefetchers stop at this boundary, so threads do not pull in each other's scratch. */
enum { SCRATCH_ALIGNMENT = 4096 };

typedef struct Pool Pool;

/* `threads` counts the caller, which is thread 0. Workers start on first use, and again after a
 * fork. NULL if memory runs out. */
Pool *pool_new(int threads);
/* Accepts NULL. */
void pool_free(Pool *pool);

/* Thread t's scratch is at `scratch + t * stride`. Not during a task. */
void pool_set_scratch(Pool *pool, char *scratch, size_t stride);

Om2Services pool_services(Pool *pool);

/* While `alone`, the caller does all the work. */
void pool_work_alone(Pool *pool, bool alone);

#endif
