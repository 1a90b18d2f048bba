#include "atc/compile.h"

#include "atc/input_shape.h"
#include "atc/summary.h"
#include "backend/backend.h"
#include "emit/package.h"
#include "frontend/yaml.h"
#include "passes/pipeline.h"

#include <errno.h>

typedef struct Dumper {
    const char *folder;
    int count;
} Dumper;

static bool dump_graph(const char *pass, const Graph *graph, void *context, GError **error)
{
    Dumper *dumper = context;
    if (!dumper->folder)
        return true;
    if (g_mkdir_with_parents(dumper->folder, 0777) != 0)
        return compile_error(error, COMPILE_ERROR_OPTION,
                             "--dump_graph=%s: %s\n  hint: choose another folder", dumper->folder,
                             g_strerror(errno));
    g_autofree char *path =
        g_strdup_printf("%s/%02d-%s.yaml", dumper->folder, dumper->count++, pass);
    return yaml_write(graph, path, error);
}

static bool start_phase(const Watcher *watcher, AtcPhase phase, GError **error)
{
    if (watcher->progress)
        watcher->progress(phase, watcher->context);
    return !g_cancellable_set_error_if_cancelled(watcher->cancellable, error);
}

static Graph *optimised_graph(const Job *job, const Watcher *watcher, GError **error)
{
    if (!start_phase(watcher, ATC_PHASE_READ, error))
        return NULL;
    g_autoptr(Graph) source = job->read(job->model, error);
    Dumper dumper = { job->dump_folder, 0 };
    if (!source || !apply_input_shapes(source, job->input_shape, error) ||
        !dump_graph("source", source, &dumper, error) ||
        !start_phase(watcher, ATC_PHASE_OPTIMISE, error))
        return NULL;
    return run_passes(source, dump_graph, &dumper, error);
}

/* A message about text starts with its line and column, which editors want next to the path. */
static void blame_model(const Job *job, GError **error)
{
    if (error && (*error)->domain == COMPILE_ERROR)
        g_prefix_error(error, "%s:%s", job->model,
                       g_ascii_isdigit((*error)->message[0]) ? "" : " ");
}

static Program *planned_program(const Job *job, const Watcher *watcher, GError **error)
{
    g_autoptr(Graph) graph = optimised_graph(job, watcher, error);
    Program *program = graph && start_phase(watcher, ATC_PHASE_PLAN, error)
                           ? plan_program(graph, job->machine, error)
                           : NULL;
    if (!program)
        blame_model(job, error);
    return program;
}

char *compile_job(const Job *job, const Watcher *watcher, GError **error)
{
    g_autoptr(GTimer) timer = g_timer_new();
    g_autoptr(Program) program = planned_program(job, watcher, error);
    if (!program)
        return NULL;
    g_autoptr(Sources) sources = generate_sources(program);
    if (!start_phase(watcher, ATC_PHASE_CC, error))
        return NULL;
    g_autoptr(GBytes) library =
        compile_sources(sources, &job->toolchain, watcher->cancellable, error);

    g_autofree char *shapes =
        job->input_shape ? g_strconcat("input_shape=", job->input_shape, NULL) : NULL;
    const char *options[] = { shapes, NULL };
    if (!library || !start_phase(watcher, ATC_PHASE_PACKAGE, error) ||
        !emit_package(job->output, program, sources, library, options, watcher->cancellable, error))
        return NULL;
    return summarize(job->output, program, sources, g_timer_elapsed(timer, NULL));
}
