#include "runtime/acl/models.h"

#include "om2_abi.h"
#include "package/dense.h"
#include "package/reader.h"
#include "package/shape_text.h"
#include "runtime/acl/errors.h"
#include "runtime/acl/memory.h"

#include <stdlib.h>

static Table models = EMPTY_TABLE;

static void model_destroy(void *object)
{
    Model *model = object;
    for (Runner *runner = model->idle, *next; runner; runner = next) {
        next = runner->next;
        om2_context_destroy(runner->context);
        free(runner);
    }
    object_release(model->interface);
    om2_unload(model->om2);
    free(model->copy);
}

static Model *explain_if_missing(Model *model, uint32_t id)
{
    return model ? model : refuse(NULL, "no model has the id %u, or it has been unloaded", id);
}

Model *model_find(uint32_t id)
{
    return explain_if_missing(table_find(&models, id), id);
}

Runner *model_borrow_runner(Model *model)
{
    pthread_mutex_lock(&model->lock);
    Runner *runner = model->idle;
    if (runner)
        model->idle = runner->next;
    pthread_mutex_unlock(&model->lock);
    if (runner)
        return runner;

    size_t ports = om2_input_count(model->om2) + om2_output_count(model->om2);
    runner = calloc(1, sizeof *runner + ports * sizeof(Om2Tensor));
    if (!runner)
        return refuse_allocation_with(NULL);
    if (om2_context_create(model->om2, model->threads, &runner->context) == OM2_OK)
        return runner;
    free(runner);
    return refuse(NULL, "%s", om2_last_error());
}

void model_return_runner(Model *model, Runner *runner)
{
    pthread_mutex_lock(&model->lock);
    runner->next = model->idle;
    model->idle = runner;
    pthread_mutex_unlock(&model->lock);
}

static aclError refuse_package(Om2Status status, const char *message)
{
    return refuse(status == OM2_BAD_FILE       ? ACL_ERROR_GE_EXEC_MODEL_PATH_INVALID
                  : status == OM2_NO_RESOURCES ? ACL_ERROR_BAD_ALLOC
                  : status == OM2_UNSUPPORTED  ? ACL_ERROR_FEATURE_UNSUPPORTED
                                               : ACL_ERROR_PARSE_MODEL,
                  "%s", message);
}

/* ACL has no call for this, and its programs are not to be changed. */
static aclError read_threads(int *threads)
{
    const char *text = getenv("OM2_THREADS");
    char *end = NULL;
    long count = text ? strtol(text, &end, 10) : 0;
    if (text && (end[strspn(end, " \t\r\n")] != '\0' || count < 0 || count > OM2_MAX_THREADS))
        return refuse(ACL_ERROR_INVALID_PARAM,
                      "OM2_THREADS=%s is not a count\n  hint: give 1 to %d, or 0 for all CPUs",
                      text, OM2_MAX_THREADS);
    *threads = (int)count;
    return ACL_SUCCESS;
}

static aclError check_ports(const Om2Model *model)
{
    size_t inputs = om2_input_count(model);
    for (size_t i = 0; i < inputs + om2_output_count(model); i++) {
        const Om2Port *port = i < inputs ? om2_input(model, i) : om2_output(model, i - inputs);
        if (!port_is_plain(port))
            return refuse(ACL_ERROR_FEATURE_UNSUPPORTED,
                          "\"%s\" is %s, which ACL's buffers cannot hold\n"
                          "  hint: use om2.h, or leave it out with --out_nodes",
                          port->name, port_text(port).text);
    }
    return ACL_SUCCESS;
}

/* `status` is that of loading `model->om2`. */
static aclError finish_loading(Model *model, Om2Status status, uint32_t *id)
{
    static atomic_uint last_id;
    if (status != OM2_OK)
        return refuse_package(status, om2_last_error());
    aclError code = check_ports(model->om2);
    if (code == ACL_SUCCESS)
        code = read_threads(&model->threads);
    if (code != ACL_SUCCESS)
        return code;
    pthread_mutex_init(&model->lock, NULL);
    Runner *runner = model_borrow_runner(model);
    if (!runner)
        return ACL_ERROR_BAD_ALLOC;
    code = interface_new(model->om2, runner->context, &model->interface);
    model_return_runner(model, runner);
    if (code != ACL_SUCCESS)
        return code;
    model->object.handle = ++last_id;
    if (!table_add(&models, model))
        return refuse_allocation();
    *id = (uint32_t)model->object.handle;
    return ACL_SUCCESS;
}

aclError aclmdlLoadFromFile(const char *path, uint32_t *model)
{
    if (!path || !model)
        return refuse_null();
    HELD Model *loaded = object_new(sizeof *loaded, model_destroy);
    return loaded ? finish_loading(loaded, om2_load_file(path, &loaded->om2), model)
                  : refuse_allocation();
}

aclError aclmdlLoadFromMem(const void *bytes, size_t size, uint32_t *model)
{
    if (!bytes || !model)
        return refuse_null();
    if (size == 0)
        return refuse(ACL_ERROR_MODEL_SIZE_INVALID, "the package has a size of 0");
    HELD Model *loaded = object_new(sizeof *loaded, model_destroy);
    if (!loaded || !(loaded->copy = allocate_aligned(size, true)))
        return refuse_allocation();
    memcpy(loaded->copy, bytes, size);
    return finish_loading(loaded, om2_load_memory(loaded->copy, size, &loaded->om2), model);
}

aclError aclmdlLoadFromFileWithMem(const char *path, uint32_t *model, UNUSED void *work,
                                   UNUSED size_t workSize, UNUSED void *weights,
                                   UNUSED size_t weightSize)
{
    return aclmdlLoadFromFile(path, model);
}

aclError aclmdlLoadFromMemWithMem(const void *bytes, size_t size, uint32_t *model,
                                  UNUSED void *work, UNUSED size_t workSize, UNUSED void *weights,
                                  UNUSED size_t weightSize)
{
    return aclmdlLoadFromMem(bytes, size, model);
}

aclError aclmdlUnload(uint32_t model)
{
    HELD Model *found = explain_if_missing(table_remove(&models, model), model);
    return found ? ACL_SUCCESS : ACL_ERROR_GE_EXEC_MODEL_ID_INVALID;
}

/* Closes the package. Programs allocate both sizes, and take 0 for a failure. */
static aclError report_sizes(Package *package, size_t *work_bytes, size_t *weight_bytes)
{
    *work_bytes = package->meta.arena_bytes ? package->meta.arena_bytes : OM2_ALIGNMENT;
    *weight_bytes = package->meta.weight_bytes ? package->meta.weight_bytes : OM2_ALIGNMENT;
    package_close(package);
    return ACL_SUCCESS;
}

aclError aclmdlQuerySize(const char *path, size_t *workSize, size_t *weightSize)
{
    if (!path || !workSize || !weightSize)
        return refuse_null();
    Package package;
    Failure failure;
    if (package_open_file(path, &package, &failure))
        return report_sizes(&package, workSize, weightSize);
    failure_prefix(&failure, path);
    return refuse_package(failure.status, failure.message);
}

aclError aclmdlQuerySizeFromMem(const void *bytes, size_t size, size_t *workSize,
                                size_t *weightSize)
{
    if (!bytes || !workSize || !weightSize)
        return refuse_null();
    Package package;
    Failure failure;
    if (package_open_memory((Span){ bytes, size }, &package, &failure))
        return report_sizes(&package, workSize, weightSize);
    return refuse_package(failure.status, failure.message);
}
