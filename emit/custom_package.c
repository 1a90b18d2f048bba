/* What a package carries for its custom tasks. They are gathered from every sub-model, so those of
 * branches, loop bodies and gears count, and those that were folded away do not. */
#include "emit/custom.h"

#include "graph/invoke.h"
#include "package/format.h"

enum { MAX_FILE_NAME = 100 };

const CustomOp *runtime_inferrer(const CustomTask *task)
{
    const CustomCall *call = task->node->params.custom;
    return call->queried_outputs || has_open_ports(task) ? call->inferrer : NULL;
}

static void add_once(GPtrArray *list, const void *item)
{
    if (item && !g_ptr_array_find(list, item, NULL))
        g_ptr_array_add(list, (void *)item);
}

GPtrArray *used_operators(const Program *program)
{
    GPtrArray *operators = g_ptr_array_new();
    for (guint i = 0; i < program->custom_tasks->len; i++) {
        const CustomTask *task = program->custom_tasks->pdata[i];
        add_once(operators, task->node->params.custom->op);
        add_once(operators, runtime_inferrer(task));
    }
    for (guint i = 0; i < program->detached_operators->len; i++)
        add_once(operators, program->detached_operators->pdata[i]);
    return operators;
}

bool check_plugins(const Program *program, GError **error)
{
    g_autoptr(GPtrArray) operators = used_operators(program);
    Target target = machine_target(program->machine);
    for (guint i = 0; i < operators->len; i++) {
        const CustomOp *op = operators->pdata[i];
        if (!op->plugin->target)
            return compile_error(error, COMPILE_ERROR_OPTION,
                                 "%s has %s, but is built for %s, and the package is for %s\n"
                                 "  hint: also pass the target's build, under the same file name; "
                                 "or pass the C file",
                                 op->plugin->path, escaped_name(op->def->type),
                                 target_architecture(target_native()), target_architecture(target));
    }
    return true;
}

static bool is_taken(const GArray *files, const char *name)
{
    bool taken = false;
    for (guint i = 0; i < files->len; i++)
        taken |= g_str_equal(g_array_index(files, PackageSource, i).name, name);
    return taken;
}

/* Adds an entry whose name is harmless and not yet taken. */
static const char *add_file(Program *program, GArray *files, const char *folder, const char *name,
                            const char *extension, GBytes *bytes)
{
    g_autofree char *safe = g_strndup(name, MAX_FILE_NAME);
    g_strcanon(safe, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_-+.", '_');
    PackageSource file = { program_text(program, "%s%s%s", folder, safe, extension), bytes };
    for (int copy = 2; is_taken(files, file.name); copy++)
        file.name = program_text(program, "%s%s-%d%s", folder, safe, copy, extension);
    g_array_append_val(files, file);
    return file.name;
}

static const char *add_library(Program *program, GArray *files, const PluginBuilds *plugin)
{
    for (guint i = 0; i < files->len; i++) {
        if (g_array_index(files, PackageSource, i).bytes == plugin->target)
            return g_array_index(files, PackageSource, i).name;
    }
    g_autofree char *stem = g_path_get_basename(plugin->path);
    if (g_str_has_suffix(stem, ".so") || g_str_has_suffix(stem, ".c"))
        *strrchr(stem, '.') = '\0';
    return add_file(program, files, ENTRY_PLUGIN_FOLDER, stem, ".so", plugin->target);
}

static bool add_kernel(Program *program, GArray *files, const CustomOp *op, OperatorRecord *record,
                       GPtrArray *keep, GError **error)
{
    const char *target = program->machine->target;
    GBytes *kernel = invoke_serialize(op, target, error);
    for (guint i = 0; !kernel && i < program->custom_tasks->len; i++) {
        const CustomTask *task = program->custom_tasks->pdata[i];
        if (task->node->params.custom->op == op || runtime_inferrer(task) == op) {
            g_autofree char *origin = origin_to_string(&task->node->origin);
            g_prefix_error(error, "%s: ", origin);
            break;
        }
    }
    if (!kernel)
        return false;
    g_ptr_array_add(keep, kernel);
    if (g_bytes_get_size(kernel) > 0)
        record->kernel =
            add_file(program, files, program_text(program, ENTRY_KERNEL_FOLDER_FORMAT, target),
                     op->def->type, ".bin", kernel);
    return true;
}

const char *attached_streams_attribute(Program *program, bool has_any, guint count)
{
    return has_any ? program_text(program, ATTACHED_STREAMS_ATTRIBUTE "=%u", count) : NULL;
}

/* A null `attribute` adds nothing. */
static void add_attribute(Program *program, PackageContents *contents, const char *attribute)
{
    GPtrArray *list = program_list(program);
    for (const char *const *other = contents->attributes; other && *other; other++)
        g_ptr_array_add(list, (char *)*other);
    g_ptr_array_add(list, (char *)attribute);
    g_ptr_array_add(list, NULL);
    contents->attributes = (const char *const *)list->pdata;
}

bool add_custom_records(Program *program, PackageContents *contents, GPtrArray *keep,
                        GError **error)
{
    g_autoptr(GPtrArray) operators = used_operators(program);
    GArray *files = program_array(program, sizeof(PackageSource));
    g_array_append_vals(files, contents->custom_files, contents->custom_file_count);
    OperatorRecord *records = program_alloc(program, (operators->len + 1) * sizeof *records);
    for (guint i = 0; i < operators->len; i++) {
        const CustomOp *op = operators->pdata[i];
        records[i] =
            (OperatorRecord){ op->def->domain, op->def->type, op->def->backend == OM2_OP_DEVICE,
                              add_library(program, files, op->plugin), NULL };
        if (op->def->serialize && !add_kernel(program, files, op, &records[i], keep, error))
            return false;
    }
    add_attribute(program, contents,
                  attached_streams_attribute(program, program->streams.has_attached,
                                             program->streams.attached));
    contents->meta.operators = records;
    contents->meta.operator_count = operators->len;
    contents->meta.custom_node_count = program->custom_tasks->len;
    contents->meta.streams = program->streams;
    contents->custom_files = (const PackageSource *)files->data;
    contents->custom_file_count = files->len;
    return true;
}
