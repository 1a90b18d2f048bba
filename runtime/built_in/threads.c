/* Threads for the plain interface: libom2's pool, with scratch for each of them. */
#include "runtime/built_in/built_in.h"
#include "runtime/built_in/plain.h"
#include "runtime/pool.h"

#include <stdlib.h>

Om2Threads *om2_threads_start(int count)
{
    if (count < 0 || count > OM2_MAX_THREADS)
        return NULL;
    count = count ? count : om2_default_threads();
    size_t stride = round_up(padded_block(built_in.meta.scratch_bytes), SCRATCH_ALIGNMENT);
    Om2Threads *threads = malloc(sizeof *threads);
    char *scratch = aligned_alloc(SCRATCH_ALIGNMENT, (size_t)count * stride);
    Pool *pool = threads && scratch ? pool_new(count) : NULL;
    if (!pool) {
        free(threads);
        free(scratch);
        return NULL;
    }
    pool_set_scratch(pool, scratch, stride);
    *threads = (Om2Threads){ pool_services(pool), scratch };
    return threads;
}

void om2_threads_stop(Om2Threads *threads)
{
    if (!threads)
        return;
    pool_free(threads->services.self);
    free(threads->scratch);
    free(threads);
}
