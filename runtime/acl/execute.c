/* Runs: datasets become tensors, and the shapes that come out go back to the datasets. */
#include "package/dense.h"
#include "package/shape_text.h"
#include "runtime/acl/datasets.h"
#include "runtime/acl/gears.h"
#include "runtime/acl/models.h"
#include "runtime/acl/queues.h"
#include "runtime/threads.h"

#include <stdlib.h>

/* Sets only what changes from run to run; the rest stays zero. */
static void set_memory(Om2Tensor *tensor, const aclDataBuffer *buffer)
{
    tensor->data = buffer->data;
    tensor->capacity = buffer->size;
    tensor->lent = NULL;
}

static void set_shape(Om2Tensor *tensor, Om2Type type, int rank, const int64_t *shape)
{
    tensor->type = type;
    tensor->rank = rank;
    for (int axis = 0; axis < rank; axis++)
        tensor->shape[axis] = shape[axis];
}

/* A fixed shape may be described in any way that has its elements, such as [1] for a scalar. */
static bool desc_agrees(const Entry *entry, const Om2Port *port)
{
    return aclGetTensorDescElementCount(&entry->desc) * om2_type_size(port->type) == port->bytes;
}

static aclError shape_input(const Om2Port *port, size_t index, const Entry *entry,
                            Om2Tensor *tensor)
{
    bool is_open = port_is_open(port);
    if (!is_open && (!entry->has_desc || desc_agrees(entry, port)))
        set_shape(tensor, port->type, port->rank, port->shape);
    else if (entry->has_desc && entry->desc.rank <= OM2_MAX_RANK)
        set_shape(tensor, port->type, entry->desc.rank, entry->desc.dims);
    else
        return refuse(ACL_ERROR_GE_SHAPE_INVALID,
                      "%s is %s, and has not been given such a shape\n"
                      "  hint: call aclmdlSetDatasetTensorDesc",
                      port_title("input", index, port).text, port_text(port).text);
    return ACL_SUCCESS;
}

static aclError bind_inputs(const Model *model, const aclmdlDataset *inputs, Om2Tensor *tensors)
{
    const Interface *interface = model->interface;
    bool has_gears = interface->gear_kind != NO_GEARS;
    if (inputs->count != shown_input_count(interface))
        return refuse(ACL_ERROR_MODEL_INPUT_NOT_MATCH,
                      "the dataset has %zu buffers, but the model has %zu inputs%s", inputs->count,
                      shown_input_count(interface),
                      has_gears ? "\n  hint: the last is \"" ACL_DYNAMIC_TENSOR_NAME "\"" : "");
    const Gear *gear = NULL;
    aclError code = has_gears
                        ? read_gear(interface, inputs->entries[inputs->count - 1]->buffer, &gear)
                        : ACL_SUCCESS;
    for (size_t i = 0; i < interface->input_count && code == ACL_SUCCESS; i++) {
        set_memory(&tensors[i], inputs->entries[i]->buffer);
        if (gear)
            set_shape(&tensors[i], gear->inputs[i].type, gear->inputs[i].rank,
                      gear->inputs[i].shape);
        else
            code = shape_input(om2_input(model->om2, i), i, inputs->entries[i], &tensors[i]);
    }
    return code;
}

static aclError bind_outputs(const Model *model, const aclmdlDataset *outputs, Om2Tensor *tensors)
{
    if (outputs->count != model->interface->output_count)
        return refuse(ACL_ERROR_MODEL_OUTPUT_NOT_MATCH,
                      "the dataset has %zu buffers, but the model has %zu outputs", outputs->count,
                      model->interface->output_count);
    for (size_t i = 0; i < outputs->count; i++) {
        const Om2Port *port = om2_output(model->om2, i);
        set_memory(&tensors[i], outputs->entries[i]->buffer);
        set_shape(&tensors[i], port->type, port->rank, port->shape);
    }
    return ACL_SUCCESS;
}

static aclError bind_datasets(const Model *model, const aclmdlDataset *inputs,
                              const aclmdlDataset *outputs, Om2Tensor *tensors)
{
    aclError code = bind_inputs(model, inputs, tensors);
    return code != ACL_SUCCESS
               ? code
               : bind_outputs(model, outputs, tensors + model->interface->input_count);
}

static void describe_output(const Port *port, const Om2Tensor *tensor, Entry *entry)
{
    entry->has_desc = true;
    entry->desc.type = port->type;
    entry->desc.format = port->format;
    entry->desc.address = tensor->lent ? NULL : tensor->data;
    entry->desc.rank = tensor->rank;
    for (int axis = 0; axis < tensor->rank; axis++)
        entry->desc.dims[axis] = tensor->shape[axis];
}

/* libom2's own message suggests a remedy that ACL does not have. */
static aclError check_room(const Model *model, const Om2Tensor *outputs)
{
    for (size_t i = 0; i < model->interface->output_count; i++) {
        const Om2Tensor *tensor = &outputs[i];
        size_t bytes, room = tensor->lent || !tensor->data ? 0 : tensor->capacity;
        if (dense_bytes(tensor->type, tensor->rank, tensor->shape, &bytes) && bytes > room)
            return refuse(ACL_ERROR_MODEL_OUTPUT_NOT_MATCH,
                          "%s: its buffer has %zu bytes, but %s needs %zu\n  hint: enlarge it",
                          port_title("output", i, om2_output(model->om2, i)).text, room,
                          shape_text(tensor->type, tensor->rank, tensor->shape).text, bytes);
    }
    return ACL_SUCCESS;
}

