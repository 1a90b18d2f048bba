/* From a model's source graph to the optimised graphs that are compiled for it. */
#ifndef ATC_VARIANTS_H
#define ATC_VARIANTS_H

#include "atc/job.h"
#include "backend/backend.h"

/* Applies --input_shape and --input_shape_range. `open` is as for apply_input_shapes(). */
bool shape_source(const Job *job, Graph *source, GArray *open, GError **error);

/* Returns an array of Variant, which owns them: one for each gear; or else one, and a second if
 * the first had to assume that open dimensions are equal. Leaves the source's inputs with the
 * shapes that callers see. Writes the check report if the job is a check, or the model is
 * unsupported. `attributes` is NULL, or as for add_model_attributes(). */
GArray *optimise_variants(const Job *job, Graph *source, GPtrArray *attributes, GError **error);

#endif
