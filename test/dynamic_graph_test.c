/* Symbols that nodes define: building, sorting, verifying and evaluating. */
#include "frontend/yaml.h"
#include "graph/evaluate.h"
#include "graph/primitives.h"
#include "test/support/graphs.h"
#include "test/support/passes.h"
#include "test/support/suite.h"
#include "test/support/tensors.h"

#define INPUTS "inputs: {x: {type: f32, shape: [n]}, k: {type: i64, shape: []}}\n"
#define POSITIVE \
    "- {out: zero, op: constant, value: {data: 0}}\n- {out: go, op: less, in: [zero, k]}\n"
#define TAKES_X "inputs: {a: {type: f32, shape: [n]}}, "
#define MEASURE "- {out: seen, op: measure, in: [k], symbol: m}\n"
#define HEAD "- {out: y, op: slice, in: [x], axis: 0, start: 0, size: m, step: 1}\n"

static const char head[] = "symbols: {m: [0, 4]}\n" INPUTS "nodes:\n" HEAD MEASURE "outputs: [y]\n";

static const char choice[] = INPUTS
    "nodes:\n" POSITIVE "- {out: y, op: if, in: [go, x], symbol: c,\n"
    "   then: {" TAKES_X "nodes: [{out: b, op: reshape, in: [a], shape: [2]}], outputs: [b]},\n"
    "   else: {" TAKES_X "nodes: [{out: b, op: concat, in: [a, a], axis: 0}], outputs: [b]}}\n"
    "outputs: [y]\n";

/* Doubles its state in each of k turns, and stacks `stacked`. */
#define LOOP(stacked, output)                                                         \
    INPUTS "nodes:\n" POSITIVE "- out: [grown, left, stack]\n"                        \
           "  op: while\n"                                                            \
           "  in: [go, x, k]\n"                                                       \
           "  symbol: turns\n"                                                        \
           "  carried: 2\n"                                                           \
           "  body:\n"                                                                \
           "    inputs: {a: {type: f32, shape: [size]}, i: {type: i64, shape: []}}\n" \
           "    constants: {one: 1}\n"                                                \
           "    nodes:\n"                                                             \
           "    - {out: more, op: less, in: [one, i]}\n"                              \
           "    - {out: twice, op: concat, in: [a, a], axis: 0}\n"                    \
           "    - {out: fewer, op: sub, in: [i, one]}\n"                              \
           "    - {out: sum, op: reduce, in: [a], function: add, axes: [0]}\n"        \
           "    outputs: [more, twice, fewer, " stacked "]\n"                         \
           "outputs: [" output "]\n"

/* x is 1, 2, ..., n. A result that does not start with its type is a part of an error. */
static const struct {
    const char *graph;
    int64_t n, k;
    const char *result;
} runs[] = {
    { head, 3, 2, "f32[2] 1 2" },
    { head, 3, 0, "f32[0]" },
    { head, 3, 4, "the slice must lie within its axis" },
    { head, 9, 5, "is 5, which is out of range" },
    { choice, 2, 1, "f32[2] 1 2" },
    { choice, 3, 0, "f32[6] 1 2 3 1 2 3" },
    { choice, 3, 1, "a reshape must keep the number of elements" },
    { LOOP("sum", "grown"), 2, 2, "f32[8] 1 2 1 2 1 2 1 2" },
    { LOOP("sum", "grown"), 2, 0, "f32[2] 1 2" },
    { LOOP("sum", "stack"), 2, 3, "f32[3,1] 3 6 12" },
    { LOOP("sum", "stack"), 2, 0, "f32[0,1]" },
    { LOOP("a", "stack"), 2, 1, "f32[1,2] 1 2" },
    { LOOP("a", "stack"), 2, 0, "f32[0,0]" },
    { LOOP("a", "stack"), 2, 2, "cannot stack [4] on [2]" },
};

