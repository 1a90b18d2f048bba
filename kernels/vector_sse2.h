/* The vector layer for baseline x86-64. */
#ifndef KERNELS_VECTOR_SSE2_H
#define KERNELS_VECTOR_SSE2_H

#include "kernels/vector_128.h"

#define VECTOR_REGISTER "x"

/* This target has no fused form, and so rounds twice. */
INLINE vf32 vf32_fma(vf32 a, vf32 b, vf32 c)
{
    return a * b + c;
}

/* bound > a ? bound : a, so a NaN in `a` survives. */
INLINE vf32 vf32_at_least(vf32 a, vf32 bound)
{
    return __builtin_ia32_maxps(bound, a);
}

INLINE vf32 vf32_at_most(vf32 a, vf32 bound)
{
    return __builtin_ia32_minps(bound, a);
}

/* Adds to each lane's bits the products of its two i16 with the other's. */
INLINE vf32 vi16_dot(vf32 sum, vbool a, vbool b)
{
    __asm__("pmaddwd %1, %0" : "+x"(a) : "x"(b));
    __asm__("paddd %1, %0" : "+x"(sum) : "x"(a));
    return sum;
}

INLINE vf32 vf32_sqrt(vf32 a)
{
    return __builtin_ia32_sqrtps(a);
}

/* The low byte or two of each lane, side by side. The instructions saturate, so the rest goes
 * first. */
INLINE FewBytes vbool_pack(vbool value, int bytes)
{
    value = bytes == 1 ? value & UINT8_MAX : (vbool)__builtin_ia32_pslldi128(value, 16) >> 16;
    __asm__("packssdw %0, %0" : "+x"(value));
    if (bytes == 1)
        __asm__("packuswb %0, %0" : "+x"(value));
    return (FewBytes)value;
}

#endif
