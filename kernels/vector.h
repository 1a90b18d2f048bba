/* The vector layer: LANES floats at a time, for the instruction set that `cc` was told to use.
 *
 * Each target's header gives the width and the few operations that vector extensions cannot say
 * well. Every operation works lane by lane with the rounding of kernels/scalar.h, so an element's
 * result does not depend on where it falls in a vector. `count` is at least 1 and may exceed LANES.
 */
#ifndef KERNELS_VECTOR_H
#define KERNELS_VECTOR_H

#include "kernels/cache.h"

#if defined(__AVX512F__)
#include "kernels/vector_avx512.h"
#elif defined(__AVX2__)
#include "kernels/vector_avx2.h"
#elif defined(__aarch64__)
#include "kernels/vector_neon.h"
#else
#include "kernels/vector_sse2.h"
#endif

typedef uint32_t vu32 __attribute__((vector_size(sizeof(vf32))));
/* Two registers. Good for arithmetic and conversion, but not for comparing or for passing. */
typedef double DoubleLanes __attribute__((vector_size(2 * sizeof(vf32))));
/* A lane may hold several narrow elements, and so start at any byte. */
typedef float UnalignedVector __attribute__((vector_size(sizeof(vf32)), aligned(1), may_alias));

/* For making a vector one lane at a time. */
typedef union LaneArray {
    vf32 as_vf32;
    vbool as_vbool, as_vi32;
    float floats[LANES];
    int32_t integers[LANES];
} LaneArray;

INLINE vf32 vf32_splat(float value)
{
    /* Subtracting, unlike adding, keeps the sign of a zero. */
    return value - (vf32){ 0 };
}

INLINE vf32 vf32_load(const float *source, int64_t count)
{
    if (__builtin_constant_p(count >= LANES) || !MASKS_ARE_FREE) {
        if (count >= LANES)
            return *(const UnalignedVector *)source;
    }
    return vf32_load_first(source, index_min(count, LANES));
}

INLINE void vf32_store(float *target, vf32 value, int64_t count)
{
    if (__builtin_constant_p(count >= LANES) || !MASKS_ARE_FREE) {
        if (count >= LANES) {
            *(UnalignedVector *)target = value;
            return;
        }
    }
    vf32_store_first(target, value, index_min(count, LANES));
}

/* Lane i of the result is lane `sources[i]` of `a` and `b` together. Quickest for a constant. */
INLINE vf32 vf32_pick(vf32 a, vf32 b, vbool sources)
{
#if defined(__clang__)
    vf32 result = a;
    UNROLL
    for (int lane = 0; lane < LANES; lane++)
        result[lane] = (sources[lane] < LANES ? a : b)[sources[lane] % LANES];
    return result;
#else
    return __builtin_shuffle(a, b, sources);
#endif
}

/* Its first lanes, each a constant number of `times`. */
INLINE vf32 vf32_repeat(vf32 a, int times)
{
    return vf32_pick(a, a, LANE_NUMBERS / times);
}

/* Four lanes are as quickly loaded one by one. */
enum { MAX_PICKED_STRIDE = LANES > 4 ? LANES / 2 : 0 };

/* Loads all that the lanes span, a vector at a time, and keeps every `stride`th element. */
INLINE vf32 vf32_load_picked(const float *source, int stride, int64_t count)
{
    const int64_t span = stride * (index_min(count, LANES) - 1) + 1;
    const vbool places = LANE_NUMBERS * stride;
    vf32 value = vf32_load(source, span);
    UNROLL
    for (int part = 1; part < stride; part++) {
        const vbool is_new = places / LANES == part,
                    kept = part == 1 ? places % LANES : LANE_NUMBERS;
        const int64_t left = span - (int64_t)part * LANES;
        value = vf32_pick(value, left > 0 ? vf32_load(source + span - left, left) : (vf32){ 0 },
                          (is_new & (LANES + places % LANES)) | (~is_new & kept));
    }
    return value;
}

