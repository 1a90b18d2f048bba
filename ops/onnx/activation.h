/* The activations that other operators apply. */
#ifndef OPS_ONNX_ACTIVATION_H
#define OPS_ONNX_ACTIVATION_H

#include "graph/builder.h"

typedef struct Activation Activation;
struct Activation {
    const char *name;
    Value *(*apply)(Builder *b, Value *x, const Activation *self);
    int parameters; /* how many of alpha and beta it reads */
    double alpha, beta;
};

/* With ONNX's default parameters. Case does not matter. NULL if unknown. */
const Activation *activation_find(const char *name);

Value *gelu(Builder *b, Value *x, bool uses_tanh);

#endif
