#include "ops/onnx/cast.h"

#include "ops/compose.h"
#include "ops/onnx/numerals.h"

#include <float.h>
#include <math.h>

double largest_finite(Om2Type type)
{
    static const double largest[OM2_TYPE_COUNT] = {
        [OM2_F64] = DBL_MAX,
        [OM2_F32] = FLT_MAX,
        [OM2_BF16] = 0x1.fep127,
        [OM2_F16] = 0x1.ffcp15,
        [OM2_F8E4M3FN] = 448,
        [OM2_F8E4M3FNUZ] = 240,
        [OM2_F8E5M2] = 57344,
        [OM2_F8E5M2FNUZ] = 57344,
        [OM2_F8E8M0] = 0x1p127,
        [OM2_F4E2M1] = 6,
        [OM2_I4] = 7,
        [OM2_U4] = 15,
        [OM2_I2] = 1,
        [OM2_U2] = 3,
    };
    return largest[type];
}

static double lowest_finite(Om2Type type)
{
    if (type == OM2_U4 || type == OM2_U2)
        return 0;
    return type == OM2_F8E8M0 ? 0x1p-127 : -largest_finite(type) - type_in(type, SMALL_INTEGERS);
}

static Value *as_full_float(Builder *b, Value *x)
{
    return ir_cast(b, x, type_in(x->type, INTEGERS) || x->type == OM2_F64 ? OM2_F64 : OM2_F32);
}

static Value *clamp_to(Builder *b, Value *x, Om2Type type)
{
    return clamp(b, x, like(b, x, lowest_finite(type)), like(b, x, largest_finite(type)));
}

Value *cast_saturating(Builder *b, Value *x, Om2Type type)
{
    return ir_cast(b, type_in(type, SMALL_TYPES) ? clamp_to(b, as_full_float(b, x), type) : x,
                   type);
}

typedef enum Rounding { ROUND_UP, ROUND_DOWN, ROUND_NEAREST } Rounding;

/* The primitive rounds down, so the next power of two is reached by doubling. */
static Value *to_exponent(Builder *b, Value *x, Rounding rounding, bool saturates)
{
    Value *size = ir_unary(b, FN_ABS, as_full_float(b, x));
    Value *within = clamp_to(b, size, OM2_F8E8M0);
    Value *below = ir_cast(b, ir_cast(b, within, OM2_F8E8M0), size->type), *rounded = below;
    if (rounding != ROUND_DOWN) {
        Value *rises = rounding == ROUND_UP
                           ? ir_less(b, below, within)
                           : ir_binary(b, FN_LESS_EQUAL, times(b, below, 1.5), within);
        rounded = ir_where(b, rises, times(b, below, 2), below);
    }
    if (!saturates)
        rounded = ir_where(b, ir_equal(b, size, within), rounded, like(b, size, NAN));
    return ir_cast(b, rounded, OM2_F8E8M0);
}

static Value *lower_cast(Builder *b, const Call *op)
{
    bool saturates = op_flag(op, "saturate", true);
    Rounding rounding = op_choice(op, "round_mode", "up down nearest");
    Om2Type type =
        op->in[1] ? op->in[1]->type : op_element_type(op, "to", OM2_NO_TYPE, MODEL_TYPES);
    Value *x = op->in[0];
    if (holds_strings(x) && type != OM2_STRING)
        x = op_parse_numbers(op, x,
                             type_in(type, SMALL_FLOATS) ? OM2_F64 : small_type_carrier(type));
    if (x->type == type)
        return x;
    if (type == OM2_STRING)
        return strings_from_numbers(b, ir_cast(b, x, small_type_carrier(x->type)));
    if (type == OM2_F8E8M0)
        return to_exponent(b, x, rounding, saturates);
    return saturates && type_in(type, SMALL_FLOATS) ? cast_saturating(b, x, type)
                                                    : ir_cast(b, x, type);
}

/* Any byte but 0 is true, and a bool must hold 1 for that. */
static Value *lower_bit_cast(Builder *b, const Call *op)
{
    Om2Type type = op_element_type(op, "to", OM2_NO_TYPE, ALL_TYPES);
    return ir_cast(b, ir_bitcast(b, op->in[0], type == OM2_BOOL ? OM2_U8 : type), type);
}

const OpDef cast_ops[] = {
    { "BitCast", 26, ALL_TYPES, "input", lower_bit_cast, "to", .keeps_halves = true },
    { "Cast", 1, MODEL_TYPES, "input", lower_cast, .attrs = "to saturate?@19.. round_mode?@24..",
      .keeps_halves = true },
    { "CastLike", 15, MODEL_TYPES, "input target_type:tensor", lower_cast,
      .attrs = "saturate?@19.. round_mode?@24..", .keeps_halves = true },
    { 0 },
};
