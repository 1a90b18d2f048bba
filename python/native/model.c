#include "python/native/model.h"

#include "python/native/arrays.h"

static Om2Status load(PyObject *source, Om2Model **model)
{
    bool is_path = PyUnicode_Check(source);
    OWNED PyObject *bytes = is_path ? PyUnicode_EncodeFSDefault(source) : Py_NewRef(source);
    char *data = NULL;
    Py_ssize_t size = 0;
    if (!bytes || PyBytes_AsStringAndSize(bytes, &data, is_path ? NULL : &size) != 0)
        return OM2_BAD_ARGUMENT;
    PyThreadState *thread = PyEval_SaveThread();
    Om2Status status =
        is_path ? om2_load_file(data, model) : om2_load_memory(data, (size_t)size, model);
    PyEval_RestoreThread(thread);
    if (status != OM2_OK)
        raise_status(status);
    return status;
}

static bool index_ports(Model *self)
{
    self->input_count = om2_input_count(self->model);
    self->output_count = om2_output_count(self->model);
    self->input_names = PyList_New(0);
    self->output_indices = self->input_names ? PyDict_New() : NULL;
    bool ok = self->output_indices != NULL;
    for (size_t i = 0; ok && i < self->input_count; i++)
        ok = append_new(self->input_names,
                        PyUnicode_InternFromString(om2_input(self->model, i)->name));
    for (size_t i = 0; ok && i < self->output_count; i++) {
        OWNED PyObject *index = PyLong_FromSize_t(i);
        ok = index && PyDict_SetItemString(self->output_indices, om2_output(self->model, i)->name,
                                           index) == 0;
    }
    return ok;
}

static PyObject *model_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords)
{
    (void)keywords;
    PyObject *source = NULL;
    int threads = 0;
    if (!PyArg_ParseTuple(arguments, "Oi", &source, &threads))
        return NULL;
    OWNED PyObject *object = PyType_GenericAlloc(type, 0);
    Model *self = (Model *)object;
    if (!object || load(source, &self->model) != OM2_OK || !index_ports(self))
        return NULL;
    self->source = Py_NewRef(source);
    self->threads = threads > 0 ? threads : om2_default_threads();
    /* So that the first run costs what the others do. */
    Lane *first = lane_take(&self->lanes, self->model, self->threads);
    if (!first)
        return NULL;
    lane_release(first);
    return Py_NewRef(object);
}

static void model_free(PyObject *object)
{
    Model *self = (Model *)object;
    PyObject *type = (PyObject *)Py_TYPE(object);
    lanes_free(self->lanes);
    /* Unloading may wait for a thread that is opening a plugin. */
    PyThreadState *thread = PyEval_SaveThread();
    om2_unload(self->model);
    PyEval_RestoreThread(thread);
    Py_XDECREF(self->source);
    Py_XDECREF(self->input_names);
    Py_XDECREF(self->output_indices);
    PyObject_Free(object);
    Py_DECREF(type);
}

static PyObject *describe_port(const Om2Port *port)
{
    OWNED PyObject *shape = PyList_New(0);
    bool ok = shape != NULL;
    for (int axis = 0; ok && axis < port->rank; axis++)
        ok = append_new(shape, port->shape[axis] == OM2_OPEN
                                   ? Py_BuildValue("z", port->open[axis].label)
                                   : PyLong_FromLongLong(port->shape[axis]));
    return ok ? Py_BuildValue("(siNNO)", port->name, (int)port->type,
                              PyBool_FromLong(port->kind == OM2_KIND_SEQUENCE),
                              PyBool_FromLong(port->is_optional), shape)
              : NULL;
}

static PyObject *describe_ports(PyObject *self, const Om2Port *(*port_at)(const Om2Model *, size_t))
{
    const Om2Model *model = ((Model *)self)->model;
    OWNED PyObject *ports = PyList_New(0);
    bool ok = ports != NULL;
    for (size_t i = 0; ok && port_at(model, i); i++)
        ok = append_new(ports, describe_port(port_at(model, i)));
    return ok ? Py_NewRef(ports) : NULL;
}

static PyObject *model_inputs(PyObject *self, PyObject *Py_UNUSED(none))
{
    return describe_ports(self, om2_input);
}

static PyObject *model_outputs(PyObject *self, PyObject *Py_UNUSED(none))
{
    return describe_ports(self, om2_output);
}

static PyObject *model_name(PyObject *self, PyObject *Py_UNUSED(none))
{
    return PyUnicode_FromString(om2_model_name(((Model *)self)->model));
}

static PyObject *model_attributes(PyObject *self, PyObject *Py_UNUSED(none))
{
    const Om2Model *model = ((Model *)self)->model;
    OWNED PyObject *attributes = PyDict_New();
    bool ok = attributes != NULL;
    const char *name = NULL;
    for (size_t i = 0; ok && (name = om2_attribute_name(model, i)); i++) {
        OWNED PyObject *value = Py_BuildValue("z", om2_attribute(model, name));
        ok = value && PyDict_SetItemString(attributes, name, value) == 0;
    }
    return ok ? Py_NewRef(attributes) : NULL;
}

static PyMethodDef methods[] = {
    { "run", (PyCFunction)(void (*)(void))model_run, METH_FASTCALL, NULL },
    { "cancel", model_cancel, METH_O, NULL },
    { "inputs", model_inputs, METH_NOARGS, NULL },
    { "outputs", model_outputs, METH_NOARGS, NULL },
    { "name", model_name, METH_NOARGS, NULL },
    { "attributes", model_attributes, METH_NOARGS, NULL },
    { 0 },
};

static PyType_Slot slots[] = {
    { Py_tp_new, (void *)model_new },
    { Py_tp_dealloc, (void *)model_free },
    { Py_tp_methods, methods },
    { 0 },
};

PyType_Spec model_spec = { .name = "om2._native.Model",
                           .basicsize = sizeof(Model),
                           .flags = Py_TPFLAGS_DEFAULT,
                           .slots = slots };
