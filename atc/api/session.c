/* Sessions: their options, their errors, and compiling the model that the options name. */
#include "atc/api/session.h"

#include "atc/invocation.h"
#include "ops/operators.h"

AtcSession *atc_session_new(void)
{
    AtcSession *session = g_new0(AtcSession, 1);
    session->flags = flags_new();
    session->watcher.cancellable = g_cancellable_new();
    session->watcher.stores = stores_new();
    session->watcher.summary = &session->figures;
    return session;
}

void atc_session_free(AtcSession *session)
{
    if (!session)
        return;
    om2_context_destroy(session->context);
    om2_unload(session->model);
    g_hash_table_unref(session->flags);
    stores_free(session->watcher.stores);
    g_object_unref(session->watcher.cancellable);
    g_clear_error(&session->error);
    g_free(session->summary);
    g_free(session->figures);
    g_free(session);
}

bool session_enter(AtcSession *session, const char *function, bool has_arguments)
{
    if (!session)
        return false;
    g_clear_error(&session->error);
    return has_arguments || flag_error(&session->error, "%s: an argument is NULL", function);
}

bool atc_set_option(AtcSession *session, const char *name, const char *value)
{
    const Flag *flag = SESSION_ENTER(session, name) ? flag_lookup(name, &session->error) : NULL;
    if (!flag)
        return false;
    session->revision = 0;
    flags_set(session->flags, flag, value);
    return true;
}

bool atc_set_arguments(AtcSession *session, int count, const char *const *arguments)
{
    bool has_all = true;
    for (int i = 0; has_all && i < count; i++)
        has_all = arguments && arguments[i];
    if (!SESSION_ENTER(session, has_all))
        return false;
    session->revision = 0;
    return flags_set_arguments(session->flags, count, arguments, &session->error);
}

bool atc_load_plugin(AtcSession *session, const char *path)
{
    if (!SESSION_ENTER(session, path))
        return false;
    session->revision = 0;
    return stores_load(session->watcher.stores, path, &session->error);
}

bool atc_has_operator(const AtcSession *session, const char *domain, const char *type,
                      AtcBackend backend)
{
    if (!session || !type)
        return false;
    if (backend == ATC_BUILT_IN)
        return operator_find(domain, type) != NULL;
    g_autoptr(CustomOps) ops = stores_query(session->watcher.stores);
    return custom_ops_find(ops, domain, type, backend == ATC_HOST ? OM2_OP_HOST : OM2_OP_DEVICE) !=
           NULL;
}

void atc_set_progress(AtcSession *session, AtcProgress *progress, void *context)
{
    if (!session)
        return;
    session->watcher.progress = progress;
    session->watcher.context = context;
}

void session_start_compiling(AtcSession *session)
{
    g_clear_pointer(&session->summary, g_free);
    g_clear_pointer(&session->figures, g_free);
}

bool session_finish_compiling(AtcSession *session, char *summary)
{
    session->summary = summary;
    g_cancellable_reset(session->watcher.cancellable);
    if (session->error)
        g_clear_pointer(&session->figures, g_free);
    return session->error == NULL;
}

bool atc_compile(AtcSession *session)
{
    if (!SESSION_ENTER(session, true))
        return false;
    session_start_compiling(session);
    return session_finish_compiling(session,
                                    run_flags(session->flags, &session->watcher, &session->error));
}

void atc_cancel(AtcSession *session)
{
    if (session)
        g_cancellable_cancel(session->watcher.cancellable);
}

const char *atc_error(const AtcSession *session)
{
    if (!session)
        return "the session is NULL";
    return session->error ? session->error->message : "";
}

const char *atc_summary(const AtcSession *session)
{
    return session && session->summary ? session->summary : "";
}

const AtcGraphSummary *atc_graph_summary(const AtcSession *session)
{
    return session ? session->figures : NULL;
}
