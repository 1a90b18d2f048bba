#include "atc/compile.h"

#include "atc/output_files.h"
#include "atc/summary.h"
#include "atc/variants.h"
#include "atc/verify.h"
#include "emit/custom.h"
#include "emit/package.h"
#include "graph/air_names.h"

static bool start_phase(const Watcher *watcher, AtcPhase phase, GError **error)
{
    if (watcher->progress)
        watcher->progress(phase, watcher->context);
    return !g_cancellable_set_error_if_cancelled(watcher->cancellable, error);
}

bool refresh_operators(Job *job, const Watcher *watcher, GError **error)
{
    g_auto(GStrv) paths = split_list(flags_get(job->flags, "custom_op"), ",");
    PluginTarget target = { TARGET_X86_64, &job->toolchain, watcher->cancellable };
    target_from_name(job->machine->target, &target.target);
    job->custom_ops = stores_refresh(watcher->stores, paths, &target, error);
    return job->custom_ops != NULL;
}

static Graph *read_source(const Job *job, GError **error)
{
    return job->in_memory ? air_to_graph(job->in_memory, error) : job->read(job->model, error);
}

static void add_detached_operators(Program *program, const Graph *source, const CustomOps *ops)
{
    for (guint i = 0; i < source->detached_types->len; i++) {
        for (int backend = OM2_OP_HOST; backend <= OM2_OP_DEVICE; backend++) {
            const CustomOp *op =
                custom_ops_find(ops, AIR_DOMAIN, source->detached_types->pdata[i], backend);
            if (op)
                g_ptr_array_add(program->detached_operators, (CustomOp *)op);
        }
    }
}

static Program *planned_program(const Job *job, const Watcher *watcher, Graph **kept,
                                GPtrArray *attributes, GError **error)
{
    g_autoptr(Graph) source =
        start_phase(watcher, ATC_PHASE_READ, error) ? read_source(job, error) : NULL;
    *kept = source && wants_verification(job) ? graph_ref(source) : NULL;
    if (!source || !start_phase(watcher, ATC_PHASE_OPTIMISE, error))
        return NULL;
    g_autoptr(GArray) variants = optimise_variants(job, source, attributes, error);
    if (!variants || !start_phase(watcher, ATC_PHASE_PLAN, error))
        return NULL;
    Program *program =
        plan_program(source->inputs, (const Variant *)variants->data, variants->len, job->machine,
                     job->weight_format, flags_is_on(job->flags, "enable_single_stream"), error);
    if (program)
        add_detached_operators(program, source, job->custom_ops);
    return program;
}

void blame_model(const Job *job, GError **error)
{
    if (!error || (*error)->domain != COMPILE_ERROR)
        return;
    const char *message = (*error)->message;
    bool has_line = message[strspn(message, "0123456789")] == ':';
    g_prefix_error(error, "%s:%s", job->model, has_line ? "" : " ");
}

char *compile_job(const Job *job, const Watcher *watcher, GError **error)
{
    g_autoptr(GTimer) timer = g_timer_new();
    g_autoptr(GPtrArray) attributes = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    g_autoptr(Graph) to_verify = NULL;
    g_autoptr(Program) program = planned_program(job, watcher, &to_verify, attributes, error);
    if (!program) {
        blame_model(job, error);
        return NULL;
    }
    if (!check_plugins(program, error))
        return NULL;
    g_autoptr(Sources) sources = generate_sources(program);
    if (!start_phase(watcher, ATC_PHASE_CC, error))
        return NULL;
    g_autoptr(GBytes) library =
        compile_sources(sources, &job->toolchain, watcher->cancellable, error);

    g_auto(GStrv) options = recorded_options(job);
    if (!library || !start_phase(watcher, ATC_PHASE_PACKAGE, error) ||
        !make_parent_folder(job->output, error) ||
        !emit_package(job->output, program, sources, library, (const char *const *)options,
                      (const char *const *)attributes->pdata, watcher->cancellable, error))
        return NULL;
    AtcGraphSummary *summary = summarize(program, sources, g_timer_elapsed(timer, NULL));
    char *text = summary_text(job->output, summary, program);
    if (watcher->summary) {
        g_free(*watcher->summary);
        *watcher->summary = g_steal_pointer(&summary);
    }
    g_free(summary);
    g_autoptr(GString) report = g_string_new(text);
    g_free(text);
    if (to_verify && !verify_package(job, to_verify, watcher->cancellable, report, error)) {
        blame_model(job, error);
        return NULL;
    }
    return g_strdup(report->str);
}
