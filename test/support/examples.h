/* Operators on small constants, with results worked out from their definitions. */
#ifndef TEST_SUPPORT_EXAMPLES_H
#define TEST_SUPPORT_EXAMPLES_H

#include "graph/graph.h"

/* Tensors are in YAML, where a list of integers is i64 and one with a fraction f32. */
typedef struct Example {
    /* "Gemm", or with other keys of a node: "Gemm, transB: 1". Or else whole nodes, each on a line
     * that starts with "- ", which give y0, y1, ... */
    const char *op;
    const char *inputs[18]; /* "~" leaves one out */
    const char *outputs[4];
} Example;

/* Lowers the one node, whose inputs are constants named a, b, c, ... An input that starts with
 * "input " is an input of the graph instead. */
Graph *lower_example(const Example *example, GError **error);

typedef enum Feeding {
    ALL_CONSTANT,
    ALL_FED,        /* as inputs of the graph */
    FIRST_SYMBOLIC, /* only the first is fed, and each of its dimensions is a symbol */
} Feeding;

/* The outputs, as evaluate_graph() gives them. */
GPtrArray *run_example(const Example *example, Feeding feeding, GError **error);
/* Compares as tensor_difference() does. */
void assert_example(const Example *example, Feeding feeding);

#endif
