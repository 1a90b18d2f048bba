/* The compiler runs inside the folder and sees only relative names, so that the library's bytes
 * do not depend on where it was made. No shell is involved. */
#include "emit/cc.h"

#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum { MAX_QUOTED_OUTPUT = 2000, MAX_OPEN_FOLDERS = 8 };

#define CC_HINT                                                                       \
    "  hint: install GCC or Clang (apt-get install gcc, or gcc-aarch64-linux-gnu to " \
    "cross-compile), or name a compiler in $CC"

typedef struct Build {
    const Sources *sources;
    const char *command;
    GStrv compiler;
    const char *folder;
    GCancellable *cancellable;
    GError *error; /* the first of the parallel jobs' */
} Build;

static GStrv find_compiler(const char *command, GError **error)
{
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(command, NULL, &words, error)) {
        g_prefix_error(error, "cannot read the C compiler's command \"%s\" ($CC): ", command);
        return NULL;
    }
    g_autofree char *program = g_find_program_in_path(words[0]);
    if (!program) {
        g_set_error(error, COMPILE_ERROR, COMPILE_ERROR_TOOL,
                    "the C compiler \"%s\" was not found\n" CC_HINT, words[0]);
        return NULL;
    }
    g_free(words[0]);
    words[0] = g_canonicalize_filename(program, NULL);
    return g_steal_pointer(&words);
}

/* So that cancelling also stops the programs that the compiler has started. */
static void lead_process_group(gpointer unused)
{
    (void)unused;
    setpgid(0, 0);
}

static bool report_failure(const Build *build, GSubprocess *process, GBytes *output, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_spawn_check_wait_status(g_subprocess_get_status(process), &cause);
    gsize size = 0;
    const char *bytes = g_bytes_get_data(output, &size);
    g_autofree char *text =
        g_utf8_make_valid(size ? bytes : "", (gssize)MIN(size, MAX_QUOTED_OUTPUT));
    g_strchomp(text);
    if (build->sources->user_file)
        return compile_error(error, COMPILE_ERROR_TOOL,
                             "%s: the C compiler \"%s\" failed (%s)\n%s\n"
                             "  hint: correct the file, or build it yourself and pass the .so",
                             build->sources->user_file, build->command, cause->message, text);
    return compile_error(error, COMPILE_ERROR_TOOL,
                         "the C compiler \"%s\" failed on the generated code (%s)\n%s%s"
                         "  hint: check that $CC is GCC 12, Clang 14 or later (for another "
                         "architecture, a cross compiler), and "
                         "that %s has free space",
                         build->command, cause->message, text, *text ? "\n" : "", g_get_tmp_dir());
}

static bool run_compiler(const Build *build, const char *arguments, GError **error)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_auto(GStrv) split = g_strsplit(arguments, " ", -1);
    g_strv_builder_addv(words, (const char **)build->compiler);
    if (build->sources->user_folder && g_strv_contains((const char *const *)split, "-c"))
        g_strv_builder_add_many(words, "-iquote", build->sources->user_folder, NULL);
    g_strv_builder_addv(words, (const char **)split);
    g_auto(GStrv) argv = g_strv_builder_end(words);

    g_autoptr(GSubprocessLauncher) launcher =
        g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_MERGE);
    g_subprocess_launcher_set_cwd(launcher, build->folder);
    g_subprocess_launcher_setenv(launcher, "TMPDIR", build->folder, TRUE);
    g_subprocess_launcher_set_child_setup(launcher, lead_process_group, NULL, NULL);
    g_autoptr(GSubprocess) process =
        g_subprocess_launcher_spawnv(launcher, (const char *const *)argv, error);
    if (!process)
        return false;

    g_autoptr(GBytes) output = NULL;
    if (!g_subprocess_communicate(process, NULL, build->cancellable, &output, NULL, error)) {
        g_autofree char *pid = g_strdup(g_subprocess_get_identifier(process));
        if (pid)
            kill(-(pid_t)g_ascii_strtoll(pid, NULL, 10), SIGKILL);
        g_subprocess_wait(process, NULL, NULL);
        return false;
    }
    return g_subprocess_get_successful(process) || report_failure(build, process, output, error);
}

