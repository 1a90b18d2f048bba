/* The layout in which a product reads its right operand: [batch..., panels, depth, panel width].
 *
 * Packing is said in primitives. Weights are therefore packed by the evaluator as they are written
 * out, and a run-time matrix by the stage that makes it, with no code for either.
 */
#ifndef BACKEND_PACKING_H
#define BACKEND_PACKING_H

#include "backend/planner.h"

/* The fewest neighbouring terms of a sum that are worth setting up row pointers for. */
enum { MIN_RUN = 16 };

Value *with_unit_axis(Builder *b, Value *x, int position);
/* Pads beneath a transpose, so that the copy runs along memory. A NULL `fill` is 0. */
Value *pad_with(Builder *b, Value *x, Value *fill, int axis, Dim before, Dim after);
/* Takes [..., depth, columns]. */
Value *pack_panels(Planner *planner, Value *matrices, int vectors);
/* These choose a panel width, and replace the node's second operand by its packed form. Or they
 * return a value to take the place of its result. */
Value *pack_matmul(Planner *planner, Node *node);
Value *pack_conv(Planner *planner, Node *node);

/* What a convolution reads outside its input: a third operand, if it has one, or else 0. */
Value *padding_value(Builder *b, const Node *conv);
/* How many successive rows of the result share one right operand. */
Dim matmul_period(const Node *node);
/* The rows in a line of a convolution's output, or 0 if its input has no gaps between lines. */
Dim uneven_line(const Node *product);
/* How a stage computes this anchor, which may be NULL. */
StageKind stage_kind(Planner *planner, const Node *anchor);

static inline bool window_axis_is_padded(const WindowAxis *axis)
{
    return !dim_is(axis->pad_before, 0) || !dim_is(axis->pad_after, 0);
}

/* Such a picture is pooled along its lines, where it lies. Padded lines cannot be. */
static inline bool pool_is_planar(const Node *pool)
{
    const Window *window = &pool->params.window;
    return value_is(pool->in[0], IR_TRANSPOSE) &&
           !window_axis_is_padded(&window->axes[window->rank - 1]);
}

static inline bool window_is_padded(const Window *window)
{
    bool padded = false;
    for (int i = 0; i < window->rank; i++)
        padded |= window_axis_is_padded(&window->axes[i]);
    return padded;
}

#endif
