/* The class Model: a loaded package. om2/_native.pyi describes its methods. */
#ifndef PYTHON_NATIVE_MODEL_H
#define PYTHON_NATIVE_MODEL_H

#include "python/native/lanes.h"

typedef struct Model {
    PyObject base;
    Om2Model *model;
    PyObject *source;         /* the bytes, if it is mapped from those */
    PyObject *input_names;    /* a list */
    PyObject *output_indices; /* a dict, by name */
    size_t input_count, output_count;
    int threads;
    Lane *lanes;
} Model;

extern PyType_Spec model_spec;

PyObject *model_run(PyObject *self, PyObject *const *arguments, Py_ssize_t count);
PyObject *model_cancel(PyObject *self, PyObject *options);

#endif
