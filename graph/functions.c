#include "graph/functions.h"

#include <math.h>

#define FUNCTION_ROW(id, name, arity, types, effort) { #name, arity, types, EFFORT_##effort },
static const FunctionInfo functions[] = { SCALAR_FUNCTIONS(FUNCTION_ROW) };

const FunctionInfo *function_info(Function function)
{
    return &functions[function];
}

bool function_from_name(const char *name, Function *function)
{
    for (*function = 0; *function < FUNCTION_COUNT; ++*function) {
        if (strcmp(name, functions[*function].name) == 0)
            return true;
    }
    return false;
}

bool function_is_comparison(Function function)
{
    return function == FN_EQUAL || function == FN_LESS || function == FN_LESS_EQUAL;
}

bool function_goes_by_lanes(Function function)
{
    return functions[function].effort == EFFORT_BY_LANES;
}

bool function_divides_integers(Function function, Om2Type type)
{
    return (function == FN_DIV || function == FN_REM) && type_in(type, INTEGERS);
}

double function_identity(Function function, Om2Type type)
{
    /* Infinities saturate to an integer type's limits. */
    if (function == FN_MAX)
        return type == OM2_BOOL ? 0 : -INFINITY;
    if (function == FN_MIN)
        return INFINITY;
    return function == FN_MUL ? 1 : 0;
}

bool function_can_fault(Function function, Om2Type type)
{
    return function == FN_WRAP_INDEX || function_divides_integers(function, type);
}
