/* Operators on small constants, with results worked out from their definitions. */
#ifndef TEST_SUPPORT_EXAMPLES_H
#define TEST_SUPPORT_EXAMPLES_H

#include "graph/graph.h"

/* Tensors are in YAML, where a list of integers is i64 and one with a fraction f32. */
typedef struct Example {
    const char *op;        /* "Gemm", or with other keys of a node: "Gemm, transB: 1" */
    const char *inputs[9]; /* "~" leaves one out */
    const char *outputs[3];
} Example;

/* Lowers the one node, whose inputs are constants named a, b, c, ... An input that starts with
 * "input " is an input of the graph instead. */
Graph *lower_example(const Example *example, GError **error);
/* Compares as tensor_difference() does. */
void assert_example(const Example *example);

#endif
