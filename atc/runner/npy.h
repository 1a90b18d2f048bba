/* NumPy's .npy format. NumPy has no bfloat16; ml_dtypes saves one as two opaque bytes ("V2"), and
 * so do we. */
#ifndef ATC_RUNNER_NPY_H
#define ATC_RUNNER_NPY_H

#include "graph/tensor.h"

/* Dense. NumPy saves the types that it lacks as bare bytes, which are taken to be `likely`. */
Tensor *npy_parse(GBytes *file, Om2Type likely, GError **error);

/* Takes a dense tensor, and fails on a string that is not UTF-8. The error has no path. */
bool npy_write(const char *path, const Tensor *tensor, GError **error);
/* The same for the elements alone, which may not be strings. */
bool raw_write(const char *path, const Tensor *tensor, GError **error);

#endif
