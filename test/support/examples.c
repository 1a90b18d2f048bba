#include "test/support/examples.h"

#include "graph/evaluate.h"
#include "graph/primitives.h"
#include "passes/lower.h"
#include "test/support/cases.h"
#include "test/support/graphs.h"

#include <check.h>

Graph *lower_example(const Example *example, GError **error)
{
    g_autoptr(GString) inputs = g_string_new(NULL), constants = g_string_new(NULL);
    g_autoptr(GString) in = g_string_new(NULL), out = g_string_new("y0");
    for (int i = 0; i < (int)G_N_ELEMENTS(example->inputs) && example->inputs[i]; i++) {
        const char *text = example->inputs[i];
        g_string_append_printf(in, "%c , ", *text == '~' ? '~' : 'a' + i);
        if (g_str_has_prefix(text, "input "))
            g_string_append_printf(inputs, "%c: %s, ", 'a' + i, text + strlen("input "));
        else if (*text != '~')
            g_string_append_printf(constants, "%c: %s, ", 'a' + i, text);
    }
    for (int i = 1; i < (int)G_N_ELEMENTS(example->outputs) && example->outputs[i]; i++)
        g_string_append_printf(out, ", y%d", i);
    g_autofree char *text =
        g_strdup_printf("inputs: {%s}\n"
                        "constants: {%s}\n"
                        "nodes: [{name: it, in: [%s], out: [%s], op: %s}]\n"
                        "outputs: [%s]\n",
                        inputs->str, constants->str, in->str, out->str, example->op, out->str);
    g_autoptr(Graph) source = parse_or_fail(text);
    return lower_operators(source, error);
}

void assert_example(const Example *example)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Graph) graph = lower_example(example, &error);
    ck_assert_msg(graph && graph_verify(graph, &error), "%s: %s", example->op, error->message);
    g_autoptr(GPtrArray) outputs = evaluate_graph(graph, NULL, &error);
    ck_assert_msg(outputs, "%s: %s", example->op, error->message);
    for (guint i = 0; i < outputs->len; i++) {
        g_autofree char *text =
            g_strdup_printf("constants: {y: %s}\noutputs: [y]\n", example->outputs[i]);
        g_autoptr(Graph) expected = parse_or_fail(text);
        g_autofree char *difference =
            tensor_difference(outputs->pdata[i], graph_output(expected, 0)->contents);
        ck_assert_msg(!difference, "%s: output %u: %s", example->op, i, difference);
    }
}