INLINE vf32 vf32_load_strided(const float *source, int64_t stride, int64_t count)
{
    /* Where an open dimension may broadcast, only the run knows the stride. */
    if (stride == 0 || stride == 1)
        return stride ? vf32_load(source, count) : vf32_splat(*source);
    if (__builtin_constant_p(stride) && stride > 0 && stride <= MAX_PICKED_STRIDE)
        return vf32_load_picked(source, (int)stride, count);
    LaneArray value = { { 0 } };
    if (count < LANES) {
        for (int lane = 0; lane < count; lane++)
            value.floats[lane] = source[lane * stride];
        return value.as_vf32;
    }
    vf32 whole = { 0 };
    UNROLL
    for (int lane = 0; lane < LANES; lane++)
        whole[lane] = source[lane * stride];
    return whole;
}

INLINE void vf32_store_strided(float *target, int64_t stride, vf32 value, int64_t count)
{
    if (stride == 1) {
        vf32_store(target, value, count);
        return;
    }
    for (int lane = 0; lane < index_min(count, LANES); lane++)
        target[lane * stride] = value[lane];
}

/* A lane of a vbool is 0 or -1. */
INLINE vbool vbool_splat(bool value)
{
    return -(int32_t)value - (vbool){ 0 };
}

INLINE vf32 vf32_where(vbool condition, vf32 if_true, vf32 if_false)
{
    return (vf32)((condition & (vbool)if_true) | (~condition & (vbool)if_false));
}

/* The lanes i for which first + i * step is in [0, size). */
INLINE Range lanes_within(int64_t first, int64_t step, int64_t size)
{
    return (Range){ index_max(-floor_div(first, step), 0), -floor_div(first - size, step) };
}

/* Reads only the `real` lanes, and has `fill` in the others. */
INLINE vf32 vf32_load_padded(const float *source, int64_t stride, int64_t count, Range real,
                             float fill)
{
    const int64_t lanes = index_min(count, LANES), end = index_min(real.end, lanes);
    if (__builtin_expect(real.begin == 0 && end == lanes, 1))
        return vf32_load_strided(source, stride, count);
    if (real.begin >= end)
        return vf32_splat(fill);
    const vf32 some = vf32_load_strided(source + real.begin * stride, stride, end - real.begin);
    const vbool places = LANE_NUMBERS - (int32_t)real.begin;
    return vf32_where((vu32)places < (uint32_t)(end - real.begin),
                      vf32_pick(some, some, places & (LANES - 1)), vf32_splat(fill));
}

/* The first `count` lanes of `value`, and the others of `rest`. */
INLINE vf32 vf32_first(vf32 value, int64_t count, vf32 rest)
{
    return count >= LANES ? value : vf32_where(LANE_NUMBERS < (int32_t)count, value, rest);
}

#define VECTOR_OPERATOR(result, type, name, expression) \
    INLINE result type##_##name(type a, type b)         \
    {                                                   \
        return expression;                              \
    }

VECTOR_OPERATOR(vf32, vf32, add, a + b)
VECTOR_OPERATOR(vf32, vf32, sub, a - b)
VECTOR_OPERATOR(vf32, vf32, mul, (a * b))
VECTOR_OPERATOR(vf32, vf32, div, a / b)
#ifndef HAS_VF32_MAX_AND_MIN
/* A lane that has every bit set is a NaN. */
VECTOR_OPERATOR(vf32, vf32, max, (vf32)((vbool)vf32_at_least(a, b) | (b != b)))
VECTOR_OPERATOR(vf32, vf32, min, (vf32)((vbool)vf32_at_most(a, b) | (b != b)))
#endif
VECTOR_OPERATOR(vbool, vf32, equal, a == b)
VECTOR_OPERATOR(vbool, vf32, less, a < b)
VECTOR_OPERATOR(vbool, vf32, less_equal, a <= b)
VECTOR_OPERATOR(vbool, vbool, and, (a & b))
VECTOR_OPERATOR(vbool, vbool, or, a | b)
VECTOR_OPERATOR(vbool, vbool, xor, a ^ b)
VECTOR_OPERATOR(vbool, vbool, max, a | b)
VECTOR_OPERATOR(vbool, vbool, min, (a & b))

INLINE vbool vbool_not(vbool a)
{
    return ~a;
}

INLINE vf32 vf32_neg(vf32 a)
{
    return -a;
}

INLINE vf32 vf32_abs(vf32 a)
{
    return (vf32)((vbool)a & INT32_MAX);
}