static aclError refuse_run(Om2Status status)
{
    static const aclError codes[] = {
        [OM2_BAD_ARGUMENT] = ACL_ERROR_INVALID_PARAM,
        [OM2_BAD_SHAPE] = ACL_ERROR_GE_SHAPE_INVALID,
        [OM2_NO_RESOURCES] = ACL_ERROR_BAD_ALLOC,
        [OM2_SMALL_BUFFER] = ACL_ERROR_MODEL_OUTPUT_NOT_MATCH,
    };
    bool is_listed = status < sizeof codes / sizeof *codes && codes[status] != ACL_SUCCESS;
    return refuse(is_listed ? codes[status] : ACL_ERROR_RT_FAILURE, "%s", om2_last_error());
}

/* `tensors` are the inputs and then the outputs, whose `entries` receive their shapes. */
static aclError run(const Model *model, Om2Context *context, Om2Tensor *tensors,
                    Entry *const *entries)
{
    const Interface *interface = model->interface;
    Om2Tensor *outputs = tensors + interface->input_count;
    Om2Status status = om2_run(context, tensors, outputs);
    if (status != OM2_OK && status != OM2_SMALL_BUFFER)
        return refuse_run(status);

    bool lacks_room = status == OM2_SMALL_BUFFER;
    for (size_t i = 0; i < interface->output_count; i++) {
        describe_output(&interface->outputs[i], &outputs[i], entries[i]);
        lacks_room |= outputs[i].lent != NULL;
    }
    aclError code = lacks_room ? check_room(model, outputs) : ACL_SUCCESS;
    return code == ACL_SUCCESS && status != OM2_OK ? refuse_run(status) : code;
}

aclError aclmdlExecute(uint32_t model, const aclmdlDataset *inputs, aclmdlDataset *outputs)
{
    if (!inputs || !outputs)
        return refuse_null();
    HELD Model *found = model_find(model);
    if (!found)
        return ACL_ERROR_GE_EXEC_MODEL_ID_INVALID;
    Runner *runner = model_borrow_runner(found);
    if (!runner)
        return ACL_ERROR_BAD_ALLOC;
    aclError code = bind_datasets(found, inputs, outputs, runner->tensors);
    if (code == ACL_SUCCESS)
        code = run(found, runner->context, runner->tensors, outputs->entries);
    model_return_runner(found, runner);
    return code;
}

typedef struct RunJob {
    Job job;
    Model *model;
    size_t input_elements;
    Entry **entries; /* of the outputs; they lie after the tensors */
    Om2Tensor tensors[];
} RunJob;

/* A sum that overflows is of inputs that the run will refuse. */
static size_t count_elements(const Om2Tensor *tensors, size_t count)
{
    size_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        size_t elements = 1;
        for (int axis = 0; axis < tensors[i].rank; axis++)
            elements *= (size_t)tensors[i].shape[axis];
        sum += elements;
    }
    return sum;
}

static void note_duration(Model *model, size_t input_elements, int64_t ns)
{
    /* Half of what waking a stream's thread takes. */
    enum { BRIEF_NS = 10 * 1000 };
    bool is_brief = ns < BRIEF_NS;
    if (is_brief != (input_elements < model->brief_below))
        model->brief_below = input_elements + is_brief;
}

static aclError run_queued(Job *job)
{
    RunJob *queued = (RunJob *)job;
    HELD Model *model = queued->model;
    Runner *runner = model_borrow_runner(model);
    aclError code = ACL_ERROR_BAD_ALLOC;
    if (runner) {
        int64_t start_ns = monotonic_ns();
        code = run(model, runner->context, queued->tensors, queued->entries);
        if (code == ACL_SUCCESS)
            note_duration(model, queued->input_elements, monotonic_ns() - start_ns);
        model_return_runner(model, runner);
    }
    for (size_t i = 0; i < model->interface->output_count; i++)
        object_release(queued->entries[i]);
    return code;
}

aclError aclmdlExecuteAsync(uint32_t model, const aclmdlDataset *inputs, aclmdlDataset *outputs,
                            aclrtStream stream)
{
    if (!inputs || !outputs)
        return refuse_null();
    HELD Model *found = model_find(model);
    if (!found)
        return ACL_ERROR_GE_EXEC_MODEL_ID_INVALID;
    HELD Queue *queue = NULL;
    aclError code = queue_find(stream, &queue);
    if (code != ACL_SUCCESS)
        return code;

    size_t ports = found->interface->input_count + found->interface->output_count;
    RunJob *job =
        calloc(1, sizeof *job + ports * sizeof(Om2Tensor) + outputs->count * sizeof(Entry *));
    code = job ? bind_datasets(found, inputs, outputs, job->tensors) : refuse_allocation();
    if (code != ACL_SUCCESS) {
        free(job);
        return code;
    }
    job->model = object_hold(found);
    job->entries = (Entry **)(job->tensors + ports);
    for (size_t i = 0; i < outputs->count; i++)
        job->entries[i] = object_hold(outputs->entries[i]);
    job->input_elements = count_elements(job->tensors, found->interface->input_count);
    queue_submit(queue, &job->job, run_queued,
                 job->input_elements < found->brief_below ? BRIEF : LENGTHY);
    return ACL_SUCCESS;
}
