#include "atc/summary.h"

enum { MAX_LISTED_PORTS = 6 };

static void append_ports(GString *text, const char *label, const GArray *ports)
{
    for (guint i = 0; i < MIN(ports->len, MAX_LISTED_PORTS); i++) {
        const ModelPort *port = &g_array_index(ports, ModelPort, i);
        g_autofree char *name = g_utf8_make_valid(port->name, -1);
        for (char *next = name; *next; next++)
            *next = g_ascii_iscntrl(*next) ? '?' : *next;
        g_autofree char *shape = shape_to_string(&port->shape);
        g_string_append_printf(text, "  %-8s %s: %s%s\n", i ? "" : label, name,
                               om2_type_name(port->type), shape);
    }
    if (ports->len > MAX_LISTED_PORTS)
        g_string_append_printf(text, "  %-8s and %u more\n", "", ports->len - MAX_LISTED_PORTS);
}

static char *describe_arena(const Program *program)
{
    Dim bytes = dim_of(0);
    for (guint i = 0; i < program->submodels->len; i++)
        bytes = dim_max(bytes, program_submodel(program, i)->arena_bytes);
    g_autofree char *size = dim_is_static(bytes)
                                ? g_strdup_printf("%" G_GINT64_FORMAT " bytes", dim_value(bytes))
                                : g_strdup("grows with the shapes");
    guint count = program->submodels->len;
    return count > 1 ? g_strdup_printf("%s, shared by %u sub-models", size, count)
                     : g_steal_pointer(&size);
}

char *summarize(const char *path, const Program *program, const Sources *sources, double seconds)
{
    GString *text = g_string_new(NULL);
    g_autofree char *arena = describe_arena(program);
    g_string_append_printf(text, "Wrote %s\n", path);
    append_ports(text, "inputs", program->inputs);
    append_ports(text, "outputs", program->outputs);
    g_string_append_printf(text,
                           "  kernels  %u, in %u tasks\n"
                           "  weights  %" G_GINT64_FORMAT " bytes\n"
                           "  arena    %s\n"
                           "  target   %s\n"
                           "  time     %.2f s\n",
                           sources->kernel_count, program->task_count, program->weight_bytes, arena,
                           program->machine->target, seconds);
    return g_string_free(text, FALSE);
}
