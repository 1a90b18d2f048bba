/* What the ports do not say comes from the model's attributes, which docs/package.md lists. */
#include "runtime/acl/interface.h"

#include "package/dense.h"
#include "runtime/acl/errors.h"
#include "runtime/acl/tensors.h"

#include <stdio.h>
#include <stdlib.h>

static void interface_destroy(void *object)
{
    Interface *interface = object;
    for (size_t i = 0; interface->inputs && i <= interface->input_count; i++)
        free(interface->inputs[i].name);
    for (size_t i = 0; interface->outputs && i < interface->output_count; i++)
        free(interface->outputs[i].name);
    for (size_t i = 0; i < interface->gear_count; i++)
        free(interface->gears[i].inputs);
    free(interface->inputs);
    free(interface->outputs);
    free(interface->gears);
    free(interface->input_order);
}

const Interface *interface_of(const aclmdlDesc *desc)
{
    if (desc && desc->interface)
        return desc->interface;
    return refuse(NULL, "the description is %s\n  hint: call aclmdlCreateDesc and aclmdlGetDesc",
                  desc ? "of no model" : "a null pointer");
}

/* "" if the model has none. */
static const char *attribute(const Om2Model *model, const char *name)
{
    const char *value = om2_attribute(model, name);
    return value ? value : "";
}

static const char *port_attribute(const Om2Model *model, const char *role, size_t index,
                                  const char *key)
{
    char name[64];
    snprintf(name, sizeof name, "%s.%zu.%s", role, index, key);
    return attribute(model, name);
}

/* Reads a list such as "1,2;" up to its end, and returns its length. */
static size_t read_numbers(const char **text, int64_t *numbers, size_t most)
{
    size_t count = 0;
    while (count < most) {
        char *end;
        numbers[count] = strtoll(*text, &end, 10);
        if (end == *text)
            break;
        count++;
        *text = end + (*end != '\0');
        if (*end != ',')
            break;
    }
    return count;
}

static aclFormat input_format(const Om2Model *model, int rank)
{
    static const struct {
        const char *name;
        aclFormat format;
        int rank;
    } formats[] = {
        { "", ACL_FORMAT_NCHW, 4 },       { "NCHW", ACL_FORMAT_NCHW, 4 },
        { "NHWC", ACL_FORMAT_NHWC, 4 },   { "NCDHW", ACL_FORMAT_NCDHW, 5 },
        { "NDHWC", ACL_FORMAT_NDHWC, 5 },
    };
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        if (formats[i].rank == rank &&
            strcmp(formats[i].name, attribute(model, "input_format")) == 0)
            return formats[i].format;
    }
    return ACL_FORMAT_ND;
}

static bool describe_port(const Om2Port *source, const char *node, Port *port)
{
    *port = (Port){ .type = acl_type(source->type),
                    .format = ACL_FORMAT_ND,
                    .rank = source->rank,
                    .bytes = source->bytes };
    memcpy(port->shape, source->shape, sizeof port->shape);
    char *name;
    if (asprintf(&name, "%s%s%s", node, *node ? ":" : "", source->name) < 0)
        return false;
    port->name = name;
    port->tensor_name = name + strlen(name) - strlen(source->name);
    return true;
}

static bool describe_ports(Interface *interface, const Om2Model *model)
{
    interface->input_count = om2_input_count(model);
    interface->output_count = om2_output_count(model);
    interface->inputs = calloc(interface->input_count + 1, sizeof(Port));
    interface->outputs = calloc(interface->output_count + 1, sizeof(Port));
    if (!interface->inputs || !interface->outputs)
        return false;
    for (size_t i = 0; i < interface->input_count; i++) {
        Port *port = &interface->inputs[i];
        if (!describe_port(om2_input(model, i), "", port))
            return false;
        const char *pixels = port_attribute(model, "input", i, "pixels");
        port->format = *pixels ? ACL_FORMAT_NHWC : input_format(model, port->rank);
        port->is_yuv420 = port->rank == 4 && strcmp(pixels, "YUV420SP_U8") == 0;
    }
    for (size_t i = 0; i < interface->output_count; i++) {
        if (!describe_port(om2_output(model, i), port_attribute(model, "output", i, "node"),
                           &interface->outputs[i]))
            return false;
    }
    return true;
}

/* Makes each port's buffer large enough for its tensor, if that has a known size. */
static void enlarge_ports(Port *ports, const Om2Tensor *tensors, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t bytes;
        if (dense_bytes(tensors[i].type, tensors[i].rank, tensors[i].shape, &bytes) &&
            bytes > ports[i].bytes)
            ports[i].bytes = bytes;
    }
}

/* Sizes the buffers for the top of every range, as far as there is one. */
static bool size_for_ranges(Interface *interface, const Om2Model *model, Om2Context *context)
{
    Om2Tensor *inputs =
        calloc(interface->input_count + interface->output_count + 1, sizeof *inputs);
    if (!inputs)
        return false;
    Om2Tensor *outputs = inputs + interface->input_count;
    for (size_t i = 0; i < interface->input_count; i++) {
        const Om2Port *port = om2_input(model, i);
        inputs[i] = om2_tensor(port, NULL);
        for (int axis = 0; axis < port->rank; axis++) {
            if (port->shape[axis] == OM2_OPEN && port->open[axis].high < INT64_MAX)
                inputs[i].shape[axis] = port->open[axis].high;
        }
    }
    enlarge_ports(interface->inputs, inputs, interface->input_count);
    if (om2_output_shapes(context, inputs, outputs) == OM2_OK)
        enlarge_ports(interface->outputs, outputs, interface->output_count);
    free(inputs);
    return true;
}

