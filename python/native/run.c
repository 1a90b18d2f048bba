/* Model.run(). It reads the caller's arrays in place, and writes straight into new ones wherever
 * their shapes are known beforehand. Its steps may fail with no exception: that declines the call,
 * which Python then puts right or explains. */
#include "python/native/arrays.h"
#include "python/native/model.h"

static bool view_inputs(const Model *self, PyObject *feed, PyObject *keeper, Lane *lane)
{
    if (!PyDict_CheckExact(feed))
        return false;
    Py_ssize_t found = 0;
    for (size_t i = 0; i < self->input_count; i++) {
        PyObject *name = PyList_GetItem(self->input_names, (Py_ssize_t)i);
        OWNED PyObject *value = Py_XNewRef(PyDict_GetItem(feed, name));
        found += value != NULL;
        if (!value_view(value ? value : Py_None, om2_input(self->model, i), keeper,
                        &lane->inputs[i]))
            return false;
    }
    return found == PyDict_Size(feed);
}

/* -1 if there is no such output. */
static Py_ssize_t output_index(const Model *self, PyObject *names, Py_ssize_t position)
{
    PyObject *index = PyDict_GetItem(self->output_indices, PyTuple_GetItem(names, position));
    return index ? PyLong_AsSsize_t(index) : -1;
}

/* `names` is a tuple, which is empty to ask for all. */
static bool mark_wanted(const Model *self, PyObject *names, Lane *lane)
{
    Py_ssize_t count = PyTuple_Size(names);
    memset(lane->is_wanted, count == 0, self->output_count);
    for (Py_ssize_t i = 0; i < count; i++) {
        Py_ssize_t index = output_index(self, names, i);
        if (index < 0)
            return false;
        lane->is_wanted[index] = true;
    }
    return true;
}

static void leave_outputs_to_context(const Model *self, Lane *lane)
{
    memset(lane->outputs, 0, self->output_count * sizeof(Om2Tensor));
}

static bool is_known(int rank, const int64_t *shape)
{
    for (int axis = 0; axis < rank; axis++) {
        if (shape[axis] == OM2_OPEN)
            return false;
    }
    return true;
}

/* Sets each item of `values` to the array that the run will fill, or to None. */
static bool place_outputs(const Model *self, Lane *lane, PyObject *values)
{
    bool is_static = true;
    for (size_t i = 0; i < self->output_count; i++)
        is_static &= !lane->is_wanted[i] || om2_output(self->model, i)->bytes > 0;
    leave_outputs_to_context(self, lane);
    /* If the inputs are at fault, the run will say so. */
    bool is_foreseen =
        !is_static && om2_output_shapes(lane->context, lane->inputs, lane->outputs) == OM2_OK;

    for (size_t i = 0; i < self->output_count; i++) {
        const Om2Port *port = om2_output(self->model, i);
        const int64_t *shape = is_foreseen ? lane->outputs[i].shape : port->shape;
        bool is_direct = lane->is_wanted[i] && port->kind == OM2_KIND_TENSOR &&
                         !port->is_optional && port->type != OM2_STRING &&
                         is_known(port->rank, shape);
        PyObject *value = is_direct ? array_new(port->type, port->rank, shape) : Py_NewRef(Py_None);
        if (!value || PyList_SetItem(values, (Py_ssize_t)i, value) != 0)
            return false;
        lane->outputs[i] =
            is_direct ? om2_shaped_tensor(port, shape, PyArray_DATA((PyArrayObject *)value))
                      : (Om2Tensor){ 0 };
    }
    return true;
}

static bool run_unlocked(const Model *self, Lane *lane)
{
    PyThreadState *thread = PyEval_SaveThread();
    Om2Status status = om2_run(lane->context, lane->inputs, lane->outputs);
    /* A foreseen size of 1 may yet be broadcast to one that the data decides. */
    if (status == OM2_SMALL_BUFFER) {
        leave_outputs_to_context(self, lane);
        status = om2_run(lane->context, lane->inputs, lane->outputs);
    }
    PyEval_RestoreThread(thread);
    return status == OM2_OK || raise_status(status);
}

static bool collect_outputs(const Model *self, const Lane *lane, PyObject *values)
{
    for (size_t i = 0; i < self->output_count; i++) {
        const Om2Tensor *tensor = &lane->outputs[i];
        PyObject *value = PyList_GetItem(values, (Py_ssize_t)i);
        bool is_filled = value != Py_None && PyArray_DATA((PyArrayObject *)value) == tensor->data &&
                         array_has_shape(value, tensor->rank, tensor->shape);
        if (is_filled || !lane->is_wanted[i])
            continue;
        value = value_copy(tensor);
        if (!value || PyList_SetItem(values, (Py_ssize_t)i, value) != 0)
            return false;
    }
    return true;
}

static PyObject *pick_outputs(const Model *self, PyObject *names, PyObject *values)
{
    Py_ssize_t count = PyTuple_Size(names);
    PyObject *picked = count == 0 ? Py_NewRef(values) : PyList_New(count);
    for (Py_ssize_t i = 0; picked && i < count; i++)
        PyList_SetItem(picked, i, Py_XNewRef(PyList_GetItem(values, output_index(self, names, i))));
    return picked;
}

static PyObject *run_in_lane(const Model *self, Lane *lane, PyObject *asked, PyObject *feed)
{
    /* A tuple, because another thread could change a list during the run. */
    OWNED PyObject *names = asked == Py_None       ? PyTuple_New(0)
                            : PyList_Check(asked)  ? PyList_AsTuple(asked)
                            : PyTuple_Check(asked) ? Py_NewRef(asked)
                                                   : NULL;
    OWNED PyObject *keeper = names ? PyList_New(0) : NULL;
    OWNED PyObject *values = keeper ? PyList_New((Py_ssize_t)self->output_count) : NULL;
    if (values && mark_wanted(self, names, lane) && view_inputs(self, feed, keeper, lane) &&
        place_outputs(self, lane, values) && run_unlocked(self, lane) &&
        collect_outputs(self, lane, values))
        return pick_outputs(self, names, values);
    return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
}

/* In this order, a request to terminate is seen either here or by model_cancel(). */
static bool heed_options(Lane *lane, PyObject *options)
{
    if (options == Py_None)
        return true;
    lane->options = options;
    OWNED PyObject *terminate = PyObject_GetAttrString(options, "terminate");
    if (terminate == Py_True)
        om2_cancel(lane->context);
    return terminate != NULL;
}

PyObject *model_cancel(PyObject *self, PyObject *options)
{
    for (const Lane *lane = ((Model *)self)->lanes; lane; lane = lane->next) {
        if (lane->options == options)
            om2_cancel(lane->context);
    }
    Py_RETURN_NONE;
}

PyObject *model_run(PyObject *self, PyObject *const *arguments, Py_ssize_t count)
{
    if (count != 3)
        return PyErr_Format(PyExc_TypeError, "run() takes names, a feed and options");
    Model *model = (Model *)self;
    Lane *lane = lane_take(&model->lanes, model->model, model->threads);
    if (!lane)
        return NULL;
    PyObject *results = heed_options(lane, arguments[2])
                            ? run_in_lane(model, lane, arguments[0], arguments[1])
                            : NULL;
    om2_resume(lane->context);
    lane->options = NULL;
    lane->is_taken = false;
    return results;
}
