#include "runtime/model.h"

#include "runtime/last_error.h"

#include <stdlib.h>

static bool place_weights(Om2Model *model, Failure *failure)
{
    /* In place, the ZIP directory that follows them takes any overread. */
    Span weights = model->package.weights;
    Span archive = model->package.directory.archive;
    size_t following = (size_t)(archive.data + archive.size - (weights.data + weights.size));
    if ((uintptr_t)weights.data % OM2_ALIGNMENT == 0 && following >= OVERREAD_BYTES) {
        model->weights = weights.data;
        return true;
    }
    if (!pages_allocate(weights.size + OVERREAD_BYTES, "the weights", &model->weight_copy, failure))
        return false;
    model->weights = memcpy(model->weight_copy.data, weights.data, weights.size);
    return true;
}

static bool open_code(Om2Model *model, Failure *failure)
{
    Span image;
    if (!package_native_library(&model->package, &image, failure) ||
        !library_open(image, &model->library, failure))
        return false;
    model->entry = (Om2Entry *)library_symbol(&model->library, OM2_ENTRY_NAME, failure);
    return model->entry != NULL;
}

/* Consumes `package`. */
static bool load(Package *package, Om2Model **result, Failure *failure)
{
    Om2Model *model = calloc(1, sizeof *model);
    if (!model) {
        package_close(package);
        return failed_allocation(failure);
    }
    model->package = *package;
    atomic_init(&model->holders, 1);
    if (!open_code(model, failure) || !place_weights(model, failure)) {
        om2_unload(model);
        return false;
    }
    *result = model;
    return true;
}

Om2Status om2_load_file(const char *path, Om2Model **model)
{
    if (model)
        *model = NULL;
    if (!path || !model)
        return report_null_argument(__func__);
    Package package;
    Failure failure;
    if (package_open_file(path, &package, &failure) && load(&package, model, &failure))
        return OM2_OK;
    failure_prefix(&failure, path);
    return report(&failure);
}

Om2Status om2_load_memory(const void *bytes, size_t size, Om2Model **model)
{
    if (model)
        *model = NULL;
    if (!bytes || !model)
        return report_null_argument(__func__);
    Package package;
    Failure failure;
    if (package_open_memory((Span){ bytes, size }, &package, &failure) &&
        load(&package, model, &failure))
        return OM2_OK;
    return report(&failure);
}

Om2Model *model_hold(Om2Model *model)
{
    atomic_fetch_add(&model->holders, 1);
    return model;
}

void om2_unload(Om2Model *model)
{
    if (!model || atomic_fetch_sub(&model->holders, 1) > 1)
        return;
    library_close(&model->library);
    pages_free(&model->weight_copy);
    package_close(&model->package);
    free(model);
}

const char *om2_version(void)
{
    return ATC_VERSION;
}

const char *om2_model_name(const Om2Model *model)
{
    return model ? model->package.meta.name : NULL;
}

size_t om2_input_count(const Om2Model *model)
{
    return model ? model->package.meta.input_count : 0;
}

size_t om2_output_count(const Om2Model *model)
{
    return model ? model->package.meta.output_count : 0;
}

const Om2Port *om2_input(const Om2Model *model, size_t index)
{
    return index < om2_input_count(model) ? &model->package.meta.inputs[index] : NULL;
}

const Om2Port *om2_output(const Om2Model *model, size_t index)
{
    return index < om2_output_count(model) ? &model->package.meta.outputs[index] : NULL;
}

/* Leaves the message as it is if debug.json has no nodes for the task. */
static void name_nodes(const Package *package, int32_t task, Failure *failure)
{
    /* A fused task can have hundreds, and the cause must still fit in the message. */
    enum { MAX_NAMED = 12 };

    Failure ignored;
    json_t *tasks = package_read_tasks(package, &ignored);
    json_t *nodes = json_object_get(json_array_get(tasks, (size_t)task), "nodes");
    size_t count = json_array_size(nodes);
    if (count > 0)
        failure_set(failure, OM2_BAD_DATA, "%s", count == 1 ? "node" : "one of the nodes");
    for (size_t i = 0; i < count && i < MAX_NAMED; i++) {
        const char *name = "", *op = "";
        json_unpack(json_array_get(nodes, i), "{ss ss}", "name", &name, "op", &op);
        failure_append(failure, "%s \"%.100s\" (%.40s)", i ? "," : "", name, op);
    }
    if (count > MAX_NAMED)
        failure_append(failure, " and %zu more", count - MAX_NAMED);
    json_decref(tasks);
}

void model_explain_fault(const Om2Model *model, Om2Outcome outcome, Failure *failure)
{
    failure_set(failure, OM2_BAD_DATA, "task %d", outcome.task);
    name_nodes(&model->package, outcome.task, failure);
    switch (outcome.fault) {
    case OM2_FAULT_INDEX:
        failure_append(failure, ": an index is out of range");
        break;
    case OM2_FAULT_DIVISION:
        failure_append(failure, ": integer division by zero");
        break;
    default:
        failure_append(failure, ": fault %d", outcome.fault);
    }
    failure_append(failure, "\n  hint: check the values of the model's inputs");
}
