/* Model.run(). It reads the caller's arrays in place, and writes straight into bound or new ones
 * wherever their shapes are known beforehand. Its steps may fail with no exception: that declines
 * the call, which Python then puts right or explains. */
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

/* The array that is bound to the port, if a run can write it as it is, or else a new one. */
static PyObject *output_array(const Om2Port *port, const int64_t *shape, PyObject *buffers,
                              Spares *spares)
{
    PyObject *bound = buffers == Py_None ? NULL : PyDict_GetItemString(buffers, port->name);
    if (bound && is_dense_array(bound, port->type) && array_has_shape(bound, port->rank, shape) &&
        PyArray_ISWRITEABLE((PyArrayObject *)bound))
        return Py_NewRef(bound);
    return PyErr_Occurred() ? NULL : array_recycled(spares, port->type, port->rank, shape);
}

/* Sets each item of `values` to the array that the run will fill, or to None. */
static bool place_outputs(const Model *self, Lane *lane, PyObject *buffers, PyObject *values)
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
        PyObject *value =
            is_direct ? output_array(port, shape, buffers, &lane->spares[i]) : Py_NewRef(Py_None);
        if (!value || PyList_SetItem(values, (Py_ssize_t)i, value) != 0)
            return false;
        lane->outputs[i] =
            is_direct ? om2_shaped_tensor(port, shape, PyArray_DATA((PyArrayObject *)value))
                      : (Om2Tensor){ 0 };
    }
    return true;
}

static bool run_unlocked(const Model *self, Lane *lane, bool has_buffers)
{
    PyThreadState *thread = PyEval_SaveThread();
    Om2Status status = om2_run(lane->context, lane->inputs, lane->outputs);
    /* A foreseen size of 1 may yet be broadcast to one that the data decides, and a bound
     * buffer may overlap another. */
    if (status == OM2_SMALL_BUFFER || (status == OM2_BAD_ARGUMENT && has_buffers)) {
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
        PyArrayObject *array = (PyArrayObject *)value;
        bool fits = value != Py_None && array_has_shape(value, tensor->rank, tensor->shape);
        if (fits && PyArray_DATA(array) != tensor->data && PyArray_SIZE(array) > 0)
            memcpy(PyArray_DATA(array), tensor->data, (size_t)PyArray_NBYTES(array));
        if (fits || !lane->is_wanted[i])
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

static PyObject *run_in_lane(const Model *self, Lane *lane, PyObject *asked, PyObject *feed,
                             PyObject *buffers)
{
    /* A tuple, because another thread could change a list during the run. */
    OWNED PyObject *names = asked == Py_None       ? PyTuple_New(0)
                            : PyList_Check(asked)  ? PyList_AsTuple(asked)
                            : PyTuple_Check(asked) ? Py_NewRef(asked)
                                                   : NULL;
    OWNED PyObject *keeper = names ? PyList_New(0) : NULL;
    OWNED PyObject *values = keeper ? PyList_New((Py_ssize_t)self->output_count) : NULL;
    if (values && mark_wanted(self, names, lane) && view_inputs(self, feed, keeper, lane) &&
        place_outputs(self, lane, buffers, values) &&
        run_unlocked(self, lane, buffers != Py_None) && collect_outputs(self, lane, values))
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
    if (count != 4)
        return PyErr_Format(PyExc_TypeError, "run() takes names, a feed, buffers and options");
    Model *model = (Model *)self;
    Lane *lane = lane_take(&model->lanes, model->model, model->threads);
    if (!lane)
        return NULL;
    PyObject *names = arguments[0], *feed = arguments[1], *buffers = arguments[2],
             *options = arguments[3];
    PyObject *results =
        heed_options(lane, options) ? run_in_lane(model, lane, names, feed, buffers) : NULL;
    lane_release(lane);
    return results;
}
