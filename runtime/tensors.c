/* The API's ways to fill in an Om2Tensor. */
#include "package/dense.h"

Om2Tensor om2_shaped_tensor(const Om2Port *port, const int64_t *shape, void *data)
{
    if (!port || (!shape && port->rank > 0))
        return (Om2Tensor){ .data = data };
    Om2Tensor tensor = { .type = port->type, .rank = port->rank, .data = data };
    for (int axis = 0; axis < port->rank; axis++)
        tensor.shape[axis] = shape[axis];
    if (!dense_bytes(tensor.type, tensor.rank, tensor.shape, &tensor.capacity))
        tensor.capacity = 0;
    return tensor;
}

Om2Tensor om2_tensor(const Om2Port *port, void *data)
{
    return om2_shaped_tensor(port, port ? port->shape : NULL, data);
}

Om2Tensor om2_sequence(const Om2Port *port, int64_t length, Om2Tensor *elements)
{
    return (Om2Tensor){ .kind = OM2_KIND_SEQUENCE,
                        .type = port ? port->type : OM2_NO_TYPE,
                        .rank = 1,
                        .shape = { length },
                        .data = elements,
                        .capacity = (size_t)length * sizeof *elements };
}

Om2Tensor om2_cache_tensor(const Om2Model *model, size_t index, int64_t batch, int64_t max_length,
                           void *data)
{
    const Om2Cache *cache = om2_cache(model, index);
    if (!cache)
        return (Om2Tensor){ .data = data };
    const Om2Port *port = om2_input(model, cache->input);
    int64_t shape[OM2_MAX_RANK];
    for (int axis = 0; axis < port->rank; axis++)
        shape[axis] = port->shape[axis] == OM2_OPEN ? batch : port->shape[axis];
    shape[cache->axis] = max_length;

    Om2Tensor tensor = om2_shaped_tensor(port, shape, data);
    int64_t stride = 1;
    for (int axis = port->rank - 1; tensor.capacity > 0 && axis >= 0; axis--) {
        tensor.strides[axis] = stride;
        stride *= shape[axis];
    }
    tensor.shape[cache->axis] = 0;
    return tensor;
}