/* `magnitude` must not be negative. */
INLINE vf32 vf32_with_sign(vf32 magnitude, vf32 sign)
{
    return (vf32)((vbool)magnitude | ((vbool)sign & INT32_MIN));
}

#ifndef HAS_VF32_ROUNDING
/* Adding 2^23 pushes the fraction out, to even on a tie. Larger floats are whole already. */
INLINE vf32 vf32_round(vf32 a)
{
    vf32 size = vf32_abs(a);
    return vf32_where(size < 0x1p23F, vf32_with_sign(size + 0x1p23F - 0x1p23F, a), a);
}

INLINE vf32 vf32_floor(vf32 a)
{
    vf32 nearest = vf32_round(a);
    return vf32_where(nearest > a, nearest - 1.0F, nearest);
}

INLINE vf32 vf32_ceil(vf32 a)
{
    return -vf32_floor(-a);
}
#endif

/* vf32_add_lanes() and its like fold a vector's lanes into one float, in halves. */
#define VECTOR_FOLD(name)                                               \
    INLINE float vf32_##name##_lanes(vf32 value)                        \
    {                                                                   \
        UNROLL                                                          \
        for (int distance = LANES / 2; distance > 0; distance /= 2)     \
            value = vf32_##name(value, vf32_exchange(value, distance)); \
        return value[0];                                                \
    }

/* Lane i takes lane i ^ distance. */
INLINE vf32 vf32_exchange(vf32 value, int distance)
{
#if defined(__clang__)
    vf32 result = value;
    UNROLL
    for (int lane = 0; lane < LANES; lane++)
        result[lane] = value[lane ^ distance];
    return result;
#else
    return __builtin_shuffle(value, LANE_NUMBERS ^ distance);
#endif
}

/* Of LANES vectors. */
INLINE void transpose_square(vf32 *square)
{
    UNROLL
    for (int round = 0; round < __builtin_ctz(LANES); round++) {
        vf32 next[LANES];
        UNROLL
        for (int i = 0; i < LANES; i++)
            next[i] = vf32_pick(square[i / 2], square[(LANES + i) / 2],
                                (i % 2 * LANES + LANE_NUMBERS) / 2 + LANE_NUMBERS % 2 * LANES);
        UNROLL
        for (int i = 0; i < LANES; i++)
            square[i] = next[i];
    }
}

/* Vector number `part` of those that take a lane from each of `ways` planes in turn. */
INLINE vf32 vf32_interleave(const vf32 *planes, int ways, int part)
{
    const vbool places = LANE_NUMBERS + part * LANES, lanes = places / ways;
    vf32 value = planes[0];
    UNROLL
    for (int way = 1; way < ways; way++) {
        const vbool is_new = places % ways == way, kept = way == 1 ? lanes : LANE_NUMBERS;
        value = vf32_pick(value, planes[way], (is_new & (LANES + lanes)) | (~is_new & kept));
    }
    return value;
}

VECTOR_FOLD(add)
VECTOR_FOLD(mul)
VECTOR_FOLD(at_least)
VECTOR_FOLD(at_most)

#ifndef HAS_VF32_ANY_NAN
INLINE bool vf32_any_nan(vf32 a)
{
    // NOLINTNEXTLINE(misc-redundant-expression)
    return vf32_add_lanes(vf32_where(a != a, a, (vf32){ 0 })) != 0;
}
#endif

INLINE float vf32_max_lanes(vf32 a)
{
    return __builtin_expect(vf32_any_nan(a), 0) ? __builtin_nanf("") : vf32_at_least_lanes(a);
}

INLINE float vf32_min_lanes(vf32 a)
{
    return __builtin_expect(vf32_any_nan(a), 0) ? __builtin_nanf("") : vf32_at_most_lanes(a);
}

#ifndef HAS_VF32_ANY_BELOW
INLINE bool vf32_any_below(vf32 a, vf32 bound)
{
    return vf32_add_lanes(vf32_where(a < bound, vf32_splat(1), (vf32){ 0 })) != 0;
}
#endif

#ifndef HAS_VF32_ALL_FINITE
INLINE bool vf32_all_finite(vf32 a)
{
    return !vf32_any_nan(a * 0);
}
#endif

#endif
