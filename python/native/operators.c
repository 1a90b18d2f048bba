/* Serves the plugin that stands for operators written in Python: see om2/plugin.h.
 *
 * Python gets copies of the tensors, since it may keep them after their memory has gone. */
#include "om2_op.h"
#include "python/native/arrays.h"

#define OPERATORS "om2._operators"

static PyObject *copy_tensor(const Om2OpTensor *tensor)
{
    bool has_data = tensor && (tensor->data || tensor->count == 0);
    for (int32_t axis = 0; has_data && axis < tensor->rank; axis++)
        has_data = tensor->shape[axis] >= 0;
    return has_data ? array_copy(tensor->type, tensor->rank, tensor->shape, tensor->data)
                    : Py_NewRef(Py_None);
}

static PyObject *describe_tensor(const Om2OpTensor *tensor)
{
    return tensor
               ? Py_BuildValue("(iN)", (int)tensor->type, shape_tuple(tensor->rank, tensor->shape))
               : Py_NewRef(Py_None);
}

static PyObject *list_tensors(Om2OpContext *context, bool of_inputs,
                              PyObject *(*convert)(const Om2OpTensor *))
{
    OWNED PyObject *list = PyList_New(0);
    int32_t count = of_inputs ? om2_op_input_count(context) : om2_op_output_count(context);
    bool ok = list != NULL;
    for (int32_t i = 0; ok && i < count; i++)
        ok = append_new(list, convert((of_inputs ? om2_op_input : om2_op_output)(context, i)));
    return ok ? Py_NewRef(list) : NULL;
}

static PyObject *attribute_item(const Om2OpAttribute *attribute, int64_t index)
{
    switch (attribute->kind) {
    case OM2_OP_INTS:
        return PyLong_FromLongLong(((const int64_t *)attribute->values)[index]);
    case OM2_OP_FLOATS:
        return PyFloat_FromDouble(((const double *)attribute->values)[index]);
    case OM2_OP_STRINGS:
        return PyUnicode_FromString(((const char *const *)attribute->values)[index]);
    default:
        return copy_tensor((const Om2OpTensor *)attribute->values + index);
    }
}

/* `declared` is (name, kind, is_list). */
static bool add_attribute(Om2OpContext *context, PyObject *declared, PyObject *attributes)
{
    const char *name = NULL;
    int kind = 0, is_list = 0;
    if (!PyArg_ParseTuple(declared, "sip", &name, &kind, &is_list))
        return false;
    const Om2OpAttribute *attribute = om2_op_attribute(context, name, (Om2OpAttributeKind)kind);
    if (!attribute)
        return true;
    OWNED PyObject *items = PyList_New(0);
    bool ok = items != NULL;
    for (int64_t i = 0; ok && i < attribute->count; i++)
        ok = append_new(items, attribute_item(attribute, i));
    PyObject *value = ok && !is_list ? PyList_GetItem(items, 0) : items;
    return ok && value && PyDict_SetItemString(attributes, name, value) == 0;
}

static PyObject *read_attributes(Om2OpContext *context, PyObject *operation)
{
    OWNED PyObject *declared = PyObject_GetAttrString(operation, "_attributes");
    OWNED PyObject *attributes = declared ? PyDict_New() : NULL;
    bool ok = attributes != NULL;
    for (Py_ssize_t i = 0; ok && i < PyList_Size(declared); i++)
        ok = add_attribute(context, PyList_GetItem(declared, i), attributes);
    return ok ? Py_NewRef(attributes) : NULL;
}

/* `result` is the type, and the sizes in an array. */
static bool set_output(Om2OpContext *context, int32_t index, PyObject *result)
{
    int type = 0;
    const char *sizes = NULL;
    Py_ssize_t bytes = 0;
    int64_t shape[OM2_MAX_RANK];
    if (!PyArg_ParseTuple(result, "iy#", &type, &sizes, &bytes))
        return false;
    memcpy(shape, sizes, Py_MIN((size_t)bytes, sizeof shape));
    return om2_op_set_output(context, index, (Om2Type)type, (int32_t)(bytes / sizeof *shape),
                             shape) == 0;
}

static bool write_output(Om2OpContext *context, int32_t index, PyObject *result)
{
    const Om2OpTensor *output = om2_op_output(context, index);
    if (!output || !is_dense_array(result, output->type) ||
        !array_has_shape(result, output->rank, output->shape))
        return false;
    if (output->count > 0)
        memcpy(output->data, PyArray_DATA((PyArrayObject *)result),
               (size_t)output->count * om2_type_size(output->type));
    return true;
}

/* Python is given the inputs' values, and the types and shapes that it needs: those of the inputs
 * to infer, and those of the outputs to execute. */
static bool call_operator(Om2OpContext *context, PyObject *operation, bool infers)
{
    OWNED PyObject *inputs = list_tensors(context, true, copy_tensor);
    OWNED PyObject *forms = inputs ? list_tensors(context, infers, describe_tensor) : NULL;
    OWNED PyObject *attributes = forms ? read_attributes(context, operation) : NULL;
    int32_t count = om2_op_output_count(context);
    OWNED PyObject *results = attributes
                                  ? PyObject_CallMethod(operation, infers ? "_infer" : "_execute",
                                                        "OOOi", inputs, forms, attributes, count)
                                  : NULL;
    bool ok = results != NULL;
    for (int32_t i = 0; ok && i < count; i++) {
        PyObject *result = PyList_GetItem(results, i);
        ok = result && (infers ? set_output : write_output)(context, i, result);
    }
    return ok;
}

/* Python keeps the exception, to be the cause of the one that the caller will get. */
static void report_exception(Om2OpContext *context)
{
    OWNED PyObject *type = NULL, *value = NULL, *traceback = NULL;
    PyErr_Fetch(&type, &value, &traceback);
    PyErr_NormalizeException(&type, &value, &traceback);
    if (traceback)
        PyException_SetTraceback(value, traceback);
    OWNED PyObject *text = call_package(OPERATORS, "note_failure", "(O)", value);
    const char *message = text ? PyBytes_AsString(text) : NULL;
    om2_op_fail(context, message ? message : "Python raised an exception");
    PyErr_Clear();
}

static bool serve(Om2OpContext *context, const char *step, const char *prototype)
{
    OWNED PyObject *operation = call_package(OPERATORS, "find_operator", "(s)", prototype);
    if (operation && (strcmp(step, "load") == 0 ||
                      call_operator(context, operation, strcmp(step, "infer") == 0)))
        return true;
    if (PyErr_Occurred())
        report_exception(context);
    return false;
}

/* It takes the GIL itself. */
OM2_API int om2_python_serve(Om2OpContext *context, const char *step, const char *prototype)
{
    PyGILState_STATE before = PyGILState_Ensure();
    bool ok = serve(context, step, prototype);
    PyGILState_Release(before);
    return !ok;
}
