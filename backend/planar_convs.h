/* Convolutions that are quicker on a picture's planes than on its pixels. */
#ifndef BACKEND_PLANAR_CONVS_H
#define BACKEND_PLANAR_CONVS_H

#include "backend/planner.h"

/* Marks a convolution whose result `transpose` turns back into planes. */
Value *note_planar_result(Planner *planner, Node *transpose);
/* Has a depthwise convolution run along the lines of its planes, if its channels are too few for a
 * vector, or its taps too few to pay for transposing both ways. */
bool make_planar(Planner *planner, Node *node);
/* A rewrite: from planes to planes, with fewer terms than filters, it is the product of the filters
 * and the picture, unfolded to a plane for each term. Nothing is then transposed. */
Value *multiply_planes(Planner *planner, Node *node);

#endif
