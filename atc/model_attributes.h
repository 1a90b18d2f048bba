/* What programs are told about a model, beyond its ports. docs/package.md lists the attributes. */
#ifndef ATC_MODEL_ATTRIBUTES_H
#define ATC_MODEL_ATTRIBUTES_H

#include "atc/aipp.h"
#include "atc/job.h"

/* Appends "name=value" strings. `source` has the interface that the flags gave it. */
void add_model_attributes(GPtrArray *attributes, const Job *job, const Graph *source,
                          const Aipp *aipp);

#endif
