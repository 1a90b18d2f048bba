#include "atc/om2/command.h"

#include "frontend/files.h"

/* As with atc, "-" and "_" are alike in an option's name. */
static void respell(char *argument, const GOptionEntry *options)
{
    if (!g_str_has_prefix(argument, "--"))
        return;
    char *name = argument + 2;
    size_t length = strcspn(name, "=");
    g_autofree char *typed = g_strdelimit(g_strndup(name, length), "_", '-');
    for (; options->long_name; options++) {
        g_autofree char *known = g_strdelimit(g_strdup(options->long_name), "_", '-');
        if (g_str_equal(typed, known))
            memcpy(name, options->long_name, length);
    }
}

static void expand_paths(const GOptionEntry *options)
{
    for (; options->long_name; options++) {
        char **path = options->arg_data;
        if (options->arg != G_OPTION_ARG_FILENAME || !*path)
            continue;
        g_autofree char *written = *path;
        *path = expand_home(written);
    }
}

char *parse_command_line(char **arguments, const Usage *usage, GError **error)
{
    g_autofree char *name = g_strconcat("om2 ", arguments[0], NULL);
    g_set_prgname(name);

    g_auto(GStrv) operands = NULL;
    const GOptionEntry operand_entries[] = {
        { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &operands, NULL, "PACKAGE" },
        { 0 },
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(context, usage->summary);
    g_option_context_set_description(context, usage->details);
    g_option_context_add_main_entries(context, usage->options, NULL);
    g_option_context_add_main_entries(context, operand_entries, NULL);

    g_auto(GStrv) copy = g_strdupv(arguments);
    for (char **argument = copy; *argument; argument++)
        respell(*argument, usage->options);
    g_autoptr(GError) cause = NULL;
    if (g_option_context_parse_strv(context, &copy, &cause)) {
        expand_paths(usage->options);
        if (operands && !operands[1])
            return g_strdup(operands[0]);
        if (operands)
            g_set_error(&cause, COMPILE_ERROR, COMPILE_ERROR_OPTION,
                        "one package is expected, but \"%s\" follows it", operands[1]);
        else
            g_set_error(&cause, COMPILE_ERROR, COMPILE_ERROR_OPTION, "no package is given");
    }
    g_set_error(error, COMPILE_ERROR, COMPILE_ERROR_OPTION, "%s\n  hint: see %s --help",
                cause->message, name);
    return NULL;
}

char *printable(const char *text, bool keep_newlines)
{
    GString *result = g_string_new(NULL);
    for (const char *next = text ? text : ""; *next; next++) {
        if (g_ascii_iscntrl(*next) && !(keep_newlines && *next == '\n'))
            g_string_append_printf(result, "\\x%02x", *next);
        else
            g_string_append_c(result, *next);
    }
    return g_string_free(result, FALSE);
}
