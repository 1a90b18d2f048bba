/* What contexts need of a model, which does not change once it is loaded.
 *
 * It comes from a package (model.c) or is part of the program (built_in/model.c). Each defines the
 * functions below, om2_unload(), om2_attribute() and om2_attribute_name().
 */
#ifndef RUNTIME_MODEL_H
#define RUNTIME_MODEL_H

#include "om2_abi.h"
#include "package/failure.h"
#include "package/meta.h"

struct Om2Model {
    const ModelMeta *meta;
    Om2Entry *entry;
    const void *weights;
    const struct Operators *operators;
};

/* Until the next om2_unload(). */
Om2Model *model_hold(Om2Model *model);

/* `sizes` are the frame's. Not for OM2_FAULT_SERVICE, which the service itself explains. */
void model_explain_fault(const Om2Model *model, Om2Outcome outcome, const int64_t *sizes,
                         Failure *failure);

#endif
