/* Exposing every value at once would undo the fusion that may be at fault. So the node to blame is
 * found by halving: each trial compiles the model up to one node, with what is live there as its
 * outputs.
 */
#include "atc/verify.h"

#include "atc/compare.h"
#include "atc/package_info.h"
#include "atc/runner/reference.h"
#include "atc/runner/tensor_file.h"
#include "atc/runtime_status.h"
#include "atc/temporary_package.h"
#include "atc/test_folder.h"
#include "atc/ties.h"
#include "backend/backend.h"
#include "emit/package.h"
#include "passes/lower.h"
#include "passes/pipeline.h"

typedef struct Verifier {
    const Job *job;
    Graph *source;
    GCancellable *cancellable;
    const Runner *runner; /* has the inputs */
    GError **error;
} Verifier;

/* The first output that differs. */
typedef struct Mismatch {
    const Value *value; /* of the source; NULL if there is none */
    char *text;
} Mismatch;

static void mismatch_clear(Mismatch *mismatch)
{
    g_free(mismatch->text);
    *mismatch = (Mismatch){ 0 };
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Mismatch, mismatch_clear)

bool wants_verification(const Job *job)
{
    return flags_is_on(job->flags, "verify") || flags_get_path(job->flags, "verify");
}

static void compare_output(Mismatch *mismatch, const Graph *graph, guint index, const Om2Port *port,
                           const Om2Tensor *output, const OnnxValue *expected)
{
    g_auto(OnnxValue) found = buffer_as_value(port, output);
    g_autofree char *difference = value_difference(&found, expected);
    if (difference)
        *mismatch =
            (Mismatch){ graph_output(graph, index),
                        g_strdup_printf("\"%s\": %s", escaped_name(port->name), difference) };
}

static bool compile_part(const Verifier *it, const Graph *part, const char *path)
{
    const Job *job = it->job;
    g_autoptr(Graph) graph = run_passes(part, NULL, NULL, it->error);
    PlanOptions options = plan_options(job, job->machine);
    g_autoptr(Program) program =
        graph ? plan_graph(part->inputs, graph, &options, it->error) : NULL;
    if (!program)
        return false;
    g_autoptr(Sources) sources = generate_sources(program);
    g_autoptr(GBytes) library =
        compile_sources(sources, &job->toolchain, it->cancellable, it->error);
    return library && emit_package(path, &(TargetBuild){ program, sources, library }, 1, NULL, NULL,
                                   it->cancellable, it->error);
}

/* A package of its own for some graph, after a run on the same inputs. */
typedef struct Trial {
    TemporaryPackage *path;
    Om2Model *model;
    Om2Context *context;
    Om2Tensor *outputs;
} Trial;

