#include "atc/plugin_files.h"

#include "atc/flags.h"
#include "frontend/files.h"
#include "registry/elf_image.h"

static Span span_of(GBytes *bytes)
{
    Span span;
    span.data = g_bytes_get_data(bytes, &span.size);
    return span;
}

static void plugin_file_clear(void *file)
{
    g_bytes_unref(((PluginFile *)file)->library);
}

GArray *plugin_files_new(void)
{
    GArray *files = g_array_new(FALSE, FALSE, sizeof(PluginFile));
    g_array_set_clear_func(files, plugin_file_clear);
    return files;
}

static const PluginFile *file_at(const GArray *files, guint position)
{
    return &g_array_index(files, PluginFile, position);
}

/* A copy, since the file may be rebuilt in place while a session holds it. */
static GBytes *read_file(const char *path, GError **error)
{
    g_autoptr(GBytes) mapped = map_file(path, error);
    if (!mapped)
        g_prefix_error(error, "%s: ", path);
    return mapped ? g_bytes_new(span_of(mapped).data, span_of(mapped).size) : NULL;
}

static bool is_plugin(GBytes *bytes)
{
    return elf_is_library(span_of(bytes)) && elf_exports(span_of(bytes), OM2_OP_ENTRY_NAME);
}

bool plugin_files_add(GArray *files, const char *path, GError **error)
{
    g_autoptr(GBytes) bytes = read_file(path, error);
    bool is_source = g_str_has_suffix(path, ".c");
    if (!bytes)
        return false;
    if (!is_source && !elf_is_library(span_of(bytes)))
        return flag_error(
            error,
            "%s is neither a .c file nor a whole 64-bit shared library\n"
            "  hint: build other languages first, as in c++ -shared -fPIC op.cpp -o op.so",
            path);
    if (!is_source && !is_plugin(bytes))
        return flag_error(
            error,
            "%s does not export " OM2_OP_ENTRY_NAME "\n"
            "  hint: end its source with OM2_OP_PLUGIN(). Operators written for Ascend's "
            "C++ classes need porting: see docs/custom-operators.md",
            path);
    PluginFile file = { intern_text(path), is_source ? NULL : g_steal_pointer(&bytes), false };
    for (guint i = files->len; i-- > 0;) {
        if (file_at(files, i)->path == file.path)
            g_array_remove_index(files, i);
    }
    g_array_append_val(files, file);
    return true;
}

/* Such folders also hold libraries for other tools, which are passed over without being run. */
static bool search_folder(GArray *files, const char *folder, GError **error)
{
    g_autoptr(GPtrArray) paths = list_folder(folder, NULL);
    for (guint i = 0; paths && i < paths->len; i++) {
        if (!g_str_has_suffix(paths->pdata[i], ".so") ||
            !g_file_test(paths->pdata[i], G_FILE_TEST_IS_REGULAR))
            continue;
        g_autoptr(GBytes) bytes = read_file(paths->pdata[i], error);
        if (!bytes)
            return false;
        if (is_plugin(bytes))
            g_array_append_vals(
                files, &(PluginFile){ intern_text(paths->pdata[i]), g_bytes_ref(bytes), true }, 1);
    }
    return true;
}

bool plugin_files_search(GArray *files, Target target, GError **error)
{
    const char *list = g_getenv("ASCEND_CUSTOM_OPP_PATH");
    const char *host = target_architecture(target_native()), *other = target_architecture(target);
    g_auto(GStrv) folders = g_strsplit(list ? list : "", ":", -1);
    for (char **folder = folders; *folder; folder++) {
        g_autofree char *for_host = g_build_filename(*folder, "op_graph/lib/linux", host, NULL);
        g_autofree char *for_other = g_build_filename(*folder, "op_graph/lib/linux", other, NULL);
        if (**folder &&
            !(search_folder(files, *folder, error) && search_folder(files, for_host, error) &&
              (g_str_equal(host, other) || search_folder(files, for_other, error))))
            return false;
    }
    return true;
}

static bool is_for(const PluginFile *file, Target target)
{
    return file->library &&
           g_str_equal(elf_architecture(span_of(file->library)), target_architecture(target));
}

