/* Threads for the plain interface: libom2's pool, with scratch for each of them. */
#include "runtime/threads.h"
#include "runtime/built_in/built_in.h"
#include "runtime/built_in/plain.h"
#include "runtime/pace.h"
#include "runtime/pool.h"

#include <stdlib.h>

typedef struct Team {
    Om2Threads base;
    Pool *pool;
    char *scratch;
    Pace pace;
} Team;

static Om2Outcome run_together(Om2Threads *threads, Om2Frame *frame)
{
    Team *team = (Team *)threads;
    Om2Services services = pool_services(team->pool);
    frame->scratch = team->scratch;
    pool_work_alone(team->pool, team->pace.goes_alone);
    int64_t start_ns = pace_is_timing(&team->pace) ? monotonic_ns() : 0;
    Om2Outcome outcome = om2_model_run(&services, frame);
    if (outcome.fault == OM2_FAULT_NONE)
        pace_count_run(&team->pace, start_ns ? monotonic_ns() - start_ns : 0);
    return outcome;
}

Om2Threads *om2_threads_start(int count)
{
    if (count < 0 || count > OM2_MAX_THREADS)
        return NULL;
    count = count ? count : om2_default_threads();
    size_t stride = round_up(padded_block(built_in.meta.scratch_bytes), SCRATCH_ALIGNMENT);
    Team *team = malloc(sizeof *team);
    if (!team)
        return NULL;
    *team = (Team){ { run_together },
                    pool_new(count),
                    .scratch = aligned_alloc(SCRATCH_ALIGNMENT, (size_t)count * stride) };
    if (!team->pool || !team->scratch) {
        om2_threads_stop(&team->base);
        return NULL;
    }
    pool_set_scratch(team->pool, team->scratch, stride);
    return &team->base;
}

void om2_threads_stop(Om2Threads *threads)
{
    Team *team = (Team *)threads;
    if (!team)
        return;
    pool_free(team->pool);
    free(team->scratch);
    free(team);
}
