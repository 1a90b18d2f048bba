/* Keeps symbolic sizes simple where they depend on a comparison.
 *
 * The first variant of a model assumes the usual outcome, by a guard. The variant that
 * broadcasts_either_way assumes nothing, so it serves the inputs that break such a guard.
 */
#ifndef OPS_SIZES_H
#define OPS_SIZES_H

#include "graph/builder.h"

#define ANY_SIZE ((Interval){ 0, INT64_MAX })

/* dim_min() and dim_max(), after trying to prove which it is. */
Dim smaller_dim(Dim x, Dim y);
Dim larger_dim(Dim x, Dim y);

/* The value of `dim` when each symbol is large, as far as its range allows. */
int64_t usual_value(Dim dim);
/* Whether x >= least is proved, or follows from a guard that b's graph has. */
bool known_at_least(const Builder *b, Dim x, Dim least);
/* Whether that is known, or is usual and has now been assumed. */
bool assume_at_least(Builder *b, Dim x, Dim least);

#endif
