#include "runtime/bindings.h"

#include "package/dense.h"
#include "package/shape_text.h"
#include "runtime/layout.h"
#include "runtime/shapes.h"

#include <stdlib.h>

bool bindings_init(Bindings *bindings, const ModelMeta *meta, Failure *failure)
{
    size_t count = meta->input_count + meta->output_count;
    *bindings = (Bindings){ .meta = meta,
                            .axes = calloc(count + 1, sizeof(int)),
                            .inputs = (const void **)calloc(meta->input_count + 1, sizeof(void *)),
                            .placements = calloc(meta->output_count + 1, sizeof(Placement)) };
    if (!bindings->axes || !bindings->inputs || !bindings->placements)
        return failed_allocation(failure);
    for (size_t port = 0; port < count; port++)
        bindings->axes[port] = NO_AXIS;
    for (size_t i = 0; i < meta->cache_count; i++) {
        const Om2Cache *cache = &meta->caches[i].ports;
        bindings->axes[cache->input] = cache->axis;
        bindings->axes[meta->input_count + cache->output] = cache->axis;
    }
    return regions_init(&bindings->regions, meta, failure);
}

void bindings_clear(Bindings *bindings)
{
    free(bindings->axes);
    free((void *)bindings->inputs);
    free(bindings->placements);
    regions_clear(&bindings->regions);
}

static bool check_alignment(const Om2Tensor *tensor, const Om2Port *port, Failure *failure)
{
    size_t size = om2_type_size(port->type);
    return ((uintptr_t)tensor->data & (size - 1)) == 0 ||
           failed(failure, OM2_BAD_ARGUMENT, "its data is not aligned to %zu bytes", size);
}

static bool bind_input(Bindings *bindings, size_t index, const Om2Tensor *tensor, Failure *failure)
{
    const Om2Port *port = &bindings->meta->inputs[index];
    int axis = bindings->axes[index];
    Layout layout = { .bytes = port->bytes };
    if (port->bytes == 0 || has_strides(tensor->strides, port->rank)) {
        if (!layout_of(port, tensor->shape, tensor->strides, axis, &layout, failure))
            return false;
        if (axis != NO_AXIS && layout.room < tensor->shape[axis])
            return failed(failure, OM2_BAD_ARGUMENT,
                          "dimension %d is %lld, but its strides leave room for %lld", axis,
                          (long long)tensor->shape[axis], (long long)layout.room);
    }
    bindings->inputs[index] = tensor->data;
    regions_set(&bindings->regions, index, tensor->data, layout.bytes);
    if (layout.bytes == 0)
        return true;
    if (!tensor->data)
        return failed(failure, OM2_BAD_ARGUMENT, "its data is a null pointer");
    if (tensor->capacity < layout.bytes)
        return failed(failure, OM2_BAD_ARGUMENT, "its capacity is %zu bytes, but %s needs %zu",
                      tensor->capacity, shape_text(port->type, port->rank, tensor->shape).text,
                      layout.bytes);
    return check_alignment(tensor, port, failure);
}

static bool bind_output(Bindings *bindings, size_t index, const Om2Tensor *tensor, Failure *failure)
{
    const Om2Port *port = &bindings->meta->outputs[index];
    bool in_context = !tensor->data || tensor->data == tensor->lent;
    size_t bytes = in_context ? 0 : tensor->capacity;
    if (bytes > port->bytes && bindings->axes[bindings->meta->input_count + index] == NO_AXIS &&
        !port_is_open(port))
        bytes = port->bytes;
    bindings->placements[index] = in_context ? IN_CONTEXT : IN_CALLERS_BUFFER;
    regions_set(&bindings->regions, bindings->meta->input_count + index, tensor->data, bytes);
    return (tensor->type == OM2_NO_TYPE || check_form(tensor, port, failure)) &&
           (bytes == 0 || check_alignment(tensor, port, failure));
}

static bool is_same_memory(const Om2Tensor *input, const Om2Tensor *output)
{
    return input->data == output->data &&
           memcmp(input->strides, output->strides, (size_t)input->rank * sizeof(int64_t)) == 0;
}

static bool bind_cache(Bindings *bindings, const CacheRecord *cache, const Om2Tensor *input,
                       const Om2Tensor *output, int64_t *sizes, Failure *failure)
{
    const Om2Cache *ports = &cache->ports;
    const Om2Port *port = &bindings->meta->inputs[ports->input];
    Layout layout;
    if (!layout_of(port, input->shape, input->strides, ports->axis, &layout, failure))
        return false;
    sizes[cache->room_symbol] = layout.room;
    if (bindings->placements[ports->output] == IN_CONTEXT || !is_same_memory(input, output))
        return true;

    if (layout.bytes > 0 && !layout.is_one_run && !has_strides(input->strides, port->rank))
        return failed(failure, OM2_BAD_ARGUMENT,
                      "it shares its memory with its output, but is dense and so cannot grow\n"
                      "  hint: make both with om2_cache_tensor()");
    if (output->capacity < layout.bytes)
        return failed(failure, OM2_BAD_ARGUMENT,
                      "it takes %zu bytes, but the output that extends it has a capacity of %zu",
                      layout.bytes, output->capacity);
    bindings->placements[ports->output] = IN_ITS_INPUT;
    sizes[cache->room_symbol] = bound_room(&layout, output->capacity);
    /* From here on the output's region stands for both. */
    regions_set(&bindings->regions, ports->input, input->data, 0);
    return true;
}

bool bindings_set(Bindings *bindings, const Om2Tensor *inputs, const Om2Tensor *outputs,
                  int64_t *sizes, Failure *failure)
{
    const ModelMeta *meta = bindings->meta;
    for (size_t i = 0; i < meta->input_count; i++) {
        if (!bind_input(bindings, i, &inputs[i], failure))
            return failed_at_port(failure, "input", i, &meta->inputs[i]);
    }
    for (size_t i = 0; i < meta->output_count; i++) {
        if (!bind_output(bindings, i, &outputs[i], failure))
            return failed_at_port(failure, "output", i, &meta->outputs[i]);
    }
    for (size_t i = 0; i < meta->cache_count; i++) {
        const CacheRecord *cache = &meta->caches[i];
        size_t input = cache->ports.input;
        if (!bind_cache(bindings, cache, &inputs[input], &outputs[cache->ports.output], sizes,
                        failure))
            return failed_at_port(failure, "input", input, &meta->inputs[input]);
    }
    return regions_check(&bindings->regions, failure);
}
