#include "python/native/arrays.h"

_Static_assert(sizeof(npy_intp) == sizeof(int64_t), "shapes are shared with NumPy as they are");

/* A borrowed reference. */
static PyArray_Descr *dtype_of(Om2Type type)
{
    static PyObject *known[OM2_TYPE_COUNT];
    if (!known[type])
        known[type] = call_package("om2._types", "dtype_of", "(i)", (int)type);
    return (PyArray_Descr *)known[type];
}

static PyObject *array_at(void *data, Om2Type type, int rank, const int64_t *shape)
{
    PyArray_Descr *dtype = dtype_of(type);
    if (!dtype)
        return NULL;
    Py_INCREF((PyObject *)dtype);
    return PyArray_NewFromDescr(&PyArray_Type, dtype, rank, shape, NULL, data,
                                data ? NPY_ARRAY_CARRAY : 0, NULL);
}

PyObject *array_new(Om2Type type, int rank, const int64_t *shape)
{
    return array_at(NULL, type, rank, shape);
}

PyObject *array_in(PyObject *block, Om2Type type, int rank, const int64_t *shape)
{
    OWNED PyObject *view = array_at(PyArray_DATA((PyArrayObject *)block), type, rank, shape);
    bool ok = view && PyArray_SetBaseObject((PyArrayObject *)view, Py_NewRef(block)) == 0;
    return ok ? Py_NewRef(view) : NULL;
}

/* A new array of objects holds null pointers. A run of one string, as padding is, is one object. */
static bool fill_strings(PyArrayObject *array, const char *const *strings)
{
    PyObject **items = (PyObject **)PyArray_DATA(array);
    for (npy_intp i = 0, count = PyArray_SIZE(array); i < count; i++) {
        items[i] = i > 0 && strings[i] == strings[i - 1]
                       ? Py_NewRef(items[i - 1])
                       : PyUnicode_DecodeUTF8(strings[i], (Py_ssize_t)strlen(strings[i]), NULL);
        if (!items[i])
            return false;
    }
    return true;
}

PyObject *array_copy(Om2Type type, int rank, const int64_t *shape, const void *data)
{
    OWNED PyObject *object = array_new(type, rank, shape);
    PyArrayObject *array = (PyArrayObject *)object;
    if (!object || (type == OM2_STRING && !fill_strings(array, (const char *const *)data)))
        return NULL;
    if (type != OM2_STRING && PyArray_SIZE(array) > 0)
        memcpy(PyArray_DATA(array), data, (size_t)PyArray_NBYTES(array));
    return Py_NewRef(object);
}

bool is_dense_array(PyObject *object, Om2Type type)
{
    PyArrayObject *array = (PyArrayObject *)object;
    PyArray_Descr *dtype = dtype_of(type);
    return dtype && PyArray_Check(object) && PyArray_CHKFLAGS(array, NPY_ARRAY_CARRAY_RO) &&
           (PyArray_DESCR(array) == dtype || PyArray_EquivTypes(PyArray_DESCR(array), dtype));
}

bool array_has_shape(PyObject *array, int rank, const int64_t *shape)
{
    return PyArray_NDIM((PyArrayObject *)array) == rank &&
           PyArray_CompareLists(PyArray_DIMS((PyArrayObject *)array), shape, rank);
}

PyObject *value_copy(const Om2Tensor *tensor)
{
    if (tensor->kind == OM2_KIND_NONE)
        Py_RETURN_NONE;
    if (tensor->kind == OM2_KIND_TENSOR)
        return array_copy(tensor->type, tensor->rank, tensor->shape, tensor->data);
    OWNED PyObject *list = PyList_New(0);
    bool ok = list != NULL;
    for (int64_t i = 0; ok && i < tensor->shape[0]; i++)
        ok = append_new(list, value_copy((const Om2Tensor *)tensor->data + i));
    return ok ? Py_NewRef(list) : NULL;
}

