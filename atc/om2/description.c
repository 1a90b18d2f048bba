#include "atc/om2/description.h"

#include "atc/om2/command.h"
#include "package/dense.h"
#include "package/shape_text.h"

#include <inttypes.h>

static void print_name(const char *name)
{
    g_autofree char *text = printable(name, false);
    fputs(text, stdout);
}

static void print_member(const json_t *object, const char *key)
{
    print_name(json_string_value(json_object_get(object, key)));
}

static void print_label(const char *label)
{
    printf("%-11s", label);
}

static void print_list(const char *label, const json_t *strings)
{
    for (size_t i = 0; i < json_array_size(strings); i++) {
        print_label(i ? "" : label);
        print_name(json_string_value(json_array_get(strings, i)));
        putchar('\n');
    }
}

static void print_ports(const char *label, const Om2Port *ports, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        print_label(i ? "" : label);
        print_name(ports[i].name);
        fputs(": ", stdout);
        print_name(port_text(&ports[i]).text);
        putchar('\n');
    }
}

/* Those that the caller chooses. The model's code finds the others for itself. */
static void print_symbols(const ModelMeta *meta)
{
    const char *label = "symbols";
    for (size_t i = 0; i < meta->symbol_count; i++) {
        size_t input;
        int axis;
        if (!find_input_dimension(meta, (int)i, &input, &axis))
            continue;
        const Om2Dimension *open = &meta->inputs[input].open[axis];
        print_label(label);
        print_name(open->label);
        printf(": dimension %d of ", axis);
        print_name(meta->inputs[input].name);
        if (open->low > 0 || open->high < INT64_MAX)
            printf(", %s", range_text(open).text);
        putchar('\n');
        label = "";
    }
}

static void print_gears(const ModelMeta *meta)
{
    for (size_t gear = 0; gear < meta->gear_count; gear++) {
        print_label(gear ? "" : "gears");
        const char *separator = "";
        for (size_t i = 0; i < meta->input_count; i++) {
            const Om2Port *port = &meta->inputs[i];
            if (!port_is_open(port))
                continue;
            fputs(separator, stdout);
            print_name(port->name);
            printf(": %s", shape_text(port->type, port->rank, gear_shape(meta, gear, i)).text);
            separator = ", ";
        }
        putchar('\n');
    }
}

static void print_caches(const ModelMeta *meta)
{
    for (size_t i = 0; i < meta->cache_count; i++) {
        const Om2Cache *cache = &meta->caches[i].ports;
        print_label(i ? "" : "caches");
        print_name(meta->outputs[cache->output].name);
        fputs(" extends ", stdout);
        print_name(meta->inputs[cache->input].name);
        printf(" along axis %d\n", cache->axis);
    }
}

static void print_operators(const ModelMeta *meta)
{
    for (size_t i = 0; i < meta->operator_count; i++) {
        const OperatorRecord *record = &meta->operators[i];
        print_label(i ? "" : "custom");
        print_name(record->domain);
        fputs(*record->domain ? "." : "", stdout);
        print_name(record->type);
        printf(" on the %s, from ", record->is_device ? "device" : "host");
        print_name(record->library);
        puts(record->kernel ? ", with its kernel" : "");
    }
}

static void print_streams(const StreamCounts *streams)
{
    print_label("streams");
    printf("%" PRIu64 ": stream_num %" PRIu32, total_streams(streams), streams->framework);
    if (streams->has_attached)
        printf(" + " ATTACHED_STREAMS_ATTRIBUTE " %" PRIu32, streams->attached);
    putchar('\n');
}

/* One to a line. */
static void print_attributes(const char *label, const char *indent, const json_t *owner)
{
    const char *name;
    json_t *value;
    json_object_foreach(json_object_get(owner, "attributes"), name, value)
    {
        print_label(label);
        fputs(indent, stdout);
        print_name(name);
        putchar('=');
        print_name(json_string_value(value));
        putchar('\n');
        label = "";
    }
}

