/* Element types, shared by the compiler, packages and the runtime. */
#ifndef OM2_TYPES_H
#define OM2_TYPES_H

#include <stddef.h>
#include <string.h>

#define OM2_MAX_RANK 12

/* Numbered as in ONNX. A bool is one byte, 0 or 1. A string is a `const char *` to UTF-8 that ends
 * with a NUL. An element of 4 or 2 bits is the low bits of a byte of its own, as in NumPy.
 * Complex numbers are reserved: they have names, for messages, but no model may use them. */
#define OM2_TYPES(X)                       \
    X(OM2_NO_TYPE, 0, "none", 0)           \
    X(OM2_F32, 1, "f32", 32)               \
    X(OM2_U8, 2, "u8", 8)                  \
    X(OM2_I8, 3, "i8", 8)                  \
    X(OM2_U16, 4, "u16", 16)               \
    X(OM2_I16, 5, "i16", 16)               \
    X(OM2_I32, 6, "i32", 32)               \
    X(OM2_I64, 7, "i64", 64)               \
    X(OM2_STRING, 8, "string", 64)         \
    X(OM2_BOOL, 9, "bool", 8)              \
    X(OM2_F16, 10, "f16", 16)              \
    X(OM2_F64, 11, "f64", 64)              \
    X(OM2_U32, 12, "u32", 32)              \
    X(OM2_U64, 13, "u64", 64)              \
    X(OM2_C64, 14, "c64", 64)              \
    X(OM2_C128, 15, "c128", 128)           \
    X(OM2_BF16, 16, "bf16", 16)            \
    X(OM2_F8E4M3FN, 17, "f8e4m3fn", 8)     \
    X(OM2_F8E4M3FNUZ, 18, "f8e4m3fnuz", 8) \
    X(OM2_F8E5M2, 19, "f8e5m2", 8)         \
    X(OM2_F8E5M2FNUZ, 20, "f8e5m2fnuz", 8) \
    X(OM2_U4, 21, "u4", 4)                 \
    X(OM2_I4, 22, "i4", 4)                 \
    X(OM2_F4E2M1, 23, "f4e2m1", 4)         \
    X(OM2_F8E8M0, 24, "f8e8m0", 8)         \
    X(OM2_U2, 25, "u2", 2)                 \
    X(OM2_I2, 26, "i2", 2)

#define OM2_TYPE_ENUMERATOR(id, number, name, bits) id = (number),
#define OM2_TYPE_NAME(id, number, name, bits) name,
#define OM2_TYPE_BITS(id, number, name, bits) bits,

typedef enum Om2Type { OM2_TYPES(OM2_TYPE_ENUMERATOR) OM2_TYPE_COUNT } Om2Type;

static inline const char *om2_type_name(Om2Type type)
{
    static const char *const names[] = { OM2_TYPES(OM2_TYPE_NAME) };
    return (unsigned)type < OM2_TYPE_COUNT ? names[type] : "unknown";
}

/* OM2_NO_TYPE if no type has this name. */
static inline Om2Type om2_type_from_name(const char *name)
{
    for (int type = 0; type < OM2_TYPE_COUNT; type++) {
        if (strcmp(name, om2_type_name((Om2Type)type)) == 0)
            return (Om2Type)type;
    }
    return OM2_NO_TYPE;
}

static inline size_t om2_type_bits(Om2Type type)
{
    static const unsigned char bits[] = { OM2_TYPES(OM2_TYPE_BITS) };
    return (unsigned)type < OM2_TYPE_COUNT ? bits[type] : 0;
}

/* Bytes per element. */
static inline size_t om2_type_size(Om2Type type)
{
    return (om2_type_bits(type) + 7) / 8;
}

#endif
