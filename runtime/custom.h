/* Serves a context's custom tasks. */
#ifndef RUNTIME_CUSTOM_H
#define RUNTIME_CUSTOM_H

#include "om2_abi.h"
#include "package/failure.h"

typedef struct Operators Operators;

/* `services` lends its threads to kernels, and `failure` takes the errors of later runs too. The
 * three must outlive it. NULL if memory runs out. */
Om2CustomServices *custom_services_new(const Operators *operators, const Om2Services *services,
                                       Failure *failure);
/* Both accept NULL. */
void custom_services_free(Om2CustomServices *services);
Om2CustomCounts custom_counts(const Om2CustomServices *services);

#endif
