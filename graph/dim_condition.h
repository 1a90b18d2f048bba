/* Conditions on sizes, as people write them. */
#ifndef GRAPH_DIM_CONDITION_H
#define GRAPH_DIM_CONDITION_H

#include "graph/dim.h"

/* Says that `zero` is 0: "wide = broad", "n >= 3", "n = m or n = 1". */
char *dim_condition_text(Dim zero);

#endif
