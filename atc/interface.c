#include "atc/interface.h"

#include "atc/graph_edits.h"

static bool select_outputs(Graph *graph, const char *text, GError **error)
{
    g_auto(GStrv) names = split_list(text, ";");
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    for (char **name = names; *name; name++) {
        Value *value = find_tensor(graph, *name, "--out_nodes", error);
        if (!value)
            return false;
        if (g_strv_contains((const char *const *)name + 1, *name))
            return flag_error(error, "--out_nodes: \"%s\" is given twice\n  hint: keep one",
                              escaped_name(*name));
        g_ptr_array_add(values, value);
    }
    if (values->len == 0)
        return true;
    g_ptr_array_set_size(graph->outputs, 0);
    g_ptr_array_set_size(graph->output_names, 0);
    g_ptr_array_set_size(graph->awaited, 0);
    for (guint i = 0; i < values->len; i++)
        graph_add_output(graph, names[i], values->pdata[i]);
    return graph_sort(graph, error);
}

static Om2Type parse_type(const char *name, GError **error)
{
    static const struct {
        const char *name;
        Om2Type type;
    } types[] = {
        { "FP32", OM2_F32 }, { "FP16", OM2_F16 }, { "UINT8", OM2_U8 }, { "INT8", OM2_I8 }
    };
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        if (g_ascii_strcasecmp(name, types[i].name) == 0)
            return types[i].type;
    }
    (void)flag_error(error,
                     "--output_type: \"%s\" is not a type\n  hint: use FP32, FP16, UINT8 or INT8",
                     escaped_name(name));
    return OM2_NO_TYPE;
}

/* `entry` is "TYPE" or "output:TYPE". Sets the elements of `types` that it is about. */
static bool parse_output_type(const Graph *graph, char *entry, Om2Type *types, GError **error)
{
    char *colon = strrchr(entry, ':');
    Om2Type type = parse_type(colon ? g_strchug(colon + 1) : entry, error);
    if (type == OM2_NO_TYPE)
        return false;
    const Value *named = NULL;
    if (colon) {
        *colon = '\0';
        named = find_tensor(graph, g_strchomp(entry), "--output_type", error);
        if (!named)
            return false;
        if (!g_ptr_array_find(graph->outputs, named, NULL))
            return flag_error(error,
                              "--output_type: \"%s\" is not an output\n"
                              "  hint: list it in --out_nodes too",
                              escaped_name(entry));
    }
    for (guint i = 0; i < graph->outputs->len; i++) {
        if (named && graph_output(graph, i) != named)
            continue;
        if (types[i] != OM2_NO_TYPE && types[i] != type)
            return flag_error(error, "--output_type gives \"%s\" two types\n  hint: keep one",
                              escaped_name(graph->output_names->pdata[i]));
        types[i] = type;
    }
    return true;
}

static bool cast_outputs(Graph *graph, const char *text, GError **error)
{
    g_auto(GStrv) entries = split_list(text, ";");
    g_autofree Om2Type *types = g_new0(Om2Type, graph->outputs->len + 1);
    for (char **entry = entries; *entry; entry++) {
        if (!parse_output_type(graph, *entry, types, error))
            return false;
    }
    for (guint i = 0; i < graph->outputs->len; i++) {
        Origin origin = { .name = graph->output_names->pdata[i] };
        if (types[i] != OM2_NO_TYPE)
            graph->outputs->pdata[i] = add_cast(graph, graph_output(graph, i), types[i], origin);
    }
    return graph_sort(graph, error);
}

static bool halve_inputs(Graph *graph, const char *text, GError **error)
{
    g_auto(GStrv) names = split_list(text, ";");
    for (char **name = names; *name; name++) {
        Value *input = find_input(graph, *name, "--input_fp16_nodes", error);
        if (!input)
            return false;
        if (input->kind != VALUE_TENSOR || !type_in(input->type, FLOATS))
            return flag_error(error,
                              "--input_fp16_nodes: input \"%s\" is not a tensor of floats\n"
                              "  hint: leave it out",
                              escaped_name(*name));
        g_autoptr(GPtrArray) readings = value_readings(graph, input);
        Value *widened = add_cast(graph, input, input->type, (Origin){ .name = input->name });
        for (guint i = 0; i < readings->len; i++)
            *(Value **)readings->pdata[i] = widened;
        input->type = OM2_F16;
    }
    return graph_sort(graph, error);
}

bool apply_interface(Graph *graph, const Flags *flags, GError **error)
{
    const char *types = flags_get(flags, "output_type"),
               *halves = flags_get(flags, "input_fp16_nodes");
    return select_outputs(graph, flags_get(flags, "out_nodes"), error) &&
           (!types || cast_outputs(graph, types, error)) &&
           (!halves || halve_inputs(graph, halves, error));
}
