/* The floats of 8 and 4 bits and the integers of 4 and 2, each in the low bits of a byte.
 *
 * The floats convert to and from f32, and the integers to and from i8. Like the other casts, these
 * round to the nearest and wrap around; a cast that saturates is a clamp before them.
 */
#ifndef KERNELS_SMALL_TYPES_H
#define KERNELS_SMALL_TYPES_H

#include "kernels/scalar.h"

#define SMALL_INTEGER(T, bits, is_signed)                \
    typedef uint8_t T;                                   \
    STORAGE_FUNCTIONS(T##_, T)                           \
    SCALAR_1(T, T##_from_i8, i8, (u8)a % (1U << (bits))) \
    SCALAR_1(i8, i8_from_##T, T, a % (1 << (bits)) - ((is_signed) << (bits)&a << 1))

SMALL_INTEGER(i4, 4, 1)
SMALL_INTEGER(u4, 4, 0)
SMALL_INTEGER(i2, 2, 1)
SMALL_INTEGER(u2, 2, 0)

/* A float's bits without its sign, if the exponent had no upper limit. NaN and infinity give more
 * than any format holds. */
static inline u32 small_size_from_f32(f32 value, int mantissa, u32 bias)
{
    f32 size = __builtin_fabsf(value), least_normal = f32_of_bits((128 - bias) << 23);
    if (size < least_normal)
        return (u32)__builtin_rintf(size / least_normal * (f32)(1 << mantissa));
    return shift_rounding(bits_of_f32(size) - ((127 - bias) << 23), 23 - mantissa);
}

static inline f32 f32_from_small_size(u32 size, int mantissa, u32 bias)
{
    if (size >> mantissa == 0)
        return (f32)size * f32_of_bits((128 - bias - (u32)mantissa) << 23);
    return f32_of_bits((size << (23 - mantissa)) + ((127 - bias) << 23));
}

/* `encoded` gives the bits from the f32 `a`, its `size` and its `sign`; `decoded` gives the f32
 * from the bits `a`, their `size` and the `finite` number that they would usually mean. */
#define SMALL_FLOAT(T, bits, mantissa, bias, encoded, decoded)                                   \
    typedef uint8_t T;                                                                           \
    STORAGE_FUNCTIONS(T##_, T)                                                                   \
    static inline T T##_from_f32(f32 a)                                                          \
    {                                                                                            \
        u32 size = small_size_from_f32(a, mantissa, bias),                                       \
            sign = bits_of_f32(a) >> 31 << ((bits)-1);                                           \
        return (T)(encoded);                                                                     \
    }                                                                                            \
    SCALAR_1(T, T##_from_f64, f64, T##_from_f32(odd_from_f64(a)))                                \
    static inline f32 f32_from_##T(T a)                                                          \
    {                                                                                            \
        u32 size = a % (1U << ((bits)-1)), sign = (u32)a >> ((bits)-1) << 31;                    \
        f32 finite = f32_of_bits(sign | bits_of_f32(f32_from_small_size(size, mantissa, bias))); \
        return decoded;                                                                          \
    }

#define SMALL_NAN __builtin_copysignf(__builtin_nanf(""), finite)
/* These two formats have one zero, and their NaN in place of the other. */
#define ENCODED_FNUZ (size > 0x7F ? 0x80 : size == 0 ? 0 : sign | size)
#define DECODED_FNUZ (a == 0x80 ? __builtin_nanf("") : finite)

SMALL_FLOAT(f8e4m3fn, 8, 3, 7, sign | u32_min(size, 0x7F), size == 0x7F ? SMALL_NAN : finite)
SMALL_FLOAT(f8e4m3fnuz, 8, 3, 8, ENCODED_FNUZ, DECODED_FNUZ)
SMALL_FLOAT(f8e5m2, 8, 2, 15, sign | (a != a ? 0x7E : u32_min(size, 0x7C)),
            size > 0x7C    ? SMALL_NAN
            : size == 0x7C ? finite * __builtin_inff()
                           : finite)
SMALL_FLOAT(f8e5m2fnuz, 8, 2, 16, ENCODED_FNUZ, DECODED_FNUZ)
/* It has no NaN or infinity. ONNX's tests make the first -0. */
SMALL_FLOAT(f4e2m1, 4, 1, 1, a != a ? 8 : sign | u32_min(size, 7), finite)

/* An exponent alone. The cast drops the sign, and rounds down. */
typedef uint8_t f8e8m0;
STORAGE_FUNCTIONS(f8e8m0_, f8e8m0)
SCALAR_1(f8e8m0, f8e8m0_from_f32, f32, bits_of_f32(a) >> 23)
SCALAR_1(f8e8m0, f8e8m0_from_f64, f64, f8e8m0_from_f32(odd_from_f64(a)))
SCALAR_1(f32, f32_from_f8e8m0, f8e8m0, f32_of_bits((u32)a << 23 | (u32)(a == 0 || a == 0xFF) << 22))

#endif
