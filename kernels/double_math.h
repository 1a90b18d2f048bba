/* Functions of f64 without branches or tables, so that `cc` makes vectors of a loop around them.
 * The sine and cosine alone branch, and so stay scalar: they leave large angles to the C library.
 *
 * They are good to a few units in the last place, and treat special values as the C library does.
 */
#ifndef KERNELS_DOUBLE_MATH_H
#define KERNELS_DOUBLE_MATH_H

#include "kernels/index.h"

#if defined(__FMA__) || defined(__aarch64__)
#define F64_FMA(a, b, c) __builtin_fma(a, b, c)
#else
#define F64_FMA(a, b, c) ((a) * (b) + (c))
#endif

/* Adding this leaves a small double rounded to a whole number, which is then in the low bits. */
#define F64_ROUNDING_BIAS 0x1.8p52

/* The first part is short enough for its multiples to be exact. */
#define F64_LN2_HIGH 0x1.62e42feep-1
#define F64_LN2_LOW 0x1.a39ef35793c76p-33

#define F64_LOG2_E 0x1.71547652b82fep0
#define F64_TWO_OVER_PI 0x1.45f306dc9c883p-1

/* Beyond this, only the C library knows pi well enough. */
#define LARGEST_ANGLE 0x1p20F

typedef union DoubleBits {
    double value;
    uint64_t bits;
} DoubleBits;

INLINE uint64_t bits_of_f64(double value)
{
    return (DoubleBits){ .value = value }.bits;
}

INLINE double f64_of_bits(uint64_t bits)
{
    return (DoubleBits){ .bits = bits }.value;
}

/* Of the whole number in the low bits. */
INLINE double power_of_two(uint64_t bits)
{
    return f64_of_bits((bits + 1023) << 52);
}

/* Highest power first. */
INLINE double f64_polynomial(double x, const double *coefficients, int count)
{
    double sum = coefficients[0];
    UNROLL
    for (int i = 1; i < count; i++)
        sum = F64_FMA(sum, x, coefficients[i]);
    return sum;
}

#define F64_SERIES(x, array) f64_polynomial(x, array, sizeof(array) / sizeof(double))

/* exp(x) = 2^n * (1 + the result). The low bits of `power` hold n. */
INLINE double split_exponential(double x, uint64_t *power)
{
    static const double series[] = { 1.0 / 6227020800, 1.0 / 479001600, 1.0 / 39916800,
                                     1.0 / 3628800,    1.0 / 362880,    1.0 / 40320,
                                     1.0 / 5040,       1.0 / 720,       1.0 / 120,
                                     1.0 / 24,         1.0 / 6,         1.0 / 2 };
    double biased = F64_FMA(x, F64_LOG2_E, F64_ROUNDING_BIAS);
    double n = biased - F64_ROUNDING_BIAS;
    double r = F64_FMA(n, -F64_LN2_LOW, F64_FMA(n, -F64_LN2_HIGH, x));
    *power = bits_of_f64(biased);
    return F64_FMA(r * r, F64_SERIES(r, series), r);
}

/* Scales in two steps because 2^n alone may not be a normal double. */
INLINE double f64_exp(double x)
{
    uint64_t n = 0;
    double fraction = 1 + split_exponential(x, &n);
    double result = fraction * power_of_two(n >> 1) * power_of_two(n - (n >> 1));
    return __builtin_fabs(x) > 746 ? (x < 0 ? 0 : __builtin_inf()) : result;
}

INLINE double f64_sigmoid(double x)
{
    return 1 / (1 + f64_exp(-x));
}

/* t / (t + 2), where t = exp(2x) - 1. */
INLINE double f64_tanh(double x)
{
    uint64_t n = 0;
    double size = __builtin_fabs(x), fraction = split_exponential(2 * size, &n);
    double t = F64_FMA(power_of_two(n), fraction, power_of_two(n) - 1), quotient = t / (t + 2);
    return __builtin_copysign(size > 20 ? 1 : quotient, x);
}

