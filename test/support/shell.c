#include "test/support/shell.h"

#include <gio/gio.h>

static const char *shell(const char *folder, const char *script, bool should_fail)
{
    static char *output;
    const char *build = g_getenv("ATC_BUILD");
    g_autofree char *root = g_get_current_dir();
    g_autofree char *absolute = g_canonicalize_filename(build ? build : "build", NULL);
    g_autofree char *path = g_strdup_printf("%s/bin:%s", absolute, g_getenv("PATH"));
    g_autoptr(GSubprocessLauncher) launcher =
        g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_MERGE);
    g_subprocess_launcher_set_cwd(launcher, folder);
    g_subprocess_launcher_setenv(launcher, "PATH", path, TRUE);
    g_subprocess_launcher_setenv(launcher, "ROOT", root, TRUE);

    g_autoptr(GSubprocess) process =
        g_subprocess_launcher_spawn(launcher, NULL, "sh", "-ec", script, NULL);
    g_autoptr(GBytes) printed = NULL;
    ck_assert(process && g_subprocess_communicate(process, NULL, NULL, &printed, NULL, NULL));
    g_free(output);
    output = g_strndup(g_bytes_get_size(printed) ? g_bytes_get_data(printed, NULL) : "",
                       g_bytes_get_size(printed));
    int status = g_subprocess_get_if_exited(process) ? g_subprocess_get_exit_status(process) : -1;
    ck_assert_msg(should_fail ? status == 1 || status == 255 : status == 0,
                  "%.500s: status %#x: %.2000s", script, g_subprocess_get_status(process), output);
    return output;
}

const char *shell_succeeds(const char *folder, const char *script)
{
    return shell(folder, script, false);
}

const char *shell_fails(const char *folder, const char *script)
{
    return shell(folder, script, true);
}
