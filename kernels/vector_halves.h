/* Vectors of f16, whose bits each take a 32-bit lane. */
#ifndef KERNELS_VECTOR_HALVES_H
#define KERNELS_VECTOR_HALVES_H

#include "kernels/scalar.h"
#include "kernels/vector_integers.h"

INTEGER_MEMORY(f16, uint16_t, "vpmovzxwd", "vpmovdw")

INLINE vf32 vf32_load_halves(const uint16_t *source)
{
    vf32 value = { 0 };
#ifdef __F16C__
    __asm__("vcvtph2ps %1, %0"
            : "=" VECTOR_REGISTER(value)
            : "m"(*(const uint16_t(*)[LANES])source));
#else
    EACH_LANE value[lane] = f16_widen(source[lane]);
#endif
    return value;
}

INLINE vf32 vf32_from_vf16(vi32 bits)
{
    vi32 size = (bits & 0x7FFF) << 13, finite = (vi32)((vf32)size * 0x1p112F);
    return (vf32)((vi32)((vu32)(bits & 0x8000) << 16) |
                  vi32_where(size >= 0x7C00 << 13, size | 0x7F800000, finite));
}

INLINE vi32 vf16_from_vf32(vf32 value)
{
    uint16_t halves[LANES];
#ifdef __F16C__
    int16_t __attribute__((vector_size(sizeof halves))) packed;
    __asm__("vcvtps2ph $0, %1, %0" : "=" VECTOR_REGISTER(packed) : VECTOR_REGISTER(value));
    __builtin_memcpy(halves, &packed, sizeof halves);
#else
    EACH_LANE halves[lane] = f16_narrow(value[lane]);
#endif
    return vf16_load(halves, LANES);
}

/* A load and a cast in one. */
INLINE vf32 vf32_load_f16(const uint16_t *source, int64_t count)
{
#ifdef __F16C__
    if (count >= LANES)
        return vf32_load_halves(source);
#endif
    return vf32_from_vf16(vf16_load(source, count));
}

/* A cast and a store in one. */
INLINE void vf32_store_f16(uint16_t *target, vf32 value, int64_t count)
{
#ifdef __F16C__
    if (count >= LANES) {
        __asm__("vcvtps2ph $0, %1, %0"
                : "=m"(*(uint16_t(*)[LANES])target)
                : VECTOR_REGISTER(value));
        return;
    }
#endif
    vf16_store(target, vf16_from_vf32(value), count);
}

#endif
