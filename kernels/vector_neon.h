/* The vector layer for aarch64. GCC and Clang name their builtins differently and <arm_neon.h> is
 * slow to parse, so the two instructions that need naming are written in assembly. */
#ifndef KERNELS_VECTOR_NEON_H
#define KERNELS_VECTOR_NEON_H

#include "kernels/vector_128.h"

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

INLINE vf32 vf32_sqrt(vf32 a)
{
    __asm__("fsqrt %0.4s, %0.4s" : "+w"(a));
    return a;
}

#endif
