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
    return model->entry &&
           operators_load(&model->operators, &model->package, &model->library, failure);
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
    operators_unload(&model->operators);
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

size_t om2_cache_count(const Om2Model *model)
{
    return model ? model->package.meta.cache_count : 0;
}

const Om2Cache *om2_cache(const Om2Model *model, size_t index)
{
    return index < om2_cache_count(model) ? &model->package.meta.caches[index].ports : NULL;
}

const char *om2_attribute(const Om2Model *model, const char *name)
{
    const json_t *attributes =
        model ? json_object_get(model->package.meta_json, "attributes") : NULL;
    return json_string_value(json_object_get(attributes, name));
}

size_t om2_gear_count(const Om2Model *model)
{
    return model ? model->package.meta.gear_count : 0;
}

const int64_t *om2_gear_shape(const Om2Model *model, size_t gear, size_t input)
{
    bool exists = gear < om2_gear_count(model) && input < om2_input_count(model);
    return exists ? gear_shape(&model->package.meta, gear, input) : NULL;
}
