/* Equations and inequalities between dimensions. */
#ifndef GRAPH_DIM_SOLVE_H
#define GRAPH_DIM_SOLVE_H

#include "graph/dim.h"

typedef struct Solution {
    Dim variable; /* a symbol, quotient, minimum or maximum */
    Dim value;    /* does not mention the variable */
} Solution;

/* Each Solution of zero = 0 that needs no division. */
GArray *dim_solve(Dim zero);
/* Whether `dim` is `factor` times a number or a product. False proves nothing. */
bool dim_is_multiple(Dim dim, Dim factor);
/* An expression that is negative just when `dim` is, without a quotient if one can be undone. */
Dim dim_same_sign(Dim dim);
/* An interval outside which no value of `symbol` makes `dim` 0. */
Interval dim_zeros(Dim dim, Dim symbol);

#endif
