/* The vector layer for aarch64. GCC and Clang name their builtins differently and <arm_neon.h> is
 * slow to parse, so the instructions that need naming are written in assembly. */
#ifndef KERNELS_VECTOR_NEON_H
#define KERNELS_VECTOR_NEON_H

#include "kernels/vector_128.h"

#define VECTOR_REGISTER "w"

INLINE vf32 vf32_fma(vf32 a, vf32 b, vf32 c)
{
    __asm__("fmla %0.4s, %1.4s, %2.4s" : "+w"(c) : "w"(a), "w"(b));
    return c;
}

/* bound > a ? bound : a, so a NaN in `a` survives. FMAX would treat -0 differently. */
INLINE vf32 vf32_at_least(vf32 a, vf32 bound)
{
    vbool beyond = bound > a;
    return (vf32)((beyond & (vbool)bound) | (~beyond & (vbool)a));
}

INLINE vf32 vf32_at_most(vf32 a, vf32 bound)
{
    return -vf32_at_least(-a, -bound);
}

/* Adds to each lane's bits the products of its two i16 with the other's. */
INLINE vf32 vi16_dot(vf32 sum, vbool a, vbool b)
{
    vbool low, high;
    __asm__("smull %0.4s, %1.4h, %2.4h" : "=w"(low) : "w"(a), "w"(b));
    __asm__("smull2 %0.4s, %1.8h, %2.8h" : "=w"(high) : "w"(a), "w"(b));
    __asm__("addp %0.4s, %0.4s, %1.4s" : "+w"(low) : "w"(high));
    __asm__("add %0.4s, %0.4s, %1.4s" : "+w"(sum) : "w"(low));
    return sum;
}

#ifdef __ARM_FEATURE_DOTPROD
#define HAS_SIGNED_BYTE_DOTS
/* The same for four i8. */
INLINE vf32 vi8_dot(vf32 sum, vbool a, vbool b)
{
    __asm__("sdot %0.4s, %1.16b, %2.16b" : "+w"(sum) : "w"(a), "w"(b));
    return sum;
}
#endif

INLINE vf32 vf32_sqrt(vf32 a)
{
    __asm__("fsqrt %0.4s, %0.4s" : "+w"(a));
    return a;
}

/* The low byte or two of each lane, side by side. */
INLINE FewBytes vbool_pack(vbool value, int bytes)
{
    __asm__("xtn %0.4h, %0.4s" : "+w"(value));
    if (bytes == 1)
        __asm__("xtn %0.8b, %0.8h" : "+w"(value));
    return (FewBytes)value;
}

#endif
