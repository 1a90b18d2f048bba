/* Exponentials, logarithms, sigmoid, tanh and erf of vectors.
 *
 * The coefficients are minimax fits of relative error, so small results are as good as large ones.
 * NaN gives NaN, infinities give the limits exactly, and denormal results are kept.
 */
#ifndef KERNELS_VECTOR_MATH_H
#define KERNELS_VECTOR_MATH_H

#include "kernels/vector.h"

/* Adding this leaves a small float rounded to a whole number, which is then in the low bits. */
#define ROUNDING_BIAS 0x1.8p23F

#define LOG2_E 1.44269502F
/* The first part is short enough for its multiples to be exact. */
#define LN2_HIGH 0.693145752F
#define LN2_LOW 1.42860677e-06F

#if defined(__FMA__) || defined(__aarch64__)
enum { HAS_FMA = 1 };
#else
enum { HAS_FMA = 0 };
#endif

#ifndef HAS_VF32_SCALE
/* a * 2^power, in two steps because 2^power alone may not be a normal float. */
INLINE vf32 vf32_scale(vf32 a, vf32 power)
{
    vu32 exponents = (vu32)(power + (ROUNDING_BIAS + 2 * 127)), half = exponents >> 1 << 23;
    return a * (vf32)half * (vf32)((exponents << 23) - half);
}
#endif

/* Highest power first. */
INLINE vf32 polynomial(vf32 x, const float *coefficients, int count)
{
    vf32 sum = vf32_splat(coefficients[0]);
    UNROLL
    for (int i = 1; i < count; i++)
        sum = vf32_fma(sum, x, vf32_splat(coefficients[i]));
    return sum;
}

/* exp(x) = 2^n * exp(r), where r = x - n ln 2 is small. */
INLINE vf32 vf32_exp(vf32 x)
{
    const float near_zero[] = { 0.00138145278F, 0.00836875569F, 0.0416683927F, 0.166665196F,
                                0.49999994F,    1.0F,           1.0F };

    x = vf32_at_least(x, vf32_splat(-104.0F));
#ifndef HAS_VF32_SCALE
    /* The instruction overflows by itself: the series is positive, and an infinite power wins. */
    x = vf32_at_most(x, vf32_splat(89.0F));
#endif
    vf32 n = vf32_fma(x, vf32_splat(LOG2_E), vf32_splat(ROUNDING_BIAS)) - ROUNDING_BIAS;
    vf32 r = vf32_fma(n, vf32_splat(-LN2_LOW), vf32_fma(n, vf32_splat(-LN2_HIGH), x));
    return vf32_scale(polynomial(r, near_zero, 7), n);
}

INLINE vf32 vf32_expm1(vf32 x)
{
    const float near_zero[] = { 1.0F / 40320, 1.0F / 5040, 1.0F / 720, 1.0F / 120,
                                1.0F / 24,    1.0F / 6,    1.0F / 2,   1.0F };
    return vf32_where(vf32_abs(x) < 0.5F, x * polynomial(x, near_zero, 8), vf32_exp(x) - 1.0F);
}

/* log(x) = n ln 2 + 2 atanh(s), where x = 2^n (1 + f), f is small and s = f / (2 + f). */
INLINE vf32 vf32_log(vf32 x)
{
    const float series[] = { 2.0F / 9, 2.0F / 7, 2.0F / 5, 2.0F / 3 };
    const int32_t half_root_two = 0x3F3504F3;
    vbool is_denormal = x < 0x1p-126F;
    vbool bits = (vbool)((vu32)vf32_where(is_denormal, x * 0x1p24F, x) - half_root_two);
    vf32 n = __builtin_convertvector((bits >> 23) - (is_denormal & 24), vf32);
    vf32 f = (vf32)((bits & 0x7FFFFF) + half_root_two) - 1.0F, s = f / (2.0F + f);
    vf32 rest = s * (f - s * s * polynomial(s * s, series, 4));
    vf32 result = vf32_fma(n, vf32_splat(LN2_HIGH), f - vf32_fma(n, vf32_splat(-LN2_LOW), rest));
    vf32 limit = vf32_where(x < 0.0F, vf32_splat(__builtin_nanf("")),
                            vf32_where(x == 0.0F, vf32_splat(-__builtin_inff()), x));
    return vf32_where((x > 0.0F) & (x < __builtin_inff()), result, limit);
}

/* The quotient makes up for the rounding of 1 + x. */
INLINE vf32 vf32_log1p(vf32 x)
{
    vf32 sum = 1.0F + x, kept = sum - 1.0F;
    return vf32_where((kept == 0.0F) | (x == __builtin_inff()), x, vf32_log(sum) * (x / kept));
}

/* 1 / (1 + 2^n * exp(-r)). Beside the 1, 2^n needs no denormals, and may round to 0 or infinity. */
INLINE vf32 vf32_sigmoid(vf32 x)
{
    const float falling[] = { -0.00829027127F, 0.0418981649F, -0.166676387F,
                              0.499991477F,    -0.999999702F, 1.0F };
    const float bias = ROUNDING_BIAS + 127;

    x = vf32_at_most(vf32_at_least(x, vf32_splat(-88.7F)), vf32_splat(88.0F));
    vf32 exponent = vf32_fma(x, vf32_splat(-LOG2_E), vf32_splat(bias)), n = exponent - bias;
    vf32 r =
        HAS_FMA ? vf32_fma(n, vf32_splat(LN2_HIGH + LN2_LOW), x) : x + n * LN2_HIGH + n * LN2_LOW;
    return 1.0F / vf32_fma(polynomial(r, falling, 6), (vf32)((vu32)exponent << 23), vf32_splat(1));
}

/* x * p(x^2) / q(x^2), for an odd function that rounds to 1 beyond `limit`. */
INLINE vf32 saturating_rational(vf32 x, float limit, const float *p, const float *q, int count)
{
    vf32 size = vf32_abs(x), square = x * x, one = vf32_splat(1.0F);
    vf32 quotient = size * polynomial(square, p, count) / polynomial(square, q, count);
    return vf32_with_sign(vf32_where(size > limit, one, vf32_at_most(quotient, one)), x);
}

INLINE vf32 vf32_tanh(vf32 x)
{
    const float p[] = { 1.33191262e-08F, 2.05835258e-05F, 0.00349403755F, 0.133797199F, 1.0F };
    const float q[] = { 7.76204331e-07F, 0.000328309747F, 0.025871085F, 0.467130363F, 1.0F };
    return saturating_rational(x, 9.02F, p, q, 5);
}

INLINE vf32 vf32_erf(vf32 x)
{
    const float p[] = { 2.05008701e-06F, 0.000284883194F, 0.00376563147F,
                        0.0527487695F,   0.190406784F,    1.12837911F };
    const float q[] = { 3.80917372e-05F, 0.00116253935F, 0.0149692455F,
                        0.114109248F,    0.502076387F,   1.0F };
    return saturating_rational(x, 3.92F, p, q, 6);
}

#endif
