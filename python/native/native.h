/* om2._native: the part of the binding that every run passes through. It takes only values that
 * are already in the form that libom2 wants; converting and explaining the rest is Python's job.
 *
 * Only the stable ABI is used, so one build serves Python 3.11 and later. Unless a function says
 * otherwise it needs the GIL, and NULL or false means that an exception is set.
 */
#ifndef PYTHON_NATIVE_NATIVE_H
#define PYTHON_NATIVE_NATIVE_H

#define Py_LIMITED_API 0x030B0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL om2_numpy_api
#ifndef IMPORTS_NUMPY
#define NO_IMPORT_ARRAY
#endif
#include "om2.h"

#include <numpy/arrayobject.h>
#include <stdbool.h>

static inline void release_reference(PyObject **object)
{
    Py_XDECREF(*object);
}

/* A reference that ends with its scope. */
#define OWNED __attribute__((cleanup(release_reference)))

PyObject *find_function(const char *module, const char *function);
/* Calls a function of one of the package's modules. `format` is Py_BuildValue's, for a tuple. */
PyObject *call_package(const char *module, const char *function, const char *format, ...);
/* Raises what om2_last_error() says, and returns NULL. */
PyObject *raise_status(Om2Status status);

/* Appends `item` and gives up the reference to it. NULL counts as a failure. */
bool append_new(PyObject *list, PyObject *item);

#endif
