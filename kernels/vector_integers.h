/* Vectors of the integer types up to i32, as vTYPE_NAME. Every type takes a whole 32-bit lane.
 *
 * Lane-by-lane loops are how GCC and Clang are best told of an instruction: both make one of each.
 */
#ifndef KERNELS_VECTOR_INTEGERS_H
#define KERNELS_VECTOR_INTEGERS_H

#include "kernels/vector.h"
#include "om2_abi.h"

typedef vbool vi32;

#define EACH_LANE UNROLL for (int lane = 0; lane < LANES; lane++)

/* Folds an array of LANES elements into its first, in halves. */
#define FOLD_ARRAY(function, array)                                                        \
    UNROLL for (int half = LANES / 2; half > 0; half /= 2) for (int lane = 0; lane < half; \
                                                                lane++)(array)[lane] =     \
        function((array)[lane], (array)[lane + half])

INLINE vi32 vi32_where(vbool condition, vi32 if_true, vi32 if_false)
{
    return (condition & if_true) | (~condition & if_false);
}

INLINE vi32 vi32_splat(int32_t value)
{
    return value - (vi32){ 0 };
}

VECTOR_OPERATOR(vi32, vi32, add, (vi32)((vu32)a + (vu32)b))
VECTOR_OPERATOR(vi32, vi32, sub, (vi32)((vu32)a - (vu32)b))
VECTOR_OPERATOR(vi32, vi32, mul, (vi32)((vu32)a *(vu32)b))
VECTOR_OPERATOR(vi32, vi32, max, vi32_where(b > a, b, a))
VECTOR_OPERATOR(vi32, vi32, min, vi32_where(b < a, b, a))
VECTOR_OPERATOR(vi32, vi32, and, (a & b))
VECTOR_OPERATOR(vi32, vi32, or, a | b)
VECTOR_OPERATOR(vi32, vi32, xor, a ^ b)
VECTOR_OPERATOR(vbool, vi32, equal, a == b)
VECTOR_OPERATOR(vbool, vi32, less, a < b)
VECTOR_OPERATOR(vbool, vi32, less_equal, a <= b)

INLINE vf32 vf32_from_vi32(vi32 a)
{
    return __builtin_convertvector(a, vf32);
}

INLINE vi32 vi32_from_vf32(vf32 a)
{
    vbool too_large = a >= 0x1p31F;
    a = vf32_at_least(vf32_where(a < 0x1p31F, a, (vf32){ 0 }), vf32_splat(-0x1p31F));
    return __builtin_convertvector(a, vi32) | (too_large & INT32_MAX);
}

/* Vectors cannot divide integers, but f64 does it exactly. A lane that faults holds anything. */
INLINE vi32 vi32_div(vi32 a, vi32 b, int64_t count, int *fault)
{
    vf32 size = vf32_first(vf32_abs(vf32_from_vi32(b)), count, vf32_splat(1));
    if (vf32_any_below(size, vf32_splat(1)))
        *fault = OM2_FAULT_DIVISION;
    vi32 divisor = vi32_where((b == 0) | (b == -1), vi32_splat(1), b);
    DoubleLanes exact =
        __builtin_convertvector(a, DoubleLanes) / __builtin_convertvector(divisor, DoubleLanes);
    return vi32_where(b == -1, vi32_sub(vi32_splat(0), a), __builtin_convertvector(exact, vi32));
}

INLINE vi32 vi32_rem(vi32 a, vi32 b, int64_t count, int *fault)
{
    return vi32_sub(a, vi32_mul(vi32_div(a, b, count, fault), b));
}

#if defined(__AVX512F__)
/* `widen` and `narrow` name the instructions. */
#define INTEGER_MEMORY(name, T, widen, narrow)                                   \
    INLINE vi32 v##name##_load(const T *source, int64_t count)                   \
    {                                                                            \
        vi32 value;                                                              \
        __asm__(widen " %1, %0%{%2%}%{z%}"                                       \
                : "=v"(value)                                                    \
                : "m"(*(const T(*)[LANES])source), "Yk"(first_lanes(count)));    \
        return value;                                                            \
    }                                                                            \
    INLINE void v##name##_store(T target[], vi32 value, int64_t count)           \
    {                                                                            \
        if (__builtin_constant_p(count >= LANES) && count >= LANES)              \
            __asm__(narrow " %1, %0" : "=m"(*(T(*)[LANES])target) : "v"(value)); \
        else                                                                     \
            __asm__(narrow " %1, %0%{%2%}"                                       \
                    : "+m"(*(T(*)[LANES])target)                                 \
                    : "v"(value), "Yk"(first_lanes(count)));                     \
    }
#else
#define INTEGER_MEMORY(name, T, widen, narrow)                           \
    INLINE vi32 v##name##_load(const T *source, int64_t count)           \
    {                                                                    \
        typedef T Unaligned __attribute__((aligned(1), may_alias));      \
        const Unaligned *elements = source;                              \
        FewBytes some;                                                   \
        if (count < LANES) {                                             \
            some = load_few_bytes(source, (int64_t)sizeof(T) * count);   \
            elements = (const Unaligned *)&some;                         \
        }                                                                \
        vi32 value = { 0 };                                              \
        EACH_LANE value[lane] = elements[lane];                          \
        return value;                                                    \
    }                                                                    \
    INLINE void v##name##_store(T target[], vi32 value, int64_t count)   \
    {                                                                    \
        const FewBytes packed = vbool_pack(value, sizeof(T));            \
        if (count >= LANES)                                              \
            __builtin_memcpy(target, &packed, LANES * sizeof(T));        \
        else                                                             \
            store_few_bytes(target, packed, (int64_t)sizeof(T) * count); \
    }
