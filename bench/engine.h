/* What the timing loop asks of an inference engine. A program links timer.c with one engine.
 *
 * The process exists to time one model, so a failure ends it, with the cause on standard error,
 * and nothing is released.
 */
#ifndef BENCH_ENGINE_H
#define BENCH_ENGINE_H

#include "om2_types.h"

#include <stdint.h>

typedef struct Buffer {
    const char *name;
    Om2Type type;
    int rank;
    int64_t shape[OM2_MAX_RANK];
    void *data;
    size_t bytes;
} Buffer;

typedef struct Workload {
    const char *model_path;
    int threads;
    size_t input_count, output_count;
    Buffer *inputs, *outputs; /* in model order */
} Workload;

/* Loads the model and binds the buffers: all that a careful user would do ahead of time. */
void engine_prepare(const Workload *workload);

/* Runs once, and returns when the results are in the output buffers. */
void engine_run(void);

/* Zeroed memory, aligned to a cache line. */
void *allocate(size_t bytes);

#endif
