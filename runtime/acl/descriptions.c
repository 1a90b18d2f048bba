/* The calls that describe a model's inputs and outputs. */
#include "runtime/acl/errors.h"
#include "runtime/acl/models.h"

#include <stdio.h>
#include <stdlib.h>

typedef enum Role { INPUT, OUTPUT } Role;

static const char *const role_names[] = { "input", "output" };

aclmdlDesc *aclmdlCreateDesc(void)
{
    aclmdlDesc *desc = calloc(1, sizeof *desc);
    return desc ? desc : refuse_allocation_with(NULL);
}

aclError aclmdlGetDesc(aclmdlDesc *desc, uint32_t model)
{
    if (!desc)
        return refuse_null();
    HELD Model *found = model_find(model);
    if (!found)
        return ACL_ERROR_GE_EXEC_MODEL_ID_INVALID;
    object_release(desc->interface);
    desc->interface = object_hold(found->interface);
    return ACL_SUCCESS;
}

aclError aclmdlDestroyDesc(aclmdlDesc *desc)
{
    if (!desc)
        return refuse_null();
    object_release(desc->interface);
    free(desc);
    return ACL_SUCCESS;
}

static size_t port_count(const aclmdlDesc *desc, Role role)
{
    const Interface *interface = interface_of(desc);
    if (!interface)
        return 0;
    return role == INPUT ? shown_input_count(interface) : interface->output_count;
}

/* If there is none, one without a name, whose members are what the calls then return. */
static const Port *port_at(const aclmdlDesc *desc, Role role, size_t index)
{
    static const Port none = { .type = ACL_DT_UNDEFINED, .format = ACL_FORMAT_UNDEFINED };
    const Interface *interface = interface_of(desc);
    if (!interface)
        return &none;
    if (index >= port_count(desc, role))
        return refuse(&none, "there is no %s %zu: the model has %zu", role_names[role], index,
                      port_count(desc, role));
    return role == INPUT ? &interface->inputs[index] : &interface->outputs[index];
}

size_t aclmdlGetNumInputs(aclmdlDesc *desc)
{
    return port_count(desc, INPUT);
}

size_t aclmdlGetNumOutputs(aclmdlDesc *desc)
{
    return port_count(desc, OUTPUT);
}

size_t aclmdlGetInputSizeByIndex(aclmdlDesc *desc, size_t index)
{
    return port_at(desc, INPUT, index)->bytes;
}

size_t aclmdlGetOutputSizeByIndex(aclmdlDesc *desc, size_t index)
{
    return port_at(desc, OUTPUT, index)->bytes;
}

/* Programs put names in strings unchecked, so a missing one is empty. */
static const char *name_of(const Port *port)
{
    return port->name ? port->name : "";
}

const char *aclmdlGetInputNameByIndex(const aclmdlDesc *desc, size_t index)
{
    return name_of(port_at(desc, INPUT, index));
}

const char *aclmdlGetOutputNameByIndex(const aclmdlDesc *desc, size_t index)
{
    return name_of(port_at(desc, OUTPUT, index));
}

aclDataType aclmdlGetInputDataType(const aclmdlDesc *desc, size_t index)
{
    return port_at(desc, INPUT, index)->type;
}

aclDataType aclmdlGetOutputDataType(const aclmdlDesc *desc, size_t index)
{
    return port_at(desc, OUTPUT, index)->type;
}

aclFormat aclmdlGetInputFormat(const aclmdlDesc *desc, size_t index)
{
    return port_at(desc, INPUT, index)->format;
}

aclFormat aclmdlGetOutputFormat(const aclmdlDesc *desc, size_t index)
{
    return port_at(desc, OUTPUT, index)->format;
}

/* A name that is not whole is only the tensor's, without its node's. */
static bool search_ports(const aclmdlDesc *desc, Role role, const char *name, bool is_whole,
                         size_t *index)
{
    for (size_t i = 0, count = port_count(desc, role); i < count; i++) {
        const Port *port = port_at(desc, role, i);
        if (port->name && strcmp(is_whole ? port->name : port->tensor_name, name) == 0) {
            *index = i;
            return true;
        }
    }
    return false;
}

static aclError find_port(const aclmdlDesc *desc, Role role, const char *name, size_t *index)
{
    if (!interface_of(desc))
        return ACL_ERROR_INVALID_PARAM;
    if (search_ports(desc, role, name, true, index) || search_ports(desc, role, name, false, index))
        return ACL_SUCCESS;
    return refuse(ACL_ERROR_INVALID_PARAM, "the model has no %s \"%s\"\n  hint: %s",
                  role_names[role], name,
                  strcmp(name, ACL_DYNAMIC_TENSOR_NAME) == 0
                      ? "only a model that was compiled with gears has that one"
                      : "om2 inspect lists the names");
}

aclError aclmdlGetInputIndexByName(const aclmdlDesc *desc, const char *name, size_t *index)
{
    return name && index ? find_port(desc, INPUT, name, index) : refuse_null();
}

aclError aclmdlGetOutputIndexByName(const aclmdlDesc *desc, const char *name, size_t *index)
{
    return name && index ? find_port(desc, OUTPUT, name, index) : refuse_null();
}

static aclError fill_dims(const Port *port, aclmdlIODims *dims)
{
    if (!port->name)
        return ACL_ERROR_INVALID_PARAM;
    *dims = (aclmdlIODims){ .dimCount = (size_t)port->rank };
    snprintf(dims->name, sizeof dims->name, "%s", port->name);
    memcpy(dims->dims, port->shape, dims->dimCount * sizeof *dims->dims);
    return ACL_SUCCESS;
}

aclError aclmdlGetInputDims(const aclmdlDesc *desc, size_t index, aclmdlIODims *dims)
{
    if (!dims)
        return refuse_null();
    Port port = *port_at(desc, INPUT, index);
    if (port.is_yuv420) {
        port.shape[1] = port.shape[1] == OM2_OPEN ? OM2_OPEN : port.shape[1] / 3 * 2;
        port.shape[3] = 3;
    }
    return fill_dims(&port, dims);
}

aclError aclmdlGetInputDimsV2(const aclmdlDesc *desc, size_t index, aclmdlIODims *dims)
{
    return dims ? fill_dims(port_at(desc, INPUT, index), dims) : refuse_null();
}

aclError aclmdlGetOutputDims(const aclmdlDesc *desc, size_t index, aclmdlIODims *dims)
{
    return dims ? fill_dims(port_at(desc, OUTPUT, index), dims) : refuse_null();
}

aclError aclmdlGetCurOutputDims(const aclmdlDesc *desc, size_t index, aclmdlIODims *dims)
{
    if (!dims)
        return refuse_null();
    Port port = *port_at(desc, OUTPUT, index);
    const Gear *gear = port.name ? desc->interface->chosen : NULL;
    if (gear)
        memcpy(port.shape, gear->outputs[index].shape, sizeof port.shape);
    return fill_dims(&port, dims);
}