/* Of the builds for `target` that have the same file name, the one whose path is most alike. */
static const PluginFile *find_twin(const GArray *files, const PluginFile *file, Target target)
{
    g_autofree char *name = g_path_get_basename(file->path);
    const PluginFile *best = NULL;
    size_t longest = 0;
    for (guint i = 0; i < files->len; i++) {
        const PluginFile *other = file_at(files, i);
        g_autofree char *other_name = g_path_get_basename(other->path);
        size_t shared = 0;
        while (file->path[shared] && file->path[shared] == other->path[shared])
            shared++;
        if (is_for(other, target) && g_str_equal(name, other_name) && (!best || shared > longest)) {
            best = other;
            longest = shared;
        }
    }
    return best;
}

static bool open_host_build(PluginBuilds *builds, GBytes *library, GError **error)
{
    Failure failure;
    builds->host = plugin_open(span_of(library), &failure);
    return builds->host || flag_error(error, "%s: %s", builds->path, failure.message);
}

static GBytes *compile_for(const char *path, Target target, const Toolchain *toolchain,
                           GCancellable *cancellable, GError **error)
{
    g_autoptr(GBytes) text = read_file(path, error);
    const char *cc_flag = machine_for_target(target_name(target))->cc_flag;
    GBytes *library =
        text ? compile_plugin(path, text, cc_flag, toolchain, cancellable, error) : NULL;
    if (!library)
        return NULL;
    if (is_plugin(library) && is_for(&(PluginFile){ .library = library }, target))
        return library;
    if (is_plugin(library))
        (void)flag_error(error,
                         "\"%s\" built %s for %s, not for %s\n  hint: check $CC and $CC_FOR_BUILD",
                         toolchain->command, path, elf_architecture(span_of(library)),
                         target_architecture(target));
    else
        (void)flag_error(error,
                         "%s does not define " OM2_OP_ENTRY_NAME "\n  hint: end it with "
                         "OM2_OP_PLUGIN(operators)",
                         path);
    g_bytes_unref(library);
    return NULL;
}

static bool build_from_source(PluginBuilds *builds, const PluginTarget *to, GError **error)
{
    builds->target = compile_for(builds->path, to->target, to->toolchain, to->cancellable, error);
    if (!builds->target || target_runs_here(to->target, NULL))
        return builds->target && open_host_build(builds, builds->target, error);

    Toolchain native = *to->toolchain;
    const char *command = g_getenv("CC_FOR_BUILD");
    if (!g_str_equal(target_architecture(to->target), target_architecture(target_native())))
        native.command = command && *command ? command : "cc";
    g_autoptr(GBytes) host =
        compile_for(builds->path, target_native(), &native, to->cancellable, error);
    return host && open_host_build(builds, host, error);
}

/* A library that cannot run here is of use only as the twin of one that can. */
static bool check_foreign(const GArray *files, const PluginFile *file, Target target,
                          GError **error)
{
    const char *built_for = elf_architecture(span_of(file->library));
    if (!is_for(file, target))
        return file->is_from_folder ||
               flag_error(error,
                          "%s is built for %s, but the package is for %s\n"
                          "  hint: build it for the target, or pass its C file",
                          file->path, built_for, target_architecture(target));
    return find_twin(files, file, target_native()) ||
           flag_error(
               error,
               "%s is built for %s, and atc also has to call it on this %s machine\n"
               "  hint: also pass a host build, under the same file name; or pass the C file",
               file->path, built_for, target_architecture(target_native()));
}

static bool add_builds(GPtrArray *plugins, const GArray *files, const PluginFile *file,
                       const PluginTarget *to, GError **error)
{
    if (file->library && !is_for(file, target_native()))
        return check_foreign(files, file, to->target, error);
    PluginBuilds *builds = g_new(PluginBuilds, 1);
    *builds = (PluginBuilds){ .path = file->path, .is_from_folder = file->is_from_folder };
    g_ptr_array_add(plugins, builds);
    if (!file->library)
        return build_from_source(builds, to, error);
    const PluginFile *twin = is_for(file, to->target) ? file : find_twin(files, file, to->target);
    builds->target = twin ? g_bytes_ref(twin->library) : NULL;
    return open_host_build(builds, file->library, error);
}

GPtrArray *build_plugins(const GArray *files, const PluginTarget *target, GError **error)
{
    g_autoptr(GPtrArray) plugins =
        g_ptr_array_new_with_free_func((GDestroyNotify)plugin_builds_free);
    for (guint i = 0; i < files->len; i++) {
        if (!add_builds(plugins, files, file_at(files, i), target, error))
            return NULL;
    }
    return g_steal_pointer(&plugins);
}
