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

/* Workers that have just started or woken take a while to find cores of their own. */
enum { PACE_SETTLING_RUNS = 200, PACE_TRIAL_RUNS = 15, PACE_PERIOD_RUNS = 4096 };

/* Starts as zeros. The runs must all have the same amount of work. */
typedef struct Pace {
    int run;         /* within the period: workers settle, and then each way has its trial */
    bool goes_alone; /* on the next run */
    int64_t times_ns[PACE_TRIAL_RUNS];
    int64_t shared_ns; /* the median of the first trial */
} Pace;

static inline bool pace_is_timing(const Pace *pace)
{
    return pace->run >= PACE_SETTLING_RUNS && pace->run < PACE_SETTLING_RUNS + 2 * PACE_TRIAL_RUNS;
}

/* `ns` matters only if the run was to be timed. */
void pace_count_run(Pace *pace, int64_t ns);

#endif
