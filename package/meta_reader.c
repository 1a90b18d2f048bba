#include "package/meta_reader.h"

#include "package/dense.h"
#include "package/format.h"
#include "package/parts.h"

#include <stdlib.h>

static const char *string_member(const Json *object, const char *key)
{
    return member_of(object, key)->string;
}

static bool read_below(const Json *object, const char *key, size_t limit, size_t *result)
{
    const Json *json = member_of(object, key);
    *result = (size_t)json->integer;
    return json->kind == IS_INTEGER && *result < limit;
}

static bool read_size(const Json *object, const char *key, size_t *size)
{
    return read_below(object, key, MAX_BYTES, size);
}

static bool read_index(const Json *object, const char *key, size_t count, int *index)
{
    size_t value;
    bool valid = read_below(object, key, count, &value);
    *index = (int)value;
    return valid;
}

static bool read_shape(const Json *json, int rank, int64_t *shape)
{
    for (int axis = 0; axis < rank; axis++) {
        const Json *size = item_of(json, (size_t)axis);
        if (size->kind != IS_INTEGER)
            return false;
        shape[axis] = size->integer;
    }
    return json->kind == IS_ARRAY && json->count == (size_t)rank;
}

static bool read_bound(const Json *object, const char *key, int64_t absent, int64_t *bound)
{
    const Json *json = member_of(object, key);
    *bound = json != &no_json ? json->integer : absent;
    return json == &no_json || json->kind == IS_INTEGER;
}

static bool read_symbol(const Json *json, SymbolRecord *symbol)
{
    symbol->name = string_member(json, "name");
    return symbol->name && read_bound(json, "low", INT64_MIN, &symbol->low) &&
           read_bound(json, "high", INT64_MAX, &symbol->high);
}

static bool read_open_axis(const Json *json, const ModelMeta *meta, bool is_input, Om2Port *port)
{
    int axis;
    if (!read_index(json, "axis", (size_t)port->rank, &axis))
        return false;
    Om2Dimension *open = &port->open[axis];
    *open = (Om2Dimension){ string_member(json, "label"), 0, INT64_MAX, -1 };
    if (!is_input || port->kind == OM2_KIND_SEQUENCE)
        return true;
    if (!read_index(json, "symbol", meta->symbol_count, &open->symbol))
        return false;
    const SymbolRecord *symbol = &meta->symbols[open->symbol];
    open->low = symbol->low > 0 ? symbol->low : 0;
    open->high = symbol->high;
    return true;
}

static bool read_port(const Json *json, const ModelMeta *meta, bool is_input, Om2Port *port)
{
    const char *kind = string_member(json, "kind");
    const char *type = string_member(json, "type");
    const Json *shape = member_of(json, "shape");
    port->name = string_member(json, "name");
    bool is_sequence = kind && strcmp(kind, "sequence") == 0;
    if (!port->name || !kind || (!is_sequence && strcmp(kind, "tensor") != 0) || !type ||
        shape->count > OM2_MAX_RANK)
        return false;

    port->kind = is_sequence ? OM2_KIND_SEQUENCE : OM2_KIND_TENSOR;
    port->is_optional = member_of(json, "optional")->kind == IS_TRUE;
    port->spent_after = (size_t)member_of(json, "spent_after")->integer;
    port->type = om2_type_from_name(type);
    port->rank = is_sequence && shape == &no_json ? OM2_ANY_RANK : (int)shape->count;
    if (om2_type_size(port->type) == 0 ||
        (port->rank != OM2_ANY_RANK && !read_shape(shape, port->rank, port->shape)))
        return false;
    const Json *open = member_of(json, "open");
    for (size_t i = 0; i < open->count; i++) {
        if (!(meta->is_dynamic || is_sequence) || port->rank == OM2_ANY_RANK ||
            !read_open_axis(item_of(open, i), meta, is_input, port))
            return false;
    }

    int64_t least[OM2_MAX_RANK];
    for (int axis = 0; axis < port->rank; axis++)
        least[axis] =
            port->shape[axis] == OM2_OPEN && port->open[axis].label ? 0 : port->shape[axis];
    return dense_bytes(port->type, port->rank, least, is_sequence ? &(size_t){ 0 } : &port->bytes);
}

static bool read_gear(const Json *json, const ModelMeta *meta, GearShape *shapes)
{
    for (size_t i = 0; i < meta->input_count; i++) {
        if (!read_shape(item_of(json, i), meta->inputs[i].rank, shapes[i].sizes))
            return false;
    }
    return true;
}

static bool read_cache(const Json *json, const ModelMeta *meta, CacheRecord *cache)
{
    Om2Cache *ports = &cache->ports;
    if (!read_below(json, "input", meta->input_count, &ports->input) ||
        !read_below(json, "output", meta->output_count, &ports->output))
        return false;
    const Om2Port *input = &meta->inputs[ports->input], *output = &meta->outputs[ports->output];
    return input->kind == OM2_KIND_TENSOR && output->kind == OM2_KIND_TENSOR &&
           input->type == output->type && input->rank == output->rank &&
           read_index(json, "axis", (size_t)input->rank, &ports->axis) &&
           read_index(json, "room_symbol", meta->symbol_count, &cache->room_symbol);
}

static bool read_operator(const Json *json, OperatorRecord *record)
{
    const char *backend = string_member(json, "backend");
    *record = (OperatorRecord){ .domain = string_member(json, "domain"),
                                .type = string_member(json, "type"),
                                .is_device = backend && strcmp(backend, "device") == 0,
                                .library = string_member(json, "library"),
                                .kernel = string_member(json, "kernel") };
    return record->domain && record->type && backend && record->library &&
           (record->kernel || member_of(json, "kernel") == &no_json);
}

