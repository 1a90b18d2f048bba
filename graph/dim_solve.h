/* Equations between dimensions. */
#ifndef GRAPH_DIM_SOLVE_H
#define GRAPH_DIM_SOLVE_H

#include "graph/dim.h"

typedef struct Solution {
    Dim variable; /* a symbol, quotient, minimum or maximum */
    Dim value;    /* does not mention the variable */
} Solution;

/* Each Solution of zero = 0 that needs no division. */
GArray *dim_solve(Dim zero);

#endif
