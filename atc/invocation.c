#include "atc/invocation.h"

#include "atc/depfile.h"
#include "atc/job_file.h"
#include "atc/modes.h"
#include "atc/package_info.h"
#include "frontend/files.h"

/* Jobs that name the same report or depfile share it. */
typedef struct Run {
    const Watcher *watcher;
    GString *text;
    GHashTable *reports;  /* path to JSON */
    GHashTable *depfiles; /* path to GString */
    GHashTable *outputs;  /* canonical paths */
    GError *error;        /* all of them, one after another */
} Run;

static void add_failure(Run *run, GError *failure)
{
    if (run->error) {
        g_prefix_error(&failure, "%s\n", run->error->message);
        g_error_free(run->error);
    }
    run->error = failure;
}

static bool protect_inputs(Run *run, const Flags *flags)
{
    static const char *const read[] = { "model", "om", "config", "insert_op_conf" };
    static const char *const written[] = { "json", "report", "depfile", "check_report" };
    for (size_t i = 0; i < G_N_ELEMENTS(written); i++) {
        for (size_t j = 0; j < G_N_ELEMENTS(read); j++) {
            const char *path = flags_get(flags, written[i]);
            if (!is_same_file(path, flags_get(flags, read[j])))
                continue;
            add_failure(run, g_error_new(COMPILE_ERROR, COMPILE_ERROR_OPTION,
                                         "--%s=%s is the file of --%s\n  hint: choose another name",
                                         written[i], path, read[j]));
            return false;
        }
    }
    return true;
}

static bool claim_output(const Run *run, const Job *job, GError **error)
{
    static const char *const others[] = { "report", "depfile", "check_report" };
    if (!job->output)
        return true;
    g_autofree char *output = g_canonicalize_filename(job->output, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        const char *path = flags_get(job->flags, others[i]);
        g_autofree char *other = path ? g_canonicalize_filename(path, NULL) : NULL;
        if (g_strcmp0(other, output) == 0)
            return flag_error(error, "--%s=%s is the output too\n  hint: choose another name",
                              others[i], path);
    }
    return g_hash_table_add(run->outputs, g_steal_pointer(&output)) ||
           flag_error(error, "two models would be written to %s\n  hint: give each its own output",
                      job->output);
}

static bool add_to_depfile(const Run *run, const Job *job, GPtrArray *inputs, GError **error)
{
    const char *path = flags_get(job->flags, "depfile"), *config = flags_get(job->flags, "config");
    if (!path || !job->output)
        return true;
    g_ptr_array_insert(inputs, 0, g_strdup(job->model));
    if (config)
        g_ptr_array_add(inputs, g_strdup(config));
    if (!g_hash_table_contains(run->depfiles, path))
        g_hash_table_insert(run->depfiles, (char *)path, g_string_new(NULL));
    GString *rules = g_hash_table_lookup(run->depfiles, path);
    return append_dependencies(rules, job->output, inputs, error) &&
           write_text(path, rules->str, error);
}

static json_t *describe_job(const Job *job, double seconds, const GError *failure)
{
    bool has_package = !failure && job->mode == MODE_COMPILE && !job->emits_c;
    return json_pack("{so so sb sf so so* so*}", "model", json_text(job->model), "output",
                     json_text(job->output), "success", !failure, "seconds", seconds, "summary",
                     json_text(job->notes->str), "error", failure ? json_error(failure) : NULL,
                     "package", has_package ? package_to_json(job->output, false, NULL) : NULL);
}

static void add_to_report(Run *run, const char *path, json_t *job, const GError *failure)
{
    if (!g_hash_table_contains(run->reports, path))
        g_hash_table_insert(run->reports, (char *)path,
                            json_pack("{sb s[] s[]}", "success", true, "errors", "jobs"));
    json_t *report = g_hash_table_lookup(run->reports, path);
    if (job)
        json_array_append_new(json_object_get(report, "jobs"), job);
    if (failure) {
        json_object_set_new(report, "success", json_false());
        json_array_append_new(json_object_get(report, "errors"), json_error(failure));
    }
    GError *error = NULL;
    if (!write_json(path, report, &error))
        add_failure(run, error);
}

/* `place` goes before its error. */
static void run_job(Run *run, const Flags *flags, const char *place)
{
    if (!protect_inputs(run, flags))
        return;
    GError *error = NULL;
    g_autoptr(GTimer) timer = g_timer_new();
    g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) notes = g_string_new(NULL);
    g_auto(Job) job = { 0 };
    record_mapped_files(inputs);
    if (job_from_flags(&job, flags, notes, &error) && claim_output(run, &job, &error) &&
        (!job.read || refresh_operators(&job, run->watcher, &error)) &&
        run_mode(&job, run->watcher, &error))
        add_to_depfile(run, &job, inputs, &error);
    record_mapped_files(NULL);
    g_string_append(run->text, notes->str);
    if (error)
        flags_hint_at_slip(flags, error);
    g_prefix_error(&error, "%s", place);

    const char *report = flags_get(flags, "report");
    if (report && !is_same_file(report, job.output) && g_strcmp0(report, job.output) != 0)
        add_to_report(run, report, describe_job(&job, g_timer_elapsed(timer, NULL), error), error);
    if (error)
        add_failure(run, error);
}

/* One model's failure does not keep the others from compiling. */
static void run_job_file(Run *run, const Flags *flags)
{
    if (!protect_inputs(run, flags))
        return;
    GError *error = NULL;
    const char *path = flags_get(flags, "config");
    g_autoptr(GPtrArray) jobs = job_file_read(path, flags, &error);
    const char *report = flags_get(flags, "report");
    if (error && report)
        add_to_report(run, report, NULL, error);
    if (error)
        add_failure(run, error);
    for (guint i = 0; jobs && i < jobs->len; i++) {
        g_autofree char *place = g_strdup_printf("%s: model %u: ", path, i + 1);
        run_job(run, jobs->pdata[i], jobs->len > 1 ? place : "");
        if (g_error_matches(run->error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
            break;
    }
}

static void free_string(gpointer string)
{
    g_string_free(string, TRUE);
}

char *run_flags(const Flags *flags, const Watcher *watcher, GError **error)
{
    g_autoptr(GHashTable) reports =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, json_release);
    g_autoptr(GHashTable) depfiles =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_string);
    g_autoptr(GHashTable) outputs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Run run = { watcher, g_string_new(NULL), reports, depfiles, outputs, NULL };
    if (flags_get(flags, "config"))
        run_job_file(&run, flags);
    else
        run_job(&run, flags, "");
    if (run.error)
        g_propagate_error(error, run.error);
    return g_string_free(run.text, FALSE);
}
