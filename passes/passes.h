/* The passes over primitives. passes/pipeline.c gives their order.
 *
 * Each changes a sorted graph in place, and leaves it sorted and without dead nodes. Results stay
 * the same, for NaN, infinities and signed zeros too, apart from the rounding that a pass names.
 */
#ifndef PASSES_PASSES_H
#define PASSES_PASSES_H

#include "passes/rewrite.h"

typedef bool Pass(Graph *graph, GError **error);

/* Gives one spelling to sizes that guards make equal. */
Pass unify_sizes;
/* Computes small constants and arithmetic on shapes. Fails on a fault, naming the node. */
Pass fold_constants;
/* Makes one node of all that compute the same thing, and of equal small constants. */
Pass merge_duplicates;
/* Applies identities of arithmetic, views and empty tensors, and folds what they expose. */
Pass simplify;
/* Multiplies instead of dividing by a constant, where an error of one ulp stays that small. */
Pass multiply_by_reciprocals;
/* Moves transposes toward the outputs, so that those around convolutions meet and cancel. */
Pass sink_transposes;
/* Takes the sums of quantised products in integers, and scales them in one step. Results round
 * differently afterwards. */
Pass multiply_integers;
/* Moves constant scales into weights, merges biases, and moves zero padding into windows. Sums
 * round differently afterwards. */
Pass fold_into_products;

/* Runs a pass on the bodies of the graph's nodes, and then on the graph. */
bool apply_pass(Pass *pass, Graph *graph, GError **error);

/* The rules of simplify(), which other passes run beside their own to tidy what they make. */
extern const Rule folding_rules[], degenerate_rules[], arithmetic_rules[], view_rules[];
#define SIMPLIFYING_RULES folding_rules, degenerate_rules, arithmetic_rules, view_rules

/* Whether only the run can tell along which axes a broadcast node repeats its operand. */
bool repeats_either_way(const Node *broadcast);

/* The dense contents of a constant that is small enough for a rule to look through, or NULL. */
Tensor *peek_constant(const Value *value);

#endif
