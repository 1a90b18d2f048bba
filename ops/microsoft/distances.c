/* ONNX Runtime's CDist, which scikit-learn's neighbours and Gaussian processes export. */
#include "ops/call.h"
#include "ops/compose.h"

static Value *lower_distances(Builder *b, const Call *op)
{
    enum { SQUARED, EUCLIDEAN };
    op_require_shape(op, 1, SHAPE(size_of(op->in[1], 0), size_of(op->in[0], 1)));
    Value *y = squared_distances(b, op->in[0], ir_transpose(b, op->in[1], PERM(1, 0)));
    return op_choice(op, "metric", "sqeuclidean euclidean") == SQUARED ? y
                                                                       : ir_unary(b, FN_SQRT, y);
}

const OpDef distance_ops[] = {
    { "CDist", 1, FULL_FLOATS, "A[2] B[2]", lower_distances, .attrs = "metric?" },
    { 0 },
};
