#include "atc/run.h"

char *run_flags(const Flags *flags, const Watcher *watcher, GError **error)
{
    GString *text = g_string_new(NULL);
    g_auto(Job) job = { 0 };
    if (flags_check(flags, text, error) && job_from_flags(&job, flags, error)) {
        if (job.ascend_name)
            g_string_append_printf(text, "Note: the package is for this CPU (%s), not for %s.\n",
                                   job.machine->target, escaped_name(job.ascend_name));
        g_autofree char *summary = compile_job(&job, watcher, error);
        g_string_append(text, summary ? summary : "");
    }
    return g_string_free(text, FALSE);
}
