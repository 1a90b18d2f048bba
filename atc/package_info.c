#include "atc/package_info.h"

#include "package/format.h"
#include "package/shape_text.h"

bool open_package(const char *path, Package *package, GError **error)
{
    Failure failure;
    return package_open_file(path, package, &failure) ||
           compile_error(error, COMPILE_ERROR_FILE, "%s: %s", path, failure.message);
}

static bool add_members(json_t *json, const Package *package, const char *name, Failure *failure)
{
    ZipEntry entry;
    if (!(g_str_equal(name, ENTRY_MANIFEST)
              ? zip_directory_find(&package->directory, name, &entry, failure)
              : package_entry(package, name, &entry.contents, failure)))
        return false;
    json_error_t cause;
    g_autoptr(json_t) members =
        json_loadb((const char *)entry.contents.data, entry.contents.size, 0, &cause);
    if (!members)
        return failed(failure, OM2_BAD_PACKAGE, "cannot parse %s: %s", name, cause.text);
    json_object_update_missing(json, members);
    return true;
}

json_t *package_json(const Package *package, bool has_tasks, Failure *failure)
{
    g_autoptr(json_t) json = json_object();
    if (!add_members(json, package, model_entry(package->model, ENTRY_META).text, failure) ||
        !add_members(json, package, ENTRY_MANIFEST, failure) ||
        (has_tasks &&
         !add_members(json, package, model_entry(package->model, ENTRY_DEBUG).text, failure)))
        return NULL;
    json_object_set(json, "target",
                    json_array_get(json_object_get(json, "targets"), package->model));
    const StreamCounts *streams = &package->meta.streams;
    json_object_set_new(json, "stream_num", json_integer(streams->framework));
    if (streams->has_attached)
        json_object_set_new(json, ATTACHED_STREAMS_ATTRIBUTE, json_integer(streams->attached));
    json_object_set_new(json, "total_stream_num", json_integer((json_int_t)total_streams(streams)));
    return g_steal_pointer(&json);
}

json_t *package_to_json(const char *path, bool has_tasks, GError **error)
{
    g_auto(Package) package = { 0 };
    if (!open_package(path, &package, error))
        return NULL;
    Failure failure;
    json_t *json = package_json(&package, has_tasks, &failure);
    if (!json)
        g_set_error(error, COMPILE_ERROR, COMPILE_ERROR_FILE, "%s: %s", path, failure.message);
    return json;
}

static void append_strings(GString *text, const char *label, const Json *strings)
{
    for (size_t i = 0; i < strings->count; i++)
        g_string_append_printf(text, "  %-8s %s\n", i ? "" : label,
                               escaped_name(item_of(strings, i)->string));
}

static void append_all_ports(GString *text, const char *label, const Om2Port *ports, size_t count)
{
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(text, "  %-8s %s: %s\n", i ? "" : label, escaped_name(ports[i].name),
                               escaped_name(port_text(&ports[i]).text));
}

bool describe_package(const char *path, GString *text, GError **error)
{
    g_auto(Package) package = { 0 };
    if (!open_package(path, &package, error))
        return false;
    const ModelMeta *meta = &package.meta;
    g_string_append_printf(text, "Model information of %s (om2 inspect tells more)\n", path);
    append_strings(text, "target", member_of(package.manifest, "targets"));
    append_strings(text, "options", member_of(package.manifest, "options"));
    append_all_ports(text, "inputs", meta->inputs, meta->input_count);
    append_all_ports(text, "outputs", meta->outputs, meta->output_count);
    g_string_append_printf(text, "  weights  %zu bytes\n  arena    %zu bytes%s\n",
                           meta->weight_bytes, meta->arena_bytes,
                           meta->is_dynamic ? " at first" : "");
    return true;
}
