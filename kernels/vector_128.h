/* What SSE2 and NEON share: four lanes, and no masked loads or stores. */
#ifndef KERNELS_VECTOR_128_H
#define KERNELS_VECTOR_128_H

#include "kernels/few_bytes.h"

enum { LANES = 4, MASKS_ARE_FREE = 0 };

typedef float vf32 __attribute__((vector_size(16)));
typedef int32_t vbool __attribute__((vector_size(16)));

/* Vectors of i32, or of bundles of bytes, are loaded and stored as those of f32 are. */
typedef int32_t AnyWord __attribute__((aligned(1), may_alias));

#define LANE_NUMBERS ((vbool){ 0, 1, 2, 3 })

INLINE vf32 vf32_load_first(const float *source, int64_t count)
{
    const AnyWord *words = (const AnyWord *)source;
    return (vf32)(vbool){ words[0], count > 1 ? words[1] : 0, count > 2 ? words[2] : 0,
                          count > 3 ? words[3] : 0 };
}

INLINE void vf32_store_first(float *target, vf32 value, int64_t count)
{
    UNROLL
    for (int lane = 0; lane < LANES; lane++) {
        if (lane < count)
            ((AnyWord *)target)[lane] = ((vbool)value)[lane];
    }
}

#endif
