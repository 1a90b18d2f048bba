#include "frontend/onnx_input.h"

#include "frontend/common.h"
#include "frontend/onnx_tensor.h"

/* A name such as "past_length + 1" is a symbol like any other: exporters write such sums for one
 * use of the model, and they fail to hold for others that work. */
static Dim read_dim(const Onnx__Dimension *dim, const char *input_name, int axis)
{
    if (dim->has_dim_value && dim->dim_value >= 0)
        return dim_of(dim->dim_value);
    const char *name = onnx_text(dim->dim_param);
    return is_unnamed_dim(name) ? unnamed_dim(input_name, axis) : dim_symbol(name);
}

static bool read_tensor_type(Value *input, const Onnx__TensorType *type, GError **error)
{
    if (!onnx_check_type(type ? type->elem_type : OM2_NO_TYPE, error) || !type)
        return false;
    input->type = type->elem_type;
    if (!type->shape)
        return true;
    if (!onnx_check_rank(type->shape->n_dim, error))
        return false;
    input->shape.rank = (int)type->shape->n_dim;
    for (int axis = 0; axis < input->shape.rank; axis++)
        input->shape.dims[axis] = read_dim(type->shape->dim[axis], input->name, axis);
    return true;
}

bool onnx_type_input(Value *input, const Onnx__ValueType *type, bool is_required, GError **error)
{
    if (type && (type->has_map_type || type->has_sparse_tensor_type))
        return compile_error(error, COMPILE_ERROR_UNSUPPORTED,
                             "a %s is not supported as an input\n"
                             "  hint: export the model so that it takes dense tensors",
                             type->has_map_type ? "map" : "sparse tensor");

    const Onnx__TensorType *tensor = type ? type->tensor_type : NULL;
    if (type && (type->sequence_type || type->optional_type)) {
        const Onnx__ContainerType *container =
            type->sequence_type ? type->sequence_type : type->optional_type;
        input->kind = type->sequence_type ? VALUE_SEQUENCE : VALUE_OPTIONAL;
        const Onnx__ElementType *element = container->elem_type;
        tensor = element ? element->tensor_type : NULL;
        if (type->optional_type && element && element->sequence_type) {
            const Onnx__InnermostType *innermost = element->sequence_type->elem_type;
            input->kind = VALUE_OPTIONAL_SEQUENCE;
            tensor = innermost ? innermost->tensor_type : NULL;
        }
        is_required = false;
    }
    bool is_declared = tensor && tensor->elem_type != OM2_NO_TYPE;
    return (!is_declared && !is_required) || read_tensor_type(input, tensor, error);
}
