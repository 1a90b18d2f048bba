/* The size to which open sizes broadcast, where any of them may turn out to be 1. */
#ifndef GRAPH_JOINS_H
#define GRAPH_JOINS_H

#include "graph/builder.h"

/* Right if each is that size or 1, which is for the caller to guard. */
Dim join_sizes(Builder *b, Dim x, Dim y);

#endif
