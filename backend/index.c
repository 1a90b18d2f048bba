#include "backend/index.h"

Dim index_variable(const char *name, Dim extent)
{
    return dim_bounded_symbol(name, (Interval){ 0, MAX(dim_range(extent).high - 1, 0) });
}

void index_unflatten(Shape *index, Dim position, const Shape *shape, int begin, int end)
{
    index->rank = shape->rank;
    for (int axis = end - 1; axis >= begin; axis--) {
        bool is_outermost = dim_is(shape_product(shape, begin, axis), 1);
        Dim size = shape->dims[axis];
        Dim outer = is_outermost ? dim_of(0) : dim_div(position, size);
        index->dims[axis] = dim_is(size, 1) ? dim_of(0) : dim_sub(position, dim_mul(outer, size));
        position = outer;
    }
}

Dim index_offset(const Shape *index, const Shape *strides)
{
    Dim offset = dim_of(0);
    for (int axis = 0; axis < index->rank; axis++)
        offset = dim_add(offset, dim_mul(index->dims[axis], strides->dims[axis]));
    return offset;
}

Shape index_broadcast(const Shape *index, const Shape *operand)
{
    Shape result = { .rank = operand->rank };
    for (int axis = 0; axis < operand->rank; axis++)
        result.dims[axis] = dim_is(operand->dims[axis], 1) ? dim_of(0) : index->dims[axis];
    return result;
}

static Shape index_reshape(const Shape *index, const Shape *from, const Shape *to)
{
    Shape strides = shape_dense_strides(from), result;
    index_unflatten(&result, index_offset(index, &strides), to, 0, to->rank);
    return result;
}

Shape index_into_operand(const Node *view, const Shape *index)
{
    const Params *params = &view->params;
    switch (view->op) {
    case IR_RESHAPE:
        return index_reshape(index, &view->out[0]->shape, &view->in[0]->shape);
    case IR_TRANSPOSE: {
        Perm inverse = perm_inverse(&params->perm);
        return shape_permute(index, &inverse);
    }
    case IR_SLICE: {
        Shape result = *index;
        Dim distance = dim_mul(index->dims[params->axis], dim_of(params->slice.step));
        result.dims[params->axis] = dim_add(params->slice.start, distance);
        return result;
    }
    default:
        g_assert(view->op == IR_BROADCAST);
        return index_broadcast(index, &view->in[0]->shape);
    }
}

Shape index_into_view(const Node *view, const Shape *index)
{
    if (view->op == IR_TRANSPOSE)
        return shape_permute(index, &view->params.perm);
    g_assert(view->op == IR_RESHAPE);
    return index_reshape(index, &view->in[0]->shape, &view->out[0]->shape);
}
