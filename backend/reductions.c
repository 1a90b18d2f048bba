#include "backend/reductions.h"

#include "backend/packing.h"

/* With few results there would be little to share among threads. Rows can be shared, and can be
 * reduced by the kernel that makes them. */
Value *reduce_rows_first(Planner *planner, Node *node)
{
    enum { FEW_RESULTS = 8, LONG_ROW = 64, MANY_ELEMENTS = 1 << 14 };
    Builder *b = &planner->builder;
    const Shape *shape = &node->in[0]->shape;
    AxisSet last = shape->rank > 0 ? AXIS_BIT(shape->rank - 1) : 0;
    if (!(node->params.axes & last) || node->params.axes == last ||
        expected_size(planner, shape_elements(&node->out[0]->shape)) >= FEW_RESULTS ||
        expected_size(planner, shape->dims[shape->rank - 1]) < LONG_ROW ||
        expected_size(planner, shape_elements(shape)) < MANY_ELEMENTS)
        return NULL;
    Value *rows = ir_reduce(b, node->params.function, node->in[0], last);
    return ir_reduce(b, node->params.function, rows, node->params.axes & ~last);
}

/* The largest in [most / 8, most], or 0. */
static int64_t divisor_near(Dim size, int64_t most)
{
    for (int64_t divisor = most; divisor >= most / 8; divisor--) {
        if (dim_is(dim_mod(size, dim_of(divisor)), 0))
            return divisor;
    }
    return 0;
}

/* A long axis is reduced a block at a time. If it is the last, threads can then share a single
 * result. If it is not, they walk a few rows side by side, rather than down whole columns. */
Value *reduce_in_blocks(Planner *planner, Node *node)
{
    enum { FEW_RESULTS = 4, LONG_ROW = 1 << 17, ROW_BLOCK = 4096 };
    enum { LONG_COLUMN = 256, WIDE_ROW = 256, COLUMN_BLOCK = 16 };
    Builder *b = &planner->builder;
    Value *x = node->in[0];
    AxisSet axes = node->params.axes;
    if (__builtin_popcount(axes) != 1 || x->shape.rank == MAX_RANK)
        return NULL;
    int axis = __builtin_ctz(axes);
    Dim size = x->shape.dims[axis];
    int64_t length = expected_size(planner, size),
            inner = expected_size(planner, shape_product(&x->shape, axis + 1, x->shape.rank)),
            results = expected_size(planner, shape_elements(&node->out[0]->shape)), block = 0;
    if (inner == 1 && results < FEW_RESULTS && length >= LONG_ROW)
        block = divisor_near(size, ROW_BLOCK);
    else if (inner >= WIDE_ROW && length >= LONG_COLUMN &&
             length * inner * (int64_t)om2_type_size(x->type) > planner->machine->l2_bytes)
        block = divisor_near(size, COLUMN_BLOCK);
    if (block == 0)
        return NULL;
    Shape blocks = with_unit_axis(b, x, axis)->shape;
    blocks.dims[axis] = dim_div(size, dim_of(block));
    blocks.dims[axis + 1] = dim_of(block);
    x = ir_reduce(b, node->params.function, ir_reshape(b, x, &blocks), AXIS_BIT(axis + 1));
    return ir_reshape(b, ir_reduce(b, node->params.function, x, axes), &node->out[0]->shape);
}
