/* Finds memory for each output once its shape is known, and afterwards tells the caller. */
#ifndef RUNTIME_OUTPUTS_H
#define RUNTIME_OUTPUTS_H

#include "runtime/bindings.h"
#include "runtime/pages.h"

typedef struct Output {
    bool is_known; /* the run has given its shape */
    bool fits;
    size_t bytes;
    int64_t shape[OM2_MAX_RANK];
    /* The context's memory. There are two, so that one run's result can be the next one's input. */
    Pages loans[2];
} Output;

typedef struct Outputs {
    const Bindings *bindings;
    Output *items;
    void **addresses;   /* for the frame */
    Om2Tensor *tensors; /* the caller's, during a run */
} Outputs;

/* Needs outputs_clear() even after a failure. */
bool outputs_init(Outputs *outputs, const Bindings *bindings, Failure *failure);
void outputs_clear(Outputs *outputs);

void outputs_begin(Outputs *outputs, Om2Tensor *tensors);
/* For a static model. True if every output is the caller's, dense, large enough and described
 * already: the addresses are then set, and there will be nothing to deliver. */
bool outputs_adopt(Outputs *outputs);
/* Om2Services.output. `room` may be NULL.
 *
 * An output that is too large for the caller's buffer goes to the context's. The run then learns
 * every shape, so one more attempt is enough; and it may yet start over and need less. */
void *outputs_place(Outputs *outputs, size_t index, const int64_t *shape, int64_t *room,
                    Failure *failure);
/* The same when only shapes are wanted. Nothing may be written at the address. */
void *outputs_note(Outputs *outputs, size_t index, const int64_t *shape, int64_t *room);
bool outputs_all_fit(const Outputs *outputs);

/* Fills in the types, ranks and shapes of the caller's tensors. */
void outputs_describe(const Outputs *outputs);
/* Also hands over the context's memory. Fails if an output did not fit. */
bool outputs_deliver(const Outputs *outputs, Failure *failure);

#endif
