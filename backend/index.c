#include "backend/index.h"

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

/* Axis by axis where the shapes agree, since symbolic sizes do not always divide out again. */
static Shape index_reshape(const Shape *index, const Shape *from, const Shape *to)
{
    Shape result = { .rank = to->rank };
    Dim position = dim_of(0);
    for (int first = 0, axis = 0, begin = 0; axis < from->rank; axis++) {
        position = dim_add(dim_mul(position, from->dims[axis]), index->dims[axis]);
        bool is_last = axis == from->rank - 1;
        Dim elements = shape_product(from, first, axis + 1);
        int end = is_last ? to->rank : begin;
        while (!is_last && end <= to->rank && !dim_equal(shape_product(to, begin, end), elements))
            end++;
        if (end > to->rank)
            continue;
        index_unflatten(&result, position, to, begin, end);
        position = dim_of(0);
        first = axis + 1;
        begin = end;
    }
    return result;
}

/* A symbolic dimension that is not the result's may turn out to be a 1 that repeats. */
static Shape index_repeat(const Shape *index, const Shape *result, const Shape *operand)
{
    Shape inside = index_broadcast(index, operand);
    for (int axis = 0; axis < operand->rank; axis++) {
        Dim size = operand->dims[axis];
        if (!dim_equal(size, result->dims[axis]))
            inside.dims[axis] =
                dim_mul(inside.dims[axis], dim_min(dim_sub(size, dim_of(1)), dim_of(1)));
    }
    return inside;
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
        return index_repeat(index, &view->out[0]->shape, &view->in[0]->shape);
    }
}

Shape index_into_view(const Node *view, const Shape *index)
{
    if (view->op == IR_TRANSPOSE)
        return shape_permute(index, &view->params.perm);
    g_assert(view->op == IR_RESHAPE);
    return index_reshape(index, &view->in[0]->shape, &view->out[0]->shape);
}
