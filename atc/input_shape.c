#include "atc/input_shape.h"

#include "atc/flags.h"
#include "atc/graph_edits.h"
#include "frontend/common.h"

/* What a flag says of one dimension. */
typedef struct Statement {
    Value *input;
    int axis;
    Interval range;
} Statement;

/* One of the two flags. */
typedef struct ShapeReader {
    Graph *graph;
    const char *flag;
    int64_t least; /* of a size of -1 */
    GString *warnings;
    GArray *open;
    GHashTable *seen;
    GArray *statements;
} ShapeReader;

/* A size, "low~high" with -1 for no upper bound, or -1 for any. */
static bool parse_range(const char *text, int64_t least, Interval *range)
{
    g_auto(GStrv) ends = g_strsplit(text, "~", 2);
    if (!ends[0] || !g_ascii_string_to_signed(g_strstrip(ends[0]), 10, ends[1] ? 0 : -1, G_MAXINT64,
                                              &range->low, NULL))
        return false;
    range->high = range->low;
    if (ends[1] &&
        !g_ascii_string_to_signed(g_strstrip(ends[1]), 10, -1, G_MAXINT64, &range->high, NULL))
        return false;
    *range = (Interval){ range->low < 0 ? least : range->low,
                         range->high < 0 ? INT64_MAX : range->high };
    return range->low <= range->high;
}

/* Returns how many there are, or -1. A "?" is a -1 that is also `unnamed`. */
static int parse_ranges(const ShapeReader *reader, const Value *input, char *text,
                        Interval ranges[MAX_RANK], AxisSet *unnamed, GError **error)
{
    size_t length = strlen(g_strstrip(text));
    bool is_bracketed = length >= 2 && ((text[0] == '[' && text[length - 1] == ']') ||
                                        (text[0] == '(' && text[length - 1] == ')'));
    g_autofree char *list = is_bracketed ? g_strndup(text + 1, length - 2) : g_strdup(text);
    g_auto(GStrv) sizes = split_list(list, ",");
    int rank = (int)g_strv_length(sizes);
    bool is_shape = rank <= MAX_RANK && (rank > 0 || is_bracketed || input->shape.rank == 0);
    for (int axis = 0; is_shape && axis < rank; axis++) {
        bool is_unnamed = g_str_equal(sizes[axis], "?");
        *unnamed |= is_unnamed ? AXIS_BIT(axis) : 0;
        is_shape = parse_range(is_unnamed ? "-1" : sizes[axis], reader->least, &ranges[axis]);
    }
    /* Ascend's tools have no empty shape, so scripts give a scalar as 1. */
    if (is_shape)
        return input->shape.rank == 0 && rank == 1 && g_str_equal(sizes[0], "1") ? 0 : rank;
    (void)flag_error(error,
                     "%s: \"%s\" is not a shape for input \"%s\"\n"
                     "  hint: give up to %d whole numbers, ranges or -1, as in 1~8,3,-1,-1",
                     reader->flag, escaped_name(text), escaped_name(input->name), MAX_RANK);
    return -1;
}

void replace_input_symbol(Graph *graph, Dim symbol, Dim size)
{
    for (guint i = 0; i < graph->inputs->len; i++) {
        Shape *shape = &graph_input(graph, i)->shape;
        for (int axis = 0; axis < shape->rank; axis++)
            shape->dims[axis] = dim_substitute(shape->dims[axis], symbol, size);
    }
}

/* The dimension as stated, under a name of its own. */
static Dim own_size(const Statement *it, Interval range)
{
    const char *name = dim_symbol_name(unnamed_dim(it->input->name, it->axis));
    return range.low == range.high ? dim_of(range.low) : dim_bounded_symbol(name, range);
}

/* False unless the model names the dimension, and the statement fixes or narrows that name. */
static bool restate_name(const Statement *it, Dim *name, Dim *size)
{
    *name = it->input->shape.dims[it->axis];
    *size = own_size(it, it->range);
    if (!dim_is_symbol(*name) || dim_is_static(*size))
        return dim_is_symbol(*name);
    Interval known = dim_range(*name),
             both = { MAX(known.low, it->range.low), MIN(known.high, it->range.high) };
    if (both.low < both.high)
        *size = dim_bounded_symbol(dim_symbol_name(*name), both);
    return both.low < both.high;
}

/* The names of which the statements say different things. */
static DimSet *disputed_names(const GArray *statements)
{
    DimSet *disputed = dim_set_new();
    g_autoptr(DimSet) names = dim_set_new();
    g_autoptr(GArray) first_sizes = dim_list_new();
    for (guint i = 0; i < statements->len; i++) {
        Dim name, size;
        restate_name(&g_array_index(statements, Statement, i), &name, &size);
        if (dim_set_add(names, name))
            g_array_append_val(first_sizes, size);
        else if (!dim_equal(dim_list_at(first_sizes, dim_set_find(names, name)), size))
            dim_set_add(disputed, name);
    }
    return disputed;
}

/* Each statement stands, whatever their order. A name changes everywhere if they agree on it. */
static void apply_statements(Graph *graph, const GArray *statements)
{
    g_autoptr(DimSet) disputed = disputed_names(statements);
    for (guint i = 0; i < statements->len; i++) {
        const Statement *it = &g_array_index(statements, Statement, i);
        Dim name, size;
        if (restate_name(it, &name, &size) && !dim_set_has(disputed, name))
            replace_input_symbol(graph, name, size);
        else if (!dim_equal(size, name))
            it->input->shape.dims[it->axis] = own_size(it, dim_range(size));
    }
}

