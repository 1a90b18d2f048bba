/* The scalar functions of graph/functions.h, as TYPE_NAME, and every cast, as TO_from_FROM.
 *
 * The evaluator and generated code both use these, so a folded result is the one that a run would
 * have given. All are defined for any operands. Every generated file parses this one, which is why
 * it calls builtins instead of including <math.h>.
 */
#ifndef KERNELS_SCALAR_H
#define KERNELS_SCALAR_H

#include "kernels/double_math.h"
#include "kernels/math_functions.h"
#include "kernels/vector_trigonometry.h"
#include "om2_abi.h"

#include <stdbool.h>
#include <stdint.h>

typedef float f32;
typedef double f64;
typedef int8_t i8;
typedef int16_t i16;
typedef int32_t i32;
typedef int64_t i64;
typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef uint16_t f16;  /* the bits */
typedef uint16_t bf16; /* the bits */
typedef uint8_t boolean;

/* One of the constants that a kernel finds in the weights. */
typedef union Scalar {
    i64 as_i64;
    i32 as_i32;
    i16 as_i16;
    i8 as_i8;
    u64 as_u64;
    u32 as_u32;
    u16 as_u16;
    u8 as_u8;
    f64 as_f64;
    f32 as_f32;
} Scalar;

/* The operands are `a` and `b`. */
#define SCALAR_1(R, name, T, expression) \
    static inline R name(T a)            \
    {                                    \
        return (R)(expression);          \
    }
#define SCALAR_2(R, name, T, expression) \
    static inline R name(T a, T b)       \
    {                                    \
        return (R)(expression);          \
    }

/* Every type. */

