/* Sizes that guards make equal get one spelling. Symbols d, e, f and g are run as 2, 3, 4 and 5. */
#include "test/support/graphs.h"
#include "test/support/passes.h"
#include "test/support/suite.h"

static bool unify_and_simplify(Graph *graph, GError **error)
{
    return unify_sizes(graph, error) && simplify(graph, error);
}

START_TEST(a_total_becomes_the_sum_of_its_parts)
{
    assert_pass(unify_and_simplify,
                "inputs: {old: {type: f32, shape: [d]}, new: {type: f32, shape: [e]},\n"
                "         mask: {type: f32, shape: [g]}}\n"
                "nodes:\n"
                "- {out: all, op: concat, in: [old, new], axis: 0}\n"
                "- {out: long, op: reshape, in: [all], shape: [g]}\n"
                "- {out: sum, op: add, in: [long, mask]}\n"
                "- {out: y, op: reduce, in: [sum], function: max, axes: [0]}\n"
                "outputs: [y]\n",
                "- {out: _1, op: reshape, in: [mask], shape: [d + e]}\n"
                "- {out: all, op: concat, in: [old, new], axis: 0}\n"
                "- {out: sum, op: add, in: [all, _1]}\n"
                "- {out: y, op: reduce, in: [sum], function: max, axes: [0]}\n");
}
END_TEST

START_TEST(a_cap_that_must_not_bite_goes)
{
    assert_pass(unify_and_simplify,
                "inputs: {x: {type: f32, shape: [e]}, table: {type: f32, shape: [9]}}\n"
                "nodes:\n"
                "- {out: rows, op: slice, in: [table], axis: 0, start: 0, size: 'min(e, 9)', "
                "step: 1}\n"
                "- {out: same, op: reshape, in: [rows], shape: [e]}\n"
                "- {out: y, op: add, in: [x, same]}\n"
                "outputs: [y]\n",
                "- {out: rows, op: slice, in: [table], axis: 0, start: 0, size: e, step: 1}\n"
                "- {out: y, op: add, in: [x, rows]}\n");
}
END_TEST

START_TEST(a_maximum_that_a_guard_decides_goes)
{
    assert_pass(unify_sizes,
                "inputs: {x: {type: f32, shape: [e]}}\n"
                "guards: ['min((e + 1)/2 - 1, 0)']\n"
                "nodes:\n"
                "- {out: tail, op: slice, in: [x], axis: 0, start: 'min(e, 1)', size: 'max(e - 1, "
                "0)', step: 1}\n"
                "- {out: y, op: reduce, in: [tail], function: add, axes: [0]}\n"
                "outputs: [y]\n",
                "- {out: tail, op: slice, in: [x], axis: 0, start: 1, size: e - 1, step: 1}\n"
                "- {out: y, op: reduce, in: [tail], function: add, axes: [0]}\n");
}
END_TEST

START_TEST(equal_products_say_nothing_of_their_factors)
{
    assert_pass_changes_nothing(unify_sizes,
                                "inputs: {x: {type: f32, shape: [d, e]}, z: {type: f32, shape: "
                                "[e2]}}\n"
                                "nodes: [{out: y, op: reshape, in: [x], shape: [d, e2]}]\n"
                                "outputs: [y]\n");
}
END_TEST

START_TEST(a_cache_stays_a_concat_of_its_input)
{
    g_autoptr(Graph) graph = parse_or_fail(
        "inputs: {new: {type: f32, shape: [d, 1]}, past: {type: f32, shape: [d2, e]}}\n"
        "nodes: [{out: y, op: concat, in: [past, new], axis: 1}]\n"
        "outputs: [y]\n");
    ck_assert(unify_and_simplify(graph, NULL));
    assert_nodes(graph, "- {out: y, op: concat, in: [past, new], axis: 1}\n");
}
END_TEST

START_TEST(guards_that_contradict_are_left_to_the_run)
{
    g_autoptr(Graph) graph = parse_or_fail("inputs: {x: {type: f32, shape: [n]}}\n"
                                           "nodes:\n"
                                           "- {out: a, op: reshape, in: [x], shape: [2]}\n"
                                           "- {out: b, op: reshape, in: [x], shape: [3]}\n"
                                           "outputs: [a, b]\n");
    ck_assert(unify_sizes(graph, NULL));
    ck_assert_uint_eq(graph->guards->len, 2);
    assert_nodes(graph, "- {out: a, op: reshape, in: [x], shape: [2]}\n"
                        "- {out: b, op: reshape, in: [x], shape: [3]}\n");
}
END_TEST

/* The reshape that is left does not wait for the measure, so neither may its guard. */
START_TEST(a_node_that_loses_a_measured_size_keeps_a_guard)
{
    static Pass *const passes[] = { simplify, unify_and_simplify };
    g_autoptr(Graph) graph =
        parse_or_fail("inputs: {x: {type: f32, shape: [n]}, count: {type: i64, shape: []}}\n"
                      "nodes:\n"
                      "- {out: seen, op: measure, in: [count], symbol: k}\n"
                      "- {out: a, op: reshape, in: [x], shape: [k]}\n"
                      "- {out: y, op: reshape, in: [a], shape: [2, 3]}\n"
                      "outputs: [y]\n");
    ck_assert(passes[_i](graph, NULL));
    bool is_guarded = false;
    for (guint i = 0; i < graph->guards->len; i++)
        is_guarded |= dim_equal(g_array_index(graph->guards, Guard, i).zero,
                                dim_sub(dim_symbol("n"), dim_of(6)));
    ck_assert(is_guarded);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_total_becomes_the_sum_of_its_parts);
    tcase_add_test(tests, a_cap_that_must_not_bite_goes);
    tcase_add_test(tests, a_maximum_that_a_guard_decides_goes);
    tcase_add_test(tests, equal_products_say_nothing_of_their_factors);
    tcase_add_test(tests, a_cache_stays_a_concat_of_its_input);
    tcase_add_test(tests, guards_that_contradict_are_left_to_the_run);
    tcase_add_loop_test(tests, a_node_that_loses_a_measured_size_keeps_a_guard, 0, 2);
}
