/* The discrete Fourier transform of any length, in primitives. */
#ifndef OPS_ONNX_FFT_H
#define OPS_ONNX_FFT_H

#include "ops/call.h"

/* From x[rows, parts, n], where parts is 1 for real numbers and 2 for complex ones, to
 * [rows, 2, n]. The inverse is not divided by n. */
Value *op_fft(const Call *op, Value *x, bool is_inverse);

#endif
