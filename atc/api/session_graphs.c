/* What a session does with graphs in memory: reading, saving, compiling and running them. */
#include "atc/api/graph.h"
#include "atc/api/session.h"
#include "atc/job_paths.h"
#include "atc/runtime_status.h"
#include "atc/temporary_package.h"
#include "frontend/files.h"

#include <stdlib.h>

/* Of weights, for om2_load_memory() to use them in place. */
enum { PACKAGE_ALIGNMENT = 64 };

static bool check_graph(AtcSession *session, const AtcGraph *graph)
{
    const GError *stuck = graph->document->error;
    if (stuck)
        session->error = g_error_copy(stuck);
    else if (graph != graph->document->main)
        (void)flag_error(&session->error, "graph \"%s\" is a subgraph\n  hint: pass its main graph",
                         escaped_name(graph->proto->name));
    return session->error == NULL;
}

static AirModel *read_model(const Job *job, GError **error)
{
    if (job->read == air_read)
        return air_load(job->model, error);
    g_autoptr(Graph) graph = job->read(job->model, error);
    return graph ? air_from_graph(graph, error) : NULL;
}

AtcGraph *atc_read_graph(AtcSession *session, const char *path)
{
    Job job = { .model = path };
    if (!SESSION_ENTER(session, path) ||
        !choose_reader(&job, flags_get(session->flags, "framework"), &session->error))
        return NULL;
    g_autoptr(AirModel) model = read_model(&job, &session->error);
    if (!model)
        blame_model(&job, &session->error);
    return model ? graph_of_model(model) : NULL;
}

bool atc_save_graph(AtcSession *session, AtcGraph *graph, const char *path)
{
    if (!SESSION_ENTER(session, graph && path) || !check_graph(session, graph))
        return false;
    /* So that no file is written that could not be read. */
    g_autoptr(Graph) checked = air_to_graph(graph->document->model, &session->error);
    if (checked && air_save(graph->document->model, path, &session->error))
        return true;
    blame_model(&(Job){ .model = path }, &session->error);
    return false;
}

/* The session's flags, as if the graph were a file. */
static Flags *flags_for_graph(const AtcSession *session, const AtcGraph *graph, const char *output)
{
    Flags *flags = flags_new();
    flags_override(flags, session->flags);
    g_hash_table_insert(flags, (Flag *)flag_find("model"),
                        g_strdup_printf("graph \"%s\"", escaped_name(graph->proto->name)));
    g_hash_table_insert(flags, (Flag *)flag_find("output"), g_strdup(output));
    flags_set(flags, flag_find("framework"), "1");
    flags_set(flags, flag_find("mode"), NULL);
    return flags;
}

static bool compile_graph(AtcSession *session, const AtcGraph *graph, const char *output,
                          bool must_be_package)
{
    session_start_compiling(session);
    g_autoptr(Flags) flags = flags_for_graph(session, graph, output);
    if (must_be_package)
        flags_set(flags, flag_find("emit"), NULL);
    GString *text = g_string_new(NULL);
    g_auto(Job) job = { 0 };
    if (check_graph(session, graph) && job_from_flags(&job, flags, text, &session->error) &&
        refresh_operators(&job, &session->watcher, &session->error)) {
        job.check_report = flags_get(flags, "check_report");
        job.in_memory = graph->document->model;
        g_autofree char *summary = compile_job(&job, &session->watcher, &session->error);
        g_string_append(text, summary ? summary : "");
    }
    return session_finish_compiling(session, g_string_free(text, FALSE));
}

bool atc_compile_graph(AtcSession *session, AtcGraph *graph, const char *output)
{
    return SESSION_ENTER(session, graph && output) && compile_graph(session, graph, output, false);
}

static TemporaryPackage *compile_temporary(AtcSession *session, const AtcGraph *graph)
{
    g_autoptr(TemporaryPackage) path = temporary_package_new(&session->error);
    if (!path || !compile_graph(session, graph, path, true))
        return NULL;
    GString *text = g_string_new(session->summary);
    g_string_replace(text, path, "a package in memory", 1);
    g_free(session->summary);
    session->summary = g_string_free(text, FALSE);
    return g_steal_pointer(&path);
}

void *atc_compile_to_memory(AtcSession *session, AtcGraph *graph, size_t *size)
{
    if (!SESSION_ENTER(session, graph && size))
        return NULL;
    *size = 0;
    g_autoptr(TemporaryPackage) path = compile_temporary(session, graph);
    g_autoptr(GBytes) contents = path ? map_file(path, &session->error) : NULL;
    void *package = NULL;
    if (!contents)
        return NULL;
    if (posix_memalign(&package, PACKAGE_ALIGNMENT, g_bytes_get_size(contents)) != 0) {
        (void)compile_error(&session->error, COMPILE_ERROR_UNSUPPORTED,
                            "the package does not fit in memory\n  hint: compile it to a file");
        return NULL;
    }
    const void *data = g_bytes_get_data(contents, size);
    return memcpy(package, data, *size);
}

static bool load_graph(AtcSession *session, const AtcGraph *graph)
{
    g_autoptr(TemporaryPackage) path = compile_temporary(session, graph);
    bool ok =
        path && check_status(om2_load_file(path, &session->model), &session->error) &&
        check_status(om2_context_create(session->model, 0, &session->context), &session->error);
    session->revision = ok ? graph->document->revision : 0;
    return ok;
}

static bool check_counts(AtcSession *session, size_t input_count, size_t output_count)
{
    size_t inputs = om2_input_count(session->model), outputs = om2_output_count(session->model);
    return (input_count == inputs && output_count == outputs) ||
           compile_error(&session->error, COMPILE_ERROR_INVALID,
                         "the graph has %zu inputs and %zu outputs, but %zu and %zu are given\n"
                         "  hint: pass one tensor for each, in the order in which they were added",
                         inputs, outputs, input_count, output_count);
}

bool atc_run(AtcSession *session, AtcGraph *graph, size_t input_count, const Om2Tensor *inputs,
             size_t output_count, Om2Tensor *outputs)
{
    if (!SESSION_ENTER(session, graph && (inputs || !input_count) && outputs) ||
        !check_graph(session, graph))
        return false;
    /* The last run's results may be this one's inputs, so their memory goes only afterwards. */
    Om2Context *previous = NULL;
    bool ok = session->revision == graph->document->revision;
    if (!ok) {
        previous = g_steal_pointer(&session->context);
        g_clear_pointer(&session->model, om2_unload);
        ok = load_graph(session, graph);
    }
    ok = ok && check_counts(session, input_count, output_count) &&
         check_status(om2_run(session->context, inputs, outputs), &session->error);
    om2_context_destroy(previous);
    return ok;
}
