/* How the weights of products are stored in a package. */
#ifndef BACKEND_WEIGHT_FORMAT_H
#define BACKEND_WEIGHT_FORMAT_H

typedef enum WeightFormat { WEIGHTS_F32, WEIGHTS_F16, WEIGHTS_I8, WEIGHTS_I4 } WeightFormat;

#endif
