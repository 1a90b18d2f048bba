#include "runtime/outputs.h"

#include "om2_abi.h"
#include "package/shape_text.h"
#include "runtime/layout.h"

#include <stdalign.h>
#include <stdlib.h>

/* The address of an output that has no elements. */
static alignas(OM2_ALIGNMENT) char nowhere[OVERREAD_BYTES];

static const int64_t dense[OM2_MAX_RANK];

static const ModelMeta *meta_of(const Outputs *outputs)
{
    return outputs->bindings->meta;
}

static int axis_of(const Outputs *outputs, size_t index)
{
    return outputs->bindings->axes[meta_of(outputs)->input_count + index];
}

bool outputs_init(Outputs *outputs, const Bindings *bindings, Failure *failure)
{
    size_t count = bindings->meta->output_count;
    *outputs = (Outputs){ .bindings = bindings,
                          .items = calloc(count + 1, sizeof(Output)),
                          .addresses = (void **)calloc(count + 1, sizeof(void *)) };
    return (outputs->items && outputs->addresses) || failed_allocation(failure);
}

void outputs_clear(Outputs *outputs)
{
    for (size_t i = 0; outputs->items && i < meta_of(outputs)->output_count; i++) {
        pages_free(&outputs->items[i].loans[0]);
        pages_free(&outputs->items[i].loans[1]);
    }
    free(outputs->items);
    free((void *)outputs->addresses);
}

void outputs_begin(Outputs *outputs, Om2Tensor *tensors)
{
    outputs->tensors = tensors;
    for (size_t i = 0; i < meta_of(outputs)->output_count; i++)
        outputs->items[i].is_known = false;
}

bool outputs_adopt(Outputs *outputs)
{
    for (size_t i = 0; i < meta_of(outputs)->output_count; i++) {
        const Om2Tensor *tensor = &outputs->tensors[i];
        if (outputs->bindings->placements[i] != IN_CALLERS_BUFFER || tensor->type == OM2_NO_TYPE ||
            tensor->capacity < meta_of(outputs)->outputs[i].bytes ||
            has_strides(tensor->strides, tensor->rank))
            return false;
        outputs->addresses[i] = tensor->data;
    }
    return true;
}

void *outputs_note(Outputs *outputs, size_t index, const int64_t *shape, int64_t *room)
{
    Output *output = &outputs->items[index];
    output->is_known = true;
    for (int axis = 0; axis < meta_of(outputs)->outputs[index].rank; axis++)
        output->shape[axis] = shape[axis];
    if (room && axis_of(outputs, index) != NO_AXIS)
        *room = shape[axis_of(outputs, index)];
    return nowhere;
}

/* A loan that the caller has passed back in must be neither written nor moved. */
static void *lend(Outputs *outputs, size_t index, size_t bytes, Failure *failure)
{
    if (bytes == 0)
        return nowhere;
    Pages *chosen = NULL;
    for (int i = 0; i < 2 && !(chosen && chosen->size >= bytes + OVERREAD_BYTES); i++) {
        Pages *loan = &outputs->items[index].loans[i];
        if ((!chosen || loan->size > chosen->size) &&
            !regions_touch(&outputs->bindings->regions, loan->data, loan->size))
            chosen = loan;
    }
    if (!chosen) {
        failure_set(failure, OM2_BAD_ARGUMENT,
                    "two of its earlier results are in use, but only the latest is still valid\n"
                    "  hint: copy a result that must outlast the next run");
        return NULL;
    }
    return pages_reserve(chosen, bytes + OVERREAD_BYTES, 0, "it", failure) ? chosen->data : NULL;
}

