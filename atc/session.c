/* include/atc.h, over the driver. */
#include "atc/compile.h"

struct AtcSession {
    char *values[OPTION_COUNT];
    Watcher watcher;
    GError *error;
    char *summary;
};

AtcSession *atc_session_new(void)
{
    AtcSession *session = g_new0(AtcSession, 1);
    session->watcher.cancellable = g_cancellable_new();
    return session;
}

void atc_session_free(AtcSession *session)
{
    if (!session)
        return;
    for (int option = 0; option < OPTION_COUNT; option++)
        g_free(session->values[option]);
    g_object_unref(session->watcher.cancellable);
    g_clear_error(&session->error);
    g_free(session->summary);
    g_free(session);
}

bool atc_set_option(AtcSession *session, const char *name, const char *value)
{
    g_clear_error(&session->error);
    for (int option = 0; option < OPTION_COUNT; option++) {
        if (g_str_equal(name, atc_option_info(option)->name)) {
            g_free(session->values[option]);
            session->values[option] = g_strdup(value);
            return true;
        }
    }
    return compile_error(&session->error, COMPILE_ERROR_OPTION,
                         "there is no option \"%s\"\n  hint: atc --help lists them", name);
}

void atc_set_progress(AtcSession *session, AtcProgress *progress, void *context)
{
    session->watcher.progress = progress;
    session->watcher.context = context;
}

bool atc_compile(AtcSession *session)
{
    g_clear_error(&session->error);
    g_clear_pointer(&session->summary, g_free);
    g_auto(Job) job = { 0 };
    if (job_from_options(&job, session->values, &session->error))
        session->summary = compile_job(&job, &session->watcher, &session->error);
    g_cancellable_reset(session->watcher.cancellable);
    return session->summary != NULL;
}

void atc_cancel(AtcSession *session)
{
    g_cancellable_cancel(session->watcher.cancellable);
}

const char *atc_error(const AtcSession *session)
{
    return session->error ? session->error->message : "";
}

const char *atc_summary(const AtcSession *session)
{
    return session->summary ? session->summary : "";
}
