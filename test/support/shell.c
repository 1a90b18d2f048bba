#include "test/support/shell.h"

#include <sys/wait.h>

static const char *shell(const char *folder, const char *script, bool should_fail)
{
    static char *output;
    const char *build = g_getenv("ATC_BUILD");
    g_autofree char *root = g_get_current_dir();
    g_autofree char *absolute = g_canonicalize_filename(build ? build : "build", NULL);
    g_autofree char *path = g_strdup_printf("%s/bin:%s", absolute, g_getenv("PATH"));
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "PATH", path, TRUE);
    environment = g_environ_setenv(environment, "ROOT", root, TRUE);
    g_autofree char *merged = g_strconcat("exec 2>&1; ", script, NULL);

    /* GSubprocess would start a thread whose locks ThreadSanitizer cannot see. */
    int status;
    g_clear_pointer(&output, g_free);
    ck_assert(g_spawn_sync(folder, (char *[]){ "sh", "-ec", merged, NULL }, environment,
                           G_SPAWN_SEARCH_PATH, NULL, NULL, &output, NULL, &status, NULL));
    int code = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    ck_assert_msg(should_fail ? code == 1 || code == 255 : code == 0, "%.500s: status %#x: %.2000s",
                  script, status, output);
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