static void trial_clear(Trial *trial)
{
    g_free(trial->outputs);
    g_clear_pointer(&trial->context, om2_context_destroy);
    g_clear_pointer(&trial->model, om2_unload);
    g_clear_pointer(&trial->path, temporary_package_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trial, trial_clear)

static bool trial_run(Trial *trial, const Verifier *it, const Graph *graph)
{
    trial->path = temporary_package_new(it->error);
    trial->outputs = g_new0(Om2Tensor, graph->outputs->len);
    return trial->path && compile_part(it, graph, trial->path) &&
           check_status(om2_load_file(trial->path, &trial->model), it->error) &&
           check_status(om2_context_create(trial->model, 0, &trial->context), it->error) &&
           check_status(om2_run(trial->context, it->runner->inputs, trial->outputs), it->error);
}

/* What a package gave. */
typedef struct Results {
    const Graph *source;
    const ModelMeta *meta;
    const Om2Tensor *outputs;
} Results;

static bool evaluate(const Verifier *it, const Graph *lowered, const Results *found,
                     Mismatch *mismatch, GError **error)
{
    g_auto(Reference) reference = { 0 };
    if (!reference_run(&reference, lowered, found->meta, it->runner->inputs, error))
        return false;
    mismatch_clear(mismatch);
    for (guint i = 0; i < found->source->outputs->len && !mismatch->value; i++) {
        const Om2Port *port = &found->meta->outputs[i];
        g_auto(OnnxValue) expected = buffer_as_value(port, &reference.outputs[i]);
        compare_output(mismatch, found->source, i, port, &found->outputs[i], &expected);
    }
    return true;
}

/* The trial only says which way ties go. What is judged is still what the package gave. */
static bool evaluate_with_ties(const Verifier *it, Graph *lowered, const Results *found,
                               Mismatch *mismatch)
{
    guint own = lowered->outputs->len;
    if (lowered->input_forms || lowered->output_forms || expose_quantised(lowered) == 0)
        return true;
    g_auto(Trial) trial = { 0 };
    if (!trial_run(&trial, it, lowered))
        return false;
    g_autoptr(GPtrArray) choices = g_ptr_array_new_with_free_func((GDestroyNotify)tensor_unref);
    for (guint i = own; i < lowered->outputs->len; i++)
        g_ptr_array_add(choices, buffer_as_tensor(&trial.outputs[i]));
    return follow_ties(lowered, choices, it->error) &&
           evaluate(it, lowered, found, mismatch, it->error);
}

/* Like a package, falls back on the variant that assumes nothing, and leaves `graph` set so. */
static bool compare_with_evaluator(const Verifier *it, Graph *graph, const char *path,
                                   const Om2Tensor *outputs, Mismatch *mismatch)
{
    g_auto(Package) package = { 0 };
    if (!open_package(path, &package, it->error))
        return false;
    Results found = { graph, &package.meta, outputs };
    bool is_last = graph->broadcasts_either_way;
    g_autoptr(Graph) lowered = lower_operators(graph, it->error);
    if (!lowered)
        return false;
    if (evaluate(it, lowered, &found, mismatch, is_last ? it->error : NULL))
        return !mismatch->value || evaluate_with_ties(it, lowered, &found, mismatch);
    graph->broadcasts_either_way = true;
    return !is_last && compare_with_evaluator(it, graph, path, outputs, mismatch);
}

/* The results of node `last`, and those of earlier ones that are still needed. */
static void add_live_outputs(Graph *part, const Graph *source, guint last)
{
    g_autoptr(GHashTable) needed = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < source->outputs->len; i++)
        g_hash_table_add(needed, graph_output(source, i));
    for (guint i = last + 1; i < source->nodes->len; i++) {
        for (int j = 0; j < graph_node(source, i)->input_count; j++)
            g_hash_table_add(needed, graph_node(source, i)->in[j]);
    }
    for (guint i = 0; i <= last; i++) {
        const Node *node = graph_node(source, i);
        for (int j = 0; node->op != IR_CONSTANT && j < node->output_count; j++) {
            Value *value = node->out[j];
            if (value && ((i == last && value->uses > 0) || g_hash_table_contains(needed, value)))
                graph_add_output(part, value->name ? value->name : node->origin.name, value);
        }
    }
}

static bool try_part(const Verifier *it, guint last, Mismatch *mismatch)
{
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    Graph part = *it->source;
    part.outputs = values;
    part.output_names = names;
    add_live_outputs(&part, it->source, last);
    g_auto(Trial) trial = { 0 };
    return values->len == 0 ||
           (trial_run(&trial, it, &part) &&
            compare_with_evaluator(it, &part, trial.path, trial.outputs, mismatch));
}

/* Replaces `mismatch` by the earliest that a part of the model shows. */
static bool narrow_down(const Verifier *it, Mismatch *mismatch)
{
    bool ok = true;
    for (guint low = 0, high = it->source->nodes->len; ok && low < high;) {
        guint middle = low + (high - low - 1) / 2;
        Mismatch found = { 0 };
        ok = try_part(it, middle, &found);
        low = found.value ? low : middle + 1;
        high = found.value ? middle : high;
        if (found.value) {
            mismatch_clear(mismatch);
            *mismatch = found;
        }
    }
    return ok;
}

static char *place_of(const Value *value)
{
    return value->node ? origin_to_string(&value->node->origin) : g_strdup("an input");
}

