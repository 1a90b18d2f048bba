/* What the benchmark and the profile both time with. */
#ifndef ATC_OM2_CLOCK_H
#define ATC_OM2_CLOCK_H

#include <time.h>

static inline double now_us(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e6 + (double)time.tv_nsec / 1e3;
}

/* For sorting doubles. */
static inline int compare_times(const void *a, const void *b)
{
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

#endif
