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

/* A size, "low~high" with -1 for no upper bound, or -1 for any. */
static bool parse_range(char *text, Interval *range)
{
    g_auto(GStrv) ends = g_strsplit(text, "~", 2);
    if (!ends[0] || !g_ascii_string_to_signed(g_strstrip(ends[0]), 10, ends[1] ? 0 : -1, G_MAXINT64,
                                              &range->low, NULL))
        return false;
    range->high = range->low;
    if (ends[1] &&
        !g_ascii_string_to_signed(g_strstrip(ends[1]), 10, -1, G_MAXINT64, &range->high, NULL))
        return false;
    *range = (Interval){ MAX(range->low, 0), range->high < 0 ? INT64_MAX : range->high };
    return range->low <= range->high;
}

/* Returns how many there are, or -1. */
static int parse_ranges(const char *name, char *text, Interval ranges[MAX_RANK], GError **error)
{
    size_t length = strlen(g_strstrip(text));
    bool is_bracketed = length >= 2 && text[0] == '[' && text[length - 1] == ']';
    g_autofree char *list = is_bracketed ? g_strndup(text + 1, length - 2) : g_strdup(text);
    g_auto(GStrv) sizes = g_strsplit(list, ",", -1);
    int rank = 0;
    for (char **size = sizes; *size && (*g_strstrip(*size) || size[1]); size++) {
        if (rank == MAX_RANK || !parse_range(*size, &ranges[rank++])) {
            g_set_error(error, COMPILE_ERROR, COMPILE_ERROR_OPTION,
                        "--input_shape: \"%s\" is not a shape for input \"%s\"\n"
                        "  hint: give up to %d whole numbers, ranges or -1, as in 1~8,3,-1,-1",
                        text, name, MAX_RANK);
            return -1;
        }
    }
    return rank;
}

void replace_input_symbol(Graph *graph, Dim symbol, Dim size)
{
    for (guint i = 0; i < graph->inputs->len; i++) {
        Shape *shape = &graph_input(graph, i)->shape;
        for (int axis = 0; axis < shape->rank; axis++)
            shape->dims[axis] = dim_substitute(shape->dims[axis], symbol, size);
    }
}

/* Sizes that the option states stand, even where the model gives two of them one name. */
static void set_dimension(Graph *graph, Value *input, int axis, Interval range)
{
    Dim *size = &input->shape.dims[axis];
    bool is_named = dim_is_symbol(*size);
    if (is_named && range.low < range.high) {
        Interval known = dim_range(*size),
                 both = { MAX(known.low, range.low), MIN(known.high, range.high) };
        is_named = both.low < both.high;
        range = is_named ? both : range;
    }
    g_autofree char *name =
        is_named ? g_strdup(dim_symbol_name(*size)) : g_strdup_printf("%s[%d]", input->name, axis);
    Dim chosen = range.low == range.high ? dim_of(range.low) : dim_bounded_symbol(name, range);
    if (is_named)
        replace_input_symbol(graph, *size, chosen);
    *size = chosen;
}

static bool apply_entry(Graph *graph, char *entry, GHashTable *seen, GArray *open, GError **error)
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
    Interval ranges[MAX_RANK];
    int rank = input ? parse_ranges(input->name, colon + 1, ranges, error) : -1;
    if (rank < 0)
        return false;
    if (!g_hash_table_add(seen, input))
        return compile_error(error, COMPILE_ERROR_OPTION,
                             "--input_shape: input \"%s\" is given twice\n  hint: keep one",
                             input->name);
    if (input->shape.rank >= 0 && input->shape.rank != rank) {
        g_autofree char *declared = shape_to_string(&input->shape);
        return compile_error(error, COMPILE_ERROR_OPTION,
                             "--input_shape: input \"%s\" is %s, but %d sizes are given\n"
                             "  hint: give one for each dimension",
                             input->name, declared, rank);
    }
    input->shape.rank = rank;
    for (int axis = 0; axis < rank; axis++) {
        OpenDimension dimension = { input, axis };
        set_dimension(graph, input, axis, ranges[axis]);
        if (ranges[axis].low == 0 && ranges[axis].high == INT64_MAX)
            g_array_append_val(open, dimension);
    }
    return true;
}

static bool check_input(const Value *input, GError **error)
{
    bool is_usable = input->kind != VALUE_TENSOR || input->shape.rank >= 0;
    for (int axis = 0; axis < input->shape.rank; axis++)
        is_usable &=
            dim_is_static(input->shape.dims[axis]) || dim_is_symbol(input->shape.dims[axis]);
    const char *name = escaped_name(input->name);
    return is_usable || compile_error(error, COMPILE_ERROR_SHAPE,
                                      "input \"%s\" %s\n  hint: give its shape, with -1 for any "
                                      "size, as in --input_shape=\"%s:-1,3\"",
                                      name,
                                      input->shape.rank < 0
                                          ? "has no stated rank"
                                          : "has a dimension that is neither a number nor a name",
                                      name);
}

bool apply_input_shapes(Graph *graph, const char *text, GArray *open, GError **error)
{
    g_auto(GStrv) entries = g_strsplit(text ? text : "", ";", -1);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (char **entry = entries; *entry; entry++) {
        if (*g_strstrip(*entry) && !apply_entry(graph, *entry, seen, open, error))
            return false;
    }
    for (guint i = 0; i < graph->inputs->len; i++) {
        if (!check_input(graph_input(graph, i), error))
            return false;
    }
    return true;
}
