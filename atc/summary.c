#include "atc/summary.h"

enum { MAX_LISTED_PORTS = 6 };

static guint count_ports(const GArray *ports)
{
    guint count = 0;
    while (count < ports->len && !g_array_index(ports, ModelPort, count).is_further_part)
        count++;
    return count;
}

static Om2Type port_type(const ModelPort *port)
{
    return port->form.type != OM2_NO_TYPE ? port->form.type : port->type;
}

static void append_ports(GString *text, const char *label, const GArray *ports)
{
    guint count = count_ports(ports);
    for (guint i = 0; i < MIN(count, MAX_LISTED_PORTS); i++) {
        const ModelPort *port = &g_array_index(ports, ModelPort, i);
        g_autofree char *name = g_utf8_make_valid(port->name, -1);
        for (char *next = name; *next; next++)
            *next = g_ascii_iscntrl(*next) ? '?' : *next;
        g_autofree char *shape = shape_to_string(&port->shape);
        g_string_append_printf(text, "  %-8s %s: %s%s%s\n", i ? "" : label, name,
                               port->form.is_optional ? "optional " : "",
                               om2_type_name(port_type(port)),
                               port->form.is_sequence ? " sequence" : shape);
    }
    if (count > MAX_LISTED_PORTS)
        g_string_append_printf(text, "  %-8s and %u more\n", "", count - MAX_LISTED_PORTS);
}

static void describe_ports(AtcPort *records, const GArray *ports)
{
    for (guint i = 0, count = count_ports(ports); i < count; i++) {
        const ModelPort *port = &g_array_index(ports, ModelPort, i);
        records[i] =
            (AtcPort){ intern_text(port->name), port_type(port), .rank = port->shape.rank };
        for (int axis = 0; axis < port->shape.rank; axis++) {
            Dim size = port->shape.dims[axis];
            records[i].shape[axis] = dim_is_static(size) ? dim_value(size) : OM2_OPEN;
        }
    }
}

static int64_t arena_bytes(const Program *program)
{
    Dim bytes = dim_of(0);
    for (guint i = 0; i < program->submodels->len; i++)
        bytes = dim_max(bytes, program_submodel(program, i)->arena_bytes);
    return dim_is_static(bytes) ? dim_value(bytes) : OM2_OPEN;
}

AtcGraphSummary *summarize(const Program *program, const Sources *sources, double seconds)
{
    guint inputs = count_ports(program->inputs), outputs = count_ports(program->outputs);
    AtcGraphSummary *summary = g_malloc(sizeof *summary + (inputs + outputs) * sizeof(AtcPort));
    AtcPort *ports = (AtcPort *)(summary + 1);
    describe_ports(ports, program->inputs);
    describe_ports(ports + inputs, program->outputs);
    *summary = (AtcGraphSummary){
        .target = program->machine->target,
        .inputs = ports,
        .outputs = ports + inputs,
        .input_count = inputs,
        .output_count = outputs,
        .is_dynamic = program->is_dynamic,
        .gear_count = program->gears->len / MAX(inputs, 1),
        .sub_model_count = program->submodels->len,
        .kernel_count = sources->kernel_count,
        .task_count = program->task_count,
        .weight_bytes = program->weight_bytes,
        .arena_bytes = arena_bytes(program),
        .stream_count = (int64_t)total_streams(&program->streams),
        .framework_stream_count = program->streams.framework,
        .attached_stream_count = program->streams.attached,
        .seconds = seconds,
    };
    return summary;
}

static char *describe_arena(const AtcGraphSummary *summary)
{
    g_autofree char *size =
        summary->arena_bytes == OM2_OPEN
            ? g_strdup("grows with the shapes")
            : g_strdup_printf("%" G_GINT64_FORMAT " bytes", summary->arena_bytes);
    size_t count = summary->sub_model_count;
    return count > 1 ? g_strdup_printf("%s, shared by %zu sub-models", size, count)
                     : g_steal_pointer(&size);
}

char *summary_text(const char *path, const AtcGraphSummary *summary, const Program *program)
{
    GString *text = g_string_new(NULL);
    g_autofree char *arena = describe_arena(summary);
    g_string_append_printf(text, "Wrote %s\n", path);
    append_ports(text, "inputs", program->inputs);
    append_ports(text, "outputs", program->outputs);
    if (program->custom_tasks->len > 0)
        g_string_append_printf(text, "  custom   %u tasks\n  streams  %" G_GINT64_FORMAT "\n",
                               program->custom_tasks->len, summary->stream_count);
    g_string_append_printf(text,
                           "  kernels  %zu, in %zu tasks\n"
                           "  weights  %" G_GINT64_FORMAT " bytes\n"
                           "  arena    %s\n"
                           "  target   %s\n"
                           "  time     %.2f s\n",
                           summary->kernel_count, summary->task_count, summary->weight_bytes, arena,
                           summary->target, summary->seconds);
    return g_string_free(text, FALSE);
}
