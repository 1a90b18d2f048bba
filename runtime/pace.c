#include "runtime/pace.h"

#include <stdlib.h>

/* Longer runs dwarf what handing out their work can cost. */
enum { LONGEST_ALONE_NS = 500 * 1000 };

static int by_time(const void *a, const void *b)
{
    int64_t first = *(const int64_t *)a, second = *(const int64_t *)b;
    return (first > second) - (first < second);
}

static int64_t median_ns(Pace *pace)
{
    qsort(pace->times_ns, PACE_TRIAL_RUNS, sizeof *pace->times_ns, by_time);
    return pace->times_ns[PACE_TRIAL_RUNS / 2];
}

void pace_count_run(Pace *pace, int64_t ns)
{
    if (pace_is_timing(pace))
        pace->times_ns[pace->run % PACE_TRIAL_RUNS] = ns;
    int timed = ++pace->run - PACE_SETTLING_RUNS;
    if (timed == PACE_TRIAL_RUNS) {
        pace->shared_ns = median_ns(pace);
        pace->goes_alone = pace->shared_ns <= LONGEST_ALONE_NS;
    } else if (timed == PACE_TRIAL_RUNS + 2 && pace->goes_alone) {
        /* A hopeless trial is cut short, once caches have settled. */
        pace->goes_alone = ns < 2 * pace->shared_ns;
    } else if (timed == 2 * PACE_TRIAL_RUNS && pace->goes_alone) {
        /* A near tie means that the workers were held up, which seldom lasts. */
        pace->goes_alone = median_ns(pace) < pace->shared_ns - pace->shared_ns / 10;
    } else if (pace->run == PACE_PERIOD_RUNS) {
        *pace = (Pace){ 0 };
    }
}