static bool report_divergence(const Verifier *it, Mismatch *mismatch)
{
    g_autofree char *output = g_strdup(mismatch->text);
    if (!narrow_down(it, mismatch)) {
        g_prefix_error(it->error,
                       "the package differs from the evaluator in output %s\n  and looking for the "
                       "node failed: ",
                       output);
        return false;
    }
    g_autofree char *place = place_of(mismatch->value);
    return compile_error(it->error, COMPILE_ERROR_INVALID,
                         "the package differs from the evaluator in output %s\n"
                         "  it first diverges at %s, in %s\n"
                         "  hint: %s",
                         output, place, mismatch->text,
                         it->job->weight_format != WEIGHTS_F32
                             ? "the weights are stored in fewer bits; compile without that"
                             : "unless that node magnifies rounding, as comparing does, "
                               "please report it as a fault of atc");
}

static bool compare_with_files(const Verifier *it, const char *folder, Mismatch *mismatch)
{
    for (guint i = 0; i < it->source->outputs->len && !mismatch->value; i++) {
        const Om2Port *port = om2_output(it->runner->model, i);
        g_autofree char *path = g_strdup_printf("%s/output_%u.pb", folder, i);
        g_auto(OnnxValue) expected = { port->is_optional, port->kind == OM2_KIND_SEQUENCE, NULL };
        if (!onnx_read_value(path, &expected, it->error)) {
            g_prefix_error(it->error, "%s: ", path);
            return false;
        }
        compare_output(mismatch, it->source, i, port, &it->runner->outputs[i], &expected);
    }
    return true;
}

/* A gear's code is compiled for fixed sizes, and the model may lower for no others. */
static void fix_sizes(const Verifier *it)
{
    if (it->job->gears.kind == GEARS_NONE || flags_get(it->job->flags, "insert_op_conf"))
        return;
    for (guint i = 0; i < it->source->inputs->len; i++)
        graph_input(it->source, i)->shape =
            shape_of(it->runner->inputs[i].rank, it->runner->inputs[i].shape);
}

/* `folder` is NULL for random inputs. */
static bool verify_once(Verifier *it, const char *folder, GString *report)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    for (char *path; folder && (path = numbered_file(folder, "input", files->len));)
        g_ptr_array_add(files, path);
    RunnerOptions options = { .inputs = (char **)files->pdata,
                              .invent_inputs = !folder,
                              .files_flag = "--verify=DIR" };
    g_autoptr(Runner) runner = runner_new(it->job->output, &options, it->error);
    if (!runner || !runner_run(runner, it->error))
        return false;
    it->runner = runner;
    fix_sizes(it);
    g_auto(Mismatch) mismatch = { 0 };
    if (!compare_with_evaluator(it, it->source, it->job->output, runner->outputs, &mismatch))
        return false;
    if (mismatch.value)
        return report_divergence(it, &mismatch);

    g_autofree char *first_output = folder ? numbered_file(folder, "output", 0) : NULL;
    if (first_output && !compare_with_files(it, folder, &mismatch))
        return false;
    g_autofree char *place = mismatch.value ? place_of(mismatch.value) : NULL;
    if (place)
        return compile_error(
            it->error, COMPILE_ERROR_INVALID,
            "the package agrees with the evaluator, but not with the expected output %s\n"
            "  it comes from %s\n"
            "  hint: check that the folder belongs to this model and these flags",
            mismatch.text, place);
    g_string_append_printf(report, "Verified against the evaluator%s, on %s\n",
                           first_output ? " and the expected outputs" : "",
                           folder ? folder : "random inputs");
    return true;
}

bool verify_package(const Job *job, Graph *source, GCancellable *cancellable, GString *report,
                    GError **error)
{
    Verifier verifier = { job, source, cancellable, NULL, error };
    const char *folder = flags_get_path(job->flags, "verify");
    g_autoptr(GPtrArray) sets = folder ? find_data_sets(folder, error) : NULL;
    bool ok = folder ? sets != NULL : verify_once(&verifier, NULL, report);
    const char *failed_set = NULL;
    for (guint i = 0; ok && sets && i < sets->len; i++)
        ok = verify_once(&verifier, failed_set = sets->pdata[i], report);
    if (!ok)
        g_prefix_error(error, "--verify%s%s: ", failed_set ? "=" : "",
                       failed_set ? failed_set : "");
    return ok;
}
