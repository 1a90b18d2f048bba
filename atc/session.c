/* include/atc.h, over the driver. */
#include "atc/run.h"

struct AtcSession {
    Flags *flags;
    Watcher watcher;
    GError *error;
    char *summary;
};

AtcSession *atc_session_new(void)
{
    AtcSession *session = g_new0(AtcSession, 1);
    session->flags = flags_new();
    session->watcher.cancellable = g_cancellable_new();
    return session;
}

void atc_session_free(AtcSession *session)
{
    if (!session)
        return;
    g_hash_table_unref(session->flags);
    g_object_unref(session->watcher.cancellable);
    g_clear_error(&session->error);
    g_free(session->summary);
    g_free(session);
}

bool atc_set_option(AtcSession *session, const char *name, const char *value)
{
    g_clear_error(&session->error);
    const Flag *flag = flag_lookup(name, &session->error);
    if (flag)
        flags_set(session->flags, flag, value);
    return flag != NULL;
}

bool atc_set_arguments(AtcSession *session, int count, const char *const *arguments)
{
    g_clear_error(&session->error);
    return flags_set_arguments(session->flags, count, arguments, &session->error);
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
    session->summary = run_flags(session->flags, &session->watcher, &session->error);
    g_cancellable_reset(session->watcher.cancellable);
    return session->error == NULL;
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
