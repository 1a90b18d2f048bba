#include "atc/runner/input_shapes.h"

#include "atc/runner/input_paths.h"
#include "graph/error.h"
#include "package/dense.h"
#include "package/shape_text.h"
#include "package/text.h"

/* For an open dimension other than the first, which is usually the batch and gets 1. Networks for
 * pictures halve their sizes five times. */
enum { SMALL_SIZE = 32 };

static bool parse_sizes(const char *text, const Om2Port *port, int64_t *shape)
{
    g_auto(GStrv) sizes = g_strsplit(text, ",", -1);
    int axis = 0;
    for (char **size = sizes; *size; size++, axis++) {
        if (!*g_strstrip(*size) && !size[1])
            break;
        if (axis == port->rank ||
            !g_ascii_string_to_signed(*size, 10, 0, G_MAXINT64, &shape[axis], NULL) ||
            (port->shape[axis] != OM2_OPEN && port->shape[axis] != shape[axis]))
            return false;
    }
    return axis == port->rank;
}

static bool parse_entry(const Om2Model *model, const char *entry, Om2Tensor *inputs, bool *seen,
                        GError **error)
{
    /* The last colon, because names from TensorFlow end in ":0". */
    const char *colon = strrchr(entry, ':');
    g_autofree char *typed = g_strndup(entry, colon ? (size_t)(colon - entry) : 0);
    g_autofree char *name = package_text(g_strstrip(typed));
    for (size_t i = 0; colon && i < om2_input_count(model); i++) {
        const Om2Port *port = om2_input(model, i);
        if (!g_str_equal(name, port->name))
            continue;
        if (seen[i])
            return compile_error(error, COMPILE_ERROR_OPTION,
                                 "--input_shape: input \"%s\" is given twice\n  hint: keep one",
                                 name);
        seen[i] = true;
        return parse_sizes(colon + 1, port, inputs[i].shape) ||
               compile_error(error, COMPILE_ERROR_OPTION,
                             "--input_shape: \"%s\" does not fit input \"%s\", which is %s\n"
                             "  hint: give a whole number for each of its %d dimensions",
                             colon + 1, name, port_text(port).text, port->rank);
    }
    g_autofree char *names = describe_inputs(model);
    return compile_error(error, COMPILE_ERROR_OPTION,
                         "--input_shape: \"%s\" names no input\n  hint: write NAME:SIZES; %s",
                         entry, names);
}

bool parse_input_shapes(const Om2Model *model, const char *text, Om2Tensor *inputs, GError **error)
{
    g_auto(GStrv) entries = g_strsplit(text ? text : "", ";", -1);
    g_autofree bool *seen = g_new0(bool, om2_input_count(model));
    for (char **entry = entries; *entry; entry++) {
        if (*g_strstrip(*entry) && !parse_entry(model, *entry, inputs, seen, error))
            return false;
    }
    return true;
}

static void settle_symbol(const Om2Model *model, int symbol, int64_t size, Om2Tensor *inputs)
{
    for (size_t i = 0; i < om2_input_count(model); i++) {
        for (int axis = 0; axis < inputs[i].rank; axis++) {
            if (inputs[i].shape[axis] == OM2_OPEN &&
                om2_input(model, i)->open[axis].symbol == symbol)
                inputs[i].shape[axis] = size;
        }
    }
}

void share_input_sizes(const Om2Model *model, Om2Tensor *inputs)
{
    for (size_t i = 0; i < om2_input_count(model); i++) {
        const Om2Port *port = om2_input(model, i);
        for (int axis = 0; port->kind == OM2_KIND_TENSOR && axis < port->rank; axis++) {
            if (port->shape[axis] == OM2_OPEN && inputs[i].shape[axis] != OM2_OPEN)
                settle_symbol(model, port->open[axis].symbol, inputs[i].shape[axis], inputs);
        }
    }
}

static bool agrees_with_gear(const Om2Model *model, size_t gear, const Om2Tensor *inputs)
{
    for (size_t i = 0; i < om2_input_count(model); i++) {
        for (int axis = 0; axis < inputs[i].rank; axis++) {
            int64_t size = inputs[i].shape[axis];
            if (size != OM2_OPEN && size != om2_gear_shape(model, gear, i)[axis])
                return false;
        }
    }
    return true;
}

/* A cache starts empty, as at a decoder's first step; its mask then matches the new tokens. */
static int64_t small_size(const Om2Model *model, size_t input, int axis)
{
    int64_t size = axis == 0 ? 1 : SMALL_SIZE;
    for (size_t i = 0; i < om2_cache_count(model); i++) {
        if (om2_cache(model, i)->input == input && om2_cache(model, i)->axis == axis)
            size = 0;
    }
    const Om2Dimension *open = &om2_input(model, input)->open[axis];
    return CLAMP(size, open->low, open->high);
}

bool choose_input_sizes(const Om2Model *model, Om2Tensor *inputs)
{
    size_t gear = 0;
    while (gear < om2_gear_count(model) && !agrees_with_gear(model, gear, inputs))
        gear++;
    bool chose = false;
    for (size_t i = 0; i < om2_input_count(model); i++) {
        const int64_t *geared = om2_gear_shape(model, gear, i);
        for (int axis = 0; axis < inputs[i].rank; axis++) {
            if (inputs[i].shape[axis] != OM2_OPEN)
                continue;
            settle_symbol(model, om2_input(model, i)->open[axis].symbol,
                          geared ? geared[axis] : small_size(model, i, axis), inputs);
            chose = true;
        }
    }
    return chose;
}

char *input_shapes_text(const Om2Model *model, const Om2Tensor *inputs)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < om2_input_count(model); i++) {
        const Om2Port *port = om2_input(model, i);
        if (!port_is_open(port) || inputs[i].kind != OM2_KIND_TENSOR)
            continue;
        g_string_append_printf(text, "%s%s:", text->len ? ";" : "", port->name);
        for (int axis = 0; axis < port->rank; axis++)
            g_string_append_printf(text, "%s%" G_GINT64_FORMAT, axis ? "," : "",
                                   inputs[i].shape[axis]);
    }
    return g_string_free(text, FALSE);
}
