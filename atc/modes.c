#include "atc/modes.h"

#include "atc/host_name.h"
#include "atc/model_json.h"
#include "atc/package_info.h"
#include "atc/variants.h"

/* Stands between the compiler and the caller's watcher, for --log. */
typedef struct PhaseLog {
    const Watcher *watcher;
    GString *text;
    GTimer *timer;
} PhaseLog;

static void log_phase(AtcPhase phase, void *context)
{
    static const char *const steps[] = {
        [ATC_PHASE_READ] = "reading",    [ATC_PHASE_OPTIMISE] = "optimising",
        [ATC_PHASE_PLAN] = "planning",   [ATC_PHASE_CC] = "compiling C",
        [ATC_PHASE_PACKAGE] = "packing",
    };
    const PhaseLog *log = context;
    g_string_append_printf(log->text, "Log: %.2f s: %s\n", g_timer_elapsed(log->timer, NULL),
                           steps[phase]);
    if (log->watcher->progress)
        log->watcher->progress(phase, log->watcher->context);
}

static void log_flags(const Job *job)
{
    const Flag *flag = NULL;
    for (int i = 0; (flag = atc_option_info(i)); i++) {
        const char *value = flags_get(job->flags, flag->name);
        if (value)
            g_string_append_printf(job->notes, "Log: --%s=%s\n", flag->name, escaped_name(value));
    }
}

static bool compile_model(const Job *job, const Watcher *watcher, GError **error)
{
    const char *level = flags_get(job->flags, "log");
    bool is_debug = g_strcmp0(level, "debug") == 0;
    g_autoptr(GTimer) timer = g_timer_new();
    PhaseLog log = { watcher, job->notes, timer };
    Watcher logging = { log_phase, &log, watcher->cancellable, watcher->summary, watcher->stores };
    if (is_debug)
        log_flags(job);
    if (job->ascend_name)
        g_string_append_printf(job->notes, "Note: the package is for %s CPU (%s), not for %s.\n",
                               flags_get(job->flags, "host_env_cpu") ? "the host's" : "this",
                               job->machine->target, escaped_name(job->ascend_name));
    g_autofree char *summary =
        compile_job(job, is_debug || g_strcmp0(level, "info") == 0 ? &logging : watcher, error);
    if (!summary)
        return false;
    g_string_append(job->notes, summary);
    return (!job->ascend_name || job->emits_c ||
            link_host_name(job->output, job->machine->target, job->notes, error)) &&
           (!flags_is_on(job->flags, "display_model_info") ||
            describe_package(job->output, job->notes, error));
}

static bool check_model(const Job *job, GError **error)
{
    g_autoptr(Graph) source = job->read(job->model, error);
    g_autoptr(GArray) variants = source ? optimise_variants(job, source, NULL, error) : NULL;
    if (!variants)
        blame_model(job, error);
    return variants != NULL;
}

static json_t *source_to_json(const Job *job, GError **error)
{
    g_autoptr(Graph) source = job->read(job->model, error);
    bool infers_shapes = flags_is_on(job->flags, "dump_mode");
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(OpenDimension));
    json_t *json = source && (!infers_shapes || shape_source(job, source, open, error))
                       ? model_to_json(source, infers_shapes, error)
                       : NULL;
    if (!json)
        blame_model(job, error);
    return json;
}

static bool convert_to_json(const Job *job, GError **error)
{
    g_autoptr(json_t) json =
        job->read ? source_to_json(job, error) : package_to_json(job->model, true, error);
    if (!json || !write_json(job->output, json, error))
        return false;
    g_string_append_printf(job->notes, "Wrote %s\n", job->output);
    return true;
}

bool run_mode(const Job *job, const Watcher *watcher, GError **error)
{
    switch (job->mode) {
    case MODE_COMPILE:
        return compile_model(job, watcher, error);
    case MODE_CHECK:
        return check_model(job, error);
    case MODE_DESCRIBE:
        return describe_package(job->model, job->notes, error);
    default:
        return convert_to_json(job, error);
    }
}
