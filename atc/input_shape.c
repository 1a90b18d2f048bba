#include "atc/input_shape.h"

static char *input_names(const Graph *graph)
{
    GString *names = g_string_new(NULL);
    for (guint i = 0; i < graph->inputs->len; i++)
        g_string_append_printf(names, "%s\"%s\"", i ? ", " : "", graph_input(graph, i)->name);
    return g_string_free(names, FALSE);
}

static Value *find_input(const Graph *graph, const char *name, GError **error)
{
    for (guint i = 0; i < graph->inputs->len; i++) {
        if (g_strcmp0(graph_input(graph, i)->name, name) == 0)
            return graph_input(graph, i);
    }
    g_autofree char *names = input_names(graph);
    g_set_error(error, COMPILE_ERROR, COMPILE_ERROR_OPTION,
                "--input_shape: the model has no input \"%s\"\n  hint: its inputs are %s", name,
                names);
    return NULL;
}

static bool parse_sizes(const char *name, const char *text, Shape *shape, GError **error)
{
    g_auto(GStrv) sizes = g_strsplit(text, ",", -1);
    *shape = (Shape){ 0 };
    for (char **size = sizes; *size; size++) {
        gint64 number = 0;
        if (!*g_strstrip(*size) && !size[1])
            break;
        if (shape->rank == MAX_RANK ||
            !g_ascii_string_to_signed(*size, 10, 0, G_MAXINT64, &number, NULL))
            return compile_error(error, COMPILE_ERROR_OPTION,
                                 "--input_shape: \"%s\" is not a fixed shape for input \"%s\"\n"
                                 "  hint: give up to %d whole numbers, as in 1,3,224,224",
                                 text, name, MAX_RANK);
        shape->dims[shape->rank++] = dim_of(number);
    }
    return true;
}

/* Inputs that the option names keep what it says, whatever the order. */
static void fix_symbol(Graph *graph, Dim symbol, Dim size)
{
    for (guint i = 0; i < graph->inputs->len; i++) {
        Shape *shape = &graph_input(graph, i)->shape;
        for (int axis = 0; axis < shape->rank; axis++)
            shape->dims[axis] = dim_equal(shape->dims[axis], symbol) ? size : shape->dims[axis];
    }
}

static bool apply_entry(Graph *graph, char *entry, GHashTable *seen, GError **error)
{
    /* The last colon, because names from TensorFlow end in ":0". */
    char *colon = strrchr(entry, ':');
    if (!colon)
        return compile_error(error, COMPILE_ERROR_OPTION,
                             "--input_shape: \"%s\" names no input\n"
                             "  hint: write NAME:SIZES, and quote the semicolons between inputs",
                             entry);
    *colon = '\0';
    Value *input = find_input(graph, g_strstrip(entry), error);
    Shape shape;
    if (!input || !parse_sizes(input->name, colon + 1, &shape, error))
        return false;
    if (!g_hash_table_add(seen, input))
        return compile_error(error, COMPILE_ERROR_OPTION,
                             "--input_shape: input \"%s\" is given twice\n  hint: keep one",
                             input->name);
    if (input->shape.rank >= 0 && input->shape.rank != shape.rank) {
        g_autofree char *declared = shape_to_string(&input->shape);
        return compile_error(error, COMPILE_ERROR_OPTION,
                             "--input_shape: input \"%s\" is %s, but %d sizes are given\n"
                             "  hint: give one for each dimension",
                             input->name, declared, shape.rank);
    }
    for (int axis = 0; axis < input->shape.rank; axis++) {
        if (!dim_is_static(input->shape.dims[axis]))
            fix_symbol(graph, input->shape.dims[axis], shape.dims[axis]);
    }
    input->shape = shape;
    return true;
}

static bool require_fixed_shapes(const Graph *graph, GError **error)
{
    g_autoptr(GString) open = g_string_new(NULL), example = g_string_new(NULL);
    for (guint i = 0; i < graph->inputs->len; i++) {
        const Value *input = graph_input(graph, i);
        if (input->kind != VALUE_TENSOR ||
            (input->shape.rank >= 0 && shape_is_static(&input->shape)))
            continue;
        g_autofree char *shape =
            input->shape.rank < 0 ? g_strdup("of no stated shape") : shape_to_string(&input->shape);
        g_string_append_printf(open, "%sinput \"%s\" is %s", open->len ? ", " : "", input->name,
                               shape);
        g_string_append_printf(example, "%s%s:%s", example->len ? ";" : "", input->name,
                               input->shape.rank < 0 ? "SIZES" : "");
        for (int axis = 0; axis < input->shape.rank; axis++) {
            Dim size = input->shape.dims[axis];
            g_autofree char *text = dim_to_string(dim_is_static(size) ? size : dim_of(1));
            g_string_append_printf(example, "%s%s", axis ? "," : "", text);
        }
    }
    return open->len == 0 || compile_error(error, COMPILE_ERROR_UNSUPPORTED,
                                           "every dimension needs a fixed size, but %s\n"
                                           "  hint: choose the sizes, as in --input_shape=\"%s\"",
                                           open->str, example->str);
}

bool apply_input_shapes(Graph *graph, const char *text, GError **error)
{
    g_auto(GStrv) entries = g_strsplit(text ? text : "", ";", -1);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (char **entry = entries; *entry; entry++) {
        if (*g_strstrip(*entry) && !apply_entry(graph, *entry, seen, error))
            return false;
    }
    return require_fixed_shapes(graph, error);
}
