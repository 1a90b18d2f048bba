/* Checks the caller's tensors against a model, and keeps their addresses for its frame. */
#ifndef RUNTIME_BINDINGS_H
#define RUNTIME_BINDINGS_H

#include "package/failure.h"
#include "package/meta.h"

/* Slots number the inputs and then the outputs. */
typedef struct Bindings {
    const ModelMeta *meta;
    void **addresses; /* by slot */
    size_t *order;    /* the slots by address, as of the last check for overlaps */
    bool disjoint;    /* `addresses` passed that check, and need no other until they change */
} Bindings;

/* Needs bindings_clear() even after a failure. */
bool bindings_init(Bindings *bindings, const ModelMeta *meta, Failure *failure);
void bindings_clear(Bindings *bindings);

/* Allocates nothing. */
bool bindings_set(Bindings *bindings, const Om2Tensor *inputs, const Om2Tensor *outputs,
                  Failure *failure);

#endif
