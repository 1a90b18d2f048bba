/* The scalar functions on expressions, wherever they give what the functions of numbers would. */
#ifndef GRAPH_SIZE_ARITHMETIC_H
#define GRAPH_SIZE_ARITHMETIC_H

#include "graph/graph.h"

/* An integer, a bool (0 or 1) or a float, as a fraction. */
typedef struct Quantity {
    Dim numerator;
    /* Positive. Unless it is a power of two, the float has been rounded, and then it is good only
     * for rounding to a whole number. */
    int64_t denominator;
} Quantity;

static inline Quantity whole(Dim dim)
{
    return (Quantity){ dim, 1 };
}

/* False unless the number is a short binary fraction. */
bool quantity_of_float(double number, Quantity *quantity);

/* Relies on the graph's guards. `type` is the result's. A result that is a float holds only while
 * its numerator has no more bits than the type keeps, which is for the caller to ensure. So is a
 * divisor other than 0. */
bool apply_to_quantities(const Graph *graph, Function function, Om2Type type, const Quantity *x,
                         Quantity *result);

#endif
