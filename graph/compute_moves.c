/* The primitives that only move elements. Views share their operand's storage where they can. */
#include "graph/compute.h"
#include "graph/rows.h"
#include "graph/views.h"
#include "kernels/scalar.h"

Tensor *compute_reshape(const Computation *it)
{
    Tensor view;
    if (view_reshape(it->in[0], it->rank, it->sizes, &view))
        return tensor_from_view(&view);
    g_autoptr(Tensor) dense = tensor_dense(it->in[0], it->error);
    return dense && view_reshape(dense, it->rank, it->sizes, &view) ? tensor_from_view(&view)
                                                                    : NULL;
}

Tensor *compute_transpose(const Computation *it)
{
    Tensor view = view_transpose(it->in[0], &it->params->perm);
    return tensor_from_view(&view);
}

Tensor *compute_slice(const Computation *it)
{
    int axis = it->params->axis;
    Tensor view = view_slice(it->in[0], axis, dim_value(it->params->slice.start), it->sizes[axis],
                             it->params->slice.step);
    return tensor_from_view(&view);
}

Tensor *compute_broadcast(const Computation *it)
{
    Tensor view = view_broadcast(it->in[0], it->rank, it->sizes);
    return tensor_from_view(&view);
}

/* Fills the next `size` positions along the node's axis. */
static void append(const Computation *it, Tensor *result, int64_t *filled, const Tensor *part,
                   int64_t size)
{
    Tensor room = view_slice(result, it->params->axis, *filled, size, 1);
    tensor_assign(&room, part);
    *filled += size;
}

Tensor *compute_pad(const Computation *it)
{
    Tensor *result = new_result(it);
    if (!result)
        return NULL;
    int64_t filled = 0;
    append(it, result, &filled, it->in[1], dim_value(it->params->pad.before));
    append(it, result, &filled, it->in[0], it->in[0]->sizes[it->params->axis]);
    append(it, result, &filled, it->in[1], dim_value(it->params->pad.after));
    return result;
}

Tensor *compute_concat(const Computation *it)
{
    Tensor *result = new_result(it);
    int64_t filled = 0;
    for (int i = 0; result && i < it->node->input_count; i++)
        append(it, result, &filled, it->in[i], it->in[i]->sizes[it->params->axis]);
    return result;
}

/* The row's tensors are the result, the source at index 0, and the indices. */
static void gather_row(Row *row)
{
    const Computation *it = row->context;
    const Tensor *x = it->in[0];
    const int64_t *indices = row->data[2];
    int64_t size = (int64_t)om2_type_size(it->type);
    RowFunction *copy = row_cast(it->type, it->type);

    Row run = *row;
    run.count = row->strides[2] == 0 ? row->count : 1;
    for (int64_t i = 0; i < row->count; i += run.count) {
        int64_t index =
            i64_wrap_index(indices[i * row->strides[2]], x->sizes[it->params->axis], &row->fault);
        if (row->fault)
            return;
        run.data[0] = (char *)row->data[0] + i * row->strides[0] * size;
        run.data[1] = (char *)row->data[1] +
                      (i * row->strides[1] + index * x->strides[it->params->axis]) * size;
        copy(&run);
    }
}

Tensor *compute_gather(const Computation *it)
{
    Tensor *result = new_result(it);
    if (!result)
        return NULL;
    int axis = it->params->axis;
    const Tensor *indices = it->in[1];
    Tensor spread = *indices;
    spread.rank = it->rank;
    for (int i = 0; i < it->rank; i++) {
        spread.sizes[i] = it->sizes[i];
        spread.strides[i] = i >= axis && i < axis + indices->rank ? indices->strides[i - axis] : 0;
    }
    Tensor tensors[] = { *result, view_replace_axis(it->in[0], axis, indices->rank, indices->sizes),
                         spread };
    return unless_fault(it, result, for_each_row(gather_row, it, 3, tensors));
}
