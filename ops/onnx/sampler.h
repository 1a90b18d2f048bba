/* Weighted sums of the pixels around positions that arrive at run time. */
#ifndef OPS_ONNX_SAMPLER_H
#define OPS_ONNX_SAMPLER_H

#include "ops/onnx/resample.h"

typedef enum Border { ZEROS, CLAMPED, REFLECTED } Border;

typedef struct Sampling {
    Interpolation interpolation;
    Border border;
    bool aligns_corners; /* reflects at the centres of the outer pixels, and not at their edges */
} Sampling;

/* From x[batch, channels, spatial...] to [batch, points..., channels]. There are `coordinates` for
 * each spatial axis, in pixels: [batch, points..., 1]. */
Value *sample_pixels(Builder *b, Value *x, Sampling sampling, Value *const *coordinates);

#endif
