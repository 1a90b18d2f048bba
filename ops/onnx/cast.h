/* The limits of the element types, and casts that keep within them. */
#ifndef OPS_ONNX_CAST_H
#define OPS_ONNX_CAST_H

#include "ops/call.h"

/* Of any float, or a small integer. */
double largest_finite(Om2Type type);
/* Like ir_cast(), but a float that is too large for a small type becomes the largest that fits. */
Value *cast_saturating(Builder *b, Value *x, Om2Type type);

#endif
