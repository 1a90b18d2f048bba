/* Circular and hyperbolic functions and their inverses, on the terms of kernels/vector_math.h. */
#ifndef KERNELS_VECTOR_TRIGONOMETRY_H
#define KERNELS_VECTOR_TRIGONOMETRY_H

#include "kernels/double_math.h"
#include "kernels/vector_math.h"

#define HALF_PI 1.57079637F

/* x + x^3 * p(x^2) */
INLINE vf32 odd_series(vf32 x, const float *p, int count)
{
    return vf32_fma(x * x * x, polynomial(x * x, p, count), x);
}

/* Changes the sign of `a` where the highest of `bits` is set. */
INLINE vf32 vf32_flip(vf32 a, vu32 bits)
{
    return (vf32)((vu32)a ^ (bits & 0x80000000U));
}

/* An angle as whole quarter turns, and the sine and cosine of what is left. */
typedef struct Angle {
    vu32 quarters;
    vf32 sine, cosine;
} Angle;

/* In f64, since nearly all of `x` may cancel. The first part of pi / 2 has exact multiples. */
INLINE Angle reduce_angle(vf32 x)
{
    const float sine[] = { 1.0F / 362880, -1.0F / 5040, 1.0F / 120, -1.0F / 6 };
    const float cosine[] = { -1.0F / 3628800, 1.0F / 40320, -1.0F / 720, 1.0F / 24, -0.5F, 1.0F };
    vf32 biased = vf32_fma(x, vf32_splat(1 / HALF_PI), vf32_splat(ROUNDING_BIAS));
    DoubleLanes n = __builtin_convertvector(biased - ROUNDING_BIAS, DoubleLanes);
    DoubleLanes rest =
        __builtin_convertvector(x, DoubleLanes) - n * 0x1.921fb544p0 - n * 0x1.0b4611a626331p-34;
    vf32 r = __builtin_convertvector(rest, vf32);
    return (Angle){ (vu32)biased, odd_series(r, sine, 4), polynomial(r * r, cosine, 6) };
}

INLINE vf32 sine_after(Angle angle, uint32_t more_quarters)
{
    vu32 quarters = angle.quarters + more_quarters;
    return vf32_flip(vf32_where((quarters & 1) != 0, angle.cosine, angle.sine), quarters << 30);
}

static __attribute__((noinline, unused)) vf32 redo_large_angles(vf32 result, vf32 x,
                                                                float function(float))
{
    for (int lane = 0; lane < LANES; lane++) {
        if (__builtin_fabsf(x[lane]) > LARGEST_ANGLE)
            result[lane] = function(x[lane]);
    }
    return result;
}

/* `expression` is of the `angle` of x's magnitude. */
#define CIRCULAR_FUNCTION(name, expression)                         \
    static inline float library_##name(float x)                     \
    {                                                               \
        return __builtin_##name##f(x);                              \
    }                                                               \
    INLINE vf32 vf32_##name(vf32 x)                                 \
    {                                                               \
        const Angle angle = reduce_angle(vf32_abs(x));              \
        const vf32 result = (expression);                           \
        if (vf32_any_below(vf32_splat(LARGEST_ANGLE), vf32_abs(x))) \
            return redo_large_angles(result, x, library_##name);    \
        return result;                                              \
    }

CIRCULAR_FUNCTION(sin, vf32_flip(sine_after(angle, 0), (vu32)x))
CIRCULAR_FUNCTION(cos, sine_after(angle, 1))
CIRCULAR_FUNCTION(tan, vf32_flip(sine_after(angle, 0) / sine_after(angle, 1), (vu32)x))

/* asin(size) up to one half. Above, acos(size) / 2, which is asin(sqrt((1 - size) / 2)). */
INLINE vf32 small_arcsine(vf32 size)
{
    const float p[] = { 0.042167224F, 0.0241790153F, 0.0454704687F, 0.0749529675F, 0.166667521F };
    return odd_series(vf32_where(size > 0.5F, vf32_sqrt(0.5F - 0.5F * size), size), p, 5);
}

INLINE vf32 vf32_asin(vf32 x)
{
    vf32 size = vf32_abs(x), angle = small_arcsine(size);
    return vf32_flip(vf32_where(size > 0.5F, HALF_PI - 2.0F * angle, angle), (vu32)x);
}

INLINE vf32 vf32_acos(vf32 x)
{
    vf32 size = vf32_abs(x), angle = vf32_flip(small_arcsine(size), (vu32)x);
    vf32 start = vf32_where(x < 0.0F, vf32_splat(2 * HALF_PI), (vf32){ 0 });
    return vf32_where(size > 0.5F, start + 2.0F * angle, HALF_PI - angle);
}

INLINE vf32 vf32_atan(vf32 x)
{
    const float p[] = { 0.00292059314F, -0.0163675621F, 0.0432113148F, -0.0755217224F,
                        0.106659874F,   -0.142110512F,  0.199937731F,  -0.333331525F };
    vf32 size = vf32_abs(x), angle = odd_series(vf32_where(size > 1.0F, 1.0F / size, size), p, 8);
    return vf32_with_sign(vf32_where(size > 1.0F, HALF_PI - angle, angle), x);
}

/* (e^size + sign * e^-size) / 2, by way of a root that overflows no sooner than the result. */
INLINE vf32 mean_of_exponentials(vf32 size, float sign)
{
    vf32 root = vf32_exp(0.5F * size), half = 0.5F * root * root;
    return half + 0.25F * sign / half;
}

INLINE vf32 vf32_sinh(vf32 x)
{
    const float p[] = { 1.0F / 39916800, 1.0F / 362880, 1.0F / 5040, 1.0F / 120, 1.0F / 6 };
    vf32 size = vf32_abs(x);
    return vf32_with_sign(
        vf32_where(size < 1.5F, odd_series(size, p, 5), mean_of_exponentials(size, -1)), x);
}

INLINE vf32 vf32_cosh(vf32 x)
{
    return mean_of_exponentials(vf32_abs(x), 1);
}

/* log1p(excess), or log(2 * size) where that is the same and `excess` may have overflowed. */
INLINE vf32 hyperbolic_area(vf32 size, vf32 excess)
{
    vbool is_large = size > 0x1p12F;
    return vf32_log1p(vf32_where(is_large, size - 1.0F, excess)) +
           vf32_where(is_large, vf32_splat(LN2_HIGH + LN2_LOW), (vf32){ 0 });
}

INLINE vf32 vf32_asinh(vf32 x)
{
    vf32 size = vf32_abs(x), excess = size + x * x / (1.0F + vf32_sqrt(1.0F + x * x));
    return vf32_with_sign(hyperbolic_area(size, excess), x);
}

INLINE vf32 vf32_acosh(vf32 x)
{
    vf32 above = vf32_where(x < 1.0F, vf32_splat(__builtin_nanf("")), x - 1.0F);
    return hyperbolic_area(x, above + vf32_sqrt(above * (x + 1.0F)));
}

INLINE vf32 vf32_atanh(vf32 x)
{
    vf32 size = vf32_abs(x);
    return vf32_with_sign(0.5F * vf32_log1p(2.0F * size / (1.0F - size)), x);
}

#endif
