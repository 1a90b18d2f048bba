/* A model's inputs and outputs, as the tensors that its code takes and gives.
 *
 * A sequence, an optional or a tensor of strings crosses as the parts of its form. The part that
 * holds the data stays in the value's own position, and the others follow all the values, in order.
 * package/parts.h is the other side.
 */
#ifndef OPS_BOUNDARY_H
#define OPS_BOUNDARY_H

#include "graph/builder.h"

/* Gives b's graph the inputs of `source`, and stores the value that stands for each. */
bool boundary_add_inputs(Builder *b, const Graph *source, Value **values);
bool boundary_add_outputs(Builder *b, const Graph *source, Value *const *values);

#endif
