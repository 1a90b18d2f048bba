#include "ops/onnx/numerals.h"

#include "ops/compose.h"
#include "ops/operands.h"
#include "ops/text/patterns.h"

/* The widest type of a kind, and its routines. */
typedef struct Numerals {
    Om2Type type;
    TextRoutine print, parse;
} Numerals;

static Numerals numerals_for(Om2Type type, TypeSet integers)
{
    if (type == OM2_U64)
        return (Numerals){ OM2_U64, TEXT_PRINT_U64, TEXT_PARSE_U64 };
    return type_in(type, integers) ? (Numerals){ OM2_I64, TEXT_PRINT_I64, TEXT_PARSE_I64 }
                                   : (Numerals){ OM2_F64, TEXT_PRINT_F64, TEXT_PARSE_F64 };
}

/* Numerals are short, so each gets the same room, and the run need not measure them. */
Value *strings_from_numbers(Builder *b, Value *x)
{
    Numerals numerals = numerals_for(x->type, INTEGERS | BOOLS);
    Value *numbers = merge_axes(b, ir_cast(b, x, numerals.type), 0, x->shape.rank);
    Value *rows = ir_text(b, numerals.print, &numbers);
    Value *starts = ir_mul(b, ir_iota(b, size_of(rows, 0)), ir_dim(b, size_of(rows, 1)));
    return strings_at(b, ir_reshape(b, starts, &x->shape), merge_axes(b, rows, 0, 2));
}

Value *op_parse_numbers(const Call *op, const Value *text, Om2Type type)
{
    static const char integer[] = "\\s*[-+]?\\d+(\\.\\d*)?\\s*",
                      real[] = "\\s*[-+]?((\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d+)?|"
                               "[iI][nN][fF]([iI][nN][iI][tT][yY])?|[nN][aA][nN])\\s*";
    Builder *b = op->b;
    bool is_integer = type_in(type, INTEGERS);
    op_require(op, all_true(b, op_full_match(op, text, is_integer ? integer : real)),
               is_integer ? "each string must be an integer" : "each string must be a number");
    TextRoutine parse = numerals_for(type, INTEGERS).parse;
    return ir_cast(b, ir_text(b, parse, (Value *[]){ STRING_PARTS(text) }), type);
}
