/* Conditions on sizes, as people write them: guards keep each as one expression that must be 0. */
#ifndef GRAPH_DIM_CONDITION_H
#define GRAPH_DIM_CONDITION_H

#include "graph/dim.h"

/* Says that `zero` is 0: "wide = broad", "n >= 3", "n = m or n = 1". */
char *dim_condition_text(Dim zero);
/* The same as a C expression, written as dim_to_c() would. */
char *dim_condition_to_c(Dim zero);

#endif
