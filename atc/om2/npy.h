/* NumPy's .npy format. NumPy has no bfloat16; ml_dtypes saves one as two opaque bytes ("V2"), and
 * so do we. */
#ifndef ATC_OM2_NPY_H
#define ATC_OM2_NPY_H

#include "graph/tensor.h"

/* Takes format versions 1 to 3, in either byte order and either memory order. The result is dense.
 */
Tensor *npy_parse(GBytes *file, GError **error);

/* What precedes the elements of a dense tensor in its file. */
GString *npy_header(const Tensor *tensor);

#endif
