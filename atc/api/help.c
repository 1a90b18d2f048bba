/* The tables of flags and operators as text, for a terminal and for docs/compiler.md. */
#include "atc/flag_table.h"
#include "graph/air_names.h"
#include "ops/manual.h"
#include "ops/operators.h"

enum { LINE_WIDTH = 100, FLAG_INDENT = 2, HELP_INDENT = 38 };

/* Continues the last line, and starts further ones at `indent`. */
static void append_wrapped(GString *text, const char *paragraph, int indent)
{
    g_auto(GStrv) words = g_strsplit(paragraph, " ", -1);
    for (char **word = words; *word; word++) {
        int column = (int)strlen(strrchr(text->str, '\n') + 1);
        if (column < indent)
            g_string_append_printf(text, "%*s", indent - column, "");
        else if (column + (int)strlen(*word) >= LINE_WIDTH || (word == words && column > 0))
            g_string_append_printf(text, "\n%*s", indent, "");
        else if (word != words)
            g_string_append_c(text, ' ');
        g_string_append(text, *word);
    }
    g_string_append_c(text, '\n');
}

static void append_names(GString *text, const FlagGroup *group, const char *quote, int indent)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (const Flag *flag = group->flags; flag->name; flag++)
        g_string_append_printf(names, "%s%s--%s%s", names->len ? " " : "", quote, flag->name,
                               quote);
    append_wrapped(text, names->str, indent);
}

static void append_plain_group(GString *text, const FlagGroup *group)
{
    g_string_append_printf(text, "\n%s:\n", group->title);
    if (group->effect == FLAG_TUNING) {
        append_names(text, group, "", FLAG_INDENT);
        return;
    }
    for (const Flag *flag = group->flags; flag->name; flag++) {
        g_string_append_printf(text, "%*s--%s=%s", FLAG_INDENT, "", flag->name, flag->argument);
        append_wrapped(text, flag->help, HELP_INDENT);
    }
}

static void append_markdown_group(GString *text, const FlagGroup *group)
{
    g_string_append_printf(text, "\n### %s\n\n", group->title);
    if (group->effect == FLAG_TUNING) {
        append_names(text, group, "`", 0);
        return;
    }
    g_string_append(text, "| Flag | Meaning |\n|---|---|\n");
    for (const Flag *flag = group->flags; flag->name; flag++) {
        g_autoptr(GString) row = g_string_new(NULL);
        g_string_printf(row, "`--%s=%s`\t%s", flag->name, flag->argument, flag->help);
        g_string_replace(row, "|", "\\|", 0);
        g_string_replace(row, "~", "\\~", 0);
        g_string_replace(row, "\t", " | ", 0);
        g_string_append_printf(text, "| %s |\n", row->str);
    }
}

char *atc_describe_options(bool as_markdown)
{
    GString *text = g_string_new(NULL);
    for (const FlagGroup *group = flag_groups; group->title; group++)
        (as_markdown ? append_markdown_group : append_plain_group)(text, group);
    return g_string_free(text, FALSE);
}

static void append_operators(GString *text, const char *domain)
{
    g_autoptr(GPtrArray) operators = operator_list(domain);
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < operators->len; i++)
        g_string_append_printf(names, "%s%s", i ? " " : "",
                               ((const OpDef *)operators->pdata[i])->name);
    append_wrapped(text, names->str, FLAG_INDENT);
}

char *atc_describe_operators(bool as_markdown)
{
    if (as_markdown)
        return operator_manual();
    GString *text = g_string_new(NULL);
    for (const Domain *domain = operator_domains; domain->name; domain++) {
        g_string_append(text, text->len ? "\n" : "");
        if (g_str_equal(domain->name, AIR_DOMAIN))
            g_string_append(text, "AIR:\n");
        else
            g_string_append_printf(text, "%s, to opset %d:\n",
                                   *domain->name ? domain->name : "ONNX", domain->newest_opset);
        append_operators(text, domain->name);
    }
    return g_string_free(text, FALSE);
}
