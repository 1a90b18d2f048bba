/* Between NumPy's arrays and our tensors. */
#ifndef PYTHON_NATIVE_ARRAYS_H
#define PYTHON_NATIVE_ARRAYS_H

#include "python/native/native.h"

/* Uninitialised. */
PyObject *array_new(Om2Type type, int rank, const int64_t *shape);
/* A view of the start of `block`, which is a large enough array. */
PyObject *array_in(PyObject *block, Om2Type type, int rank, const int64_t *shape);
/* `data` is dense. Strings become objects. */
PyObject *array_copy(Om2Type type, int rank, const int64_t *shape, const void *data);
/* Whether `object` is a dense and aligned array of this type. False may come with no exception. */
bool is_dense_array(PyObject *object, Om2Type type);
bool array_has_shape(PyObject *array, int rank, const int64_t *shape);

/* An array, a list of them, or None, with memory of its own. */
PyObject *value_copy(const Om2Tensor *tensor);
/* Makes `tensor` a view of such a value, valid for as long as the list `keeper` lives. False with
 * no exception if the value would have to be converted first. */
bool value_view(PyObject *value, const Om2Port *port, PyObject *keeper, Om2Tensor *tensor);

/* A tuple of integers. */
PyObject *shape_tuple(int rank, const int64_t *shape);

#endif
