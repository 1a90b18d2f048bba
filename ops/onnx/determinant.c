/* Det: the product of the pivots of a Gaussian elimination. */
#include "ops/call.h"
#include "ops/compose.h"

static Value *lower_det(Builder *b, const Call *op)
{
    Value *x = op->in[0];
    Dim n = size_of(x, -1);
    if (!ir_guard_equal(b, size_of(x, -2), n, "the matrices must be square"))
        return op_mismatch(op, "the matrices must be square");
    Shape shape = x->shape;
    shape.rank -= 2;
    Value *reduced = ir_eliminate(b, ir_reshape(b, x, SHAPE(shape_elements(&shape), n, n)));
    Value *diagonal = ir_mul(b, ir_iota(b, n), ir_dim(b, dim_add(n, dim_of(1))));
    /* The product is in f64, since it may leave the range of f32 and come back. */
    Value *pivots = ir_cast(b, ir_gather(b, merge_axes(b, reduced, 1, 3), diagonal, 1), OM2_F64);
    return ir_cast(b, ir_reshape(b, fold_axis(b, FN_MUL, pivots, 1), &shape), x->type);
}

const OpDef determinant_ops[] = {
    { "Det", 11, FLOATS, "X[2..]", .lower = lower_det },
    { 0 },
};
