#include "test/support/examples.h"

#include "graph/evaluate.h"
#include "graph/primitives.h"
#include "passes/lower.h"
#include "test/support/cases.h"
#include "test/support/graphs.h"

#include <check.h>

static Graph *parse_example(const Example *example)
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
    g_autofree char *nodes = *example->op == '-'
                                 ? g_strdup(example->op)
                                 : g_strdup_printf("- {name: it, in: [%s], out: [%s], op: %s}",
                                                   in->str, out->str, example->op);
    g_autofree char *text = g_strdup_printf("inputs: {%s}\n"
                                            "constants: {%s}\n"
                                            "nodes:\n%s\n"
                                            "outputs: [%s]\n",
                                            inputs->str, constants->str, nodes, out->str);
    return parse_or_fail(text);
}

Graph *lower_example(const Example *example, GError **error)
{
    g_autoptr(Graph) source = parse_example(example);
    return lower_operators(source, error);
}

static Tensor *parse_tensor(const char *tensor)
{
    g_autofree char *text = g_strdup_printf("constants: {y: %s}\noutputs: [y]\n", tensor);
    g_autoptr(Graph) graph = parse_or_fail(text);
    return tensor_ref(graph_output(graph, 0)->contents);
}

static char *declare_input(const Tensor *tensor, bool is_symbolic)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "input {type: %s, shape: [", om2_type_name(tensor->type));
    for (int axis = 0; axis < tensor->rank; axis++)
        g_string_append_printf(text, "%s%d, ", is_symbolic ? "n" : "",
                               is_symbolic ? axis : (int)tensor->sizes[axis]);
    return g_string_free(g_string_append(text, "]}"), false);
}

/* Like a package, falls back on the variant that assumes nothing. */
static GPtrArray *run_variants(Graph *source, const GPtrArray *inputs, GError **error)
{
    g_autoptr(Graph) graph = lower_operators(source, error);
    if (!graph || !graph_verify(graph, error))
        return NULL;
    bool is_last = source->broadcasts_either_way;
    GPtrArray *outputs =
        evaluate_graph(graph, (const Tensor **)inputs->pdata, is_last ? error : NULL);
    source->broadcasts_either_way = true;
    return outputs || is_last ? outputs : run_variants(source, inputs, error);
}

GPtrArray *run_example(const Example *example, Feeding feeding, GError **error)
{
    Example fed = *example;
    g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func((GDestroyNotify)tensor_unref);
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    int count = feeding == ALL_FED ? (int)G_N_ELEMENTS(fed.inputs) : feeding == FIRST_SYMBOLIC;
    for (int i = 0; i < count && fed.inputs[i]; i++) {
        if (*fed.inputs[i] == '~')
            continue;
        Tensor *tensor = parse_tensor(fed.inputs[i]);
        fed.inputs[i] = declare_input(tensor, feeding == FIRST_SYMBOLIC);
        g_ptr_array_add(inputs, tensor);
        g_ptr_array_add(texts, (char *)fed.inputs[i]);
    }

    g_autoptr(Graph) source = parse_example(&fed);
    return run_variants(source, inputs, error);
}

void assert_example(const Example *example, Feeding feeding)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) outputs = run_example(example, feeding, &error);
    ck_assert_msg(outputs, "%s: %s", example->op, error->message);
    for (guint i = 0; i < outputs->len; i++) {
        g_autoptr(Tensor) expected = parse_tensor(example->outputs[i]);
        g_autofree char *difference = tensor_difference(outputs->pdata[i], expected);
        ck_assert_msg(!difference, "%s: output %u: %s", example->op, i, difference);
    }
}
