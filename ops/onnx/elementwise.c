/* Arithmetic, comparisons and logic. */
#include "graph/evaluate.h"
#include "ops/compose.h"
#include "ops/onnx/cast.h"
#include "ops/text/strings.h"

#include <math.h>

static Value *lower_unary(Builder *b, const Call *op)
{
    return ir_unary(b, op->def->function, op->in[0]);
}

/* Before opset 7 it could line up with any axis of the first. */
static Value *second_operand(const Call *op)
{
    Value *x = op->in[0], *y = op->in[1];
    if (!op_flag(op, "broadcast", false))
        return y;
    if (op_has(op, "axis") && y->shape.rank > 0)
        y = align_at(op->b, y, op_axis(op, 0, x->shape.rank), x->shape.rank);
    op_require_broadcast(op, 1, y, &x->shape);
    return y;
}

static Value *lower_binary(Builder *b, const Call *op)
{
    return ir_binary(b, op->def->function, op->in[0], second_operand(op));
}

static Value *lower_swapped(Builder *b, const Call *op)
{
    return ir_binary(b, op->def->function, second_operand(op), op->in[0]);
}

static Value *lower_variadic(Builder *b, const Call *op)
{
    Value *result = op->in[0];
    for (int i = 1; i < op->input_count; i++)
        result = ir_binary(b, op->def->function, result, op->in[i]);
    return result;
}

static Value *lower_mean(Builder *b, const Call *op)
{
    Value *sum = lower_variadic(b, op);
    return ir_div(b, sum, like(b, sum, op->input_count));
}

static Value *lower_reciprocal(Builder *b, const Call *op)
{
    return reciprocal(b, op->in[0]);
}

/* Zero and NaN stay as they are. */
static Value *lower_sign(Builder *b, const Call *op)
{
    Value *x = op->in[0], *zero = like(b, x, 0), *rest = x;
    if (!type_in(x->type, UNSIGNED))
        rest = ir_where(b, is_negative(b, x), like(b, x, -1), x);
    Value *is_positive = ir_less(b, zero, x);
    return ir_where(b, is_positive, like(b, x, 1), rest);
}

static Value *lower_mod(Builder *b, const Call *op)
{
    if (op_flag(op, "fmod", false))
        return ir_binary(b, FN_REM, op->in[0], op->in[1]);
    if (type_in(op->type, FLOATS))
        return op_invalid(op,
                          "fmod is 0, which is defined only for integers\n  hint: set fmod to 1");
    return floor_mod(b, op->in[0], op->in[1]);
}

/* The narrowest type that holds both the base and the exponent. */
static Om2Type power_type(const Value *x, const Value *y)
{
    double exponent = 0;
    if (x->type == y->type)
        return x->type;
    if (type_in(x->type, INTEGERS))
        return type_in(y->type, INTEGERS) ? OM2_I64 : OM2_F64;
    return value_is_uniform(y, &exponent) && exponent == (float)exponent ? x->type : OM2_F64;
}

static Value *lower_pow(Builder *b, const Call *op)
{
    Om2Type type = power_type(op->in[0], op->in[1]);
    Value *base = ir_cast(b, op->in[0], type), *exponent = ir_cast(b, second_operand(op), type);
    return ir_cast(b, ir_binary(b, FN_POW, base, exponent), op->in[0]->type);
}

static Value *lower_bit_shift(Builder *b, const Call *op)
{
    Function shift = op_choice(op, "direction", "LEFT RIGHT") ? FN_SHIFT_RIGHT : FN_SHIFT_LEFT;
    return ir_binary(b, shift, op->in[0], op->in[1]);
}

static Value *lower_is_nan(Builder *b, const Call *op)
{
    return is_nan(b, op->in[0]);
}

static Value *lower_is_inf(Builder *b, const Call *op)
{
    Value *x = op->in[0];
    bool negative = op_flag(op, "detect_negative", true);
    bool positive = op_flag(op, "detect_positive", true);
    if (!negative && !positive)
        return filled(b, OM2_BOOL, 0, &x->shape);
    x = negative && positive ? ir_unary(b, FN_ABS, x) : x;
    return ir_equal(b, x, like(b, x, positive ? INFINITY : -INFINITY));
}

/* An omitted bound is the type's largest finite number, so it does clip an infinity. */
static Value *clip_at(const Call *op, Value *x, Function function, const char *name, int position)
{
    Value *bound = op_scalar_input(op, position);
    if (!op_has(op, name) && !type_in(x->type, FLOATS))
        return x;
    double limit = function == FN_MAX ? -largest_finite(op->type) : largest_finite(op->type);
    return ir_binary(op->b, function, x, bound ? bound : like(op->b, x, op_float(op, name, limit)));
}

static Value *lower_clip(Builder *b, const Call *op)
{
    (void)b;
    return clip_at(op, clip_at(op, op->in[0], FN_MAX, "min", 1), FN_MIN, "max", 2);
}

static Value *lower_where(Builder *b, const Call *op)
{
    return ir_where(b, op->in[0], op->in[1], op->in[2]);
}

static Value *lower_equal(Builder *b, const Call *op)
{
    return holds_strings(op->in[0]) ? strings_equal(b, op->in[0], op->in[1]) : lower_binary(b, op);
}

#define EARLY_BROADCAST "axis?@..6 broadcast?@..6"

