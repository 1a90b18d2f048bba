/* Comparisons that hold for every value of the symbols. False proves nothing. */
#ifndef GRAPH_DIM_PROVE_H
#define GRAPH_DIM_PROVE_H

#include "graph/dim.h"

bool dim_surely_at_least(Dim x, Dim least);
bool dim_surely_less(Dim x, Dim y);
bool dim_surely_equal(Dim x, Dim y);
bool dim_surely_differ(Dim x, Dim y);

Dim dim_abs(Dim dim);

#endif