static void *place(Outputs *outputs, size_t index, int64_t *room, Failure *failure)
{
    const Om2Port *port = &meta_of(outputs)->outputs[index];
    const Om2Tensor *tensor = &outputs->tensors[index];
    Output *output = &outputs->items[index];
    Placement placement = outputs->bindings->placements[index];
    int axis = axis_of(outputs, index);
    int64_t length = axis == NO_AXIS ? 0 : output->shape[axis];

    Layout layout;
    if (!layout_of(port, output->shape, placement == IN_CONTEXT ? dense : tensor->strides, axis,
                   &layout, failure))
        return NULL;
    output->bytes = layout.bytes;
    output->fits =
        placement == IN_CONTEXT || (layout.bytes <= tensor->capacity && layout.room >= length);
    *room = placement == IN_ITS_INPUT ? bound_room(&layout, tensor->capacity) : layout.room;
    if (placement != IN_CONTEXT && output->fits)
        return tensor->data;
    if (placement == IN_ITS_INPUT) {
        failure_set(failure, OM2_SMALL_BUFFER,
                    "the cache is full: %s does not fit in its %zu bytes",
                    shape_text(port->type, port->rank, output->shape).text, tensor->capacity);
        if (*room < length)
            failure_append(failure, ", where dimension %d has room for %lld", axis,
                           (long long)*room);
        failure_append(failure, "\n  hint: stop here, or make the cache with a greater length");
        return NULL;
    }

    if (!output->fits && !layout_of(port, output->shape, dense, axis, &layout, failure))
        return NULL;
    *room = length;
    return lend(outputs, index, layout.bytes, failure);
}

void *outputs_place(Outputs *outputs, size_t index, const int64_t *shape, int64_t *room,
                    Failure *failure)
{
    outputs_note(outputs, index, shape, NULL);
    int64_t found = 0;
    void *data = outputs->addresses[index] = place(outputs, index, &found, failure);
    if (!data)
        failure_at_port(failure, "output", index, &meta_of(outputs)->outputs[index]);
    if (room && axis_of(outputs, index) != NO_AXIS)
        *room = found;
    return data;
}

bool outputs_all_fit(const Outputs *outputs)
{
    for (size_t i = 0; i < meta_of(outputs)->output_count; i++) {
        if (!outputs->items[i].is_known || !outputs->items[i].fits)
            return false;
    }
    return true;
}

void outputs_describe(const Outputs *outputs)
{
    for (size_t i = 0; i < meta_of(outputs)->output_count; i++) {
        const Om2Port *port = &meta_of(outputs)->outputs[i];
        const int64_t *shape = outputs->items[i].is_known ? outputs->items[i].shape : port->shape;
        Om2Tensor *tensor = &outputs->tensors[i];
        tensor->kind = port->kind;
        tensor->type = port->type;
        tensor->rank = port->rank;
        for (int axis = 0; axis < port->rank; axis++)
            tensor->shape[axis] = shape[axis];
    }
}

__attribute__((cold)) static bool refuse(const Outputs *outputs, size_t index, Failure *failure)
{
    const Om2Port *port = &meta_of(outputs)->outputs[index];
    const Output *output = &outputs->items[index];
    size_t capacity = outputs->tensors[index].capacity;
    ShapeText shape = shape_text(port->type, port->rank, output->shape);
    if (!output->is_known)
        failure_set(failure, OM2_BAD_PACKAGE, "the model's code did not produce it");
    else if (capacity < output->bytes)
        failure_set(failure, OM2_SMALL_BUFFER,
                    "its capacity is %zu bytes, but %s needs %zu\n"
                    "  hint: enlarge it, or leave its data NULL for the context to allocate",
                    capacity, shape.text, output->bytes);
    else
        failure_set(failure, OM2_SMALL_BUFFER, "its strides leave no room for dimension %d of %s",
                    axis_of(outputs, index), shape.text);
    return failed_at_port(failure, "output", index, port);
}

bool outputs_deliver(const Outputs *outputs, Failure *failure)
{
    outputs_describe(outputs);
    for (size_t i = 0; i < meta_of(outputs)->output_count; i++) {
        const Output *output = &outputs->items[i];
        if (!output->is_known || !output->fits)
            return refuse(outputs, i, failure);
        if (outputs->bindings->placements[i] != IN_CONTEXT)
            continue;
        Om2Tensor *tensor = &outputs->tensors[i];
        tensor->lent = tensor->data = outputs->addresses[i];
        tensor->capacity = output->bytes;
        memset(tensor->strides, 0, sizeof tensor->strides);
    }
    return true;
}
