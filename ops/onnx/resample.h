/* Resampling one axis of a tensor: gathers, and their weighted sum. */
#ifndef OPS_ONNX_RESAMPLE_H
#define OPS_ONNX_RESAMPLE_H

#include "graph/builder.h"

typedef enum Interpolation { NEAREST, LINEAR, CUBIC } Interpolation;
typedef enum Rounding { HALF_DOWN, HALF_UP, DOWN, UP } Rounding;

typedef struct Filter {
    Interpolation interpolation;
    Rounding rounding; /* for NEAREST */
    double cubic_a;
    Value *stretch;        /* a scalar: 1, or more to antialias */
    bool excludes_outside; /* otherwise the edge repeats */
} Filter;

/* Element i along `axis` is `x` at the fractional position coordinates[i]. */
Value *resample_axis(Builder *b, Value *x, int axis, const Filter *filter, Value *coordinates);

#endif