static bool read_shape(const ShapeReader *reader, Value *input, char *text, GError **error)
{
    Interval ranges[MAX_RANK];
    AxisSet unnamed = 0;
    int rank = parse_ranges(reader, input, text, ranges, &unnamed, error);
    if (rank < 0)
        return false;
    if (!g_hash_table_add(reader->seen, input))
        return flag_error(error, "%s: input \"%s\" is given twice\n  hint: keep one", reader->flag,
                          escaped_name(input->name));
    if (input->shape.rank >= 0 && input->shape.rank != rank) {
        g_autofree char *declared = shape_to_string(&input->shape);
        return flag_error(error,
                          "%s: input \"%s\" is %s, but %d sizes are given\n"
                          "  hint: give one for each dimension",
                          reader->flag, escaped_name(input->name), declared, rank);
    }
    input->shape.rank = rank;
    for (int axis = 0; axis < rank; axis++) {
        OpenDimension dimension = { input, axis };
        if (unnamed & AXIS_BIT(axis))
            input->shape.dims[axis] = unnamed_dim(input->name, axis);
        g_array_append_val(reader->statements, ((Statement){ input, axis, ranges[axis] }));
        if (reader->open && ranges[axis].low == 0 && ranges[axis].high == INT64_MAX)
            g_array_append_val(reader->open, dimension);
    }
    return true;
}

static bool read_entry(const ShapeReader *reader, char *entry, GError **error)
{
    /* The last colon, because names from TensorFlow end in ":0". */
    char *colon = strrchr(entry, ':');
    if (!colon)
        return flag_error(error,
                          "%s: \"%s\" names no input\n"
                          "  hint: write NAME:SIZES, and quote the semicolons between inputs",
                          reader->flag, escaped_name(entry));
    *colon = '\0';
    if (strchr(g_strstrip(entry), ':') && strchr(entry, ',') &&
        !find_input(reader->graph, entry, "", NULL))
        return flag_error(error,
                          "%s: \"%s\" is not an input's name\n"
                          "  hint: separate inputs with semicolons",
                          reader->flag, escaped_name(entry));
    g_autoptr(GError) unknown = NULL;
    Value *input =
        find_input(reader->graph, entry, reader->flag, reader->warnings ? &unknown : error);
    if (unknown)
        g_string_append_printf(reader->warnings, "Warning: %s\n", unknown->message);
    return input ? read_shape(reader, input, colon + 1, error) : unknown != NULL;
}

/* "[1~8,3],[4]" */
static bool read_by_position(const ShapeReader *reader, const char *text, GError **error)
{
    g_auto(GStrv) shapes = g_regex_split_simple("(?<=])[\\s,;]*", text, G_REGEX_RAW, 0);
    for (guint i = 0; shapes[i] && *shapes[i]; i++) {
        if (i == reader->graph->inputs->len)
            return flag_error(error,
                              "%s has more shapes than the model's %u inputs\n"
                              "  hint: give one for each, in order",
                              reader->flag, i);
        if (!read_shape(reader, graph_input(reader->graph, i), shapes[i], error))
            return false;
    }
    return true;
}

/* The first semicolon that is not part of an input's name, or else the end of the text. */
static char *end_of_entry(const Graph *graph, char *entry)
{
    size_t longest = 0;
    for (guint i = 0; i < graph->inputs->len; i++) {
        const char *name = graph_input(graph, i)->name;
        if (g_str_has_prefix(entry, name) && entry[strlen(name)] == ':')
            longest = MAX(longest, strlen(name));
    }
    return entry + longest + strcspn(entry + longest, ";");
}

/* "x:1,3;y:4" */
static bool read_by_name(const ShapeReader *reader, const char *text, GError **error)
{
    g_autofree char *entries = g_strconcat(text, ";", NULL);
    for (char *entry = entries, *end; *g_strchug(entry); entry = end + 1) {
        end = end_of_entry(reader->graph, entry);
        *end = '\0';
        if (*entry && !read_entry(reader, entry, error))
            return false;
    }
    return true;
}

static bool apply_text(ShapeReader reader, const char *text, GError **error)
{
    if (!text)
        return true;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) statements = g_array_new(FALSE, FALSE, sizeof(Statement));
    reader.seen = seen;
    reader.statements = statements;
    bool is_by_position = text[0] == '[' && !strchr(text, ':');
    if (!(is_by_position ? read_by_position : read_by_name)(&reader, text, error))
        return false;
    apply_statements(reader.graph, statements);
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

bool apply_input_shapes(Graph *graph, const ShapeOptions *options, GArray *open, GError **error)
{
    ShapeReader shapes = { graph, "--input_shape", 0, options->warnings, .open = open },
                ranges = { graph, "--input_shape_range", 1, options->warnings, .open = NULL };
    if (!apply_text(shapes, options->shapes, error) || !apply_text(ranges, options->ranges, error))
        return false;
    for (guint i = 0; i < graph->inputs->len; i++) {
        if (!check_input(graph_input(graph, i), error))
            return false;
    }
    return true;
}
