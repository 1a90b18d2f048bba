#include "package/documents.h"

#include "package/format.h"
#include "package/text.h"

static json_t *text_json(const char *bytes)
{
    g_autofree char *text = package_text(bytes ? bytes : "");
    return json_string(text);
}

/* Consumes `document`. */
static GBytes *serialise(json_t *document)
{
    char *text = json_dumps(document, JSON_INDENT(1));
    json_decref(document);
    /* Every string is valid UTF-8, so this is the only cause; GLib treats it the same way. */
    if (!text)
        g_error("out of memory");
    return g_bytes_new_with_free_func(text, strlen(text), free, text);
}

static json_t *size_json(size_t size)
{
    return json_integer((json_int_t)size);
}

static json_t *shape_json(int rank, const int64_t *sizes)
{
    json_t *array = json_array();
    for (int axis = 0; axis < rank; axis++)
        json_array_append_new(array, json_integer(sizes[axis]));
    return array;
}

/* An empty list is left out, so a static model's documents say nothing of dynamic ones. */
static void append_to(json_t *object, const char *key, json_t *item)
{
    if (!json_object_get(object, key))
        json_object_set_new(object, key, json_array());
    json_array_append_new(json_object_get(object, key), item);
}

static json_t *port_json(const Om2Port *port, bool is_input)
{
    bool is_sequence = port->kind == OM2_KIND_SEQUENCE;
    json_t *json =
        json_pack("{so ss ss so*}", "name", text_json(port->name), "kind",
                  is_sequence ? "sequence" : "tensor", "type", om2_type_name(port->type), "shape",
                  port->rank == OM2_ANY_RANK ? NULL : shape_json(port->rank, port->shape));
    if (port->is_optional)
        json_object_set_new(json, "optional", json_true());
    if (port->spent_after > 0)
        json_object_set_new(json, "spent_after", size_json(port->spent_after));
    for (int axis = 0; axis < port->rank; axis++) {
        if (port->shape[axis] != OM2_OPEN)
            continue;
        json_t *open =
            json_pack("{si so}", "axis", axis, "label", text_json(port->open[axis].label));
        if (is_input && !is_sequence)
            json_object_set_new(open, "symbol", json_integer(port->open[axis].symbol));
        append_to(json, "open", open);
    }
    return json;
}

static json_t *ports_json(const Om2Port *ports, size_t count, bool are_inputs)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, port_json(&ports[i], are_inputs));
    return array;
}

/* A missing bound is left out: many JSON readers cannot hold INT64_MAX. */
static json_t *symbol_json(const SymbolRecord *symbol)
{
    json_t *json = json_pack("{so}", "name", text_json(symbol->name));
    if (symbol->low != INT64_MIN)
        json_object_set_new(json, "low", json_integer(symbol->low));
    if (symbol->high != INT64_MAX)
        json_object_set_new(json, "high", json_integer(symbol->high));
    return json;
}

static json_t *gear_json(const ModelMeta *meta, size_t gear)
{
    json_t *array = json_array();
    for (size_t i = 0; i < meta->input_count; i++)
        json_array_append_new(array, shape_json(meta->inputs[i].rank, gear_shape(meta, gear, i)));
    return array;
}

static json_t *cache_json(const CacheRecord *cache)
{
    return json_pack("{so so si si}", "input", size_json(cache->ports.input), "output",
                     size_json(cache->ports.output), "axis", cache->ports.axis, "room_symbol",
                     cache->room_symbol);
}

static void add_attributes(json_t *json, const char *const *attributes)
{
    if (!attributes || !attributes[0])
        return;
    json_t *object = json_object();
    for (; *attributes; attributes++) {
        g_autofree char *text = package_text(*attributes);
        g_auto(GStrv) parts = g_strsplit(text, "=", 2);
        g_assert(parts[0] && parts[1]);
        json_object_set_new(object, parts[0], json_string(parts[1]));
    }
    json_object_set_new(json, "attributes", object);
}

static json_t *sub_model_json(const SubModelRecord *part)
{
    json_t *json =
        json_pack("{so so so so so}", "name", text_json(part->name), "variant",
                  text_json(part->variant), "first_task", size_json(part->first_task), "task_count",
                  size_json(part->task_count), "arena_bytes", text_json(part->arena_bytes));
    add_attributes(json, part->attributes);
    return json;
}

static void add_dynamic_parts(json_t *json, const ModelMeta *meta)
{
    json_object_set_new(json, "dynamic", json_true());
    json_object_set_new(json, "slot_count", size_json(meta->slot_count));
    for (size_t i = 0; i < meta->symbol_count; i++)
        append_to(json, "symbols", symbol_json(&meta->symbols[i]));
    for (size_t i = 0; i < meta->gear_count; i++)
        append_to(json, "gears", gear_json(meta, i));
    for (size_t i = 0; i < meta->cache_count; i++)
        append_to(json, "caches", cache_json(&meta->caches[i]));
}

static json_t *operator_json(const OperatorRecord *record)
{
    return json_pack("{so so ss ss ss*}", "domain", text_json(record->domain), "type",
                     text_json(record->type), "backend", record->is_device ? "device" : "host",
                     "library", record->library, "kernel", record->kernel);
}

static void add_custom_parts(json_t *json, const ModelMeta *meta)
{
    json_object_set_new(json, "stream_num", size_json(meta->streams.framework));
    json_object_set_new(json, "custom_node_count", size_json(meta->custom_node_count));
    for (size_t i = 0; i < meta->operator_count; i++)
        append_to(json, "custom_operators", operator_json(&meta->operators[i]));
}

