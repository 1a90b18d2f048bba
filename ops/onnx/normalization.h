/* Normalising by a tensor's own statistics. `epsilon` is the default of that attribute. */
#ifndef OPS_ONNX_NORMALIZATION_H
#define OPS_ONNX_NORMALIZATION_H

#include "ops/call.h"

typedef struct Standardized {
    Value *result, *mean, *inverse_deviation;
} Standardized;

Standardized op_standardize(const Call *op, Value *x, AxisSet axes, double epsilon);
/* By the root mean square alone: the mean counts as 0. */
Standardized op_rescale(const Call *op, Value *x, AxisSet axes, double epsilon);

#endif
