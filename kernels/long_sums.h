/* Keeps a long sum accurate: a float that has grown large would round its terms away. */
#ifndef KERNELS_LONG_SUMS_H
#define KERNELS_LONG_SUMS_H

#include "kernels/vector.h"

enum { LONG_SUM_STEPS = 256 };

/* What has been moved out of a sum's vectors. */
typedef struct LongSum {
    double total;
    int steps; /* since they were last empty */
} LongSum;

/* Comes before each step that adds a term to each of the `parts`. */
INLINE void long_sum_step(LongSum *sum, vf32 *parts, int count)
{
    if (__builtin_expect(++sum->steps <= LONG_SUM_STEPS, 1))
        return;
    vf32 all = { 0 };
    UNROLL
    for (int i = 0; i < count; i++) {
        all += parts[i];
        parts[i] = (vf32){ 0 };
    }
    *sum = (LongSum){ sum->total + vf32_add_lanes(all), 1 };
}

#endif