START_TEST(the_evaluator_binds_symbols_and_checks_guards)
{
    g_autoptr(Graph) graph = parse_or_fail(runs[_i].graph);
    ck_assert(graph_verify(graph, NULL));
    g_autoptr(Tensor) x = tensor_new(OM2_F32, 1, &runs[_i].n, NULL);
    g_autoptr(Tensor) k = tensor_new(OM2_I64, 0, NULL, NULL);
    for (int64_t i = 0; i < runs[_i].n; i++)
        tensor_set_int(x, i, i + 1);
    tensor_set_int(k, 0, runs[_i].k);

    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) results = evaluate_graph(graph, (const Tensor *[]){ x, k }, &error);
    if (results)
        assert_constant(graph_add_constant(graph, "y", results->pdata[0]), runs[_i].result);
    else
        ck_assert_msg(strstr(error->message, runs[_i].result), "%s", error->message);
}
END_TEST

START_TEST(a_definer_comes_before_what_mentions_its_symbol)
{
    g_autoptr(Graph) graph = parse_or_fail(head);
    assert_nodes(graph, MEASURE HEAD);
}
END_TEST

START_TEST(a_loop_stays_only_while_a_result_or_a_symbol_is_needed)
{
    g_autoptr(Graph) unused = parse_or_fail(LOOP("sum", "x"));
    ck_assert_uint_eq(unused->nodes->len, 0);

    g_autoptr(Graph) graph = parse_or_fail(LOOP("sum", "stack"));
    graph->outputs->pdata[0] = ir_iota(&(Builder){ .graph = graph }, dim_symbol("turns"));
    ck_assert(graph_sort(graph, NULL) && simplify(graph, NULL) && graph_verify(graph, NULL));
    ck_assert_int_eq(graph_node(graph, graph->nodes->len - 2)->op, IR_WHILE);
}
END_TEST

START_TEST(equal_definers_are_not_merged_away)
{
    assert_pass_changes_nothing(merge_duplicates,
                                "symbols: {m: [-9, 9], other: [-9, 9]}\n" INPUTS "nodes:\n" MEASURE
                                "- {out: again, op: measure, in: [k], symbol: other}\n"
                                "- {out: y, op: dims, values: [m, other]}\n"
                                "outputs: [y]\n");
}
END_TEST

static const char *const misuses[][2] = {
    { INPUTS "nodes:\n" HEAD "outputs: [y]\n", "nothing before it defines the symbol m" },
    { INPUTS "outputs: [x]\nguards: [m - n]\n", "nothing before it defines the symbol m" },
    { INPUTS "nodes:\n" MEASURE "- {out: y, op: measure, in: [k], symbol: m}\noutputs: [y]\n",
      "the symbol m is also defined elsewhere" },
    { INPUTS "nodes: [{out: y, op: measure, in: [k], symbol: n}]\noutputs: [y]\n",
      "a cycle|the symbol n is also defined elsewhere" },
    { LOOP("sum", "stack") "guards: [size - 1]\n", "nothing before it defines the symbol size" },
    { INPUTS "nodes: [{out: y, op: measure, in: [x], symbol: m}]\noutputs: [y]\n",
      "must have type i64" },
    { INPUTS "nodes: [{out: y, op: measure, in: [k], symbol: 2*m}]\noutputs: [y]\n",
      "its symbol is 2\\*m" },
    { INPUTS "nodes:\n" POSITIVE "- {out: y, op: if, in: [go, x], symbol: c,\n"
             "   then: {" TAKES_X "outputs: [a]},\n"
             "   else: {" TAKES_X "constants: {b: 1.5}, outputs: [b]}}\n"
             "outputs: [y]\n",
      "output 0 is f32\\[n\\] in one branch and f32\\[\\] in the other" },
};

START_TEST(a_misused_symbol_or_body_is_refused)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Graph) graph = yaml_parse(misuses[_i][0], &error);
    ck_assert(!graph || !graph_verify(graph, &error));
    ck_assert_msg(g_regex_match_simple(misuses[_i][1], error->message, 0, 0) &&
                      strstr(error->message, "\n  hint: "),
                  "%s", error->message);
}
END_TEST

