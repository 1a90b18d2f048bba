/* The scalar functions that elementwise, reduce, scan, pool and scatter primitives apply.
 *
 * kernels/scalar.h defines each as TYPE_NAME (f32_add, i64_div), and a cast as TO_from_FROM
 * (u8_from_f32), for the evaluator and generated code alike.
 */
#ifndef GRAPH_FUNCTIONS_H
#define GRAPH_FUNCTIONS_H

#include "graph/types.h"
#include "kernels/math_functions.h"

/* Each set in the table has a name, by which graph/each_type.h lists its members. */
enum {
    COMPUTABLE = FULL_FLOATS | INTEGERS,
    COMPUTABLE_OR_BOOL = COMPUTABLE | BOOLS,
    INTEGER_OR_BOOL = INTEGERS | BOOLS,
    ONLY_I64 = TYPE_BIT(OM2_I64),
};

/* What a function takes on a vector of f32. kernels/ has each as vf32_NAME too, except that one
 * that goes BY_LANES needs only its scalar form. */
typedef enum Effort {
    EFFORT_SIMPLE,
    EFFORT_QUOTIENT,
    EFFORT_SHORT_SERIES,
    EFFORT_LONG_SERIES,
    EFFORT_BY_LANES,
} Effort;

/* Identifier, name, operands, their types, and the effort. All operands have one type, and so has
 * the result, but comparisons give bool, `where` takes a bool first and `cast` gives any type. */
#define SCALAR_FUNCTIONS(X)                                                                    \
    X(COPY, copy, 1, ALL_TYPES, SIMPLE)                                                        \
    X(CAST, cast, 1, ALL_TYPES, SIMPLE)                                                        \
    X(NEG, neg, 1, COMPUTABLE, SIMPLE)                                                         \
    X(ABS, abs, 1, COMPUTABLE, SIMPLE)                                                         \
    X(FLOOR, floor, 1, FULL_FLOATS, SIMPLE)                                                    \
    X(CEIL, ceil, 1, FULL_FLOATS, SIMPLE)                                                      \
    X(ROUND, round, 1, FULL_FLOATS, SIMPLE) /* ties to even */                                 \
    X(SQRT, sqrt, 1, FULL_FLOATS, QUOTIENT)                                                    \
    X(EXP, exp, 1, FULL_FLOATS, SHORT_SERIES)                                                  \
    X(LOG, log, 1, FULL_FLOATS, SHORT_SERIES)                                                  \
    X(SIGMOID, sigmoid, 1, FULL_FLOATS, SHORT_SERIES)                                          \
    X(TANH, tanh, 1, FULL_FLOATS, SHORT_SERIES)                                                \
    X(SIN, sin, 1, FULL_FLOATS, LONG_SERIES)                                                   \
    X(COS, cos, 1, FULL_FLOATS, LONG_SERIES)                                                   \
    MATH_FUNCTIONS(X)                                                                          \
    X(NOT, not, 1, INTEGER_OR_BOOL, SIMPLE)                                                    \
    X(ADD, add, 2, COMPUTABLE, SIMPLE) /* integers wrap around */                              \
    X(SUB, sub, 2, COMPUTABLE, SIMPLE)                                                         \
    X(MUL, mul, 2, COMPUTABLE, SIMPLE)                                                         \
    X(DIV, div, 2, COMPUTABLE, QUOTIENT) /* integers truncate */                               \
    X(REM, rem, 2, COMPUTABLE, BY_LANES) /* has the dividend's sign */                         \
    X(POW, pow, 2, COMPUTABLE, BY_LANES)                                                       \
    X(MAX, max, 2, COMPUTABLE_OR_BOOL, SIMPLE) /* NaN if either is; the first of two equals */ \
    X(MIN, min, 2, COMPUTABLE_OR_BOOL, SIMPLE)                                                 \
    X(AND, and, 2, INTEGER_OR_BOOL, SIMPLE)                                                    \
    X(OR, or, 2, INTEGER_OR_BOOL, SIMPLE)                                                      \
    X(XOR, xor, 2, INTEGER_OR_BOOL, SIMPLE)                                                    \
    X(SHIFT_LEFT, shift_left, 2, INTEGERS, SIMPLE)                                             \
    X(SHIFT_RIGHT, shift_right, 2, INTEGERS, SIMPLE)                                           \
    X(EQUAL, equal, 2, COMPUTABLE_OR_BOOL, SIMPLE)                                             \
    X(LESS, less, 2, COMPUTABLE, SIMPLE)                                                       \
    X(LESS_EQUAL, less_equal, 2, COMPUTABLE, SIMPLE)                                           \
    X(WRAP_INDEX, wrap_index, 2, ONLY_I64, SIMPLE) /* (i, n): from [-n, n) to [0, n) */        \
    X(WHERE, where, 3, ALL_TYPES, SIMPLE)

#define FUNCTION_ENUMERATOR(id, name, arity, types, effort) FN_##id,
typedef enum Function { SCALAR_FUNCTIONS(FUNCTION_ENUMERATOR) FUNCTION_COUNT } Function;

typedef struct FunctionInfo {
    const char *name;
    int arity;
    TypeSet types;
    Effort effort;
} FunctionInfo;

const FunctionInfo *function_info(Function function);
bool function_from_name(const char *name, Function *function);
bool function_is_comparison(Function function);
bool function_goes_by_lanes(Function function);
bool function_divides_integers(Function function, Om2Type type);
/* What add, mul, max or min gives for no elements, once it is cast to `type`. */
double function_identity(Function function, Om2Type type);
/* Integer div and rem, and wrap_index. Their C functions take a last `int *fault`, in which they
 * store an Om2Fault before they return 0. */
bool function_can_fault(Function function, Om2Type type);

#endif
