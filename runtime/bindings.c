#include "runtime/bindings.h"

#include "package/shape_text.h"

#include <stdlib.h>

static size_t slot_count(const ModelMeta *meta)
{
    return meta->input_count + meta->output_count;
}

static bool is_output(const ModelMeta *meta, size_t slot)
{
    return slot >= meta->input_count;
}

static const Om2Port *slot_port(const ModelMeta *meta, size_t slot)
{
    return is_output(meta, slot) ? &meta->outputs[slot - meta->input_count] : &meta->inputs[slot];
}

typedef struct SlotText {
    char text[256];
} SlotText;

static SlotText slot_text(const ModelMeta *meta, size_t slot)
{
    bool output = is_output(meta, slot);
    SlotText result;
    snprintf(result.text, sizeof result.text, "%s %zu \"%.200s\"", output ? "output" : "input",
             output ? slot - meta->input_count : slot, slot_port(meta, slot)->name);
    return result;
}

bool bindings_init(Bindings *bindings, const ModelMeta *meta, Failure *failure)
{
    size_t count = slot_count(meta);
    *bindings = (Bindings){ .meta = meta,
                            .addresses = calloc(count + 1, sizeof(void *)),
                            .order = calloc(count + 1, sizeof(size_t)) };
    if (!bindings->addresses || !bindings->order)
        return failed_allocation(failure);
    for (size_t slot = 0; slot < count; slot++)
        bindings->order[slot] = slot;
    return true;
}

void bindings_clear(Bindings *bindings)
{
    free((void *)bindings->addresses);
    free(bindings->order);
}

Om2Tensor om2_tensor(const Om2Port *port, void *data)
{
    if (!port)
        return (Om2Tensor){ .data = data };
    Om2Tensor tensor = { .kind = port->kind,
                         .type = port->type,
                         .rank = port->rank,
                         .data = data,
                         .capacity = port->bytes };
    memcpy(tensor.shape, port->shape, sizeof tensor.shape);
    return tensor;
}

static bool same_shape(const Om2Tensor *tensor, const Om2Port *port)
{
    bool same = tensor->rank == port->rank;
    for (int axis = 0; same && axis < port->rank; axis++)
        same = tensor->shape[axis] == port->shape[axis];
    return same;
}

/* An axis of one element may have any stride, as in NumPy and DLPack. */
static bool check_strides(const Om2Tensor *tensor, Failure *failure)
{
    int64_t dense = 1;
    for (int axis = tensor->rank - 1; axis >= 0; axis--) {
        if (tensor->shape[axis] != 1 && tensor->strides[axis] != dense)
            return failed(failure, OM2_UNSUPPORTED,
                          "axis %d has stride %lld, but a dense tensor's is %lld\n"
                          "  hint: copy the tensor into row-major order",
                          axis, (long long)tensor->strides[axis], (long long)dense);
        dense *= tensor->shape[axis];
    }
    return true;
}

static bool check_tensor(const Om2Tensor *tensor, const Om2Port *port, Failure *failure)
{
    if (tensor->kind != port->kind)
        return failed(failure, OM2_UNSUPPORTED, "its kind is not OM2_KIND_TENSOR");
    if (tensor->rank < 0 || tensor->rank > OM2_MAX_RANK)
        return failed(failure, OM2_BAD_SHAPE, "given rank %d, but the model has %s", tensor->rank,
                      port_text(port).text);
    if (tensor->type != port->type || !same_shape(tensor, port))
        return failed(failure, tensor->type != port->type ? OM2_BAD_TYPE : OM2_BAD_SHAPE,
                      "given %s, but the model has %s",
                      shape_text(tensor->type, tensor->rank, tensor->shape).text,
                      port_text(port).text);
    if (port->bytes == 0)
        return true;
    if (!tensor->data)
        return failed(failure, OM2_BAD_ARGUMENT, "its data is a null pointer");
    if (tensor->capacity < port->bytes)
        return failed(failure, OM2_BAD_ARGUMENT, "its capacity is %zu bytes, but %s needs %zu",
                      tensor->capacity, port_text(port).text, port->bytes);
    if ((uintptr_t)tensor->data & (om2_type_size(port->type) - 1))
        return failed(failure, OM2_BAD_ARGUMENT, "its data is not aligned to %zu bytes",
                      om2_type_size(port->type));
    static const int64_t none[OM2_MAX_RANK];
    return memcmp(tensor->strides, none, sizeof none) == 0 || check_strides(tensor, failure);
}

static uintptr_t slot_address(const Bindings *bindings, size_t slot)
{
    return (uintptr_t)bindings->addresses[slot];
}

/* Shell's sort, because qsort may allocate. */
static void sort_by_address(Bindings *bindings)
{
    size_t *order = bindings->order;
    size_t count = slot_count(bindings->meta);
    for (size_t gap = count; gap > 1;) {
        gap = (gap + 2) / 3;
        for (size_t i = gap; i < count; i++) {
            size_t slot = order[i], j = i;
            for (;
                 j >= gap && slot_address(bindings, order[j - gap]) > slot_address(bindings, slot);
                 j -= gap)
                order[j] = order[j - gap];
            order[j] = slot;
        }
    }
}

/* Goes up through memory, remembering how far the buffers so far reach. */
static bool check_overlaps(Bindings *bindings, Failure *failure)
{
    typedef struct Reach {
        uintptr_t end;
        size_t slot;
    } Reach;

    const ModelMeta *meta = bindings->meta;
    Reach any = { 0 }, written = { 0 };
    sort_by_address(bindings);
    for (size_t i = 0; i < slot_count(meta); i++) {
        size_t slot = bindings->order[i];
        uintptr_t begin = slot_address(bindings, slot);
        Reach own = { begin + slot_port(meta, slot)->bytes, slot };
        if (own.end == begin)
            continue;
        Reach other = is_output(meta, slot) ? any : written;
        if (begin < other.end)
            return failed(failure, OM2_BAD_ARGUMENT,
                          "%s overlaps %s\n  hint: give each output memory of its own",
                          slot_text(meta, slot).text, slot_text(meta, other.slot).text);
        if (own.end > any.end)
            any = own;
        if (is_output(meta, slot))
            written = own;
    }
    return true;
}

bool bindings_set(Bindings *bindings, const Om2Tensor *inputs, const Om2Tensor *outputs,
                  Failure *failure)
{
    const ModelMeta *meta = bindings->meta;
    for (size_t slot = 0; slot < slot_count(meta); slot++) {
        const Om2Tensor *tensor =
            is_output(meta, slot) ? &outputs[slot - meta->input_count] : &inputs[slot];
        if (!check_tensor(tensor, slot_port(meta, slot), failure)) {
            failure_prefix(failure, slot_text(meta, slot).text);
            return false;
        }
        if (bindings->addresses[slot] != tensor->data) {
            bindings->addresses[slot] = tensor->data;
            bindings->disjoint = false;
        }
    }
    if (!bindings->disjoint)
        bindings->disjoint = check_overlaps(bindings, failure);
    return bindings->disjoint;
}
