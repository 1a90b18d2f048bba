#include "runtime/shapes.h"

#include "package/dense.h"
#include "package/shape_text.h"

/* In `sizes`, before an input has given the symbol its value. */
enum { UNBOUND = -1 };

/* `axis` is negative if the fault is not in one. */
__attribute__((cold)) static bool refuse_form(const Om2Tensor *tensor, const Om2Port *port,
                                              int axis, Failure *failure)
{
    if (tensor->kind != port->kind)
        return failed(failure, OM2_UNSUPPORTED, "its kind is not OM2_KIND_TENSOR");
    if (tensor->rank < 0 || tensor->rank > OM2_MAX_RANK)
        return failed(failure, OM2_BAD_SHAPE, "given rank %d, but the model has %s", tensor->rank,
                      port_text(port).text);
    failure_set(failure, tensor->type != port->type ? OM2_BAD_TYPE : OM2_BAD_SHAPE,
                "given %s, but the model has %s",
                shape_text(tensor->type, tensor->rank, tensor->shape).text, port_text(port).text);
    if (axis >= 0)
        failure_append(failure, ": dimension %d must be %lld", axis, (long long)port->shape[axis]);
    return false;
}

bool check_form(const Om2Tensor *tensor, const Om2Port *port, Failure *failure)
{
    if (tensor->kind != port->kind || tensor->type != port->type || tensor->rank != port->rank)
        return refuse_form(tensor, port, -1, failure);
    for (int axis = 0; axis < port->rank; axis++) {
        if (tensor->shape[axis] != port->shape[axis] && port->shape[axis] != OM2_OPEN)
            return refuse_form(tensor, port, axis, failure);
    }
    return true;
}

static bool is_gear(const ModelMeta *meta, size_t gear, const Om2Tensor *inputs)
{
    for (size_t i = 0; i < meta->input_count; i++) {
        if (memcmp(inputs[i].shape, gear_shape(meta, gear, i),
                   (size_t)inputs[i].rank * sizeof(int64_t)) != 0)
            return false;
    }
    return true;
}

/* The shapes of the inputs that gears change: those of `inputs`, or else the gear's. */
static void append_shapes(const ModelMeta *meta, const Om2Tensor *inputs, size_t gear,
                          Failure *failure)
{
    const char *separator = "";
    for (size_t i = 0; i < meta->input_count; i++) {
        const Om2Port *port = &meta->inputs[i];
        if (!port_is_open(port))
            continue;
        const int64_t *shape = inputs ? inputs[i].shape : gear_shape(meta, gear, i);
        failure_append(failure, "%s", separator);
        if (inputs)
            failure_append(failure, "%s is ", port_title("input", i, port).text);
        failure_append(failure, "%s", strchr(shape_text(port->type, port->rank, shape).text, '['));
        separator = inputs ? " and " : " with ";
    }
}

static bool check_gear(const ModelMeta *meta, const Om2Tensor *inputs, Failure *failure)
{
    for (size_t gear = 0; gear < meta->gear_count; gear++) {
        if (is_gear(meta, gear, inputs))
            return true;
    }
    failure_set(failure, OM2_BAD_SHAPE, "the shapes match no gear: ");
    append_shapes(meta, inputs, 0, failure);
    failure_append(failure, "\n  hint: the gears are ");
    for (size_t gear = 0; gear < meta->gear_count; gear++) {
        failure_append(failure, "%s", gear ? "; " : "");
        append_shapes(meta, NULL, gear, failure);
    }
    return false;
}

__attribute__((cold)) static bool refuse_size(const ModelMeta *meta, size_t input, int axis,
                                              int64_t size, const int64_t *sizes, Failure *failure)
{
    const Om2Dimension *open = &meta->inputs[input].open[axis];
    failure_set(failure, OM2_BAD_SHAPE, "%s: dimension %d (%.100s) is %lld, but must ",
                port_title("input", input, &meta->inputs[input]).text, axis, open->label,
                (long long)size);
    if (sizes[open->symbol] != UNBOUND && find_input_dimension(meta, open->symbol, &input, &axis))
        failure_append(failure,
                       "equal dimension %d of %s, which is %lld\n"
                       "  hint: the model gives both one name; if they may differ, compile it "
                       "with --separate_dimensions",
                       axis, port_title("input", input, &meta->inputs[input]).text,
                       (long long)sizes[open->symbol]);
    else
        failure_append(failure, "be %s", range_text(open).text);
    return false;
}

static bool bind_symbols(const ModelMeta *meta, size_t input, const Om2Tensor *tensor,
                         int64_t *sizes, Failure *failure)
{
    const Om2Port *port = &meta->inputs[input];
    for (int axis = 0; axis < port->rank; axis++) {
        if (port->shape[axis] != OM2_OPEN)
            continue;
        const Om2Dimension *open = &port->open[axis];
        int64_t size = tensor->shape[axis], known = sizes[open->symbol];
        if (size < open->low || size > open->high || (known != UNBOUND && known != size))
            return refuse_size(meta, input, axis, size, sizes, failure);
        sizes[open->symbol] = size;
    }
    size_t bytes;
    return dense_bytes(port->type, port->rank, tensor->shape, &bytes) ||
           failed(failure, OM2_BAD_SHAPE, "%s: %s is too large for any memory",
                  port_title("input", input, port).text,
                  shape_text(port->type, port->rank, tensor->shape).text);
}

bool bind_shapes(const ModelMeta *meta, const Om2Tensor *inputs, int64_t *sizes, Failure *failure)
{
    for (size_t i = 0; i < meta->input_count; i++) {
        if (!check_form(&inputs[i], &meta->inputs[i], failure))
            return failed_at_port(failure, "input", i, &meta->inputs[i]);
    }
    if (!meta->is_dynamic)
        return true;
    if (meta->gear_count > 0 && !check_gear(meta, inputs, failure))
        return false;

    for (size_t i = 0; i < meta->symbol_count; i++)
        sizes[i] = UNBOUND;
    for (size_t i = 0; i < meta->input_count; i++) {
        if (!bind_symbols(meta, i, &inputs[i], sizes, failure))
            return false;
    }
    for (size_t i = 0; i < meta->cache_count; i++) {
        const CacheRecord *cache = &meta->caches[i];
        sizes[cache->room_symbol] = inputs[cache->ports.input].shape[cache->ports.axis];
    }
    return true;
}
