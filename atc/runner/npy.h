/* NumPy's .npy format. NumPy has no bfloat16; ml_dtypes saves one as two opaque bytes ("V2"), and
 * so do we. */
#ifndef ATC_RUNNER_NPY_H
#define ATC_RUNNER_NPY_H

#include "graph/tensor.h"

/* Dense. NumPy saves the types that it lacks as bare bytes, which are taken to be `likely`. */
Tensor *npy_parse(GBytes *file, Om2Type likely, GError **error);

/* The whole file, for a dense tensor. Fails on a string that is not UTF-8. */
GString *npy_print(const Tensor *tensor, GError **error);

#endif
