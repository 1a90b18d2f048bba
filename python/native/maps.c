#include "python/native/maps.h"

/* Copying `model`, which has the keys already, is quicker than growing a dict. */
static PyObject *zip_row(PyObject *model, PyObject *labels, const double *scores)
{
    OWNED PyObject *map = model ? PyDict_Copy(model) : PyDict_New();
    bool ok = map != NULL;
    for (Py_ssize_t i = 0, count = PyTuple_Size(labels); ok && i < count; i++) {
        OWNED PyObject *score = PyFloat_FromDouble(scores[i]);
        ok = score && PyDict_SetItem(map, PyTuple_GetItem(labels, i), score) == 0;
    }
    return ok ? Py_NewRef(map) : NULL;
}

PyObject *zip_rows(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *labels = NULL, *given = NULL;
    if (!PyArg_ParseTuple(arguments, "O!O", &PyTuple_Type, &labels, &given))
        return NULL;
    OWNED PyObject *converted = PyArray_FROMANY(given, NPY_DOUBLE, 1, 2, NPY_ARRAY_CARRAY_RO);
    if (!converted)
        return NULL;
    PyArrayObject *scores = (PyArrayObject *)converted;
    npy_intp width = PyArray_DIM(scores, PyArray_NDIM(scores) - 1);
    if (width != PyTuple_Size(labels))
        return PyErr_Format(PyExc_ValueError, "%zd scores do not match the labels", width);

    OWNED PyObject *maps = PyList_New(0);
    bool ok = maps != NULL;
    for (npy_intp first = 0, size = PyArray_SIZE(scores); ok && first < size; first += width)
        ok = append_new(maps, zip_row(first > 0 ? PyList_GetItem(maps, 0) : NULL, labels,
                                      (const double *)PyArray_DATA(scores) + first));
    return ok ? Py_NewRef(maps) : NULL;
}
