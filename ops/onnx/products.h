/* ONNX's matrix product and convolution, which the quantised operators reuse on integers. */
#ifndef OPS_ONNX_PRODUCTS_H
#define OPS_ONNX_PRODUCTS_H

#include "ops/call.h"

#define CONV_ATTRS "auto_pad? dilations? group? kernel_shape? pads? strides?"

enum { NARROW_FLOATS = HALF_FLOATS | TYPE_BIT(OM2_F32) };

/* As NumPy's matmul, vectors included. */
Value *op_matmul(const Call *op, Value *x, Value *y);
/* Takes the model's layout and the call's attributes, and gives a channels-last result. Adds
 * `bias`, if that input is present. */
Value *op_convolve(const Call *op, Value *x, Value *weights, int bias);
/* Requires that input 0 has the `expected` channels, which follow from the weights. */
bool op_require_channels(const Call *op, const Value *weights, Dim expected);
/* Adds input `bias`, if it is present, along the last axis. */
Value *op_add_bias(const Call *op, Value *y, int bias);

typedef struct Quantized {
    Value *bytes, *scale;
    Value *zero_point; /* or NULL */
} Quantized;

/* Summed in integers, and then scaled to f32. */
Value *op_scaled_matmul(const Call *op, Quantized x, Quantized y);
/* The same after quantising `x` by its own range. */
Value *op_dynamic_matmul(const Call *op, Value *x, Quantized y);

#endif
