#include "atc/runner/input_paths.h"

#include "frontend/files.h"
#include "package/text.h"

/* A value split into the input that it names and its file. */
typedef struct Named {
    size_t index;
    const char *path; /* NULL if it names none */
} Named;

static bool exists(const char *path)
{
    g_autofree char *expanded = expand_home(path);
    return g_file_test(expanded, G_FILE_TEST_EXISTS);
}

/* Names and paths may both hold "=", so each one is tried. The longest name wins, unless only a
 * shorter one leaves a file that exists. */
static Named split_value(const Om2Model *model, const char *value)
{
    Named best = { 0 };
    for (const char *sign = strchr(value, '='); sign; sign = strchr(sign + 1, '=')) {
        g_autofree char *typed = g_strndup(value, (size_t)(sign - value));
        g_autofree char *name = package_text(typed);
        for (size_t i = 0; i < om2_input_count(model); i++) {
            if (g_str_equal(name, om2_input(model, i)->name) &&
                (!best.path || exists(sign + 1) || !exists(best.path)))
                best = (Named){ i, sign + 1 };
        }
    }
    return best.path && !exists(best.path) && exists(value) ? (Named){ 0 } : best;
}

char *describe_inputs(const Om2Model *model)
{
    size_t count = om2_input_count(model);
    GString *text = g_string_new(count ? "the model's inputs are" : "the model has no inputs");
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(text, "%s \"%s\"", i ? "," : "", om2_input(model, i)->name);
    return g_string_free(text, FALSE);
}

static bool refuse(const Om2Model *model, const char *value, const char *cause, GError **error)
{
    g_autofree char *inputs = describe_inputs(model);
    return compile_error(error, COMPILE_ERROR_OPTION, "--input=%s: %s\n  hint: %s", value, cause,
                         inputs);
}

bool match_input_paths(const Om2Model *model, char **values, const char **paths, GError **error)
{
    g_autoptr(GPtrArray) unnamed = g_ptr_array_new();
    for (char **value = values; value && *value; value++) {
        Named named = split_value(model, *value);
        if (named.path && paths[named.index])
            return refuse(model, *value, "that input already has a file", error);
        if (named.path)
            paths[named.index] = named.path;
        else if (strchr(*value, '=') && !exists(*value))
            return refuse(model, *value, "no input and no file has that name", error);
        else
            g_ptr_array_add(unnamed, *value);
    }

    size_t next = 0;
    for (guint i = 0; i < unnamed->len; i++) {
        while (next < om2_input_count(model) && paths[next])
            next++;
        if (next == om2_input_count(model))
            return refuse(model, unnamed->pdata[i], "there are more files than inputs", error);
        paths[next] = unnamed->pdata[i];
    }
    return true;
}