GBytes *package_meta_document(const PackageContents *contents)
{
    const ModelMeta *meta = &contents->meta;
    json_t *json = json_object();
    json_object_set_new(json, "name", text_json(meta->name));
    json_object_set_new(json, "inputs", ports_json(meta->inputs, meta->input_count, true));
    json_object_set_new(json, "outputs", ports_json(meta->outputs, meta->output_count, false));
    for (size_t i = 0; i < meta->input_parts.count; i++)
        append_to(json, "input_parts", port_json(&meta->input_parts.ports[i], true));
    for (size_t i = 0; i < meta->output_parts.count; i++)
        append_to(json, "output_parts", port_json(&meta->output_parts.ports[i], false));
    json_object_set_new(json, "arena_bytes", size_json(meta->arena_bytes));
    json_object_set_new(json, "scratch_bytes", size_json(meta->scratch_bytes));
    json_object_set_new(json, "weight_bytes", size_json(meta->weight_bytes));
    json_object_set_new(json, "kernel_count", size_json(meta->kernel_count));
    json_object_set_new(json, "task_count", size_json(meta->task_count));
    add_attributes(json, contents->attributes);
    if (meta->operator_count > 0)
        add_custom_parts(json, meta);
    if (meta->is_dynamic)
        add_dynamic_parts(json, meta);
    for (size_t i = 0; i < contents->sub_model_count; i++)
        append_to(json, "sub_models", sub_model_json(&contents->sub_models[i]));
    return serialise(json);
}

static json_t *node_json(const SourceNode *node)
{
    return json_pack("{so so}", "name", text_json(node->name), "op", text_json(node->op));
}

static json_t *task_json(const TaskRecord *task)
{
    json_t *nodes = json_array();
    for (size_t i = 0; i < task->node_count; i++)
        json_array_append_new(nodes, node_json(&task->nodes[i]));
    return json_pack("{so so so so so}", "kernel", text_json(task->kernel), "description",
                     text_json(task->description), "nodes", nodes, "operations",
                     text_json(task->operations), "bytes", text_json(task->bytes));
}

static json_t *guard_json(const GuardRecord *guard)
{
    json_t *symbols = json_array();
    for (size_t i = 0; i < guard->symbol_count; i++)
        json_array_append_new(symbols, json_integer(guard->symbols[i]));
    return json_pack("{so so so so}", "node", node_json(&guard->node), "reason",
                     text_json(guard->reason), "condition", text_json(guard->condition), "symbols",
                     symbols);
}

static void add_task_plan(json_t *task, const TaskPlan *plan)
{
    json_object_set_new(task, "weight_bytes", json_integer(plan->weight_bytes));
    if (plan->steps)
        json_object_set_new(task, "steps", text_json(plan->steps));
    if (plan->stream > 0) {
        json_object_set_new(task, "stream", json_integer(plan->stream));
        json_object_set_new(task, "busy_until", size_json(plan->busy_until));
    }
}

static json_t *numbers_json(const GArray *numbers)
{
    json_t *array = json_array();
    for (guint i = 0; i < numbers->len; i++)
        json_array_append_new(array, json_integer(g_array_index(numbers, guint, i)));
    return array;
}

static json_t *buffer_json(const BufferRecord *buffer)
{
    return json_pack(
        "{so so so* so* so so so so}", "holds", text_json(buffer->holds), "bytes",
        text_json(buffer->bytes), "port", buffer->port ? text_json(buffer->port) : NULL, "offset",
        buffer->offset ? text_json(buffer->offset) : NULL, "first_task",
        size_json(buffer->first_task), "last_task", size_json(buffer->last_task), "readers",
        numbers_json(buffer->readers), "writers", numbers_json(buffer->writers));
}

static json_t *offset_json(const OffsetRecord *offset)
{
    return json_pack("{so ss so}", "sub_model", size_json(offset->sub_model), "name", offset->name,
                     "value", text_json(offset->value));
}

static void add_plan(json_t *json, const PackagePlan *plan)
{
    const json_t *tasks = json_object_get(json, "tasks");
    for (guint i = 0; i < plan->tasks->len; i++)
        add_task_plan(json_array_get(tasks, i), &g_array_index(plan->tasks, TaskPlan, i));
    for (guint i = 0; i < plan->buffers->len; i++)
        append_to(json, "buffers", buffer_json(&g_array_index(plan->buffers, BufferRecord, i)));
    for (guint i = 0; i < plan->offsets->len; i++)
        append_to(json, "offsets", offset_json(&g_array_index(plan->offsets, OffsetRecord, i)));
}

GBytes *package_debug_document(const PackageContents *contents)
{
    json_t *json = json_pack("{s[]}", "tasks");
    for (size_t i = 0; i < contents->meta.task_count; i++)
        append_to(json, "tasks", task_json(&contents->tasks[i]));
    for (size_t i = 0; i < contents->guard_count; i++)
        append_to(json, "guards", guard_json(&contents->guards[i]));
    if (contents->plan)
        add_plan(json, contents->plan);
    return serialise(json);
}

GBytes *package_manifest_document(const PackageContents *contents, size_t count, json_t *checksums,
                                  json_t *weight_parts)
{
    json_t *options = json_array();
    for (const char *const *option = contents->options; option && *option; option++)
        json_array_append_new(options, text_json(*option));

    json_t *json = json_object();
    json_object_set_new(json, "format_version", json_integer(PACKAGE_FORMAT_VERSION));
    json_object_set_new(json, "compiler_version", json_string(ATC_VERSION));
    for (size_t i = 0; i < count; i++)
        append_to(json, "targets", json_string(target_name(contents[i].target)));
    json_object_set_new(json, "options", options);
    json_object_set(json, "checksums", checksums);
    if (weight_parts)
        json_object_set(json, MANIFEST_WEIGHT_PARTS, weight_parts);
    return serialise(json);
}
