/* One run counts the work, and the others only read the clock, so that counting takes no task's
 * time. */
#include "atc/om2/profile.h"

#include "atc/om2/clock.h"
#include "atc/package_info.h"
#include "graph/dim.h"
#include "graph/error.h"

#include <math.h>

enum { MIN_RUNS = 3, MAX_RUNS = 1000 };

typedef struct Counter {
    Profile *profile;
    const ModelMeta *meta;
    const int64_t *sizes;
} Counter;

static Dim size_of_symbol(Dim symbol, void *context)
{
    const Counter *counter = context;
    for (size_t i = 0; i < counter->meta->symbol_count; i++) {
        /* Another variant of the model may have a symbol of this name, which is unset. */
        if (counter->sizes[i] >= 0 &&
            g_str_equal(counter->meta->symbols[i].name, dim_symbol_name(symbol)))
            return dim_of(counter->sizes[i]);
    }
    return symbol;
}

static double evaluate_count(Counter *counter, const json_t *record, const char *key)
{
    const char *formula = json_string_value(json_object_get(record, key));
    Dim count;
    return formula && dim_parse(formula, size_of_symbol, counter, &count, NULL) &&
                   dim_is_static(count)
               ? (double)dim_value(count)
               : NAN;
}

static void count_call(void *context, size_t index, const int64_t *sizes)
{
    Counter *counter = context;
    TaskProfile *task = &counter->profile->tasks[index];
    counter->sizes = sizes;
    task->calls++;
    task->operations += evaluate_count(counter, task->record, "operations");
    task->bytes += evaluate_count(counter, task->record, "bytes");
}

static bool run_observed(Runner *runner, Om2Observer *observer, void *context, GError **error)
{
    om2_observe(runner->context, observer, context);
    bool succeeded = runner_run(runner, error);
    om2_observe(runner->context, NULL, NULL);
    return succeeded;
}

static bool count_work(Profile *profile, Runner *runner, const char *path, GError **error)
{
    g_auto(Package) package = { 0 };
    Failure failure;
    if (package_open_file(path, &package, &failure))
        profile->debug = package_json(&package, true, &failure);
    if (!profile->debug)
        return compile_error(error, COMPILE_ERROR_FILE, "%s: %s", path, failure.message);
    profile->task_count = package.meta.task_count;
    profile->tasks = g_new0(TaskProfile, profile->task_count);
    for (size_t i = 0; i < profile->task_count; i++)
        profile->tasks[i].record = json_array_get(json_object_get(profile->debug, "tasks"), i);
    return run_observed(runner, count_call, &(Counter){ profile, &package.meta, NULL }, error);
}

static void time_call(void *calls, size_t task, G_GNUC_UNUSED const int64_t *sizes)
{
    g_array_append_vals(calls, &(TaskCall){ task, now_us() }, 1);
}

/* `times` is [task][MAX_RUNS]. Makes the calls' ends relative, and returns the last. */
static double add_run(GArray *calls, double start_us, guint run, double *times)
{
    double previous = 0;
    for (guint i = 0; i < calls->len; i++) {
        TaskCall *call = &g_array_index(calls, TaskCall, i);
        call->end_us -= start_us;
        times[call->task * MAX_RUNS + run] += call->end_us - previous;
        previous = call->end_us;
    }
    return previous;
}

static bool time_runs(Profile *profile, Runner *runner, double seconds, GError **error)
{
    g_autofree double *times = g_new0(double, (profile->task_count + 1) * MAX_RUNS);
    g_autoptr(GArray) calls = g_array_new(FALSE, FALSE, sizeof(TaskCall));
    double deadline_us = now_us() + seconds * 1e6, fastest_us = INFINITY;
    while (profile->runs < MIN_RUNS || (profile->runs < MAX_RUNS && now_us() < deadline_us)) {
        g_array_set_size(calls, 0);
        double start_us = now_us();
        if (!run_observed(runner, time_call, calls, error))
            return false;
        double run_us = add_run(calls, start_us, profile->runs++, times);
        if (run_us < fastest_us) {
            fastest_us = run_us;
            g_array_append_vals(g_array_set_size(profile->calls, 0), calls->data, calls->len);
        }
    }
    for (size_t i = 0; i < profile->task_count; i++) {
        qsort(times + i * MAX_RUNS, profile->runs, sizeof *times, compare_times);
        profile->tasks[i].us = times[i * MAX_RUNS + profile->runs / 2];
    }
    return true;
}

Profile *profile_new(Runner *runner, const char *package, double seconds, GError **error)
{
    g_autoptr(Profile) profile = g_new0(Profile, 1);
    profile->calls = g_array_new(FALSE, FALSE, sizeof(TaskCall));
    if (!count_work(profile, runner, package, error) || !time_runs(profile, runner, seconds, error))
        return NULL;
    return g_steal_pointer(&profile);
}

void profile_free(Profile *profile)
{
    json_decref(profile->debug);
    g_free(profile->tasks);
    g_array_unref(profile->calls);
    g_free(profile);
}