static void *kept_memory(PyObject *keeper, size_t bytes)
{
    PyObject *array = array_new(OM2_U8, 1, &(int64_t){ (int64_t)bytes });
    return append_new(keeper, array) ? PyArray_DATA((PyArrayObject *)array) : NULL;
}

/* Each string is kept too, since another thread may change the array during the run. */
static bool view_strings(PyArrayObject *array, PyObject *keeper, Om2Tensor *tensor)
{
    const char **strings = (const char **)kept_memory(keeper, tensor->capacity);
    PyObject *const *items = (PyObject *const *)PyArray_DATA(array);
    for (size_t i = 0; strings && i < tensor->capacity / sizeof *strings; i++) {
        Py_ssize_t length = 0;
        if (!items[i] || !PyUnicode_Check(items[i]) || PyList_Append(keeper, items[i]) != 0)
            return false;
        strings[i] = PyUnicode_AsUTF8AndSize(items[i], &length);
        if (!strings[i] || strlen(strings[i]) != (size_t)length)
            return false;
    }
    tensor->data = (void *)strings;
    return strings != NULL;
}

/* NULL with no exception if it has no DLPack, or refuses. */
static PyObject *view_through_dlpack(PyObject *value)
{
    static PyObject *from_dlpack;
    if (!from_dlpack)
        from_dlpack = find_function("numpy", "from_dlpack");
    PyObject *array = from_dlpack && PyObject_HasAttrString(value, "__dlpack__")
                          ? PyObject_CallFunctionObjArgs(from_dlpack, value, NULL)
                          : NULL;
    if (!array && PyErr_Occurred() && PyErr_ExceptionMatches(PyExc_Exception))
        PyErr_Clear();
    return array;
}

/* Too high a rank is passed on, for the run to refuse. */
static bool view_array(PyObject *value, Om2Type type, PyObject *keeper, Om2Tensor *tensor)
{
    OWNED PyObject *view = PyArray_Check(value) ? Py_NewRef(value) : view_through_dlpack(value);
    if (!view || !is_dense_array(view, type) || PyList_Append(keeper, view) != 0)
        return false;
    PyArrayObject *array = (PyArrayObject *)view;
    *tensor = (Om2Tensor){ .type = type,
                           .rank = PyArray_NDIM(array),
                           .data = PyArray_DATA(array),
                           .capacity = (size_t)PyArray_NBYTES(array) };
    for (int axis = 0; axis < tensor->rank && axis < OM2_MAX_RANK; axis++)
        tensor->shape[axis] = PyArray_DIM(array, axis);
    return type != OM2_STRING || view_strings(array, keeper, tensor);
}

static bool view_sequence(PyObject *value, const Om2Port *port, PyObject *keeper, Om2Tensor *tensor)
{
    OWNED PyObject *items = PyList_Check(value) ? PyList_AsTuple(value) : NULL;
    Py_ssize_t length = items ? PyTuple_Size(items) : 0;
    Om2Tensor *elements = items ? kept_memory(keeper, (size_t)length * sizeof *elements) : NULL;
    bool ok = elements != NULL;
    for (Py_ssize_t i = 0; ok && i < length; i++)
        ok = view_array(PyTuple_GetItem(items, i), port->type, keeper, &elements[i]);
    *tensor = om2_sequence(port, length, elements);
    return ok;
}

bool value_view(PyObject *value, const Om2Port *port, PyObject *keeper, Om2Tensor *tensor)
{
    if (value == Py_None) {
        *tensor = (Om2Tensor){ .kind = OM2_KIND_NONE };
        return port->is_optional;
    }
    return port->kind == OM2_KIND_SEQUENCE ? view_sequence(value, port, keeper, tensor)
                                           : view_array(value, port->type, keeper, tensor);
}

PyObject *shape_tuple(int rank, const int64_t *shape)
{
    OWNED PyObject *sizes = PyList_New(0);
    bool ok = sizes != NULL;
    for (int axis = 0; ok && axis < rank; axis++)
        ok = append_new(sizes, PyLong_FromLongLong(shape[axis]));
    return ok ? PyList_AsTuple(sizes) : NULL;
}