/* A gear's values are the sizes of the first open dimensions, in the order of --input_shape. */
static bool has_values(const Interface *interface, const Om2Model *model, size_t number,
                       const int64_t *values)
{
    size_t next = 0;
    for (size_t i = 0; i < interface->input_count; i++) {
        size_t input = interface->input_order[i];
        const Port *port = &interface->inputs[input];
        const int64_t *shape = om2_gear_shape(model, number, input);
        for (int axis = 0; axis < port->rank && next < interface->gear_width; axis++) {
            int64_t size = port->is_yuv420 && axis == 1 ? shape[axis] / 3 * 2 : shape[axis];
            if (port->shape[axis] == OM2_OPEN && size != values[next++])
                return false;
        }
    }
    return true;
}

static aclError refuse_gears(void)
{
    return refuse(ACL_ERROR_PARSE_MODEL, "the package's list of gears does not match its shapes\n"
                                         "  hint: compile the model again");
}

static aclError shape_gear(Interface *interface, const Om2Model *model, Om2Context *context,
                           Gear *gear)
{
    size_t number = 0;
    while (number < om2_gear_count(model) && !has_values(interface, model, number, gear->values))
        number++;
    if (number == om2_gear_count(model))
        return refuse_gears();
    gear->inputs = calloc(interface->input_count + interface->output_count, sizeof(Om2Tensor));
    if (!gear->inputs)
        return refuse_allocation();
    gear->outputs = gear->inputs + interface->input_count;
    for (size_t i = 0; i < interface->input_count; i++)
        gear->inputs[i] =
            om2_shaped_tensor(om2_input(model, i), om2_gear_shape(model, number, i), NULL);
    if (om2_output_shapes(context, gear->inputs, gear->outputs) != OM2_OK)
        return refuse(ACL_ERROR_PARSE_MODEL, "%s", om2_last_error());

    enlarge_ports(interface->inputs, gear->inputs, interface->input_count);
    enlarge_ports(interface->outputs, gear->outputs, interface->output_count);
    /* The package's first gear is its largest, whose outputs the description gives. */
    for (size_t i = 0; number == 0 && i < interface->output_count; i++)
        memcpy(interface->outputs[i].shape, gear->outputs[i].shape, sizeof gear->outputs[i].shape);
    return ACL_SUCCESS;
}

static bool read_input_order(Interface *interface, const char *text)
{
    for (size_t i = 0; i < interface->input_count; i++) {
        int64_t input;
        if (read_numbers(&text, &input, 1) != 1 || (uint64_t)input >= interface->input_count)
            return false;
        interface->input_order[i] = (size_t)input;
    }
    return true;
}

static aclError describe_gears(Interface *interface, const Om2Model *model, Om2Context *context)
{
    const char *kind = attribute(model, "gear_kind"), *text = attribute(model, "gears");
    interface->gear_kind = strcmp(kind, "batch") == 0   ? BATCH_GEARS
                           : strcmp(kind, "image") == 0 ? IMAGE_GEARS
                                                        : DIMS_GEARS;
    size_t most =
        om2_gear_count(model) < ACL_MAX_BATCH_NUM ? om2_gear_count(model) : ACL_MAX_BATCH_NUM;
    interface->gears = calloc(most, sizeof(Gear));
    interface->input_order = calloc(interface->input_count, sizeof(size_t));
    if (!interface->gears || !interface->input_order)
        return refuse_allocation();
    if (!*text || !read_input_order(interface, attribute(model, "input_order")))
        return refuse_gears();

    while (*text) {
        if (interface->gear_count == most)
            return refuse_gears();
        Gear *gear = &interface->gears[interface->gear_count++];
        interface->gear_width = read_numbers(&text, gear->values, ACL_MAX_DIM_CNT);
        aclError code = shape_gear(interface, model, context, gear);
        if (code != ACL_SUCCESS)
            return code;
    }
    const Om2Port holder = { .name = ACL_DYNAMIC_TENSOR_NAME,
                             .type = OM2_I32,
                             .rank = 1,
                             .shape = { (int64_t)interface->gear_width },
                             .bytes = interface->gear_width * sizeof(int32_t) };
    return describe_port(&holder, "", &interface->inputs[interface->input_count])
               ? ACL_SUCCESS
               : refuse_allocation();
}

aclError interface_new(const Om2Model *model, Om2Context *context, Interface **interface)
{
    *interface = object_new(sizeof **interface, interface_destroy);
    if (!*interface || !describe_ports(*interface, model))
        return refuse_allocation();
    if (om2_gear_count(model) > 0)
        return describe_gears(*interface, model, context);
    return size_for_ranges(*interface, model, context) ? ACL_SUCCESS : refuse_allocation();
}
