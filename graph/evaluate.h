/* The evaluator: what primitives mean, in plain loops.
 *
 * It folds constants and is the oracle for generated code, whose scalar functions it shares. Sums
 * of floats are taken in double precision. It fails on a fault or a broken guard (naming the node)
 * and when memory runs out.
 */
#ifndef GRAPH_EVALUATE_H
#define GRAPH_EVALUATE_H

#include "graph/graph.h"

/* Runs a sorted graph of primitives, binding its symbols from the inputs' shapes. Returns its
 * outputs: dense Tensors, owned by the array. */
GPtrArray *evaluate_graph(const Graph *graph, const Tensor *const *inputs, GError **error);

/* The contents of a value that is_constant, perhaps strided.
 *
 * A large constant stays a recipe over the model's own tensors until it is asked for here: views
 * cost nothing, and intermediate results are dropped as soon as they have been used. Changes
 * nothing, so several threads may evaluate at once. */
Tensor *evaluate_constant(const Value *value, GError **error);

/* The elements of an integer value of at most MAX_RANK elements, as expressions: it sees through
 * the arithmetic that models do on shapes. False if they depend on data. */
bool evaluate_dims(const Value *value, Shape *elements);

/* Whether `value` is a constant whose elements are all one number, found without evaluating
 * anything large. False for an integer that a double might not hold. */
bool value_is_uniform(const Value *value, double *number);

/* Sets is_constant, contents and elements of a primitive's results from those of its operands, in
 * bounded time. The builder calls it, and so must whoever changes a node's operands. */
void node_update_facts(const Graph *graph, Node *node);

#endif
