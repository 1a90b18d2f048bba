/* Checks the caller's memory for one run, and decides whose memory each output goes to. */
#ifndef RUNTIME_BINDINGS_H
#define RUNTIME_BINDINGS_H

#include "runtime/regions.h"

typedef enum Placement {
    IN_CALLERS_BUFFER,
    IN_CONTEXT,
    IN_ITS_INPUT, /* a bound cache */
} Placement;

typedef struct Bindings {
    const ModelMeta *meta;
    int *axes;             /* by port, as in Regions: a cache's axis, or NO_AXIS */
    const void **inputs;   /* for the frame */
    Placement *placements; /* by output */
    Regions regions;
} Bindings;

/* Needs bindings_clear() even after a failure. */
bool bindings_init(Bindings *bindings, const ModelMeta *meta, Failure *failure);
void bindings_clear(Bindings *bindings);

/* The inputs have passed bind_shapes(). Sets each cache's room in `sizes`. Allocates nothing. */
bool bindings_set(Bindings *bindings, const Om2Tensor *inputs, const Om2Tensor *outputs,
                  int64_t *sizes, Failure *failure);

#endif
