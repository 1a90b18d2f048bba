/* The code of the package that the runtime's tests load, written by hand against the ABI.
 *
 *   y = x * weights + BIAS      picked = y[index]
 *
 * Values pass through scratch and the arena so that a run touches every part of its frame.
 */
#include "om2_abi.h"

#ifndef BIAS
#define BIAS 0
#endif

enum { ELEMENTS = 6 };

static void scale(const void *arguments, int64_t begin, int64_t end, void *scratch)
{
    const Om2Frame *frame = arguments;
    const float *x = frame->inputs[0];
    const float *weights = frame->weights;
    float *scaled = frame->arena;
    volatile float *product = scratch;
    for (int64_t i = begin; i < end; i++) {
        *product = x[i] * weights[i];
        scaled[i] = *product + BIAS;
    }
}

__attribute__((visibility("default"))) Om2Outcome om2_model_run(const Om2Services *services,
                                                                const Om2Frame *frame)
{
    /* An outcome that no test expects. */
    if (((uintptr_t)frame->weights | (uintptr_t)frame->arena | (uintptr_t)frame->scratch) %
        OM2_ALIGNMENT)
        return (Om2Outcome){ OM2_FAULT_DIVISION, 0 };

    services->parallel(services->self, scale, frame, ELEMENTS);

    int64_t index = *(const int64_t *)frame->inputs[1];
    if (index < 0 || index >= ELEMENTS)
        return (Om2Outcome){ OM2_FAULT_INDEX, 1 };
    const float *scaled = frame->arena;
    float *y = frame->outputs[0];
    for (int i = 0; i < ELEMENTS; i++)
        y[i] = scaled[i];
    *(float *)frame->outputs[1] = scaled[index];
    return (Om2Outcome){ OM2_FAULT_NONE, 0 };
}
