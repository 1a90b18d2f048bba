#include "graph/views.h"

Tensor view_transpose(const Tensor *x, const Perm *perm)
{
    Tensor view = *x;
    for (int axis = 0; axis < x->rank; axis++) {
        view.sizes[axis] = x->sizes[perm->axes[axis]];
        view.strides[axis] = x->strides[perm->axes[axis]];
    }
    return view;
}

Tensor view_slice(const Tensor *x, int axis, int64_t start, int64_t size, int64_t step)
{
    Tensor view = *x;
    view.sizes[axis] = size;
    if (size > 1)
        view.strides[axis] *= step;
    if (tensor_elements(&view) > 0)
        view.data = (char *)x->data + start * x->strides[axis] * (int64_t)om2_type_size(x->type);
    return view;
}

Tensor view_broadcast(const Tensor *x, int rank, const int64_t *sizes)
{
    Tensor view = *x;
    view.rank = rank;
    for (int axis = 0; axis < rank; axis++) {
        view.sizes[axis] = sizes[axis];
        if (x->rank == 0 || x->sizes[axis] == 1)
            view.strides[axis] = 0;
    }
    return view;
}

Tensor view_compact(const Tensor *x)
{
    Tensor view = *x;
    for (int axis = 0; axis < x->rank; axis++) {
        if (x->strides[axis] == 0)
            view.sizes[axis] = MIN(x->sizes[axis], 1);
    }
    return view;
}

Tensor view_replace_axis(const Tensor *x, int axis, int count, const int64_t *sizes)
{
    Tensor view = *x;
    view.rank = x->rank - 1 + count;
    for (int i = axis; i < view.rank; i++) {
        bool is_new = i < axis + count;
        view.sizes[i] = is_new ? sizes[i - axis] : x->sizes[i - count + 1];
        view.strides[i] = is_new ? 0 : x->strides[i - count + 1];
    }
    return view;
}

/* From the inside out, each new axis takes its share of a run of evenly spaced elements. A run is
 * extended by the next old axis when it has too few. */
bool view_reshape(const Tensor *x, int rank, const int64_t *sizes, Tensor *view)
{
    *view = *x;
    view->rank = rank;
    bool is_empty = tensor_elements(x) == 0;
    int64_t run = 1, stride = 1;
    for (int axis = rank - 1, old = x->rank - 1; axis >= 0; axis--) {
        for (; !is_empty && run % sizes[axis] != 0; old--) {
            if (run == 1)
                stride = x->strides[old];
            else if (x->sizes[old] != 1 && x->strides[old] != stride * run)
                return false;
            run *= x->sizes[old];
        }
        view->sizes[axis] = sizes[axis];
        view->strides[axis] = stride;
        stride *= sizes[axis];
        run /= MAX(sizes[axis], 1);
    }
    return true;
}
