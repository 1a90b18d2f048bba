/* ONNX test folders: model.onnx beside test_data_set_0/input_N.pb and output_N.pb. */
#ifndef TEST_SUPPORT_CASES_H
#define TEST_SUPPORT_CASES_H

#include "graph/tensor.h"

/* The paths of the folders in `parent`, sorted. Free with g_strfreev(). */
char **case_folders(const char *parent);

/* Tensors in model order, owned by the array. A file that cannot be read fails the test. */
GPtrArray *case_inputs(const char *folder);
GPtrArray *case_outputs(const char *folder);

/* NULL if they agree, and otherwise the first difference, which the caller frees.
 *
 * Types, shapes, integers and booleans must be equal. Floats may differ by 1e-5 + 1e-3 *
 * |expected|; NaN matches NaN, and an infinity itself. */
char *tensor_difference(const Tensor *actual, const Tensor *expected);
/* Fails the test unless the Tensors in `outputs` agree with the folder's. */
void assert_case_outputs(const char *folder, const GPtrArray *outputs);

#endif