/* As vf32_log(). */
INLINE double f64_log(double x)
{
    static const double series[] = { 2.0 / 21, 2.0 / 19, 2.0 / 17, 2.0 / 15, 2.0 / 13,
                                     2.0 / 11, 2.0 / 9,  2.0 / 7,  2.0 / 5,  2.0 / 3 };
    const uint64_t half_root_two = 0x3FE6A09E667F3BCD, offset = 1024;
    const double scale = x < 0x1p-1022 ? 0x1p54 : 1, shift = x < 0x1p-1022 ? 54 : 0;
    uint64_t bits = bits_of_f64(x * scale) - half_root_two + (offset << 52);
    double n = f64_of_bits(bits >> 52 | bits_of_f64(0x1p52)) - (0x1p52 + (double)offset) - shift;
    double f = f64_of_bits((bits & UINT64_MAX >> 12) + half_root_two) - 1, s = f / (2 + f);
    double rest = s * (f - s * s * F64_SERIES(s * s, series));
    double result = F64_FMA(n, F64_LN2_HIGH, f - F64_FMA(n, -F64_LN2_LOW, rest));
    double limit = x < 0 ? __builtin_nan("") : x == 0 ? -__builtin_inf() : x;
    return ((x > 0) & (x < __builtin_inf())) ? result : limit;
}

/* sin(size + more_quarters * pi / 2). The first three parts of pi / 2 have exact multiples. */
INLINE double f64_sine_after(double size, uint64_t more_quarters)
{
    static const double parts[] = { 0x1.921fb544p0, 0x1.0b4611a6p-34, 0x1.3198a2ep-69,
                                    0x1.b839a252049c1p-104 };
    static const double sine[] = {
        1.0 / 355687428096000, -1.0 / 1307674368000, 1.0 / 6227020800, -1.0 / 39916800,
        1.0 / 362880,          -1.0 / 5040,          1.0 / 120,        -1.0 / 6
    };
    static const double cosine[] = { 1.0 / 20922789888000,
                                     -1.0 / 87178291200,
                                     1.0 / 479001600,
                                     -1.0 / 3628800,
                                     1.0 / 40320,
                                     -1.0 / 720,
                                     1.0 / 24,
                                     -0.5,
                                     1 };
    double biased = F64_FMA(size, F64_TWO_OVER_PI, F64_ROUNDING_BIAS), r = size;
    UNROLL
    for (unsigned i = 0; i < sizeof parts / sizeof *parts; i++)
        r = F64_FMA(F64_ROUNDING_BIAS - biased, parts[i], r);
    uint64_t quarters = bits_of_f64(biased) + more_quarters;
    uint64_t sin_r = bits_of_f64(F64_FMA(r * r * r, F64_SERIES(r * r, sine), r));
    uint64_t cos_r = bits_of_f64(F64_SERIES(r * r, cosine));
    return f64_of_bits(sin_r ^ ((sin_r ^ cos_r) & -(quarters & 1)) ^ (quarters >> 1 << 63));
}

INLINE double f64_sin(double x)
{
    double size = __builtin_fabs(x);
    return size > LARGEST_ANGLE ? __builtin_sin(x)
                                : f64_sine_after(size, 2 * (bits_of_f64(x) >> 63));
}

INLINE double f64_cos(double x)
{
    double size = __builtin_fabs(x);
    return size > LARGEST_ANGLE ? __builtin_cos(x) : f64_sine_after(size, 1);
}

/* GCC would turn a chain of conditional expressions into branches that it cannot undo. */
INLINE float choose_bits(bool condition, float if_true, float if_false)
{
    union {
        float value;
        uint32_t bits;
    } a = { if_true }, b = { if_false };
    b.bits ^= (a.bits ^ b.bits) & -(uint32_t)condition;
    return b.value;
}

/* Through f64, which has the digits to spare for the logarithm. */
INLINE float f32_pow(float base, float exponent)
{
    const float size = __builtin_fabsf(base), half = 0.5F * exponent;
    const bool is_whole = __builtin_rintf(exponent) == exponent;
    const bool is_odd = is_whole & (__builtin_rintf(half) != half);
    /* A negative base has no other powers, and its logarithm says so. */
    const float usable = choose_bits(is_whole | (size == __builtin_inff()), size, base);
    float result = (float)f64_exp(exponent * f64_log(usable));
    result = choose_bits((usable == 1) | (exponent == 0), 1, result);
    return choose_bits(is_odd, __builtin_copysignf(result, base), result);
}

#endif
