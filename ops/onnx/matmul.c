/* Matrix products. */
#include "ops/compose.h"
#include "ops/delegate.h"
#include "ops/onnx/products.h"

#include <math.h>

Value *op_matmul(const Call *op, Value *x, Value *y)
{
    Builder *b = op->b;
    bool left_vector = x->shape.rank == 1, right_vector = y->shape.rank == 1;
    x = left_vector ? insert_axis(b, x, 0) : x;
    y = right_vector ? insert_axis(b, y, 1) : y;
    if (!ir_require_equal(b, size_of(x, -1), size_of(y, -2)))
        return op_mismatch(op,
                           "the left matrix has %s columns, but the right one has %s rows\n"
                           "  hint: check the model's input shapes, and whether one of the two "
                           "should be transposed",
                           op_dim_text(op, size_of(x, -1)), op_dim_text(op, size_of(y, -2)));
    Value *product = ir_matmul(b, x, y);
    if (b->error)
        return product;
    int last = product->shape.rank - 1;
    return drop_axes(b, product,
                     (left_vector ? AXIS_BIT(last - 1) : 0) | (right_vector ? AXIS_BIT(last) : 0));
}

Value *op_scaled_matmul(const Call *op, Quantized x, Quantized y)
{
    Builder *b = op->b;
    Value *sums = AS_ONNX(op, "MatMulInteger", NULL, x.bytes, y.bytes, x.zero_point, y.zero_point);
    return ir_mul(b, ir_cast(b, sums, OM2_F32), ir_mul(b, x.scale, y.scale));
}

Value *op_dynamic_matmul(const Call *op, Value *x, Quantized y)
{
    Value *parts[3];
    as_onnx_into(op, "DynamicQuantizeLinear", NULL, 1, &x, 3, parts);
    return op_scaled_matmul(op, (Quantized){ parts[0], parts[1], parts[2] }, y);
}

static Value *lower_matmul(Builder *b, const Call *op)
{
    (void)b;
    return op_matmul(op, op->in[0], op->in[1]);
}

static Value *scale_by(const Call *op, Value *x, const char *name)
{
    double factor = op_float(op, name, 1);
    if (type_in(x->type, INTEGERS) && factor != trunc(factor))
        return op_unsupported(op, "attribute %s is %g, but integers can only be scaled by integers",
                              name, factor);
    return times(op->b, x, factor);
}

static Value *lower_gemm(Builder *b, const Call *op)
{
    Value *x = op->in[0], *y = op->in[1], *addend = op->in[2];
    x = op_flag(op, "transA", false) ? ir_transpose(b, x, PERM(1, 0)) : x;
    y = op_flag(op, "transB", false) ? ir_transpose(b, y, PERM(1, 0)) : y;
    Value *product = scale_by(op, op_matmul(op, x, y), "alpha");
    /* As in BLAS, a beta of 0 means that C is not read, even if it holds NaN. */
    if (op_float(op, "beta", 1) == 0 || !addend)
        return product;
    op_require_broadcast(op, 2, addend, &product->shape);
    return ir_add(b, product, scale_by(op, addend, "beta"));
}

const OpDef matmul_ops[] = {
    { "Gemm", 1, WIDE_NUMBERS, "A[2] B[2] C?", lower_gemm,
      .attrs = "alpha? beta? transA? transB? broadcast?@..6" },
    { "MatMul", 1, WIDE_NUMBERS, "A[1..] B[1..]", .lower = lower_matmul },
    { 0 },
};