const OpDef elementwise_ops[] = {
    { "Abs", 1, NUMBERS, "X", lower_unary, .function = FN_ABS },
    { "Acos", 7, FLOATS, "X", lower_unary, .function = FN_ACOS },
    { "Acosh", 9, FLOATS, "X", lower_unary, .function = FN_ACOSH },
    { "Asin", 7, FLOATS, "X", lower_unary, .function = FN_ASIN },
    { "Asinh", 9, FLOATS, "X", lower_unary, .function = FN_ASINH },
    { "Atan", 7, FLOATS, "X", lower_unary, .function = FN_ATAN },
    { "Atanh", 9, FLOATS, "X", lower_unary, .function = FN_ATANH },
    { "BitwiseNot", 18, INTEGERS, "X", lower_unary, .function = FN_NOT },
    { "Ceil", 1, FLOATS, "X", lower_unary, .function = FN_CEIL },
    { "Cos", 7, FLOATS, "X", lower_unary, .function = FN_COS },
    { "Cosh", 9, FLOATS, "X", lower_unary, .function = FN_COSH },
    { "Erf", 9, FLOATS, "X", lower_unary, .function = FN_ERF },
    { "Exp", 1, FLOATS, "X", lower_unary, .function = FN_EXP },
    { "Floor", 1, FLOATS, "X", lower_unary, .function = FN_FLOOR },
    { "Log", 1, FLOATS, "X", lower_unary, .function = FN_LOG },
    { "Neg", 1, FLOATS | SIGNED, "X", lower_unary, .function = FN_NEG },
    { "Not", 1, BOOLS, "X", lower_unary, .function = FN_NOT },
    { "Round", 11, FLOATS, "X", lower_unary, .function = FN_ROUND },
    { "Sigmoid", 1, FLOATS, "X", lower_unary, .function = FN_SIGMOID },
    { "Sin", 7, FLOATS, "X", lower_unary, .function = FN_SIN },
    { "Sinh", 9, FLOATS, "X", lower_unary, .function = FN_SINH },
    { "Sqrt", 1, FLOATS, "X", lower_unary, .function = FN_SQRT },
    { "Tan", 7, FLOATS, "X", lower_unary, .function = FN_TAN },
    { "Tanh", 1, FLOATS, "X", lower_unary, .function = FN_TANH },
    { "IsInf", 10, ANY_FLOATS, "X", lower_is_inf, .attrs = "detect_negative? detect_positive?" },
    { "IsNaN", 9, ANY_FLOATS, "X", .lower = lower_is_nan },
    { "Reciprocal", 1, FLOATS, "X", .lower = lower_reciprocal },
    { "Sign", 9, NUMBERS, "X", .lower = lower_sign },

    { "Add", 1, NUMBERS, "A B", lower_binary, EARLY_BROADCAST, .function = FN_ADD },
    { "Div", 1, NUMBERS, "A B", lower_binary, EARLY_BROADCAST, .function = FN_DIV },
    { "Mul", 1, NUMBERS, "A B", lower_binary, EARLY_BROADCAST, .function = FN_MUL },
    { "Sub", 1, NUMBERS, "A B", lower_binary, EARLY_BROADCAST, .function = FN_SUB },
    { "Mod", 10, NUMBERS, "A B", lower_mod, .attrs = "fmod?" },
    { "Pow", 1, WIDE_NUMBERS, "X Y:number", lower_pow, .attrs = EARLY_BROADCAST },

    { "And", 1, BOOLS, "A B", lower_binary, EARLY_BROADCAST, .function = FN_AND },
    { "Or", 1, BOOLS, "A B", lower_binary, EARLY_BROADCAST, .function = FN_OR },
    { "Xor", 1, BOOLS, "A B", lower_binary, EARLY_BROADCAST, .function = FN_XOR },
    { "BitwiseAnd", 18, INTEGERS, "A B", lower_binary, .function = FN_AND },
    { "BitwiseOr", 18, INTEGERS, "A B", lower_binary, .function = FN_OR },
    { "BitwiseXor", 18, INTEGERS, "A B", lower_binary, .function = FN_XOR },
    { "BitShift", 11, UNSIGNED, "X Y", lower_bit_shift, .attrs = "direction" },

    { "Equal", 1, MODEL_TYPES, "A B", lower_equal, EARLY_BROADCAST, .function = FN_EQUAL },
    { "Greater", 1, NUMBERS, "A B", lower_swapped, EARLY_BROADCAST, .function = FN_LESS },
    { "GreaterOrEqual", 12, NUMBERS, "A B", lower_swapped, .function = FN_LESS_EQUAL },
    { "Less", 1, NUMBERS, "A B", lower_binary, EARLY_BROADCAST, .function = FN_LESS },
    { "LessOrEqual", 12, NUMBERS, "A B", lower_binary, .function = FN_LESS_EQUAL },

    { "Max", 1, NUMBERS, "data*", lower_variadic, .function = FN_MAX },
    { "Mean", 1, FLOATS, "data*", lower_mean, .function = FN_ADD },
    { "Min", 1, NUMBERS, "data*", lower_variadic, .function = FN_MIN },
    { "Sum", 1, FLOATS, "data*", lower_variadic, .function = FN_ADD },

    { "Clip", 1, NUMBERS, "input min?@11.. max?@11..", lower_clip, .attrs = "min?@..10 max?@..10" },
    { "Where", 9, ALL_TYPES, "condition:bool X Y", lower_where, .keeps_halves = true },
    { 0 },
};
