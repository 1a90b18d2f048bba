#include "atc/summary.h"

enum { MAX_LISTED_PORTS = 6 };

static void append_ports(GString *text, const char *label, const GPtrArray *values,
                         const GPtrArray *names)
{
    for (guint i = 0; i < MIN(values->len, MAX_LISTED_PORTS); i++) {
        const Value *value = values->pdata[i];
        g_autofree char *name = g_utf8_make_valid(names ? names->pdata[i] : value->name, -1);
        for (char *next = name; *next; next++)
            *next = g_ascii_iscntrl(*next) ? '?' : *next;
        g_autofree char *shape = shape_to_string(&value->shape);
        g_string_append_printf(text, "  %-8s %s: %s%s\n", i ? "" : label, name,
                               om2_type_name(value->type), shape);
    }
    if (values->len > MAX_LISTED_PORTS)
        g_string_append_printf(text, "  %-8s and %u more\n", "", values->len - MAX_LISTED_PORTS);
}

char *summarize(const char *path, const Program *program, const Sources *sources, double seconds)
{
    GString *text = g_string_new(NULL);
    g_string_append_printf(text, "Wrote %s\n", path);
    append_ports(text, "inputs", program->graph->inputs, NULL);
    append_ports(text, "outputs", program->graph->outputs, program->graph->output_names);
    g_string_append_printf(text,
                           "  kernels  %u, in %u tasks\n"
                           "  weights  %" G_GINT64_FORMAT " bytes\n"
                           "  arena    %" G_GINT64_FORMAT " bytes\n"
                           "  target   %s\n"
                           "  time     %.2f s\n",
                           sources->kernel_count, program->tasks->len, program->weight_bytes,
                           program->arena_bytes, program->machine->target, seconds);
    return g_string_free(text, FALSE);
}
