/* The evaluator, behind the same inputs and outputs as a package. */
#ifndef ATC_RUNNER_REFERENCE_H
#define ATC_RUNNER_REFERENCE_H

#include "atc/runner/runner.h"
#include "package/parts.h"

typedef struct Reference {
    Om2Tensor *outputs; /* views of the rest */
    Parts parts;
    GPtrArray *tensors;
} Reference;

void reference_clear(Reference *reference);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reference, reference_clear)

/* `graph` is the lowered model that `meta` describes, and `meta` must outlast the result. */
bool reference_run(Reference *reference, const Graph *graph, const ModelMeta *meta,
                   const Om2Tensor *inputs, GError **error);

#endif
