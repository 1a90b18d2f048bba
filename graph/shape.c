#include "graph/shape.h"

Shape shape_of(int rank, const int64_t *sizes)
{
    g_assert(rank <= MAX_RANK);
    Shape shape = { .rank = rank };
    for (int axis = 0; axis < rank; axis++)
        shape.dims[axis] = dim_of(sizes[axis]);
    return shape;
}

void shape_sizes(const Shape *shape, int64_t *sizes)
{
    for (int axis = 0; axis < shape->rank; axis++)
        sizes[axis] = dim_value(shape->dims[axis]);
}

bool shape_equal(const Shape *a, const Shape *b)
{
    bool equal = a->rank == b->rank;
    for (int axis = 0; equal && axis < a->rank; axis++)
        equal = dim_equal(a->dims[axis], b->dims[axis]);
    return equal;
}

bool shape_is_static(const Shape *shape)
{
    for (int axis = 0; axis < shape->rank; axis++) {
        if (!dim_is_static(shape->dims[axis]))
            return false;
    }
    return shape->rank >= 0;
}

Dim shape_product(const Shape *shape, int begin, int end)
{
    Dim product = dim_of(1);
    for (int axis = begin; axis < end; axis++)
        product = dim_mul(product, shape->dims[axis]);
    return product;
}

Dim shape_elements(const Shape *shape)
{
    return shape_product(shape, 0, shape->rank);
}

Shape shape_dense_strides(const Shape *shape)
{
    Shape strides = { .rank = shape->rank };
    Dim stride = dim_of(1);
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        strides.dims[axis] = stride;
        stride = dim_mul(stride, shape->dims[axis]);
    }
    return strides;
}

Shape shape_permute(const Shape *shape, const Perm *perm)
{
    Shape permuted = { .rank = perm->rank };
    for (int axis = 0; axis < perm->rank; axis++)
        permuted.dims[axis] = shape->dims[perm->axes[axis]];
    return permuted;
}

char *shape_to_string(const Shape *shape)
{
    GString *text = g_string_new(shape->rank < 0 ? "[..." : "[");
    for (int axis = 0; axis < shape->rank; axis++) {
        g_autofree char *dim = dim_to_string(shape->dims[axis]);
        g_string_append_printf(text, "%s%s", axis ? "," : "", dim);
    }
    return g_string_free(g_string_append_c(text, ']'), FALSE);
}

Perm perm_identity(int rank)
{
    g_assert(rank <= MAX_RANK);
    Perm perm = { .rank = rank };
    for (int axis = 0; axis < rank; axis++)
        perm.axes[axis] = axis;
    return perm;
}

bool perm_is_identity(const Perm *perm)
{
    for (int axis = 0; axis < perm->rank; axis++) {
        if (perm->axes[axis] != axis)
            return false;
    }
    return true;
}

Perm perm_inverse(const Perm *perm)
{
    Perm inverse = { .rank = perm->rank };
    for (int axis = 0; axis < perm->rank; axis++)
        inverse.axes[perm->axes[axis]] = axis;
    return inverse;
}

Perm perm_compose(const Perm *first, const Perm *second)
{
    Perm both = { .rank = second->rank };
    for (int axis = 0; axis < second->rank; axis++)
        both.axes[axis] = first->axes[second->axes[axis]];
    return both;
}

Perm perm_move_axis(int rank, int from, int to)
{
    Perm perm = perm_identity(rank);
    for (int axis = 0, other = 0; axis < rank; axis++) {
        other += other == from;
        perm.axes[axis] = axis == to ? from : other++;
    }
    return perm;
}
