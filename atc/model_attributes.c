#include "atc/model_attributes.h"

#include "atc/graph_edits.h"
#include "frontend/onnx.h"

/* The list without its blanks and trailing separators. */
static char *tidy_gears(const GearOption *option)
{
    g_auto(GStrv) gears = split_list(option->text, option->kind == GEARS_BATCH ? "," : ";");
    for (char **gear = gears; *gear; gear++) {
        g_auto(GStrv) values = split_list(*gear, ",");
        g_free(*gear);
        *gear = g_strjoinv(",", values);
    }
    return g_strjoinv(";", gears);
}

/* Those that --input_shape names, and then the others. */
static char *input_order(const Graph *source, const char *shapes)
{
    g_autoptr(GPtrArray) inputs = g_ptr_array_new();
    g_auto(GStrv) entries = split_list(shapes, ";");
    for (char **entry = entries; *entry; entry++) {
        char *colon = strrchr(*entry, ':');
        if (colon)
            *colon = '\0';
        g_ptr_array_add(inputs, find_input(source, g_strstrip(*entry), "", NULL));
    }
    g_ptr_array_extend(inputs, source->inputs, NULL, NULL);

    GString *text = g_string_new(NULL);
    for (guint i = 0, first = 0, position = 0; i < inputs->len; i++) {
        g_ptr_array_find(inputs, inputs->pdata[i], &first);
        if (first == i && g_ptr_array_find(source->inputs, inputs->pdata[i], &position))
            g_string_append_printf(text, "%s%u", text->len ? "," : "", position);
    }
    return g_string_free(text, FALSE);
}

static void add_gears(GPtrArray *attributes, const Job *job, const Graph *source)
{
    static const char *const kinds[] = {
        [GEARS_BATCH] = "batch", [GEARS_IMAGE] = "image", [GEARS_DIMS] = "dims"
    };
    g_autofree char *gears = tidy_gears(&job->gears);
    g_autofree char *order = input_order(source, flags_get(job->flags, "input_shape"));
    g_ptr_array_add(attributes, g_strconcat("gear_kind=", kinds[job->gears.kind], NULL));
    g_ptr_array_add(attributes, g_strconcat("gears=", gears, NULL));
    g_ptr_array_add(attributes, g_strconcat("input_order=", order, NULL));
}

static void add_output_nodes(GPtrArray *attributes, const Graph *source)
{
    for (guint i = 0; i < source->outputs->len; i++) {
        g_autofree char *node = result_name(source, graph_output(source, i));
        /* --out_nodes may have named it so already. */
        if (node && !g_str_equal(node, source->output_names->pdata[i]))
            g_ptr_array_add(attributes, g_strdup_printf("output.%u.node=%s", i, node));
    }
}

void add_model_attributes(GPtrArray *attributes, const Job *job, const Graph *source,
                          const Aipp *aipp)
{
    const char *format = flags_get(job->flags, "input_format");
    g_autofree char *capitals = format ? g_ascii_strup(format, -1) : NULL;
    if (capitals)
        g_ptr_array_add(attributes, g_strconcat("input_format=", capitals, NULL));
    for (guint i = 0; i < source->inputs->len; i++) {
        const char *pixels = aipp_pixel_format(aipp, graph_input(source, i));
        if (pixels)
            g_ptr_array_add(attributes, g_strdup_printf("input.%u.pixels=%s", i, pixels));
    }
    if (job->gears.kind != GEARS_NONE)
        add_gears(attributes, job, source);
    if (job->read == onnx_read && !job->in_memory)
        add_output_nodes(attributes, source);
}
