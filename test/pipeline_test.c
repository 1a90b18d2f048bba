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
static char *work_of(const Graph *graph)
{
    GString *names = g_string_new(NULL);
    for (guint i = 0; i < graph->nodes->len; i++) {
        if (!graph_node(graph, i)->out[0]->is_constant)
            g_string_append_printf(names, "%s%s", names->len ? " " : "",
                                   primitive_name(graph_node(graph, i)));
    }
    return g_string_free(names, FALSE);
}

static void assert_work(const Graph *graph, const char *expected)
{
    g_autofree char *names = work_of(graph);
    ck_assert_str_eq(names, expected);
}

/* Their inputs with fixed and with open sizes, and the rest. */
static const char *const networks[][3] = {
    { "inputs: {x: {type: f32, shape: [2, 4, 6, 8]}, skip: {type: f32, shape: [2, 4, 6, 8]}}\n",
      "inputs: {x: {type: f32, shape: [n, 4, h, w]}, skip: {type: f32, shape: [-1, 4, -1, -1]}}\n",
      "constants:\n"
      "  w: {type: f32, shape: [4, 4, 3, 3], data: 0.5}\n"
      "  c: [0.5, 2.0, 3.0, 4.0]\n"
      "  pads: [0, 0, 1, 1, 0, 0, 1, 1]\n"
      "  tokens: [0, 0, -1]\n"
      "nodes:\n"
      "- {out: padded, op: Pad, in: [x, pads]}\n"
      "- {out: first, op: Conv, in: [padded, w]}\n"
      "- {out: normal, op: BatchNormalization, in: [first, c, c, c, c]}\n"
      "- {out: sum, op: Add, in: [skip, normal]}\n"
      "- {out: second, op: Conv, in: [sum, w], strides: [2, 2], pads: [1, 1, 1, 1]}\n"
      "- {out: flat, op: Reshape, in: [second, tokens]}\n"
      "- {out: y, op: Transpose, in: [flat], perm: [0, 2, 1]}\n"
      "outputs: [y]\n" },
    { "inputs: {x: {type: f32, shape: [2, 3, 8]}, past: {type: f32, shape: [2, 2, 4, 4]},\n"
      "         mask: {type: f32, shape: [2, 1, 1, 7]}}\n",
      "inputs: {x: {type: f32, shape: [b, n, 8]}, past: {type: f32, shape: [b, 2, p, 4]},\n"
      "         mask: {type: f32, shape: [-1, 1, 1, total]}}\n",
      "constants: {w: {type: f32, shape: [8, 8], data: 0.5}}\n"
      "nodes:\n"
      "- {out: leading, op: Shape, in: [x], end: 2}\n"
      "- {out: fixed, op: Constant, value_ints: [2, 4]}\n"
      "- {out: split, op: Concat, in: [leading, fixed], axis: 0}\n"
      "- {out: projected, op: MatMul, in: [x, w]}\n"
      "- {out: parts, op: Reshape, in: [projected, split]}\n"
      "- {out: q, op: Transpose, in: [parts], perm: [0, 2, 1, 3]}\n"
      "- {out: keys, op: Concat, in: [past, q], axis: 2}\n"
      "- {out: sizes, op: Shape, in: [q]}\n"
      "- {out: last, op: Constant, value_int: -1}\n"
      "- {out: depth, op: Gather, in: [sizes, last]}\n"
      "- {out: real, op: Cast, in: [depth], to: f32}\n"
      "- {out: root, op: Sqrt, in: [real]}\n"
      "- {out: turned, op: Transpose, in: [keys], perm: [0, 1, 3, 2]}\n"
      "- {out: scaled, op: Div, in: [turned, root]}\n"
      "- {out: scores, op: MatMul, in: [q, scaled]}\n"
      "- {out: masked, op: Add, in: [scores, mask]}\n"
      "- {out: shares, op: Softmax, in: [masked]}\n"
      "- {out: y, op: MatMul, in: [shares, keys]}\n"
      "outputs: [y, keys]\n" },
};

static Graph *optimised(const char *inputs, const char *rest)
{
    g_autofree char *text = g_strconcat(inputs, rest, NULL);
    g_autoptr(Graph) source = parse_or_fail(text);
    g_autoptr(GError) error = NULL;
    Graph *graph = run_passes(source, NULL, NULL, &error);
    ck_assert_msg(graph, "%s", error ? error->message : "");
    return graph;
}

/* Apart from the reshapes that give the inputs' sizes their common names. */
START_TEST(open_sizes_leave_the_same_work_as_fixed_ones)
{
    g_autoptr(Graph) fixed = optimised(networks[_i][0], networks[_i][2]);
    g_autoptr(Graph) open = optimised(networks[_i][1], networks[_i][2]);
    for (guint i = open->nodes->len; i-- > 0;) {
        const Node *node = graph_node(open, i);
        if (node->op == IR_RESHAPE && !node->in[0]->node)
            g_ptr_array_remove_index(open->nodes, i);
    }
    g_autofree char *expected = work_of(fixed);
    assert_work(open, expected);
}
END_TEST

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
    tcase_add_loop_test(tests, open_sizes_leave_the_same_work_as_fixed_ones, 0,
                        G_N_ELEMENTS(networks));
    tcase_add_test(tests, a_network_keeps_only_its_outer_transposes);
    tcase_add_test(tests, an_observer_sees_each_pass_and_can_stop_them);
    tcase_add_test(tests, the_body_of_a_recurrence_is_optimised_in_a_copy);
}