static void print_sub_model(const char *label, json_t *part)
{
    const char *variant = "";
    json_int_t first = 0, count = 0;
    json_unpack(part, "{ss sI sI}", "variant", &variant, "first_task", &first, "task_count",
                &count);
    print_label(label);
    print_member(part, "name");
    if (*variant) {
        fputs(" (", stdout);
        print_name(variant);
        putchar(')');
    }
    if (count > 1)
        printf(": tasks %lld to %lld", first, first + count - 1);
    else if (count == 1)
        printf(": task %lld", first);
    else
        fputs(": no tasks", stdout);
    fputs(", arena of ", stdout);
    print_member(part, "arena_bytes");
    puts(" bytes");
    print_attributes("", "  ", part);
}

static void print_size(const char *label, size_t bytes, const char *remark)
{
    print_label(label);
    if (bytes < 1000)
        printf("%zu bytes%s\n", bytes, remark);
    else if (bytes < 1000000)
        printf("%.1f kB%s\n", (double)bytes / 1e3, remark);
    else
        printf("%.1f MB%s\n", (double)bytes / 1e6, remark);
}

static void print_task(size_t index, const json_t *task)
{
    printf("%5zu  ", index);
    print_member(task, "kernel");
    fputs(": ", stdout);
    print_member(task, "description");
    const json_t *nodes = json_object_get(task, "nodes");
    for (size_t i = 0; i < json_array_size(nodes); i++) {
        fputs(i ? ", " : "\n         from ", stdout);
        print_member(json_array_get(nodes, i), "name");
        fputs(" (", stdout);
        print_member(json_array_get(nodes, i), "op");
        putchar(')');
    }
    putchar('\n');
}

static void print_summary(const Package *package, json_t *json)
{
    const ModelMeta *meta = &package->meta;
    print_label("model");
    print_name(*meta->name ? meta->name : "(no name)");
    putchar('\n');
    print_label("format");
    printf("%" JSON_INTEGER_FORMAT ", written by atc ",
           json_integer_value(json_object_get(json, "format_version")));
    print_member(json, "compiler_version");
    putchar('\n');
    print_list("target", json_object_get(json, "targets"));
    print_list("options", json_object_get(json, "options"));
    print_ports("inputs", meta->inputs, meta->input_count);
    print_ports("outputs", meta->outputs, meta->output_count);
    print_symbols(meta);
    print_gears(meta);
    print_caches(meta);
    print_operators(meta);
    print_streams(&meta->streams);
    print_attributes("attributes", "", json);
    print_size("weights", meta->weight_bytes, "");
    if (meta->is_dynamic) {
        print_label("arena");
        puts("grows to what the largest sub-model needs, for each context");
    } else {
        print_size("arena", meta->arena_bytes, " for each context");
        print_size("scratch", meta->scratch_bytes, " for each thread");
    }
    print_label("kernels");
    printf("%zu, in %zu task%s\n", meta->kernel_count, meta->task_count,
           meta->task_count == 1 ? "" : "s");
    const json_t *parts = json_object_get(json, "sub_models");
    for (size_t i = 0; i < json_array_size(parts); i++)
        print_sub_model(i ? "" : "sub-models", json_array_get(parts, i));

    Span library;
    Failure failure;
    print_label("runs here");
    const json_t *targets = json_object_get(json, "targets");
    if (package_native_library(package, &library, &failure))
        printf("yes, as %s\n", json_string_value(json_array_get(targets, package->model)));
    else
        printf("no: %s\n", failure.message);
}

void print_description(const Package *package, json_t *json, bool with_tasks)
{
    print_summary(package, json);
    const json_t *tasks = json_object_get(json, "tasks");
    for (size_t i = 0; with_tasks && i < json_array_size(tasks); i++)
        print_task(i, json_array_get(tasks, i));
}
