#include "graph/size_arithmetic.h"

#include "graph/guards.h"

#include <math.h>

enum { MAX_DENOMINATOR = 1 << 20, MAX_CHOICE_COST = 16 };

bool quantity_of_float(double number, Quantity *quantity)
{
    for (int64_t scale = 1; scale <= MAX_DENOMINATOR && fabs(number) < INT32_MAX; scale *= 2) {
        double scaled = number * (double)scale;
        if (scaled == floor(scaled)) {
            *quantity = (Quantity){ dim_of((int64_t)scaled), scale };
            return true;
        }
    }
    return false;
}

/* Whether its denominator is no power of two. */
static bool is_rounded(Quantity x)
{
    return (x.denominator & (x.denominator - 1)) != 0;
}

static Dim scaled(Dim x, int64_t scale)
{
    return dim_mul(x, dim_of(scale));
}

static bool knows_less(const Graph *graph, Dim x, Dim y)
{
    return graph_knows_at_least(graph, y, dim_add(x, dim_of(1)));
}

/* 1 if x < y, and otherwise 0. */
static Dim is_less(const Graph *graph, Dim x, Dim y)
{
    if (knows_less(graph, x, y) || graph_knows_at_least(graph, x, y))
        return dim_of(knows_less(graph, x, y));
    return dim_min(dim_max(dim_sub(y, x), dim_of(0)), dim_of(1));
}

static Dim differs(const Graph *graph, Dim x, Dim y)
{
    return dim_max(is_less(graph, x, y), is_less(graph, y, x));
}

static Dim opposite(Dim truth)
{
    return dim_sub(dim_of(1), truth);
}

static Dim larger(const Graph *graph, Dim x, Dim y)
{
    return graph_knows_at_least(graph, x, y)   ? x
           : graph_knows_at_least(graph, y, x) ? y
                                               : dim_max(x, y);
}

static Dim smaller(const Graph *graph, Dim x, Dim y)
{
    return graph_knows_at_least(graph, y, x)   ? x
           : graph_knows_at_least(graph, x, y) ? y
                                               : dim_min(x, y);
}

/* Rounds toward zero. `divisor` is positive. */
static Dim truncated(const Graph *graph, Dim x, Dim divisor)
{
    if (dim_is(divisor, 1))
        return x;
    Dim zero = dim_of(0);
    return dim_sub(dim_div(larger(graph, x, zero), divisor),
                   dim_div(larger(graph, dim_negate(x), zero), divisor));
}

static bool divide_integers(const Graph *graph, Function function, Dim x, Dim y, Dim *result)
{
    bool is_negative = knows_less(graph, y, dim_of(0));
    if (dim_is(y, 0) || !(is_negative || graph_knows_at_least(graph, y, dim_of(0))))
        return false;
    Dim quotient =
        is_negative ? dim_negate(truncated(graph, x, dim_negate(y))) : truncated(graph, x, y);
    *result = function == FN_DIV ? quotient : dim_sub(x, dim_mul(quotient, y));
    return true;
}

static bool divide_floats(Quantity x, Quantity y, Quantity *result)
{
    int64_t divisor = y.numerator.constant;
    if (!dim_is_static(y.numerator) || divisor == 0 || ABS(divisor) > MAX_DENOMINATOR)
        return false;
    *result = (Quantity){ scaled(x.numerator, divisor < 0 ? -y.denominator : y.denominator),
                          x.denominator * ABS(divisor) };
    return true;
}

/* The functions whose result is a bool. `x` and `y` are numerators over one denominator. */
static bool apply_for_bool(const Graph *graph, Function function, Dim x, Dim y, Dim *result)
{
    switch (function) {
    case FN_COPY:
    case FN_CAST:
    case FN_XOR:
        *result = differs(graph, x, y);
        return true;
    case FN_NOT:
    case FN_EQUAL:
        *result = opposite(differs(graph, x, y));
        return true;
    case FN_AND:
    case FN_MIN:
        *result = smaller(graph, x, y);
        return true;
    case FN_OR:
    case FN_MAX:
        *result = larger(graph, x, y);
        return true;
    case FN_LESS:
        *result = is_less(graph, x, y);
        return true;
    case FN_LESS_EQUAL:
        *result = opposite(is_less(graph, y, x));
        return true;
    default:
        return false;
    }
}

