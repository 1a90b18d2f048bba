/* Sets of element types, as operators and scalar functions declare them. */
#ifndef GRAPH_TYPES_H
#define GRAPH_TYPES_H

#include "om2_types.h"

#include <stdbool.h>
#include <stdint.h>

typedef uint32_t TypeSet;

#define TYPE_BIT(type) ((TypeSet)1 << (type))

enum {
    /* Storage only: primitives move, select and cast these, and arithmetic is done in f32. */
    HALF_FLOATS = TYPE_BIT(OM2_F16) | TYPE_BIT(OM2_BF16),
    FULL_FLOATS = TYPE_BIT(OM2_F32) | TYPE_BIT(OM2_F64),
    FLOATS = HALF_FLOATS | FULL_FLOATS,
    SIGNED = TYPE_BIT(OM2_I8) | TYPE_BIT(OM2_I16) | TYPE_BIT(OM2_I32) | TYPE_BIT(OM2_I64),
    UNSIGNED = TYPE_BIT(OM2_U8) | TYPE_BIT(OM2_U16) | TYPE_BIT(OM2_U32) | TYPE_BIT(OM2_U64),
    INTEGERS = SIGNED | UNSIGNED,
    BYTES = TYPE_BIT(OM2_I8) | TYPE_BIT(OM2_U8),
    NUMBERS = FLOATS | INTEGERS,
    BOOLS = TYPE_BIT(OM2_BOOL),
    PLAIN_TYPES = NUMBERS | BOOLS,
    /* Storage only too, and cast only to and from the type that small_type_carrier() gives. */
    SMALL_FLOATS = TYPE_BIT(OM2_F8E4M3FN) | TYPE_BIT(OM2_F8E4M3FNUZ) | TYPE_BIT(OM2_F8E5M2) |
                   TYPE_BIT(OM2_F8E5M2FNUZ) | TYPE_BIT(OM2_F8E8M0) | TYPE_BIT(OM2_F4E2M1),
    SMALL_INTEGERS = TYPE_BIT(OM2_I4) | TYPE_BIT(OM2_U4) | TYPE_BIT(OM2_I2) | TYPE_BIT(OM2_U2),
    SMALL_TYPES = SMALL_FLOATS | SMALL_INTEGERS,
    ANY_FLOATS = FLOATS | SMALL_FLOATS,
    /* Everything that a primitive can hold. */
    ALL_TYPES = PLAIN_TYPES | SMALL_TYPES,
    /* Lowering turns these into numbers: see ops/text/strings.h. */
    STRINGS = TYPE_BIT(OM2_STRING),
    MODEL_TYPES = ALL_TYPES | STRINGS,
};

/* "f32, f64", interned. */
const char *type_set_text(TypeSet types);

static inline bool type_in(Om2Type type, TypeSet set)
{
    return (unsigned)type < OM2_TYPE_COUNT && (set & TYPE_BIT(type)) != 0;
}

/* A plain type that holds every value of `type`: itself, unless it is small. */
static inline Om2Type small_type_carrier(Om2Type type)
{
    return type_in(type, SMALL_FLOATS) ? OM2_F32 : type_in(type, SMALL_INTEGERS) ? OM2_I8 : type;
}

/* The first type on the way from one to the other: `to` itself, if a single cast does it. */
static inline Om2Type cast_step(Om2Type from, Om2Type to)
{
    if (from == to || (from == OM2_F64 && type_in(to, SMALL_FLOATS)))
        return to; /* by way of f32 it would round twice */
    if (type_in(from, SMALL_TYPES))
        return small_type_carrier(from);
    return from == small_type_carrier(to) ? to : small_type_carrier(to);
}

#endif
