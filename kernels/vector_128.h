/* What SSE2 and NEON share: four lanes, and no masked loads or stores. */
#ifndef KERNELS_VECTOR_128_H
#define KERNELS_VECTOR_128_H

#include "kernels/index.h"

enum { LANES = 4, MASKS_ARE_FREE = 0 };

typedef float vf32 __attribute__((vector_size(16)));
typedef int32_t vbool __attribute__((vector_size(16)));

#define LANE_NUMBERS ((vbool){ 0, 1, 2, 3 })

INLINE vf32 vf32_load_first(const float *source, int64_t count)
{
    return (vf32){ source[0], count > 1 ? source[1] : 0, count > 2 ? source[2] : 0,
                   count > 3 ? source[3] : 0 };
}

INLINE void vf32_store_first(float *target, vf32 value, int64_t count)
{
    UNROLL
    for (int lane = 0; lane < LANES; lane++) {
        if (lane < count)
            target[lane] = value[lane];
    }
}

#endif