static bool round_to_whole(const Graph *graph, Function function, Om2Type type, Quantity x,
                           Quantity *result)
{
    Dim divisor = dim_of(x.denominator);
    if (function == FN_FLOOR)
        *result = whole(dim_div(x.numerator, divisor));
    else if (function == FN_CEIL)
        *result = whole(dim_ceil_div(x.numerator, divisor));
    else if (function == FN_CAST && type_in(type, INTEGERS))
        *result = whole(truncated(graph, x.numerator, divisor));
    else
        return false;
    return true;
}

static bool choose(const Graph *graph, Dim condition, Quantity x, Quantity y, Quantity *result)
{
    /* where(x < y, x, y) is min(x, y), and so on: a form that the prover can use. */
    Dim p = x.numerator, q = y.numerator;
    bool takes_least = dim_equal(condition, is_less(graph, p, q)) ||
                       dim_equal(condition, opposite(is_less(graph, q, p)));
    bool takes_most = dim_equal(condition, is_less(graph, q, p)) ||
                      dim_equal(condition, opposite(is_less(graph, p, q)));
    if (takes_least || takes_most) {
        *result =
            (Quantity){ takes_least ? smaller(graph, p, q) : larger(graph, p, q), x.denominator };
        return x.denominator == y.denominator;
    }
    Dim change = dim_mul(condition, dim_sub(p, q));
    *result = (Quantity){ dim_add(q, change), x.denominator };
    return x.denominator == y.denominator && dim_cost(result->numerator) <= MAX_CHOICE_COST;
}

/* Only the operands that the function takes are set in `x`; the others are a whole 0. */
static bool apply(const Graph *graph, Function function, Om2Type type, const Quantity *x,
                  Quantity *result)
{
    if (round_to_whole(graph, function, type, x[0], result))
        return true;
    if (is_rounded(x[0]) || is_rounded(x[1]))
        return false;
    if (function == FN_WHERE)
        return choose(graph, x[0].numerator, x[1], x[2], result);

    int64_t common = MAX(x[0].denominator, x[1].denominator);
    Dim p = scaled(x[0].numerator, common / x[0].denominator);
    Dim q = scaled(x[1].numerator, common / x[1].denominator);
    *result = (Quantity){ p, type == OM2_BOOL ? 1 : common };
    if (type == OM2_BOOL)
        return apply_for_bool(graph, function, p, q, &result->numerator) &&
               dim_cost(result->numerator) <= MAX(MAX_CHOICE_COST, dim_cost(p));
    if (function == FN_DIV && type_in(type, FLOATS))
        return divide_floats(x[0], x[1], result);
    if (function_divides_integers(function, type))
        return divide_integers(graph, function, p, q, &result->numerator);

    if (function == FN_ADD || function == FN_SUB)
        result->numerator = function == FN_ADD ? dim_add(p, q) : dim_sub(p, q);
    else if (function == FN_MAX || function == FN_MIN)
        result->numerator = function == FN_MAX ? larger(graph, p, q) : smaller(graph, p, q);
    else if (function == FN_MUL)
        *result = (Quantity){ dim_mul(x[0].numerator, x[1].numerator),
                              x[0].denominator * x[1].denominator };
    else if (function == FN_NEG || function == FN_ABS)
        result->numerator = function == FN_NEG ? dim_negate(p) : larger(graph, p, dim_negate(p));
    else
        return function == FN_COPY || function == FN_CAST;
    return true;
}

/* Expressions neither wrap nor saturate, so they stand only for results that do not. A symbolic
 * size is taken to fit in 32 bits, as a model that casts it so must assume. */
static bool fits(Om2Type type, Dim dim)
{
    int bits = 8 * (int)om2_type_size(type);
    int64_t limit = bits < 64 ? (int64_t)1 << (bits - type_in(type, SIGNED)) : INT64_MAX;
    Interval range = dim_range(dim);
    if (bits >= 32)
        range = (Interval){ type_in(type, SIGNED) ? dim.constant : range.low, dim.constant };
    return range.high < limit && range.low > (type_in(type, SIGNED) ? -limit : -1);
}

bool apply_to_quantities(const Graph *graph, Function function, Om2Type type, const Quantity *x,
                         Quantity *result)
{
    return !type_in(type, HALF_FLOATS | SMALL_TYPES) && apply(graph, function, type, x, result) &&
           result->denominator <= MAX_DENOMINATOR &&
           (!type_in(type, INTEGERS) || fits(type, result->numerator));
}
