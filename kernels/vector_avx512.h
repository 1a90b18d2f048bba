/* The vector layer for x86-64-v4. Builtins, because <immintrin.h> takes 0.4 s to parse. */
#ifndef KERNELS_VECTOR_AVX512_H
#define KERNELS_VECTOR_AVX512_H

#include "kernels/index.h"

enum { LANES = 16, MASKS_ARE_FREE = 1, CURRENT_ROUNDING = 4 };

typedef float vf32 __attribute__((vector_size(64)));
typedef int32_t vbool __attribute__((vector_size(64)));

#define LANE_NUMBERS ((vbool){ 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15 })

#if defined(__clang__)
#define AVX512(name, first, ...) __builtin_ia32_##name##512(__VA_ARGS__, CURRENT_ROUNDING)
#else
#define AVX512(name, first, ...) \
    __builtin_ia32_##name##512_mask(__VA_ARGS__, first, -1, CURRENT_ROUNDING)
#endif

#define VECTOR_REGISTER "v"

INLINE vf32 vf32_fma(vf32 a, vf32 b, vf32 c)
{
    return __builtin_ia32_vfmaddps512_mask(a, b, c, -1, CURRENT_ROUNDING);
}

/* bound > a ? bound : a, so a NaN in `a` survives. */
INLINE vf32 vf32_at_least(vf32 a, vf32 bound)
{
    return AVX512(maxps, a, bound, a);
}

INLINE vf32 vf32_at_most(vf32 a, vf32 bound)
{
    return AVX512(minps, a, bound, a);
}

/* The instruction keeps a NaN in `a`, and the mask one in `b`. */
#define HAS_VF32_MAX_AND_MIN
#define EXTREME(name)                                                                         \
    INLINE vf32 vf32_##name(vf32 a, vf32 b)                                                   \
    {                                                                                         \
        enum { ORDERED = 7 };                                                                 \
        uint16_t numbers = __builtin_ia32_cmpps512_mask(b, b, ORDERED, -1, CURRENT_ROUNDING); \
        __asm__("v" #name "ps %1, %0, %0%{%2%}" : "+v"(b) : "v"(a), "Yk"(numbers));           \
        return b;                                                                             \
    }
EXTREME(max)
EXTREME(min)

INLINE vf32 vf32_sqrt(vf32 a)
{
    return AVX512(sqrtps, a, a);
}

/* a * 2^power, rounded once, for a whole power. */
#define HAS_VF32_SCALE
INLINE vf32 vf32_scale(vf32 a, vf32 power)
{
    return __builtin_ia32_scalefps512_mask(a, power, a, -1, CURRENT_ROUNDING);
}

#define HAS_VF32_ALL_FINITE
INLINE bool vf32_all_finite(vf32 a)
{
    enum { NAN_OR_INFINITY = 0x99 };
    return __builtin_ia32_fpclassps512_mask(a, NAN_OR_INFINITY, -1) == 0;
}

#define HAS_VF32_ANY_NAN
INLINE bool vf32_any_nan(vf32 a)
{
    enum { UNORDERED = 3 };
    return __builtin_ia32_cmpps512_mask(a, a, UNORDERED, -1, CURRENT_ROUNDING) != 0;
}

#define HAS_VF32_ANY_BELOW
INLINE bool vf32_any_below(vf32 a, vf32 bound)
{
    enum { LESS = 0x11 };
    return __builtin_ia32_cmpps512_mask(a, bound, LESS, -1, CURRENT_ROUNDING) != 0;
}

#define HAS_VF32_ROUNDING
#define ROUNDING(name, mode)                                                     \
    INLINE vf32 vf32_##name(vf32 a)                                              \
    {                                                                            \
        return __builtin_ia32_rndscaleps_mask(a, mode, a, -1, CURRENT_ROUNDING); \
    }
ROUNDING(round, 8)
ROUNDING(floor, 9)
ROUNDING(ceil, 10)

/* Adds to each lane's bits the products of its two i16 with the other's. */
INLINE vf32 vi16_dot(vf32 sum, vbool a, vbool b)
{
#ifdef __AVX512VNNI__
    __asm__("vpdpwssd %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
#else
    __asm__("vpmaddwd %2, %1, %0" : "=v"(a) : "v"(a), "v"(b));
    __asm__("vpaddd %1, %0, %0" : "+v"(sum) : "v"(a));
#endif
    return sum;
}

#ifdef __AVX512VNNI__
#define HAS_BYTE_DOTS
/* The same for four u8 in `a` and four i8 in `b`. */
INLINE vf32 vu8_dot(vf32 sum, vbool a, vbool b)
{
    __asm__("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
    return sum;
}
#endif

INLINE uint16_t first_lanes(int64_t count)
{
    return (uint16_t)((1U << index_min(count, LANES)) - 1);
}

INLINE vf32 vf32_load_first(const float *source, int64_t count)
{
    return __builtin_ia32_loadups512_mask(source, (vf32){ 0 }, first_lanes(count));
}

INLINE void vf32_store_first(float *target, vf32 value, int64_t count)
{
    __builtin_ia32_storeups512_mask(target, value, first_lanes(count));
}

#endif
