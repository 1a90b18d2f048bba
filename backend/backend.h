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

/* `inputs` are the model's, as Values whose open dimensions are each one symbol. */
Program *plan_program(const GPtrArray *inputs, const Variant *variants, guint count,
                      const Machine *machine, WeightFormat weight_format, bool is_single_stream,
                      GError **error);
/* The same for one of several targets. Their programs must be freed together. */
Program *plan_sharing_program(Weights *weights, const GPtrArray *inputs, const Variant *variants,
                              guint count, const Machine *machine, WeightFormat weight_format,
                              bool is_single_stream, GError **error);

#endif
