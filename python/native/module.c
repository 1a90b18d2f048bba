/* The start of the extension module, and its ways of calling back into Python. */
#define IMPORTS_NUMPY
#include "python/native/maps.h"
#include "python/native/model.h"

PyObject *find_function(const char *module, const char *function)
{
    OWNED PyObject *imported = PyImport_ImportModule(module);
    return imported ? PyObject_GetAttrString(imported, function) : NULL;
}

PyObject *call_package(const char *module, const char *function, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    OWNED PyObject *arguments = Py_VaBuildValue(format, values);
    va_end(values);
    OWNED PyObject *callable = arguments ? find_function(module, function) : NULL;
    return callable ? PyObject_CallObject(callable, arguments) : NULL;
}

PyObject *raise_status(Om2Status status)
{
    OWNED PyObject *error =
        call_package("om2._errors", "error_of", "(iy)", (int)status, om2_last_error());
    if (error)
        PyErr_SetObject((PyObject *)Py_TYPE(error), error);
    return NULL;
}

bool append_new(PyObject *list, PyObject *item)
{
    OWNED PyObject *owned = item;
    return owned && PyList_Append(list, owned) == 0;
}

PyMODINIT_FUNC PyInit__native(void)
{
    static PyMethodDef functions[] = { { "zip_rows", zip_rows, METH_VARARGS, NULL }, { 0 } };
    static PyModuleDef definition = { PyModuleDef_HEAD_INIT, .m_name = "om2._native", .m_size = -1,
                                      .m_methods = functions };
    import_array();
    OWNED PyObject *module = PyModule_Create(&definition);
    OWNED PyObject *model_type = module ? PyType_FromSpec(&model_spec) : NULL;
    bool ok = model_type && PyModule_AddObjectRef(module, "Model", model_type) == 0 &&
              PyModule_AddStringConstant(module, "VERSION", om2_version()) == 0 &&
              PyModule_AddIntConstant(module, "MAX_THREADS", OM2_MAX_THREADS) == 0;
    return ok ? Py_NewRef(module) : NULL;
}
