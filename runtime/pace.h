/* Finds out whether a short run is faster on the calling thread alone.
 *
 * That depends on what the compiler cannot know: how far apart the cores are, whether they are
 * free, and whether the workers fall asleep between runs. So now and then a few runs are timed each
 * way. Results are the same either way.
 */
#ifndef RUNTIME_PACE_H
#define RUNTIME_PACE_H

#include <stdbool.h>
#include <stdint.h>

enum { PACE_TRIAL_RUNS = 8, PACE_PERIOD_RUNS = 2048 };

/* Starts as zeros. The runs must all have the same amount of work. */
typedef struct Pace {
    int run;                     /* within the period */
    int64_t shared_ns, alone_ns; /* the best of each trial */
} Pace;

/* About the next run. */
static inline bool pace_is_timing(const Pace *pace)
{
    return pace->run < 2 * PACE_TRIAL_RUNS;
}

static inline bool pace_goes_alone(const Pace *pace)
{
    enum { LONGEST_ALONE_NS = 500 * 1000 };
    if (pace->run < PACE_TRIAL_RUNS || pace->shared_ns > LONGEST_ALONE_NS)
        return false;
    return pace_is_timing(pace) || pace->alone_ns < pace->shared_ns;
}

/* `ns` matters only if the run was to be timed. */
static inline void pace_count_run(Pace *pace, int64_t ns)
{
    int64_t *best = pace->run < PACE_TRIAL_RUNS ? &pace->shared_ns : &pace->alone_ns;
    if (pace_is_timing(pace) && (pace->run % PACE_TRIAL_RUNS == 0 || ns < *best))
        *best = ns;
    /* A hopeless trial is cut short. */
    if (pace->run == PACE_TRIAL_RUNS + 1 && pace->alone_ns > 2 * pace->shared_ns)
        pace->run = 2 * PACE_TRIAL_RUNS - 1;
    pace->run = (pace->run + 1) % PACE_PERIOD_RUNS;
}

#endif