static bool read_custom_parts(const Json *json, ModelMeta *meta)
{
    size_t framework = 1;
    const char *attached = string_member(member_of(json, "attributes"), ATTACHED_STREAMS_ATTRIBUTE);
    bool valid = meta->operator_count == 0 ||
                 (read_below(json, "custom_node_count", INT32_MAX, &meta->custom_node_count) &&
                  read_below(json, "stream_num", UINT32_MAX, &framework));
    meta->streams = (StreamCounts){ (uint32_t)framework, attached != NULL,
                                    attached ? (uint32_t)strtoul(attached, NULL, 10) : 0 };
    return valid;
}

static const Json *item(const Json *json, const char *key, size_t index)
{
    return item_of(member_of(json, key), index);
}

/* In an order that has each list complete before another refers to it. */
static bool read_lists(const Json *json, const ModelMeta *meta)
{
    bool valid =
        member_of(json, "inputs")->kind == IS_ARRAY && member_of(json, "outputs")->kind == IS_ARRAY;
    for (size_t i = 0; valid && i < meta->symbol_count; i++)
        valid = read_symbol(item(json, "symbols", i), (SymbolRecord *)&meta->symbols[i]);
    for (size_t i = 0; valid && i < meta->input_count; i++)
        valid = read_port(item(json, "inputs", i), meta, true, (Om2Port *)&meta->inputs[i]);
    for (size_t i = 0; valid && i < meta->output_count; i++)
        valid = read_port(item(json, "outputs", i), meta, false, (Om2Port *)&meta->outputs[i]);
    for (size_t i = 0; valid && i < meta->input_parts.count; i++)
        valid = read_port(item(json, "input_parts", i), meta, true,
                          (Om2Port *)&meta->input_parts.ports[i]);
    for (size_t i = 0; valid && i < meta->output_parts.count; i++)
        valid = read_port(item(json, "output_parts", i), meta, false,
                          (Om2Port *)&meta->output_parts.ports[i]);
    valid = valid && parts_fit(meta->inputs, meta->input_count, meta->input_parts) &&
            parts_fit(meta->outputs, meta->output_count, meta->output_parts);
    for (size_t i = 0; valid && i < meta->gear_count; i++)
        valid = read_gear(item(json, "gears", i), meta,
                          (GearShape *)&meta->gears[i * meta->input_count]);
    for (size_t i = 0; valid && i < meta->cache_count; i++)
        valid = read_cache(item(json, "caches", i), meta, (CacheRecord *)&meta->caches[i]);
    for (size_t i = 0; valid && i < meta->operator_count; i++)
        valid =
            read_operator(item(json, "custom_operators", i), (OperatorRecord *)&meta->operators[i]);
    for (size_t i = 0, unused = 0; valid && i < member_of(json, "sub_models")->count; i++)
        valid = read_size(item(json, "sub_models", i), "first_task", &unused) &&
                read_size(item(json, "sub_models", i), "task_count", &unused);
    return valid;
}

static void *allocate_list(const Json *json, const char *key, size_t item_size, size_t *count)
{
    *count = member_of(json, key)->count;
    return calloc(*count + 1, item_size);
}

bool meta_read(const Json *json, ModelMeta *meta, Failure *failure)
{
    *meta = (ModelMeta){ .name = string_member(json, "name"),
                         .is_dynamic = member_of(json, "dynamic")->kind == IS_TRUE };
    meta->inputs = allocate_list(json, "inputs", sizeof(Om2Port), &meta->input_count);
    meta->outputs = allocate_list(json, "outputs", sizeof(Om2Port), &meta->output_count);
    meta->input_parts.ports =
        allocate_list(json, "input_parts", sizeof(Om2Port), &meta->input_parts.count);
    meta->output_parts.ports =
        allocate_list(json, "output_parts", sizeof(Om2Port), &meta->output_parts.count);
    if (!meta->input_parts.ports || !meta->output_parts.ports)
        return failed_allocation(failure);
    meta->symbols = allocate_list(json, "symbols", sizeof(SymbolRecord), &meta->symbol_count);
    meta->caches = allocate_list(json, "caches", sizeof(CacheRecord), &meta->cache_count);
    meta->gears = allocate_list(json, "gears", (meta->input_count + 1) * sizeof(GearShape),
                                &meta->gear_count);
    meta->operators =
        allocate_list(json, "custom_operators", sizeof(OperatorRecord), &meta->operator_count);
    if (!meta->operators || !meta->inputs || !meta->outputs || !meta->symbols || !meta->caches ||
        !meta->gears)
        return failed_allocation(failure);

    if (!meta->name || !read_lists(json, meta) || !read_custom_parts(json, meta) ||
        !read_size(json, "arena_bytes", &meta->arena_bytes) ||
        !read_size(json, "scratch_bytes", &meta->scratch_bytes) ||
        !read_size(json, "weight_bytes", &meta->weight_bytes) ||
        !read_size(json, "kernel_count", &meta->kernel_count) ||
        !read_size(json, "task_count", &meta->task_count) ||
        (meta->is_dynamic && !read_below(json, "slot_count", INT32_MAX, &meta->slot_count)))
        return failed_as_damaged(failure, ENTRY_META " has a missing or impossible value");
    return true;
}

void meta_clear(ModelMeta *meta)
{
    free((void *)meta->inputs);
    free((void *)meta->outputs);
    free((void *)meta->input_parts.ports);
    free((void *)meta->output_parts.ports);
    free((void *)meta->symbols);
    free((void *)meta->caches);
    free((void *)meta->gears);
    free((void *)meta->operators);
    *meta = (ModelMeta){ 0 };
}
