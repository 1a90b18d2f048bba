/* From a frontend's graph to the optimised primitives that the backend takes. */
#ifndef PASSES_PIPELINE_H
#define PASSES_PIPELINE_H

#include "passes/passes.h"

typedef struct NamedPass {
    const char *name;
    Pass *run;
} NamedPass;

/* What run_passes() runs after lowering, in order. */
extern const NamedPass pipeline[];
extern const size_t pipeline_length;

/* Sees the graph after lowering and after each pass; a name may come more than once. Returning
 * false, with `error` set, stops the pipeline. */
typedef bool PassObserver(const char *pass, const Graph *graph, void *context, GError **error);

/* Lowers and optimises the sorted `source`. The result is a new graph, sorted and verified.
 * `after_each` may be NULL. */
Graph *run_passes(const Graph *source, PassObserver *after_each, void *context, GError **error);

#endif
