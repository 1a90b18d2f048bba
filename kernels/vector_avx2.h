/* The vector layer for x86-64-v3. */
#ifndef KERNELS_VECTOR_AVX2_H
#define KERNELS_VECTOR_AVX2_H

#include "kernels/few_bytes.h"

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

#define HAS_VF32_ANY_NAN
INLINE bool vf32_any_nan(vf32 a)
{
    // NOLINTNEXTLINE(misc-redundant-expression)
    return __builtin_ia32_movmskps256((vf32)(a != a)) != 0;
}

#define HAS_VF32_ANY_BELOW
INLINE bool vf32_any_below(vf32 a, vf32 bound)
{
    return __builtin_ia32_movmskps256((vf32)(a < bound)) != 0;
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

INLINE FewBytes first_half(vf32 value)
{
    return (FewBytes)__builtin_ia32_vextractf128_ps256(value, 0);
}

/* Two stores that overlap, because AMD's cores take dozens of steps over a masked one. */
INLINE void vf32_store_first(float *target, vf32 value, int64_t count)
{
    if (count < 4) {
        store_few_bytes(target, first_half(value), count * (int64_t)sizeof(float));
        return;
    }
    const vf32 last = __builtin_ia32_permvarsf256(value, LANE_NUMBERS + ((int32_t)count - 4));
    __builtin_memcpy(target, &value, sizeof(FewBytes));
    __builtin_memcpy(target + count - 4, &last, sizeof(FewBytes));
}

/* The low byte or two of each lane, side by side. */
INLINE FewBytes vbool_pack(vbool value, int bytes)
{
    typedef char Bytes __attribute__((vector_size(32)));
    const vbool places =
        bytes == 1 ? 0x0C080400 - (vbool){ 0 } : 0x05040100 + LANE_NUMBERS % 2 * 0x08080808;
    const vf32 halves = (vf32)__builtin_ia32_pshufb256((Bytes)value, (Bytes)places);
    return first_half(
        __builtin_ia32_permvarsf256(halves, LANE_NUMBERS / bytes * 4 + LANE_NUMBERS % bytes));
}

#endif