static void compile_file(gpointer name, gpointer context)
{
    Build *build = context;
    if (g_atomic_pointer_get(&build->error))
        return;
    g_autofree char *arguments =
        g_strdup_printf("%s -c %s", build->sources->compile_flags, (char *)name);
    g_autoptr(GError) error = NULL;
    if (g_cancellable_set_error_if_cancelled(build->cancellable, &error) ||
        !run_compiler(build, arguments, &error)) {
        if (g_atomic_pointer_compare_and_exchange(&build->error, NULL, error))
            error = NULL;
    }
}

static bool write_file(const char *folder, const PackageSource *file, GError **error)
{
    g_autofree char *path = g_build_filename(folder, file->name, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    gsize size = 0;
    const char *text = g_bytes_get_data(file->bytes, &size);
    g_mkdir_with_parents(parent, 0700);
    return g_file_set_contents_full(path, text, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0666,
                                    error);
}

bool write_sources(const char *folder, const GArray *files, GError **error)
{
    bool ok = true;
    for (guint i = 0; ok && i < files->len; i++)
        ok = write_file(folder, &g_array_index(files, PackageSource, i), error);
    return ok;
}

static void explain_folder_error(GError **error)
{
    if (!error)
        return;
    g_autoptr(GError) cause = g_steal_pointer(error);
    g_set_error(error, COMPILE_ERROR, COMPILE_ERROR_FILE,
                "cannot write the generated C: %s\n"
                "  hint: free some space there, or set TMPDIR to another folder",
                cause->message);
}

static GBytes *build_in_folder(Build *build, int jobs, GError **error)
{
    const GArray *files = build->sources->files;
    if (!write_sources(build->folder, files, error)) {
        explain_folder_error(error);
        return NULL;
    }

    g_autoptr(GString) link = g_string_new(NULL);
    GThreadPool *pool = g_thread_pool_new(compile_file, build, jobs, FALSE, NULL);
    for (guint i = 0; i < files->len; i++) {
        const char *name = g_array_index(files, PackageSource, i).name;
        if (g_str_has_suffix(name, ".c")) {
            g_thread_pool_push(pool, (char *)name, NULL);
            g_string_append_printf(link, "%.*so ", (int)strlen(name) - 1, name);
        }
    }
    g_thread_pool_free(pool, FALSE, TRUE);
    if (build->error) {
        g_propagate_error(error, build->error);
        return NULL;
    }

    g_string_append(link, build->sources->link_flags);
    g_autofree char *path = g_build_filename(build->folder, LIBRARY_NAME, NULL);
    char *library = NULL;
    gsize size = 0;
    if (!run_compiler(build, link->str, error))
        return NULL;
    if (!g_file_get_contents(path, &library, &size, NULL)) {
        g_set_error(error, COMPILE_ERROR, COMPILE_ERROR_TOOL,
                    "the C compiler \"%s\" wrote no library\n" CC_HINT, build->command);
        return NULL;
    }
    return g_bytes_new_take(library, size);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    (void)remove(path);
    return 0;
}

void remove_tree(const char *folder)
{
    nftw(folder, remove_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

GBytes *compile_sources(const Sources *sources, const Toolchain *toolchain,
                        GCancellable *cancellable, GError **error)
{
    g_auto(GStrv) compiler = find_compiler(toolchain->command, error);
    if (!compiler)
        return NULL;
    g_autofree char *made = g_dir_make_tmp("atc-XXXXXX", error);
    if (!made) {
        explain_folder_error(error);
        return NULL;
    }
    g_autofree char *folder = g_canonicalize_filename(made, NULL);
    Build build = { sources, toolchain->command, compiler, folder, cancellable, NULL };
    GBytes *library = build_in_folder(&build, toolchain->jobs, error);
    remove_tree(folder);
    return library;
}
