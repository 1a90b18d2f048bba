/* The result of a ZipMap, which a run gives as a matrix. */
#ifndef PYTHON_NATIVE_MAPS_H
#define PYTHON_NATIVE_MAPS_H

#include "python/native/native.h"

/* See om2/_native.pyi. */
PyObject *zip_rows(PyObject *module, PyObject *arguments);

#endif
