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
    NUMBERS = FLOATS | INTEGERS,
    BOOLS = TYPE_BIT(OM2_BOOL),
    /* Everything that a primitive can hold. */
    ALL_TYPES = NUMBERS | BOOLS,
    /* Lowering turns these into numbers: see ops/strings.h. */
    STRINGS = TYPE_BIT(OM2_STRING),
    MODEL_TYPES = ALL_TYPES | STRINGS,
};

/* "f32, f64", interned. */
const char *type_set_text(TypeSet types);

static inline bool type_in(Om2Type type, TypeSet set)
{
    return (unsigned)type < OM2_TYPE_COUNT && (set & TYPE_BIT(type)) != 0;
}

#endif
