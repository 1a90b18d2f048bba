/* 3x3 convolutions through kernels/winograd.h, as two stages whose rows are squares of outputs.
 *
 * The first transforms the input to [squares, points * channels]. The second multiplies that by
 * the transformed weights, a panel at a time, and transforms the sums back for the epilogue.
 */
#ifndef BACKEND_WINOGRAD_H
#define BACKEND_WINOGRAD_H

#include "backend/stage.h"

/* The operands of the second stage's node. The first's has only the image. */
enum {
    WINOGRAD_POINTS,
    WINOGRAD_PANELS,
    WINOGRAD_IMAGE,
    WINOGRAD_PLAIN_WEIGHTS,
    WINOGRAD_OPERANDS
};

/* The value to use in place of this convolution's, or NULL if the direct one is faster. */
Value *conv_as_winograd(Planner *planner, const Node *conv);

void build_winograd_input(StageBuilder *builder);
/* Returns the convolution's index. */
Shape build_winograd_output(StageBuilder *builder);

#endif
