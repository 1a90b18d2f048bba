/* om2 bench: times whole runs through the public API. */
#include "atc/om2/clock.h"
#include "atc/om2/command.h"
#include "atc/om2/profile.h"
#include "atc/runner/input_shapes.h"
#include "graph/error.h"

#include <jansson.h>
#include <math.h>

enum { MIN_SAMPLES = 3 };

/* Shorter runs are timed several to a sample, so that reading the clock does not count. */
static const double min_sample_us = 20;
/* The time spent warming up, as a fraction of the time spent measuring. */
static const double warm_up_fraction = 0.1;

typedef struct Timing {
    GArray *samples; /* microseconds for one run, in rising order */
    int64_t runs;
    double total_us;
} Timing;

static void timing_clear(Timing *timing)
{
    g_clear_pointer(&timing->samples, g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Timing, timing_clear)

static bool measure(Runner *runner, double seconds, int runs_per_sample, guint min_samples,
                    Timing *timing, GError **error)
{
    timing->samples = g_array_new(FALSE, FALSE, sizeof(double));
    while (timing->total_us < seconds * 1e6 || timing->samples->len < min_samples) {
        double start = now_us();
        for (int i = 0; i < runs_per_sample; i++) {
            if (!runner_run(runner, error))
                return false;
        }
        double elapsed = now_us() - start;
        double sample = elapsed / runs_per_sample;
        g_array_append_val(timing->samples, sample);
        timing->runs += runs_per_sample;
        timing->total_us += elapsed;
    }
    g_array_sort(timing->samples, compare_times);
    return true;
}

static double quantile(const Timing *timing, double fraction)
{
    return g_array_index(timing->samples, double, lround(fraction * (timing->samples->len - 1)));
}

static void print_json(const Runner *runner, const Timing *timing, const Profile *profile)
{
    json_t *json = json_object();
    json_object_set_new(json, "model", json_string(om2_model_name(runner->model)));
    json_object_set_new(json, "threads", json_integer(runner->threads));
    g_autofree char *shapes = input_shapes_text(runner->model, runner->inputs);
    if (*shapes)
        json_object_set_new(json, "input_shape", json_string(shapes));
    json_object_set_new(json, "runs", json_integer(timing->runs));
    json_object_set_new(json, "median_us", json_real(quantile(timing, 0.5)));
    json_object_set_new(json, "min_us", json_real(quantile(timing, 0)));
    json_object_set_new(json, "p90_us", json_real(quantile(timing, 0.9)));
    json_object_set_new(json, "mean_us", json_real(timing->total_us / (double)timing->runs));
    if (profile)
        json_object_set_new(json, "tasks", profile_json(profile));
    json_dumpf(json, stdout, JSON_REAL_PRECISION(7));
    putchar('\n');
    json_decref(json);
}

static void print_text(const Runner *runner, const Timing *timing, const Profile *profile)
{
    bool slow = quantile(timing, 0.5) >= 1000;
    double scale = slow ? 1e-3 : 1;
    printf("median %.3f %s (minimum %.3f, 90th percentile %.3f) over %" G_GINT64_FORMAT
           " runs on %d thread%s%s\n",
           quantile(timing, 0.5) * scale, slow ? "ms" : "us", quantile(timing, 0) * scale,
           quantile(timing, 0.9) * scale, timing->runs, runner->threads,
           runner->threads == 1 ? "" : "s", runner->invented ? ", with random inputs" : "");
    g_autofree char *shapes = input_shapes_text(runner->model, runner->inputs);
    g_autofree char *shown = printable(shapes, false);
    if (*shown)
        printf("at --input_shape=\"%s\"%s\n", shown,
               runner->chose_sizes ? " (chosen by default)" : "");
    if (profile)
        profile_print(profile);
}

bool command_bench(char **arguments, GError **error)
{
    g_auto(RunnerOptions) options = { .invent_inputs = true };
    double seconds = 2;
    gboolean as_json = FALSE, with_profile = FALSE;
    g_autofree char *trace = NULL;
    const GOptionEntry entries[] = {
        runner_input_option(&options),
        runner_input_shape_option(&options),
        runner_threads_option(&options),
        { "seconds", 0, 0, G_OPTION_ARG_DOUBLE, &seconds, "How long to measure (default: 2)", "S" },
        { "json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print one JSON object", NULL },
        { "profile", 0, 0, G_OPTION_ARG_NONE, &with_profile, "Also time each kernel", NULL },
        { "trace", 0, 0, G_OPTION_ARG_FILENAME, (void *)&trace,
          "Profile, and write one run as a trace for Perfetto", "FILE" },
        { 0 },
    };
    const Usage usage = {
        .summary = "Times whole runs of the model, after a warm-up.",
        .details = "An input without a file is random: floats from 0 to 1, integers 0 or 1.\n"
                   "Open dimensions default to the largest gear, or to small sizes.\n\n"
                   "Examples:\n"
                   "  om2 bench model.om2 --threads=2 --seconds=5 --json\n"
                   "  om2 bench model.om2 --profile --trace=trace.json\n",
        .options = entries,
    };
    g_autofree char *package = parse_command_line(arguments, &usage, error);
    if (!package)
        return false;
    if (!isfinite(seconds) || seconds < 0)
        return compile_error(error, COMPILE_ERROR_OPTION,
                             "--seconds=%g is not a duration\n  hint: try --seconds=2", seconds);

    g_autoptr(Runner) runner = runner_new(package, &options, error);
    g_auto(Timing) warm_up = { 0 };
    g_auto(Timing) timing = { 0 };
    if (!runner || !measure(runner, seconds * warm_up_fraction, 1, 1, &warm_up, error))
        return false;
    int runs_per_sample = (int)ceil(min_sample_us / MAX(quantile(&warm_up, 0.5), 0.01));
    if (!measure(runner, seconds, runs_per_sample, MIN_SAMPLES, &timing, error))
        return false;

    g_autoptr(Profile) profile = NULL;
    if (with_profile || trace) {
        profile = profile_new(runner, package, seconds, error);
        if (!profile ||
            (trace && !profile_write_trace(profile, om2_model_name(runner->model), trace, error)))
            return false;
    }
    (as_json ? print_json : print_text)(runner, &timing, profile);
    return true;
}