#define STORAGE_FUNCTIONS(prefix, T)                           \
    SCALAR_1(T, prefix##copy, T, a)                            \
    static inline T prefix##where(boolean condition, T a, T b) \
    {                                                          \
        return condition ? a : b;                              \
    }

STORAGE_FUNCTIONS(f16_, f16)
STORAGE_FUNCTIONS(bf16_, bf16)

/* Booleans. */

STORAGE_FUNCTIONS(bool_, boolean)
SCALAR_1(boolean, bool_not, boolean, !a)
SCALAR_2(boolean, bool_and, boolean, (a & b))
SCALAR_2(boolean, bool_or, boolean, a | b)
SCALAR_2(boolean, bool_xor, boolean, a ^ b)
SCALAR_2(boolean, bool_max, boolean, a | b)
SCALAR_2(boolean, bool_min, boolean, (a & b))
SCALAR_2(boolean, bool_equal, boolean, a == b)

/* Floats. */

#define COMPARISONS(T)                      \
    SCALAR_2(boolean, T##_equal, T, a == b) \
    SCALAR_2(boolean, T##_less, T, a < b)   \
    SCALAR_2(boolean, T##_less_equal, T, a <= b)

#define FROM_LIBM(T, name, suffix) SCALAR_1(T, T##_##name, T, __builtin_##name##suffix(a))

/* Max and min take in a NaN by subtracting it, which leaves `cc` no branch to mispredict. */
#define FLOAT_FUNCTIONS(T, suffix)                              \
    STORAGE_FUNCTIONS(T##_, T)                                  \
    COMPARISONS(T)                                              \
    SCALAR_1(T, T##_neg, T, -a)                                 \
    SCALAR_1(T, T##_abs, T, __builtin_fabs##suffix(a))          \
    SCALAR_1(T, T##_round, T, __builtin_rint##suffix(a))        \
    FROM_LIBM(T, floor, suffix)                                 \
    FROM_LIBM(T, ceil, suffix)                                  \
    FROM_LIBM(T, sqrt, suffix)                                  \
    SCALAR_2(T, T##_add, T, a + b)                              \
    SCALAR_2(T, T##_sub, T, a - b)                              \
    SCALAR_2(T, T##_mul, T, (a * b))                            \
    SCALAR_2(T, T##_div, T, a / b)                              \
    SCALAR_2(T, T##_max, T, (b > a ? b : a) - (b != b ? b : 0)) \
    SCALAR_2(T, T##_min, T, (b < a ? b : a) - (b != b ? b : 0))

FLOAT_FUNCTIONS(f32, f)
FLOAT_FUNCTIONS(f64, )

/* So that an element's result is the same inside a vector and outside. */
#define FROM_VECTOR(name) SCALAR_1(f32, f32_##name, f32, vf32_##name(vf32_splat(a))[0])

/* kernels/double_math.h has these for f64. */
FROM_VECTOR(exp)
FROM_VECTOR(log)
FROM_VECTOR(sigmoid)
FROM_VECTOR(tanh)
FROM_VECTOR(sin)
FROM_VECTOR(cos)

#define F32_SHORT_SERIES FROM_VECTOR
#define F32_LONG_SERIES FROM_VECTOR
#define F32_BY_LANES(name) FROM_LIBM(f32, name, f)
#define MATH_FUNCTION(id, name, arity, types, effort) F32_##effort(name) FROM_LIBM(f64, name, )

MATH_FUNCTIONS(MATH_FUNCTION)

SCALAR_2(f64, f64_pow, f64, __builtin_pow(a, b))

/* A fused product leaves the exact remainder, or one divisor less if the quotient was rounded up.
 */
static inline f64 f64_rem(f64 a, f64 b)
{
#if defined(__FMA__) || defined(__aarch64__)
    const f64 dividend = __builtin_fabs(a), divisor = __builtin_fabs(b),
              quotient = dividend / divisor;
    if (quotient < 0x1p52 && __builtin_isfinite(b)) {
        const f64 rest = __builtin_fma(-__builtin_trunc(quotient), divisor, dividend);
        return __builtin_copysign(rest < 0 ? rest + divisor : rest, a);
    }
#endif
    return __builtin_fmod(a, b);
}

/* While the quotient is short, f64 has it and its product exactly. */
static inline f32 f32_rem(f32 a, f32 b)
{
    const f64 quotient = (f64)a / b;
    if (!(__builtin_fabs(quotient) < 0x1p28 && __builtin_isfinite(b)))
        return __builtin_fmodf(a, b);
    return __builtin_copysignf((f32)(a - (i32)quotient * (f64)b), a);
}

/* Integers. */

/* A negative power is the truncated reciprocal, or 0 where there is none. */
static inline u64 wrapping_power(u64 base, u64 exponent, bool is_signed)
{
    if (is_signed && (i64)exponent < 0 && base != 1 && (i64)base != -1)
        return 0;
    u64 power = 1;
    for (; exponent != 0; exponent >>= 1, base *= base)
        power *= exponent & 1 ? base : 1;
    return power;
}

static inline int scalar_fault(int *fault, Om2Fault cause)
{
    *fault = (int)cause;
    return 0;
}

#define IS_NEGATIVE(value, is_signed) ((is_signed) && (i64)(value) < 0)
#define IS_MINUS_ONE(value, is_signed) ((is_signed) && (i64)(value) == -1)

/* W is unsigned and is not promoted to int, so arithmetic in it wraps around. A shift by the width
 * or more, or by a negative count, shifts every bit out. */
#define INTEGER_FUNCTIONS(T, W, is_signed)                                      \
    STORAGE_FUNCTIONS(T##_, T)                                                  \
    COMPARISONS(T)                                                              \
    SCALAR_1(T, T##_neg, T, -(W)a)                                              \
    SCALAR_1(T, T##_abs, T, IS_NEGATIVE(a, is_signed) ? -(W)a : (W)a)           \
    SCALAR_1(T, T##_not, T, ~a)                                                 \
    SCALAR_2(T, T##_add, T, (W)a + (W)b)                                        \
    SCALAR_2(T, T##_sub, T, (W)a - (W)b)                                        \
    SCALAR_2(T, T##_mul, T, ((W)a * (W)b))                                      \
    SCALAR_2(T, T##_pow, T, wrapping_power((u64)a, (u64)b, is_signed))          \
    SCALAR_2(T, T##_max, T, b > a ? b : a)                                      \
    SCALAR_2(T, T##_min, T, b < a ? b : a)                                      \
    SCALAR_2(T, T##_and, T, (a & b))                                            \
    SCALAR_2(T, T##_or, T, a | b)                                               \
    SCALAR_2(T, T##_xor, T, a ^ b)                                              \
    SCALAR_2(T, T##_shift_left, T, (W)b < 8 * sizeof a ? (W)a << b : 0)         \
    SCALAR_2(T, T##_shift_right, T,                                             \
             (W)b < 8 * sizeof a ? (W)(a >> b) : -(W)IS_NEGATIVE(a, is_signed)) \
    static inline T T##_div(T a, T b, int *fault)                               \
    {                                                                           \
        if (b == 0)                                                             \
            return (T)scalar_fault(fault, OM2_FAULT_DIVISION);                  \
        return IS_MINUS_ONE(b, is_signed) ? T##_neg(a) : (T)(a / b);            \
    }                                                                           \
    static inline T T##_rem(T a, T b, int *fault)                               \
    {                                                                           \
        if (b == 0)                                                             \
            return (T)scalar_fault(fault, OM2_FAULT_DIVISION);                  \
        return IS_MINUS_ONE(b, is_signed) ? 0 : (T)(a % b);                     \
    }

/* The tests of sign are constant for the unsigned types, by design. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wtype-limits"
INTEGER_FUNCTIONS(i8, u32, true)
INTEGER_FUNCTIONS(i16, u32, true)
INTEGER_FUNCTIONS(i32, u32, true)
INTEGER_FUNCTIONS(i64, u64, true)
INTEGER_FUNCTIONS(u8, u32, false)
INTEGER_FUNCTIONS(u16, u32, false)
INTEGER_FUNCTIONS(u32, u32, false)
INTEGER_FUNCTIONS(u64, u64, false)
#pragma GCC diagnostic pop

static inline i64 i64_wrap_index(i64 index, i64 size, int *fault)
{
    if (__builtin_expect((u64)index < (u64)size, 1))
        return index;
    i64 wrapped = index < 0 ? i64_add(index, size) : index;
    return wrapped >= 0 && wrapped < size ? wrapped : scalar_fault(fault, OM2_FAULT_INDEX);
}

/* Half floats. */

typedef union FloatBits {
    f32 value;
    u32 bits;
} FloatBits;

SCALAR_1(u32, bits_of_f32, f32, (FloatBits){ .value = a }.bits)
SCALAR_1(f32, f32_of_bits, u32, (FloatBits){ .bits = a }.value)

/* bits / 2^shift, to the nearest and ties to even. */
static inline u32 shift_rounding(u32 bits, int shift)
{
    return (bits + (1U << (shift - 1)) - 1 + ((bits >> shift) & 1)) >> shift;
}

static inline f32 f16_widen(f16 half)
{
    u32 sign = (half & 0x8000U) << 16, size = (half & 0x7FFFU) << 13;
    /* The product moves the exponent's bias, and normalises a denormal. */
    u32 finite = bits_of_f32(f32_of_bits(size) * 0x1p112F);
    return f32_of_bits(sign | (size >= 0x7C00U << 13 ? size | 0x7F800000U : finite));
}

static inline f16 f16_narrow(f32 value)
{
    u32 sign = (bits_of_f32(value) >> 16) & 0x8000U;
    f32 size = __builtin_fabsf(value);
    if (!(size < 0x1p16F))
        return (f16)(sign | (size != size ? 0x7E00U : 0x7C00U));
    /* Floats near one half are spaced as f16's denormals are, so this sum does the rounding. */
    if (size < 0x1p-14F)
        return (f16)(sign | (bits_of_f32(size + 0.5F) - bits_of_f32(0.5F)));
    return (f16)(sign | shift_rounding(bits_of_f32(size) - (112U << 23), 13));
}

SCALAR_1(f32, bf16_widen, bf16, f32_of_bits((u32)a << 16))
SCALAR_1(bf16, bf16_narrow, f32,
         a != a ? (bits_of_f32(a) >> 16) | 0x40U : shift_rounding(bits_of_f32(a), 16))

/* Rounding to odd, toward zero with the last bit set if anything was lost, keeps enough for a
 * later rounding to fewer bits to be as good as a direct one. */
static inline f32 odd_from_f64(f64 value)
{
    f32 nearest = (f32)value;
    if (nearest == value || value != value)
        return nearest;
    return f32_of_bits((bits_of_f32(nearest) - (__builtin_fabsf(nearest) > __builtin_fabs(value))) |
                       1);
}

SCALAR_1(f32, odd_from_u64, u64,
         odd_from_f64((f64)(a >> 53 ? (a | ((a & 0x7FF) + 0x7FF)) & ~(u64)0x7FF : a)))
SCALAR_1(f32, odd_from_i64, i64, a < 0 ? -odd_from_u64(-(u64)a) : odd_from_u64((u64)a))

/* Casts. Each source gives its `value` as a C number, and as an f32 that is exact or else `odd`. */

/* Where no vector converts to i64, one comparison settles the usual case. */
#if defined(__x86_64__) && !defined(__AVX512DQ__)
enum { BRANCHES_TO_I64 = 1 };
#else
enum { BRANCHES_TO_I64 = 0 };
#endif

#define CAST_WRAPPING(R, name, T, value, low, high) SCALAR_1(R, name, T, value)
#define CAST_SATURATING(R, name, T, value, low, high)                                     \
    static inline R name(T a)                                                             \
    {                                                                                     \
        const __typeof__(value) x = (value), least = (low), most = (__typeof__(x))(high); \
        if (BRANCHES_TO_I64 && (low) == INT64_MIN &&                                      \
            __builtin_expect(__builtin_fabs(x) < most, 1))                                \
            return (R)x;                                                                  \
        return x != x ? 0 : x <= least ? (low) : x >= most ? (high) : (R)x;               \
    }

#define CASTS(suffix, T, value, odd, TO_INTEGER)                 \
    SCALAR_1(f32, f32##suffix, T, value)                         \
    SCALAR_1(f64, f64##suffix, T, value)                         \
    SCALAR_1(f16, f16##suffix, T, f16_narrow(odd))               \
    SCALAR_1(bf16, bf16##suffix, T, bf16_narrow(odd))            \
    SCALAR_1(boolean, bool##suffix, T, (value) != 0)             \
    TO_INTEGER(i8, i8##suffix, T, value, INT8_MIN, INT8_MAX)     \
    TO_INTEGER(i16, i16##suffix, T, value, INT16_MIN, INT16_MAX) \
    TO_INTEGER(i32, i32##suffix, T, value, INT32_MIN, INT32_MAX) \
    TO_INTEGER(i64, i64##suffix, T, value, INT64_MIN, INT64_MAX) \
    TO_INTEGER(u8, u8##suffix, T, value, 0, UINT8_MAX)           \
    TO_INTEGER(u16, u16##suffix, T, value, 0, UINT16_MAX)        \
    TO_INTEGER(u32, u32##suffix, T, value, 0, UINT32_MAX)        \
    TO_INTEGER(u64, u64##suffix, T, value, 0, UINT64_MAX)

CASTS(_from_f32, f32, a, a, CAST_SATURATING)
CASTS(_from_f64, f64, a, odd_from_f64(a), CAST_SATURATING)
CASTS(_from_f16, f16, f16_widen(a), f16_widen(a), CAST_SATURATING)
CASTS(_from_bf16, bf16, bf16_widen(a), bf16_widen(a), CAST_SATURATING)
CASTS(_from_bool, boolean, a != 0, a != 0, CAST_WRAPPING)
CASTS(_from_i8, i8, a, a, CAST_WRAPPING)
CASTS(_from_i16, i16, a, a, CAST_WRAPPING)
CASTS(_from_i32, i32, a, odd_from_f64(a), CAST_WRAPPING)
CASTS(_from_i64, i64, a, odd_from_i64(a), CAST_WRAPPING)
CASTS(_from_u8, u8, a, a, CAST_WRAPPING)
CASTS(_from_u16, u16, a, a, CAST_WRAPPING)
CASTS(_from_u32, u32, a, odd_from_f64(a), CAST_WRAPPING)
CASTS(_from_u64, u64, a, odd_from_u64(a), CAST_WRAPPING)

#endif
