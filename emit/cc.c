/* The compiler runs inside the folder and sees only relative names, so that the library's bytes
 * do not depend on where it was made. No shell is involved.
 *
 * GSubprocess is avoided: it waits for children on a thread of its own, which a forked process
 * would lack. */
#include "emit/cc.h"

#include "emit/files.h"
#include "emit/workers.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_QUOTED_OUTPUT = 2000 };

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

/* With a group of its own, cancelling also stops the programs that the compiler has started. */
static void prepare_child(gpointer unused)
{
    (void)unused;
    setpgid(0, 0);
    dup2(STDOUT_FILENO, STDERR_FILENO);
}

/* Until the end of the pipe, or a cancellation. */
static void read_output(int pipe, GCancellable *cancellable, GString *output)
{
    GPollFD sources[2] = { { .fd = pipe, .events = G_IO_IN } };
    bool can_cancel = g_cancellable_make_pollfd(cancellable, &sources[1]);
    for (ssize_t count = -1; count != 0 && !g_cancellable_is_cancelled(cancellable);) {
        char bytes[4096];
        if (g_poll(sources, can_cancel ? 2 : 1, -1) <= 0 || !sources[0].revents)
            continue;
        count = read(pipe, bytes, sizeof bytes);
        g_string_append_len(output, bytes, MAX(count, 0));
    }
    if (can_cancel)
        g_cancellable_release_fd(cancellable);
}

static bool check_exit(const Build *build, int status, const GString *output, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (g_spawn_check_wait_status(status, &cause))
        return true;
    g_autofree char *text =
        g_utf8_make_valid(output->str, (gssize)MIN(output->len, MAX_QUOTED_OUTPUT));
    g_strchomp(text);
    if (build->sources->user_file)
        return compile_error(error, COMPILE_ERROR_TOOL,
                             "%s: the C compiler \"%s\" failed (%s)\n%s\n"
                             "  hint: correct the file, or build it yourself and pass the .so",
                             build->sources->user_file, build->command, cause->message, text);
    return compile_error(error, COMPILE_ERROR_TOOL,
                         "the C compiler \"%s\" failed on the generated code (%s)\n%s%s"
                         "  hint: check that $CC is GCC 12, Clang 14 or later (for another "
                         "architecture, a cross compiler), and that %s has free space",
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

    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "TMPDIR", build->folder, TRUE);
    GPid child = 0;
    int pipe = -1, status = 0;
    if (!g_spawn_async_with_pipes(build->folder, argv, environment, G_SPAWN_DO_NOT_REAP_CHILD,
                                  prepare_child, NULL, &child, NULL, &pipe, NULL, error))
        return false;

    g_autoptr(GString) output = g_string_new(NULL);
    read_output(pipe, build->cancellable, output);
    close(pipe);
    bool is_cancelled = g_cancellable_set_error_if_cancelled(build->cancellable, error);
    if (is_cancelled)
        kill(-child, SIGKILL);
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return !is_cancelled && check_exit(build, status, output, error);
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
    Workers *workers = workers_new(compile_file, build, jobs);
    for (guint i = 0; i < files->len; i++) {
        const char *name = g_array_index(files, PackageSource, i).name;
        if (!g_str_has_suffix(name, ".c"))
            continue;
        g_string_append_printf(link, "%.*so ", (int)strlen(name) - 1, name);
        workers_push(workers, (char *)name);
    }
    workers_finish(workers);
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
