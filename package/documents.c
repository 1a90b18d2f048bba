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

static json_t *ports_json(const Om2Port *ports, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++) {
        const Om2Port *port = &ports[i];
        g_assert(port->kind == OM2_KIND_TENSOR);
        json_t *shape = json_array();
        for (int axis = 0; axis < port->rank; axis++)
            json_array_append_new(shape, json_integer(port->shape[axis]));
        json_array_append_new(array, json_pack("{so ss ss so}", "name", text_json(port->name),
                                               "kind", "tensor", "type", om2_type_name(port->type),
                                               "shape", shape));
    }
    return array;
}

GBytes *package_meta_document(const ModelMeta *meta)
{
    json_t *json = json_object();
    json_object_set_new(json, "name", text_json(meta->name));
    json_object_set_new(json, "inputs", ports_json(meta->inputs, meta->input_count));
    json_object_set_new(json, "outputs", ports_json(meta->outputs, meta->output_count));
    json_object_set_new(json, "arena_bytes", json_integer((json_int_t)meta->arena_bytes));
    json_object_set_new(json, "scratch_bytes", json_integer((json_int_t)meta->scratch_bytes));
    json_object_set_new(json, "weight_bytes", json_integer((json_int_t)meta->weight_bytes));
    json_object_set_new(json, "kernel_count", json_integer((json_int_t)meta->kernel_count));
    json_object_set_new(json, "task_count", json_integer((json_int_t)meta->task_count));
    return serialise(json);
}

static json_t *task_json(const TaskRecord *task)
{
    json_t *nodes = json_array();
    for (size_t i = 0; i < task->node_count; i++) {
        const SourceNode *node = &task->nodes[i];
        json_array_append_new(
            nodes, json_pack("{so so}", "name", text_json(node->name), "op", text_json(node->op)));
    }
    return json_pack("{so so so}", "kernel", text_json(task->kernel), "description",
                     text_json(task->description), "nodes", nodes);
}

GBytes *package_debug_document(const TaskRecord *tasks, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, task_json(&tasks[i]));
    return serialise(json_pack("{so}", "tasks", array));
}

GBytes *package_manifest_document(const PackageContents *contents, json_t *checksums)
{
    json_t *options = json_array();
    for (const char *const *option = contents->options; option && *option; option++)
        json_array_append_new(options, text_json(*option));

    json_t *json = json_object();
    json_object_set_new(json, "format_version", json_integer(PACKAGE_FORMAT_VERSION));
    json_object_set_new(json, "compiler_version", json_string(ATC_VERSION));
    json_object_set_new(json, "targets", json_pack("[s]", target_name(contents->target)));
    json_object_set_new(json, "options", options);
    json_object_set(json, "checksums", checksums);
    return serialise(json);
}