START_TEST(sizes_that_meet_are_assumed_equal_or_else_broadcast_either_way)
{
    g_autoptr(Graph) graph = graph_new("test");
    graph->broadcasts_either_way = _i;
    Builder b = { .graph = graph };
    Shape shapes[] = { shape_from("n"), shape_from("m") };
    Value *x = graph_add_input(graph, "x", OM2_F32, &shapes[0]);
    graph_add_output(graph, "y", ir_add(&b, x, graph_add_input(graph, "z", OM2_F32, &shapes[1])));
    ck_assert(builder_finish(&b, NULL) && graph_sort(graph, NULL));
    ck_assert(unify_sizes(graph, NULL) && simplify(graph, NULL));
    ck_assert_int_eq(g_array_index(graph->guards, Guard, 0).is_assumption, !_i);

    for (int64_t n = 0; n < 4; n++) {
        for (int64_t m = 0; m < 4; m++) {
            g_autoptr(Tensor) first = tensor_new(OM2_F32, 1, &n, NULL);
            g_autoptr(Tensor) second = tensor_new(OM2_F32, 1, &m, NULL);
            memset(first->data, 0, n * sizeof(float));
            memset(second->data, 0, m * sizeof(float));
            g_autoptr(GPtrArray) y =
                evaluate_graph(graph, (const Tensor *[]){ first, second }, NULL);
            ck_assert_int_eq(y != NULL, n == m || (_i && (n == 1 || m == 1)));
            ck_assert(!y || tensor_elements(y->pdata[0]) == (n == 1 ? m : n));
        }
    }
}
END_TEST

START_TEST(a_guard_that_could_overtake_an_assumption_is_one_too)
{
    g_autoptr(Graph) graph = parse_or_fail(INPUTS "nodes:\n" MEASURE "outputs: [x]\n");
    Builder b = { .graph = graph };
    Value *sum =
        ir_add(&b, graph_input(graph, 0), ir_cast(&b, ir_iota(&b, dim_symbol("m")), OM2_F32));
    ir_reshape(&b, sum, &(Shape){ 1, { dim_of(4) } });
    ck_assert_uint_eq(graph->guards->len, 2);
    ck_assert(g_array_index(graph->guards, Guard, 1).is_assumption);
}
END_TEST

START_TEST(suppression_keeps_the_best_of_boxes_that_overlap)
{
    g_autoptr(Graph) graph = graph_new("test");
    Builder builder = { .graph = graph }, *b = &builder;
    Value *boxes = constant_from(b, OM2_F32, "1,3,4", "0 0 2 2 2 2 0 0.25 5 5 6 6");
    Value *scores = constant_from(b, OM2_F32, "1,3,3", "3 2 2 -3 -2 -0.5 1 1 1");
    Value *eligible = constant_from(b, OM2_BOOL, "1,3,3", "1 1 1 1 1 1 0 1 0");
    Value *half = ir_scalar(b, OM2_F32, 0.5);
    assert_constant(
        ir_suppress(b, boxes, scores, eligible, ir_int_scalar(b, OM2_I64, 9), half, false),
        "i64[1,3,3] 0 2 -1 2 1 -1 1 -1 -1");
    Value *best =
        ir_suppress(b, boxes, scores, eligible, ir_int_scalar(b, OM2_I64, 1), half, false);
    assert_constant(ir_slice(b, best, 2, dim_of(0), dim_of(1), 1), "i64[1,3,1] 0 2 1");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_evaluator_binds_symbols_and_checks_guards, 0,
                        G_N_ELEMENTS(runs));
    tcase_add_test(tests, a_definer_comes_before_what_mentions_its_symbol);
    tcase_add_test(tests, a_loop_stays_only_while_a_result_or_a_symbol_is_needed);
    tcase_add_test(tests, equal_definers_are_not_merged_away);
    tcase_add_loop_test(tests, a_misused_symbol_or_body_is_refused, 0, G_N_ELEMENTS(misuses));
    tcase_add_loop_test(tests, sizes_that_meet_are_assumed_equal_or_else_broadcast_either_way, 0,
                        2);
    tcase_add_test(tests, a_guard_that_could_overtake_an_assumption_is_one_too);
    tcase_add_test(tests, suppression_keeps_the_best_of_boxes_that_overlap);
}
