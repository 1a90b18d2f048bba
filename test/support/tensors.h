/* Small tensors written out by hand, and checks on what the evaluator gives. */
#ifndef TEST_SUPPORT_TENSORS_H
#define TEST_SUPPORT_TENSORS_H

#include "graph/builder.h"

/* "2,3" or "n,4"; "" is rank 0. */
Shape shape_from(const char *dims);
/* A constant of that shape, from its elements separated by spaces. */
Value *constant_from(Builder *b, Om2Type type, const char *dims, const char *elements);
/* Evaluates a constant and compares it with text such as "f32[2,2] 1 2 3 nan". */
void assert_constant(const Value *value, const char *expected);

/* What evaluate_on_samples() makes of an input's symbol: the same for the same first letter. */
Dim sample_size(Dim symbol, void *unused);
/* The graph's outputs for small inputs that depend only on `seed`. Floats are multiples of 1/4, so
 * that most arithmetic on them is exact. */
GPtrArray *evaluate_on_samples(const Graph *graph, guint32 seed);
/* NULL if each pair of elements is equal, both NaN, or within the relative `tolerance`. */
char *describe_difference(const GPtrArray *expected, const GPtrArray *found, double tolerance);

#endif
