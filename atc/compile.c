#include "atc/compile.h"

#include "atc/job_targets.h"
#include "atc/output_files.h"
#include "atc/summary.h"
#include "atc/variants.h"
#include "atc/verify.h"
#include "emit/custom.h"
#include "emit/folder.h"
#include "emit/package.h"
#include "graph/air_names.h"
#include "graph/intern.h"

static bool start_phase(const Watcher *watcher, AtcPhase phase, GError **error)
{
    if (watcher->progress)
        watcher->progress(phase, watcher->context);
    return !g_cancellable_set_error_if_cancelled(watcher->cancellable, error);
}

bool refresh_operators(Job *job, const Watcher *watcher, GError **error)
{
    g_auto(GStrv) paths = split_list(flags_get(job->flags, "custom_op"), ",");
    /* The least demanding build of a plugin serves every target. */
    Toolchain toolchain = toolchain_for(job, job->machines[0]);
    PluginTarget target = { machine_target(job->machines[0]), &toolchain, watcher->cancellable };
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

static void clear_build(gpointer pointer)
{
    TargetBuild *build = pointer;
    program_free(build->program);
    g_clear_pointer(&build->sources, sources_free);
    g_bytes_unref(build->library);
}

/* Adds a TargetBuild to `builds` for each of the job's machines. */
static bool plan_builds(const Job *job, const Watcher *watcher, GArray *builds, Graph **kept,
                        GPtrArray *attributes, GError **error)
{
    g_autoptr(Graph) source =
        start_phase(watcher, ATC_PHASE_READ, error) ? read_source(job, error) : NULL;
    *kept = source && wants_verification(job) ? graph_ref(source) : NULL;
    if (!source || !start_phase(watcher, ATC_PHASE_OPTIMISE, error))
        return false;
    g_autoptr(GArray) variants = optimise_variants(job, source, attributes, error);
    if (!variants || !start_phase(watcher, ATC_PHASE_PLAN, error))
        return false;
    g_autoptr(Weights) weights = weights_new();
    for (guint i = 0; i < job->machine_count; i++) {
        PlanOptions options = plan_options(job, job->machines[i]);
        Program *program = plan_program(weights, source->inputs, (const Variant *)variants->data,
                                        variants->len, &options, error);
        if (!program)
            return false;
        add_detached_operators(program, source, job->custom_ops);
        g_array_append_vals(builds, &(TargetBuild){ .program = program }, 1);
    }
    return true;
}

static bool check_operators(const Job *job, const Program *program, GError **error)
{
    g_autoptr(GPtrArray) operators = used_operators(program);
    if (operators->len > 0 && !g_str_equal(target_architecture(machine_target(job->machines[0])),
                                           target_architecture(machine_target(program->machine))))
        return flag_error(error, "--soc_version has two architectures, but a package holds its "
                                 "plugins for one\n  hint: compile a package for each");
    return check_plugins(program, error);
}

static bool write_package(const Job *job, const Watcher *watcher, GArray *builds,
                          const GPtrArray *attributes, GError **error)
{
    if (!start_phase(watcher, ATC_PHASE_CC, error))
        return false;
    for (guint i = 0; i < builds->len; i++) {
        TargetBuild *build = &g_array_index(builds, TargetBuild, i);
        Toolchain toolchain = toolchain_for(job, build->program->machine);
        build->library = compile_sources(build->sources, &toolchain, watcher->cancellable, error);
        if (!build->library)
            return false;
    }
    g_auto(GStrv) options = recorded_options(job);
    return start_phase(watcher, ATC_PHASE_PACKAGE, error) &&
           make_parent_folder(job->output, error) &&
           emit_package(job->output, (const TargetBuild *)builds->data, builds->len,
                        (const char *const *)options, (const char *const *)attributes->pdata,
                        watcher->cancellable, error);
}

static bool write_c(const Job *job, const Watcher *watcher, GArray *builds,
                    const GPtrArray *attributes, GError **error)
{
    const TargetBuild *build = &g_array_index(builds, TargetBuild, 0);
    g_autofree char *prefix = folder_prefix(job->output);
    g_autoptr(GArray) files = folder_files(prefix, build->program, build->sources,
                                           (const char *const *)attributes->pdata, error);
    return files && start_phase(watcher, ATC_PHASE_PACKAGE, error) &&
           write_folder(job->output, files, build->program, watcher->cancellable, error);
}

/* The figures are those of the last target, whose weights include the others'. */
static GString *report_builds(const Job *job, const Watcher *watcher, const GArray *builds,
                              double seconds)
{
    const TargetBuild *last = &g_array_index(builds, TargetBuild, builds->len - 1);
    g_autofree AtcGraphSummary *summary = summarize(last->program, last->sources, seconds);
    g_autoptr(GString) targets = g_string_new(NULL);
    for (guint i = 0; i < job->machine_count; i++)
        g_string_append_printf(targets, "%s%s", i ? "," : "", job->machines[i]->target);
    summary->target = intern_text(targets->str);
    g_autofree char *text = summary_text(job->output, summary, last->program);
    if (watcher->summary) {
        g_free(*watcher->summary);
        *watcher->summary = g_steal_pointer(&summary);
    }
    return g_string_new(text);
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
    g_autoptr(GArray) builds = g_array_new(FALSE, FALSE, sizeof(TargetBuild));
    g_array_set_clear_func(builds, clear_build);
    if (!plan_builds(job, watcher, builds, &to_verify, attributes, error)) {
        blame_model(job, error);
        return NULL;
    }
    for (guint i = 0; i < builds->len; i++) {
        TargetBuild *build = &g_array_index(builds, TargetBuild, i);
        if (!check_operators(job, build->program, error))
            return NULL;
        build->sources = generate_sources(build->program);
    }
    if (!(job->emits_c ? write_c : write_package)(job, watcher, builds, attributes, error)) {
        /* Weights are computed only now, and may not fit in memory. */
        if (g_error_matches(*error, COMPILE_ERROR, COMPILE_ERROR_SHAPE))
            blame_model(job, error);
        return NULL;
    }
    g_autoptr(GString) report = report_builds(job, watcher, builds, g_timer_elapsed(timer, NULL));
    if (to_verify && !verify_package(job, to_verify, watcher->cancellable, report, error)) {
        blame_model(job, error);
        return NULL;
    }
    return g_strdup(report->str);
}
