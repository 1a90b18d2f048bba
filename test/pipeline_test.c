/* The passes in their order, from operators to optimised primitives. */
#include "passes/pipeline.h"
#include "test/support/graphs.h"
#include "test/support/suite.h"

#include "graph/primitives.h"

static const char *const convolutions =
    "inputs: {x: {type: f32, shape: [1, 2, 4, 4]}}\n"
    "constants:\n"
    "  w: {type: f32, shape: [2, 2, 1, 1], data: [1, 2, 3, 4]}\n"
    "  c: [0.5, 2.0]\n"
    "nodes:\n"
    "- {out: first, op: Conv, in: [x, w, c]}\n"
    "- {out: normal, op: BatchNormalization, in: [first, c, c, c, c]}\n"
    "- {out: active, op: Relu, in: [normal]}\n"
    "- {out: y, op: Conv, in: [active, w]}\n"
    "outputs: [y]\n";

/* The names of the nodes that are left to run. */
static void assert_work(const Graph *graph, const char *expected)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < graph->nodes->len; i++) {
        if (!graph_node(graph, i)->out[0]->is_constant)
            g_string_append_printf(names, "%s%s", names->len ? " " : "",
                                   primitive_name(graph_node(graph, i)));
    }
    ck_assert_str_eq(names->str, expected);
}

START_TEST(a_network_keeps_only_its_outer_transposes)
{
    g_autoptr(Graph) source = parse_or_fail(convolutions);
    g_autoptr(Graph) graph = run_passes(source, NULL, NULL, NULL);
    assert_work(graph, "transpose conv add max conv transpose");
    ck_assert_str_eq(graph_output(graph, 0)->name, "y");
    ck_assert_str_eq(graph_output(graph, 0)->node->in[0]->node->origin.op_type, "Conv");
}
END_TEST

static bool stop_at_simplify(const char *pass, const Graph *graph G_GNUC_UNUSED, void *seen,
                             GError **error)
{
    g_string_append_printf(seen, "%s ", pass);
    return strcmp(pass, "simplify") != 0 || compile_error(error, COMPILE_ERROR_FILE, "disk full");
}

START_TEST(an_observer_sees_each_pass_and_can_stop_them)
{
    g_autoptr(Graph) source = parse_or_fail(convolutions);
    g_autoptr(GString) seen = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(run_passes(source, stop_at_simplify, seen, &error));
    ck_assert_str_eq(seen->str, "lower unify_sizes fold_constants merge_duplicates simplify ");
    ck_assert_str_eq(error->message, "disk full");
}
END_TEST

START_TEST(the_body_of_a_recurrence_is_optimised_in_a_copy)
{
    g_autoptr(Graph) source =
        parse_or_fail("inputs: {h: {type: f32, shape: [2]}, xs: {type: f32, shape: [5, 2]}}\n"
                      "nodes:\n"
                      "- out: y\n"
                      "  op: recurrence\n"
                      "  in: [h, xs]\n"
                      "  states: 1\n"
                      "  sequences: 1\n"
                      "  body:\n"
                      "    inputs: {state: {type: f32, shape: [2]}, x: {type: f32, shape: [2]}}\n"
                      "    nodes:\n"
                      "    - {out: same, op: copy, in: [x]}\n"
                      "    - {out: next, op: add, in: [state, same]}\n"
                      "    outputs: [next]\n"
                      "outputs: [y]\n");
    g_autoptr(Graph) graph = run_passes(source, NULL, NULL, NULL);
    assert_work(graph_node(graph, 0)->params.recurrence.body, "add");
    assert_work(graph_node(source, 0)->params.recurrence.body, "copy add");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_network_keeps_only_its_outer_transposes);
    tcase_add_test(tests, an_observer_sees_each_pass_and_can_stop_them);
    tcase_add_test(tests, the_body_of_a_recurrence_is_optimised_in_a_copy);
}
