/* A profile as a table, as JSON and as a trace. */
#include "atc/om2/command.h"
#include "atc/om2/profile.h"
#include "frontend/files.h"

#include <math.h>

enum { MAX_NAMED_NODES = 6 };

/* The tasks that call one function. */
typedef struct KernelProfile {
    TaskProfile sum; /* with the first task's record */
    GPtrArray *nodes;
} KernelProfile;

static void kernel_profile_free(void *kernel)
{
    g_ptr_array_unref(((KernelProfile *)kernel)->nodes);
    g_free(kernel);
}

static const char *member(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static void add_node_titles(GPtrArray *titles, const json_t *record)
{
    const json_t *nodes = json_object_get(record, "nodes");
    for (size_t i = 0; i < json_array_size(nodes); i++) {
        const json_t *node = json_array_get(nodes, i);
        g_autofree char *title =
            g_strdup_printf("%s (%s)", member(node, "name"), member(node, "op"));
        if (!g_ptr_array_find_with_equal_func(titles, title, g_str_equal, NULL))
            g_ptr_array_add(titles, g_steal_pointer(&title));
    }
}

static char *join_titles(const GPtrArray *titles, guint most)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < MIN(titles->len, most); i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "", (const char *)titles->pdata[i]);
    if (titles->len > most)
        g_string_append_printf(text, " and %u more", titles->len - most);
    return g_string_free(text, FALSE);
}

static void add_totals(TaskProfile *sum, const TaskProfile *task)
{
    sum->calls += task->calls;
    sum->operations += task->operations;
    sum->bytes += task->bytes;
    sum->us += task->us;
}

static int slowest_first(gconstpointer a, gconstpointer b)
{
    double x = (*(KernelProfile *const *)a)->sum.us, y = (*(KernelProfile *const *)b)->sum.us;
    return (x < y) - (x > y);
}

static GPtrArray *group_by_kernel(const Profile *profile)
{
    GPtrArray *kernels = g_ptr_array_new_with_free_func(kernel_profile_free);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < profile->task_count; i++) {
        const TaskProfile *task = &profile->tasks[i];
        if (task->calls == 0)
            continue;
        const char *name = member(task->record, "kernel");
        KernelProfile *kernel = g_hash_table_lookup(by_name, name);
        if (!kernel) {
            kernel = g_new(KernelProfile, 1);
            *kernel = (KernelProfile){ { .record = task->record },
                                       g_ptr_array_new_with_free_func(g_free) };
            g_hash_table_insert(by_name, (char *)name, kernel);
            g_ptr_array_add(kernels, kernel);
        }
        add_totals(&kernel->sum, task);
        add_node_titles(kernel->nodes, task->record);
    }
    g_ptr_array_sort(kernels, slowest_first);
    return kernels;
}

/* In thousands of millions a second. */
static double rate(double count, double us)
{
    return count / us / 1e3;
}

static void print_rate(double value)
{
    if (isfinite(value))
        printf(" %8.1f", value);
    else
        printf(" %8s", "-");
}

static void print_figures(const TaskProfile *sum, double total_us)
{
    printf("%10.2f %5.1f%% %6" G_GINT64_FORMAT, sum->us,
           total_us > 0 ? 100 * sum->us / total_us : 0, sum->calls);
    print_rate(rate(sum->operations, sum->us));
    print_rate(rate(sum->bytes, sum->us));
}

void profile_print(const Profile *profile)
{
    TaskProfile total = { 0 };
    for (size_t i = 0; i < profile->task_count; i++)
        add_totals(&total, &profile->tasks[i]);

    printf("\n%10s %6s %6s %8s %8s  kernel\n", "us", "share", "calls", "GFLOP/s", "GB/s");
    g_autoptr(GPtrArray) kernels = group_by_kernel(profile);
    for (guint i = 0; i < kernels->len; i++) {
        const KernelProfile *kernel = kernels->pdata[i];
        g_autofree char *name = printable(member(kernel->sum.record, "kernel"), false);
        g_autofree char *description = printable(member(kernel->sum.record, "description"), false);
        g_autofree char *titles = join_titles(kernel->nodes, MAX_NAMED_NODES);
        g_autofree char *nodes = printable(titles, false);
        print_figures(&kernel->sum, total.us);
        printf("  %s: %s\n%46sfrom %s\n", name, description, "", nodes);
    }
    print_figures(&total, total.us);
    printf("  in all; each task's median of %u runs\n", profile->runs);
}

static json_t *number_or_null(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

static json_t *count_or_null(double value)
{
    return fabs(value) < (double)INT64_MAX ? json_integer((json_int_t)value) : json_null();
}

json_t *profile_json(const Profile *profile)
{
    json_t *list = json_array();
    for (size_t i = 0; i < profile->task_count; i++) {
        const TaskProfile *task = &profile->tasks[i];
        if (task->calls == 0)
            continue;
        json_t *json = json_pack(
            "{sI sI sf so so so so}", "task", (json_int_t)i, "calls", (json_int_t)task->calls, "us",
            task->us, "operations", count_or_null(task->operations), "bytes",
            count_or_null(task->bytes), "gflops", number_or_null(rate(task->operations, task->us)),
            "gb_per_s", number_or_null(rate(task->bytes, task->us)));
        json_object_update_missing(json, task->record);
        json_array_append_new(list, json);
    }
    return list;
}

/* A task's calls may differ in size; each is credited with their mean. */
static json_t *call_event(const TaskProfile *task, size_t index, double start_us, double end_us)
{
    g_autoptr(GPtrArray) titles = g_ptr_array_new_with_free_func(g_free);
    add_node_titles(titles, task->record);
    g_autofree char *nodes = join_titles(titles, titles->len);
    double all_calls_us = (end_us - start_us) * (double)task->calls;
    json_t *details = json_pack("{sI ss ss so so}", "task", (json_int_t)index, "description",
                                member(task->record, "description"), "nodes", nodes, "GFLOP/s",
                                number_or_null(rate(task->operations, all_calls_us)), "GB/s",
                                number_or_null(rate(task->bytes, all_calls_us)));
    return json_pack("{ss ss ss si si sf sf so}", "name", member(task->record, "kernel"), "cat",
                     "kernel", "ph", "X", "pid", 1, "tid", 1, "ts", start_us, "dur",
                     end_us - start_us, "args", details);
}

static void print_trace(FILE *stream, const void *trace)
{
    json_dumpf(trace, stream, JSON_COMPACT | JSON_REAL_PRECISION(12));
}

bool profile_write_trace(const Profile *profile, const char *model, const char *path,
                         GError **error)
{
    json_t *events = json_pack("[{ss ss si s{ss}}]", "name", "process_name", "ph", "M", "pid", 1,
                               "args", "name", model);
    double start_us = 0;
    for (guint i = 0; i < profile->calls->len; i++) {
        const TaskCall *call = &g_array_index(profile->calls, TaskCall, i);
        /* Viewers round to nanoseconds, and drop events that then overlap, so a gap is left. */
        double end_us = round(call->end_us * 1e3) / 1e3;
        json_array_append_new(events, call_event(&profile->tasks[call->task], call->task, start_us,
                                                 MAX(start_us, end_us - 0.002)));
        start_us = end_us;
    }
    json_t *trace = json_pack("{so ss}", "traceEvents", events, "displayTimeUnit", "ns");
    bool is_written = replace_file(path, print_trace, trace, error);
    json_decref(trace);
    if (!is_written)
        g_prefix_error(error, "--trace=%s: ", path);
    return is_written;
}