#endif

#define NARROW_INTEGER(name, T, low, high, widen, narrow)                                    \
    INTEGER_MEMORY(name, T, widen, narrow)                                                   \
    INLINE vi32 v##name##_wrap(vi32 a)                                                       \
    {                                                                                        \
        return (vi32)(((vu32)a - (uint32_t)(low)) & ((high) - (low))) + (low);               \
    }                                                                                        \
    INLINE vi32 v##name##_from_vf32(vf32 a)                                                  \
    {                                                                                        \
        /* The second operand is taken only if it is larger, so NaN gives 0. */              \
        a = (low) == 0 ? vf32_at_least((vf32){ 0 }, a)                                       \
                       : vf32_at_least(vf32_where(a == a, a, (vf32){ 0 }), vf32_splat(low)); \
        return __builtin_convertvector(vf32_at_most(a, vf32_splat(high)), vi32);             \
    }

INLINE vi32 vi32_load(const int32_t *source, int64_t count)
{
    return (vi32)vf32_load((const float *)source, count);
}

INLINE void vi32_store(int32_t *target, vi32 value, int64_t count)
{
    vf32_store((float *)target, (vf32)value, count);
}

NARROW_INTEGER(i8, int8_t, INT8_MIN, INT8_MAX, "vpmovsxbd", "vpmovdb")
NARROW_INTEGER(u8, uint8_t, 0, UINT8_MAX, "vpmovzxbd", "vpmovdb")
NARROW_INTEGER(i16, int16_t, INT16_MIN, INT16_MAX, "vpmovsxwd", "vpmovdw")
NARROW_INTEGER(u16, uint16_t, 0, UINT16_MAX, "vpmovzxwd", "vpmovdw")

/* For a constant `stride` of at most 4, with each byte in `repeat` lanes. The bytes are picked from
 * whole words; the last few from one that ends with them, so as to stay within the tensor. */
INLINE vi32 vu8_load_strided(const uint8_t *source, int stride, int repeat, int64_t count)
{
    if (count < LANES) {
        LaneArray some = { { 0 } };
        NO_UNROLL for (int64_t lane = 0; lane < count; lane++) some.integers[lane] =
            source[lane / repeat * stride];
        return some.as_vi32;
    }
    if (LANES < 8) {
        vi32 value = { 0 };
        EACH_LANE value[lane] = source[(int64_t)(lane / repeat) * stride];
        return value;
    }
    const int span = (LANES - 1) / repeat * stride + 1, words = span / 4;
    int32_t last;
    __builtin_memcpy(&last, source + span - 4, sizeof last);
    vi32 places = LANE_NUMBERS / repeat * stride;
    vbool is_late = places >= 4 * words;
    vi32 picked =
        (vi32)vf32_pick(vf32_load_first((const float *)source, words), (vf32)vi32_splat(last),
                        vi32_where(is_late, LANE_NUMBERS + LANES, places / 4));
    return (picked >> (vi32_where(is_late, places - (span - 4), places % 4) * 8)) & UINT8_MAX;
}

/* Entries of a table that all lie within two vectors of the first. `span` is 0 if they do not. */
typedef struct Nearby {
    int64_t first, span;
    vi32 places;
} Nearby;

INLINE Nearby find_nearby(const int64_t *table, int64_t count)
{
    const int64_t lanes = index_min(count, LANES), last = table[lanes - 1] - table[0];
    if (!index_within(last, 2 * LANES))
        return (Nearby){ 0 };
    const float *words = (const float *)table;
    const vf32 front = vf32_load(words, 2 * lanes);
    const vf32 back = 2 * lanes > LANES ? vf32_load(words + LANES, 2 * lanes - LANES) : front;
    const vi32 entries = (vi32)vf32_pick(front, back, 2 * LANE_NUMBERS);
    const vbool is_huge = (vi32)vf32_pick(front, back, 2 * LANE_NUMBERS + 1) != 0;
    const vi32 places = vi32_sub(entries, vi32_splat((int32_t)table[0]));
    /* Negative in a lane whose entry needs more than 31 bits, or is not between the two ends. */
    const vi32 signs = is_huge | entries | places | vi32_sub(vi32_splat((int32_t)last), places);
    const bool is_far =
        vf32_any_below(vf32_first(vf32_from_vi32(signs), count, (vf32){ 0 }), (vf32){ 0 });
    return (Nearby){ table[0], is_far ? 0 : last + 1, places & (2 * LANES - 1) };
}

INLINE vbool vbool_load(const uint8_t *source, int64_t count)
{
    return vu8_load(source, count) != 0;
}

INLINE void vbool_store(uint8_t *target, vbool value, int64_t count)
{
    vu8_store(target, value & 1, count);
}

#endif
