#include "atc/model_attributes.h"

#include "atc/graph_edits.h"
#include "frontend/onnx.h"

#include <jansson.h>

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
    g_autoptr(GPtrArray) names = output_result_names(source);
    for (guint i = 0; i < names->len; i++) {
        const char *node = names->pdata[i];
        /* --out_nodes may have named it so already. */
        if (node && !g_str_equal(node, source->output_names->pdata[i]))
            g_ptr_array_add(attributes, g_strdup_printf("output.%u.node=%s", i, node));
    }
}

static bool is_operator(const Value *value, const char *type)
{
    return value_is(value, IR_OPERATOR) && g_str_equal(value->node->origin.op_type, type);
}

/* A ZipMap gives only the scores, so the keys of its maps are kept here, as a JSON list. */
static void add_class_labels(GPtrArray *attributes, const Value *output, guint number)
{
    while ((is_operator(output, "Identity") || is_operator(output, "Cast")) &&
           output->node->input_count > 0 && output->node->in[0])
        output = output->node->in[0];
    if (!is_operator(output, "ZipMap"))
        return;
    const Attr *ints = attrs_find(output->node->attrs, "classlabels_int64s"),
               *strings = attrs_find(output->node->attrs, "classlabels_strings");
    json_auto_t *labels = json_array();
    for (int i = 0; ints && ints->kind == ATTR_INT && i < ints->count; i++)
        json_array_append_new(labels, json_integer(ints->ints[i]));
    bool has_ints = json_array_size(labels) > 0;
    for (int i = 0; !has_ints && strings && strings->kind == ATTR_STRING && i < strings->count;
         i++) {
        g_autofree char *text = g_utf8_make_valid(strings->strings[i], -1);
        json_array_append_new(labels, json_string(text));
    }
    g_autofree char *list = json_dumps(labels, 0);
    g_ptr_array_add(attributes, g_strdup_printf("output.%u.labels=%s", number, list));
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
    for (guint i = 0; i < source->outputs->len; i++)
        add_class_labels(attributes, graph_output(source, i), i);
    if (job->gears.kind != GEARS_NONE)
        add_gears(attributes, job, source);
    if (job->read == onnx_read && !job->in_memory)
        add_output_nodes(attributes, source);
    for (guint i = 0; i < source->properties->len; i++)
        g_ptr_array_add(attributes, g_strdup(source->properties->pdata[i]));
}
