/* Models that are loaded from packages. */
#include "runtime/model.h"

#include "runtime/faults.h"
#include "runtime/last_error.h"
#include "runtime/operators.h"
#include "runtime/pages.h"

#include <stdatomic.h>
#include <stdlib.h>

typedef struct LoadedModel {
    Om2Model base;
    Package package;
    Library library;
    Operators operators;
    Pages weight_copy;     /* only if the package's own are misaligned */
    atomic_size_t holders; /* the caller and each context; om2_unload() drops one */
} LoadedModel;

static bool place_weights(LoadedModel *model, Failure *failure)
{
    /* In place, the ZIP directory that follows them takes any overread. */
    Span weights = model->package.weights;
    Span archive = model->package.directory.archive;
    size_t following = (size_t)(archive.data + archive.size - (weights.data + weights.size));
    if ((uintptr_t)weights.data % OM2_ALIGNMENT == 0 && following >= OVERREAD_BYTES) {
        model->base.weights = weights.data;
        return true;
    }
    if (!pages_allocate(weights.size + OVERREAD_BYTES, "the weights", &model->weight_copy, failure))
        return false;
    model->base.weights = memcpy(model->weight_copy.data, weights.data, weights.size);
    return true;
}

static bool open_code(LoadedModel *model, Failure *failure)
{
    Span image;
    if (!package_native_library(&model->package, &image, failure) ||
        !library_open(image, &model->library, failure))
        return false;
    model->base.entry = (Om2Entry *)library_symbol(&model->library, OM2_ENTRY_NAME, failure);
    return model->base.entry &&
           operators_load(&model->operators, &model->package, &model->library, failure);
}

/* Consumes `package`. */
static bool load(Package *package, Om2Model **result, Failure *failure)
{
    LoadedModel *model = calloc(1, sizeof *model);
    if (!model) {
        package_close(package);
        return failed_allocation(failure);
    }
    model->package = *package;
    model->base = (Om2Model){ .meta = &model->package.meta, .operators = &model->operators };
    atomic_init(&model->holders, 1);
    if (!open_code(model, failure) || !place_weights(model, failure)) {
        om2_unload(&model->base);
        return false;
    }
    *result = &model->base;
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
    atomic_fetch_add(&((LoadedModel *)model)->holders, 1);
    return model;
}

void om2_unload(Om2Model *base)
{
    LoadedModel *model = (LoadedModel *)base;
    if (!model || atomic_fetch_sub(&model->holders, 1) > 1)
        return;
    operators_unload(&model->operators);
    library_close(&model->library);
    pages_free(&model->weight_copy);
    package_close(&model->package);
    free(model);
}

static const Json *attributes_of(const Om2Model *model)
{
    const Json *meta = model ? ((const LoadedModel *)model)->package.meta_json : &no_json;
    return member_of(meta, "attributes");
}

const char *om2_attribute(const Om2Model *model, const char *name)
{
    return name ? member_of(attributes_of(model), name)->string : NULL;
}

const char *om2_attribute_name(const Om2Model *model, size_t index)
{
    return item_of(attributes_of(model), index)->key;
}

static const char *text_member(const Json *object, const char *key)
{
    const char *text = member_of(object, key)->string;
    return text ? text : "";
}

static SourceNode read_node(const Json *json)
{
    return (SourceNode){ text_member(json, "name"), text_member(json, "op") };
}

static void explain_json_task(const Json *json, Om2Outcome outcome, Failure *failure)
{
    const Json *list = member_of(json, "nodes");
    SourceNode nodes[MAX_NAMED_NODES];
    for (size_t i = 0; i < MAX_NAMED_NODES; i++)
        nodes[i] = read_node(item_of(list, i));
    explain_task(&(TaskRecord){ .nodes = nodes, .node_count = list->count }, outcome, failure);
}

static void explain_json_guard(const ModelMeta *meta, const Json *json, const int64_t *sizes,
                               Failure *failure)
{
    GuardRecord guard = { .node = read_node(member_of(json, "node")),
                          .reason = text_member(json, "reason"),
                          .condition = text_member(json, "condition") };
    const Json *list = member_of(json, "symbols");
    int *symbols = list->kind == IS_ARRAY ? calloc(list->count + 1, sizeof *symbols) : NULL;
    if (!symbols) {
        failure_set(failure, OM2_BAD_SHAPE, "the sizes break a condition of the model");
        return;
    }
    for (; guard.symbol_count < list->count; guard.symbol_count++)
        symbols[guard.symbol_count] = (int)item_of(list, guard.symbol_count)->integer;
    guard.symbols = symbols;
    explain_guard(meta, &guard, sizes, failure);
    free(symbols);
}

void model_explain_fault(const Om2Model *model, Om2Outcome outcome, const int64_t *sizes,
                         Failure *failure)
{
    Json *debug = package_read_debug(&((const LoadedModel *)model)->package, failure);
    bool is_guard = outcome.fault == OM2_FAULT_GUARD;
    const Json *record = item_of(member_of(debug ? debug : &no_json, is_guard ? "guards" : "tasks"),
                                 (size_t)outcome.task);
    if (is_guard)
        explain_json_guard(model->meta, record, sizes, failure);
    else
        explain_json_task(record, outcome, failure);
    free_json(debug);
}
