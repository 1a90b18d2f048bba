#include "backend/reductions.h"

#include "backend/packing.h"

/* The largest in [most / 8, most], or 0. */
static int64_t divisor_near(Dim size, int64_t most)
{
    for (int64_t divisor = most; divisor >= most / 8; divisor--) {
        if (dim_is(dim_mod(size, dim_of(divisor)), 0))
            return divisor;
    }
    return 0;
}

/* How much of so long a row to reduce at a time, or 0 for all of it. */
static int64_t row_block(const Planner *planner, const Node *reduce, Dim length)
{
    enum { ENOUGH_ROWS = 4, LONG_ROW = 1 << 17, ROW_BLOCK = 4096 };
    return expected_size(planner, shape_elements(&reduce->out[0]->shape)) < ENOUGH_ROWS &&
                   expected_size(planner, length) >= LONG_ROW
               ? divisor_near(length, ROW_BLOCK)
               : 0;
}

static bool reduces_last_axes(const Node *reduce)
{
    AxisSet axes = reduce->params.axes;
    return axes == AXIS_BIT(reduce->in[0]->shape.rank) - AXIS_BIT(__builtin_ctz(axes));
}

/* The last axes as one row for each result, if they are all that is reduced; or NULL. */
static Value *as_rows(Builder *b, const Node *reduce)
{
    const Shape *shape = &reduce->in[0]->shape;
    int first = __builtin_ctz(reduce->params.axes);
    if (!reduces_last_axes(reduce))
        return NULL;
    return ir_reshape(
        b, reduce->in[0],
        &(Shape){ 2,
                  { shape_product(shape, 0, first), shape_product(shape, first, shape->rank) } });
}

/* With few results there would be little to share among threads. Rows can be shared, and can be
 * reduced by the kernel that makes them. Where none does, or they are short, blocks are quicker.
 * Rows that lie apart in a large tensor are likewise taken first, in the order of memory. */
Value *reduce_rows_first(Planner *planner, Node *node)
{
    enum { FEW_RESULTS = 8, SHORT_ROW = 64, MANY_ELEMENTS = 1 << 14 };
    Builder *b = &planner->builder;
    Value *x = node->in[0];
    const Shape *shape = &x->shape;
    AxisSet last = shape->rank > 0 ? AXIS_BIT(shape->rank - 1) : 0;
    if (!(node->params.axes & last) || node->params.axes == last)
        return NULL;
    int64_t length = expected_size(planner, shape->dims[shape->rank - 1]);
    int64_t elements = length * expected_count(planner, shape_product(shape, 0, shape->rank - 1));
    bool has_few_results =
        elements >= MANY_ELEMENTS &&
        expected_size(planner, shape_elements(&node->out[0]->shape)) < FEW_RESULTS;
    bool is_spread = !reduces_last_axes(node) &&
                     elements * (int64_t)om2_type_size(x->type) > planner->machine->l2_bytes;
    if (!has_few_results && !is_spread)
        return NULL;
    bool is_short = length < SHORT_ROW;
    bool is_input = !beneath_reshapes(x)->node;
    Value *rows = is_input || (is_short && !value_is(x, IR_TRANSPOSE)) ? as_rows(b, node) : NULL;
    if (rows && row_block(planner, node, rows->shape.dims[1]) > 0)
        return ir_reshape(b, ir_reduce(b, node->params.function, rows, AXIS_BIT(1)),
                          &node->out[0]->shape);
    if (is_short)
        return NULL;
    rows = ir_reduce(b, node->params.function, x, last);
    return ir_reduce(b, node->params.function, rows, node->params.axes & ~last);
}

/* A long axis is reduced a block at a time. If it is the last, threads can then share a single
 * result. If it is not, they walk a few rows side by side, rather than down whole columns. */
Value *reduce_in_blocks(Planner *planner, Node *node)
{
    enum { LONG_COLUMN = 256, WIDE_ROW = 64, COLUMN_BLOCK = 16 };
    Builder *b = &planner->builder;
    Value *x = node->in[0];
    AxisSet axes = node->params.axes;
    if (__builtin_popcount(axes) != 1 || x->shape.rank == MAX_RANK)
        return NULL;
    int axis = __builtin_ctz(axes);
    Dim size = x->shape.dims[axis];
    int64_t length = expected_size(planner, size),
            inner = expected_size(planner, shape_product(&x->shape, axis + 1, x->shape.rank)),
            block = 0;
    if (inner == 1)
        block = row_block(planner, node, size);
    else if (inner >= WIDE_ROW && length >= LONG_COLUMN &&
             expected_size(planner, bytes_of(x->type, shape_elements(&x->shape))) >
                 planner->machine->l2_bytes)
        block = divisor_near(size, COLUMN_BLOCK);
    if (block == 0)
        return NULL;
    x = in_blocks(b, x, axis, dim_div(size, dim_of(block)), dim_of(block));
    x = ir_reduce(b, node->params.function, x, AXIS_BIT(axis + 1));
    return ir_reshape(b, ir_reduce(b, node->params.function, x, axes), &node->out[0]->shape);
}
