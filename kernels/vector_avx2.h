/* The vector layer for x86-64-v3. */
#ifndef KERNELS_VECTOR_AVX2_H
#define KERNELS_VECTOR_AVX2_H

#include "kernels/index.h"

enum { LANES = 8, MASKS_ARE_FREE = 0 };

typedef float vf32 __attribute__((vector_size(32)));
typedef int32_t vbool __attribute__((vector_size(32)));

#define LANE_NUMBERS ((vbool){ 0, 1, 2, 3, 4, 5, 6, 7 })

#define VECTOR_REGISTER "x"

INLINE vf32 vf32_fma(vf32 a, vf32 b, vf32 c)
{
    return __builtin_ia32_vfmaddps256(a, b, c);
}

/* bound > a ? bound : a, so a NaN in `a` survives. */
INLINE vf32 vf32_at_least(vf32 a, vf32 bound)
{
    return __builtin_ia32_maxps256(bound, a);
}

INLINE vf32 vf32_at_most(vf32 a, vf32 bound)
{
    return __builtin_ia32_minps256(bound, a);
}

INLINE vf32 vf32_sqrt(vf32 a)
{
    return __builtin_ia32_sqrtps256(a);
}

#define HAS_VF32_ROUNDING
#define ROUNDING(name, mode)                       \
    INLINE vf32 vf32_##name(vf32 a)                \
    {                                              \
        return __builtin_ia32_roundps256(a, mode); \
    }
ROUNDING(round, 8)
ROUNDING(floor, 9)
ROUNDING(ceil, 10)

/* Adds to each lane's bits the products of its two i16 with the other's. */
INLINE vf32 vi16_dot(vf32 sum, vbool a, vbool b)
{
    __asm__("vpmaddwd %2, %1, %0" : "=x"(a) : "x"(a), "x"(b));
    __asm__("vpaddd %1, %0, %0" : "+x"(sum) : "x"(a));
    return sum;
}

INLINE vf32 vf32_load_first(const float *source, int64_t count)
{
    return __builtin_ia32_maskloadps256((const vf32 *)source, LANE_NUMBERS < (int32_t)count);
}

INLINE void vf32_store_first(float *target, vf32 value, int64_t count)
{
    __builtin_ia32_maskstoreps256((vf32 *)target, LANE_NUMBERS < (int32_t)count, value);
}

#endif
