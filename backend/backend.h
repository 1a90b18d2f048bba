/* Graph to Program. */
#ifndef BACKEND_BACKEND_H
#define BACKEND_BACKEND_H

#include "backend/weights.h"

/* One way to compute a model. A run takes the first variant whose inputs have its shapes and whose
 * assumptions hold. */
typedef struct Variant {
    const char *name; /* "" if it is the plain one */
    Graph *graph;     /* sorted primitives */
    bool is_gear;     /* its inputs fix dimensions that the model leaves open */
} Variant;

typedef struct PlanOptions {
    const Machine *machine;
    WeightFormat weight_format;
    bool is_single_stream;
} PlanOptions;

/* `inputs` are the model's, as Values whose open dimensions are each one symbol. The programs of
 * several targets may share `weights`, and must then be freed together. */
Program *plan_program(Weights *weights, const GPtrArray *inputs, const Variant *variants,
                      guint count, const PlanOptions *options, GError **error);
/* The same for one variant and one target. */
Program *plan_graph(const GPtrArray *inputs, Graph *graph, const PlanOptions *options,
                    GError **error);

#endif
