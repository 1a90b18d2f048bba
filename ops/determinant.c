/* Det, by Gaussian elimination with partial pivoting: one turn of a loop for each column. */
#include "ops/compose.h"
#include "ops/loop.h"

/* Carries matrices [batch, n, n] and the products of their pivots [batch, 1, 1]. Rows and columns
 * before the turn's own are finished, and hold anything. */
static void eliminate_column(Body *body, Turn *turn, const void *context)
{
    (void)context;
    Builder *b = body->op.b;
    Value *x = turn->carried[0], *k = insert_axis(b, turn->number, 0);
    Value *rows = positions_along(b, &x->shape, 1), *column = ir_gather(b, x, k, 2);
    Value *sizes = ir_where(b, ir_less(b, rows, k), like(b, x, -1), ir_unary(b, FN_ABS, column));
    Value *best = arg_extreme(b, FN_MAX, sizes, 1, false);
    Value *own_row = ir_gather(b, x, k, 1);
    Value *pivot_row = gather_elements(b, x, ir_broadcast(b, best, &own_row->shape), 1);
    Value *pivot = ir_gather(b, pivot_row, k, 2), *zero = like(b, x, 0);

    x = ir_where(b, ir_equal(b, rows, best), own_row, x);
    Value *factors = ir_div(b, ir_gather(b, x, k, 2), pivot);
    factors = ir_where(b, ir_equal(b, pivot, zero), zero, factors);
    turn->results[0] = ir_sub(b, x, ir_mul(b, factors, pivot_row));
    pivot = ir_where(b, ir_equal(b, best, k), pivot, ir_unary(b, FN_NEG, pivot));
    turn->results[1] = ir_mul(b, turn->carried[1], ir_cast(b, pivot, OM2_F64));
}

static Value *lower_det(Builder *b, const Call *op)
{
    Value *x = op->in[0];
    Dim n = size_of(x, -1);
    if (!ir_guard_equal(b, size_of(x, -2), n, "the matrices must be square"))
        return op_mismatch(op, "the matrices must be square");
    Shape shape = x->shape;
    shape.rank -= 2;
    Dim batch = shape_elements(&shape);
    /* The product is in f64, since it may leave the range of f32 and come back. */
    Value *results[2], *initial[] = { ir_reshape(b, x, SHAPE(batch, n, n)),
                                      filled(b, OM2_F64, 1, SHAPE(batch, dim_of(1), dim_of(1))) };
    Loop loop = { ir_dim(b, n), .carried = 2, .initial = initial, .turn = eliminate_column };
    if (!op_loop(op, &loop, results))
        return NULL;
    return ir_cast(b, ir_reshape(b, results[1], &shape), x->type);
}

const OpDef determinant_ops[] = {
    { "Det", 11, FLOATS, "X[2..]", .lower = lower_det },
    { 0 },
};
