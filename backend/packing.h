/* The layout in which a product reads its right operand: [batch..., panels, depth, panel width].
 *
 * Packing is said in primitives. Weights are therefore packed by the evaluator as they are written
 * out, and a run-time matrix by the stage that makes it, with no code for either. An unpacked
 * product only takes its panel width from here.
 */
#ifndef BACKEND_PACKING_H
#define BACKEND_PACKING_H

#include "backend/planner.h"

/* The fewest neighbouring terms of a sum that are worth setting up row pointers for. */
enum { MIN_RUN = 16 };

Value *with_unit_axis(Builder *b, Value *x, int position);
/* Makes two axes of `axis`: `count` blocks of `size`. */
Value *in_blocks(Builder *b, Value *x, int axis, Dim count, Dim size);
/* Pads beneath a transpose, so that the copy runs along memory. A NULL `fill` is 0. */
Value *pad_with(Builder *b, Value *x, Value *fill, int axis, Dim before, Dim after);
/* Takes [..., depth, columns]. */
Value *pack_panels(Planner *planner, Value *matrices, int vectors);
/* These choose a panel width, and replace the node's second operand by its packed form, unless it
 * `is_unpacked`. Or they return a value to take the place of its result. */
Value *tile_matmul(Planner *planner, Node *node, bool is_unpacked);
Value *tile_conv(Planner *planner, Node *node);

/* Whether the matrices are of f64, with rows short enough for one register. */
bool fits_one_register(const Machine *machine, const Value *matrices);
/* How many successive rows of the result share one right operand. */
Dim matmul_period(const Node *node);

#endif
