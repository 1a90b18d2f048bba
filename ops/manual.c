#include "ops/manual.h"

#include "graph/air_names.h"
#include "ops/operators.h"
#include "ops/signature.h"

#include <inttypes.h>

static void append_types(GString *text, TypeSet types)
{
    static const struct {
        const char *name;
        TypeSet types;
    } groups[] = { { "any", ALL_TYPES },     { "numbers", NUMBERS }, { "floats", FLOATS },
                   { "integers", INTEGERS }, { "signed", SIGNED },   { "unsigned", UNSIGNED },
                   { "small", SMALL_TYPES } };
    for (size_t i = 0; i < G_N_ELEMENTS(groups); i++) {
        if ((types & groups[i].types) != groups[i].types)
            continue;
        types &= ~groups[i].types;
        g_string_append_printf(text, "%s%s", groups[i].name, types ? ", " : "");
    }
    g_string_append(text, type_set_text(types));
}

static void append_parameters(GString *text, const char *words)
{
    Signature signature = signature_parse(words);
    g_string_append(text, " | ");
    for (int i = 0; i < signature.count; i++) {
        const Parameter *it = &signature.items[i];
        g_string_append_printf(text, "%s`%s%s%s`", i ? ", " : "", it->name, it->optional ? "?" : "",
                               it->variadic ? "*" : "");
        if (it->opsets.high < INT64_MAX)
            g_string_append_printf(text, " (%" PRId64 "-%" PRId64 ")", MAX(it->opsets.low, 1),
                                   it->opsets.high);
        else if (it->opsets.low > 0)
            g_string_append_printf(text, " (%" PRId64 "+)", it->opsets.low);
    }
}

/* Those of the first input, after any options that come before the data, as a loop's do. */
static TypeSet data_types(const OpDef *def)
{
    Signature inputs = signature_parse(def->inputs);
    int first = 0;
    while (first + 1 < inputs.count && inputs.items[first].optional)
        first++;
    return inputs.items[first].types ? inputs.items[first].types : def->types;
}

char *operator_manual(void)
{
    GString *text = g_string_new(NULL);
    for (const Domain *domain = operator_domains; domain->name; domain++) {
        if (g_str_equal(domain->name, AIR_DOMAIN))
            continue;
        g_string_append_printf(text,
                               "\n## %s, to opset %d\n\n"
                               "| Operator | Since | Types | Inputs | Outputs | Attributes |\n"
                               "|---|---|---|---|---|---|\n",
                               *domain->name ? domain->name : "ai.onnx", domain->newest_opset);
        g_autoptr(GPtrArray) operators = operator_list(domain->name);
        for (guint i = 0; i < operators->len; i++) {
            const OpDef *def = operators->pdata[i];
            g_string_append_printf(text, "| %s | %d | ", def->name, def->since);
            append_types(text, data_types(def));
            append_parameters(text, def->inputs);
            append_parameters(text, def->outputs ? def->outputs : "Y");
            append_parameters(text, def->attrs);
            g_string_append(text, " |\n");
        }
    }
    return g_string_free(text, false);
}
