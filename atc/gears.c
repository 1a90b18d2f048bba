#include "atc/gears.h"

#include "atc/flags.h"

enum { MIN_GEARS = 2, MAX_GEARS = 100 };

static const OpenDimension *open_at(const GArray *open, guint position)
{
    return &g_array_index(open, OpenDimension, position);
}

/* Which of a gear's numbers goes in this dimension, or -1 if the flag needs it fixed. */
static int number_for(GearKind kind, const GArray *open, guint position)
{
    const OpenDimension *dimension = open_at(open, position);
    if (kind == GEARS_DIMS)
        return (int)position;
    if (kind == GEARS_BATCH)
        return dimension->axis == 0 ? 0 : -1;

    AxisSet axes = 0;
    for (guint i = 0; i < open->len; i++)
        axes |= open_at(open, i)->input == dimension->input ? AXIS_BIT(open_at(open, i)->axis) : 0;
    bool is_nchw = axes == (AXIS_BIT(2) | AXIS_BIT(3)),
         is_nhwc = axes == (AXIS_BIT(1) | AXIS_BIT(2));
    return dimension->input->shape.rank == 4 && (is_nchw || is_nhwc) ? dimension->axis - 1 - is_nchw
                                                                     : -1;
}

static bool check_open_dimensions(const GearOption *option, InputLayout layout, const GArray *open,
                                  GError **error)
{
    static const char *const rules[] = {
        [GEARS_BATCH] = "put -1 in an input's first dimension and nowhere else, as in "
                        "--input_shape=x:-1,3,224,224",
        [GEARS_IMAGE] = "put -1 in a picture's height and width, where --input_format has them, "
                        "and nowhere else, as in "
                        "--input_shape=x:1,3,-1,-1",
        [GEARS_DIMS] =
            "put -1 in each dimension that the gears fill in, as in --input_shape=x:-1,-1",
    };
    bool fit = open->len > 0;
    int channel_axis = layout == LAYOUT_NCHW ? 1 : layout == LAYOUT_NHWC ? 3 : -1;
    for (guint i = 0; i < open->len; i++)
        fit &= number_for(option->kind, open, i) >= 0 &&
               (option->kind != GEARS_IMAGE || open_at(open, i)->axis != channel_axis);
    return fit || flag_error(error, "--%s does not fit --input_shape\n  hint: %s", option->flag,
                             rules[option->kind]);
}

static GArray *parse_gear(const GearOption *option, const char *text, const GArray *open,
                          GError **error)
{
    g_auto(GStrv) numbers = split_list(text, ",");
    guint wanted = option->kind == GEARS_BATCH ? 1 : option->kind == GEARS_IMAGE ? 2 : open->len;
    g_autoptr(GArray) gear = g_array_new(FALSE, FALSE, sizeof(Dim));
    for (guint i = 0; i < open->len; i++) {
        gint64 size = 0;
        if (g_strv_length(numbers) != wanted ||
            !g_ascii_string_to_signed(numbers[number_for(option->kind, open, i)], 10, 1, G_MAXINT64,
                                      &size, NULL)) {
            g_set_error(
                error, COMPILE_ERROR, COMPILE_ERROR_OPTION,
                "--%s: \"%s\" is not a gear\n  hint: each gear is %u positive whole number%s",
                option->flag, escaped_name(text), wanted,
                wanted == 1 ? "" : "s, separated by commas");
            return NULL;
        }
        Dim dim = dim_of(size);
        g_array_append_val(gear, dim);
    }
    return g_steal_pointer(&gear);
}

static double gear_volume(const GArray *gear)
{
    double volume = 1;
    for (guint i = 0; i < gear->len; i++)
        volume *= (double)dim_value(g_array_index(gear, Dim, i));
    return volume;
}

static int largest_first(gconstpointer a, gconstpointer b)
{
    double x = gear_volume(*(GArray *const *)a), y = gear_volume(*(GArray *const *)b);
    return (x < y) - (x > y);
}

GPtrArray *parse_gears(const GearOption *option, InputLayout layout, const GArray *open,
                       GError **error)
{
    if (!check_open_dimensions(option, layout, open, error))
        return NULL;
    g_auto(GStrv) texts = split_list(option->text, option->kind == GEARS_BATCH ? "," : ";");
    g_autoptr(GPtrArray) gears = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) distinct = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (char **text = texts; *text; text++) {
        GArray *gear = parse_gear(option, *text, open, error);
        if (!gear)
            return NULL;
        g_ptr_array_add(gears, gear);
        g_hash_table_add(distinct, gear_name(gear));
    }
    if (gears->len < MIN_GEARS || gears->len > MAX_GEARS ||
        g_hash_table_size(distinct) != gears->len) {
        g_set_error(error, COMPILE_ERROR, COMPILE_ERROR_OPTION,
                    "--%s=%s needs %d to %d gears, all different\n  hint: for one shape, give it "
                    "in --input_shape",
                    option->flag, option->text, MIN_GEARS, MAX_GEARS);
        return NULL;
    }
    /* The first decides how the shared weights are laid out, and has the most to gain from that. */
    g_ptr_array_sort(gears, largest_first);
    return g_steal_pointer(&gears);
}

bool apply_gear(Graph *graph, const GArray *open, const GArray *gear, GError **error)
{
    for (guint i = 0; i < open->len; i++) {
        const OpenDimension *dimension = open_at(open, i);
        Dim current = dimension->input->shape.dims[dimension->axis],
            size = g_array_index(gear, Dim, i);
        if (!dim_is_static(current))
            replace_input_symbol(graph, current, size);
        else if (!dim_equal(current, size))
            return flag_error(error,
                              "a gear gives dimension %d of input \"%s\" another size than one "
                              "that the model names alike\n"
                              "  hint: give both the same size, or add --separate_dimensions",
                              dimension->axis, dimension->input->name);
    }
    for (guint i = 0; i < graph->inputs->len; i++) {
        if (!shape_is_static(&graph_input(graph, i)->shape))
            return flag_error(error,
                              "the gears leave a dimension of input \"%s\" open\n"
                              "  hint: give it a size or -1 in --input_shape",
                              graph_input(graph, i)->name);
    }
    return true;
}

char *gear_name(const GArray *gear)
{
    GString *name = g_string_new("gear");
    for (guint i = 0; i < gear->len; i++)
        g_string_append_printf(name, "%c%" G_GINT64_FORMAT, i ? ',' : ' ',
                               dim_value(g_array_index(gear, Dim, i)));
    return g_string_free(name, FALSE);
}
