/* A context serves one run at a time, so each run that overlaps others gets a lane of its own.
 *
 * The GIL is the only lock, so a fork cannot leave one held. A lane that another thread was using
 * at the fork stays taken in the child, where its context would be unusable.
 */
#ifndef PYTHON_NATIVE_LANES_H
#define PYTHON_NATIVE_LANES_H

#include "python/native/recycling.h"

typedef struct Lane {
    struct Lane *next;
    Om2Context *context;
    bool is_taken;
    const PyObject *options; /* of the run that is in it; only compared */
    Om2Tensor *inputs, *outputs;
    size_t output_count;
    Spares *spares;  /* for each output */
    bool *is_wanted; /* likewise */
} Lane;

/* The first lane in the list that is free, or else a new one. The nth has an nth of the threads,
 * so that many callers do not start a full set each. */
Lane *lane_take(Lane **list, Om2Model *model, int threads);
/* Makes it ready for another run, even if this one was cancelled. */
void lane_release(Lane *lane);
void lanes_free(Lane *list);

#endif
