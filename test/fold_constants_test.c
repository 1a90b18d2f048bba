/* Constant folding, and the merging of duplicates that follows it. */
#include "test/support/passes.h"
#include "test/support/suite.h"

START_TEST(small_results_become_constants)
{
    assert_pass(fold_constants,
                "inputs: {x: {type: f32, shape: [3]}}\n"
                "nodes:\n"
                "- {out: i, op: iota, shape: [3]}\n"
                "- {out: c, op: cast, in: [i], to: f32}\n"
                "- {out: y, op: add, in: [x, c]}\n"
                "outputs: [y]\n",
                "- {out: y, op: add, in: [x, c]}\n");
}
END_TEST

START_TEST(large_results_stay_recipes)
{
    assert_pass_changes_nothing(fold_constants, "nodes:\n"
                                                "- {out: i, op: iota, shape: [2000]}\n"
                                                "- {out: y, op: cast, in: [i], to: f32}\n"
                                                "outputs: [y]\n");
}
END_TEST

START_TEST(a_small_part_of_a_recipe_is_folded)
{
    assert_pass(fold_constants,
                "nodes:\n"
                "- {out: i, op: iota, shape: [2000]}\n"
                "- {out: y, op: reduce, in: [i], function: add, axes: [0]}\n"
                "outputs: [y]\n",
                "");
}
END_TEST

START_TEST(a_broadcast_is_never_materialised)
{
    assert_pass(fold_constants,
                "constants: {c: [[1.0, 2.0]]}\n"
                "nodes:\n"
                "- {out: wide, op: broadcast, in: [c], shape: [100, 2]}\n"
                "- {out: y, op: neg, in: [wide]}\n"
                "outputs: [y]\n",
                "- {out: y, op: broadcast, in: [_1], shape: [100, 2]}\n");
}
END_TEST

START_TEST(arithmetic_on_shapes_becomes_dims)
{
    assert_pass(fold_constants,
                "inputs: {x: {type: f32, shape: [n, 4]}}\n"
                "constants: {two: 2}\n"
                "nodes:\n"
                "- {out: shape, op: dims, values: [n, 4]}\n"
                "- {out: twice, op: mul, in: [shape, two]}\n"
                "- {out: y, op: reduce, in: [twice], function: add, axes: [0]}\n"
                "- {out: z, op: slice, in: [twice], axis: 0, start: 1, size: 1, step: 1}\n"
                "outputs: [y, z]\n",
                "- {out: y, op: dims, values: [2*n + 8]}\n");
}
END_TEST

START_TEST(a_fault_names_its_node)
{
    assert_pass_fails(fold_constants,
                      "constants: {a: [1, 2], b: [1, 0]}\n"
                      "nodes:\n"
                      "- {out: q, op: div, in: [a, b]}\n"
                      "outputs: [q]\n",
                      "node \"q\" (div): integer division by zero");
}
END_TEST

START_TEST(equal_nodes_and_constants_merge)
{
    assert_pass(merge_duplicates,
                "inputs: {x: {type: f32, shape: [2]}}\n"
                "constants: {a: [0.0, 2.0], b: [0.0, 2.0], c: [-0.0, 2.0]}\n"
                "nodes:\n"
                "- {out: p, op: mul, in: [x, a]}\n"
                "- {out: q, op: mul, in: [x, b]}\n"
                "- {out: r, op: mul, in: [x, c]}\n"
                "- {out: y, op: concat, in: [p, q, r], axis: 0}\n"
                "outputs: [y]\n",
                "- {out: p, op: mul, in: [x, a]}\n"
                "- {out: r, op: mul, in: [x, c]}\n"
                "- {out: y, op: concat, in: [p, p, r], axis: 0}\n");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, small_results_become_constants);
    tcase_add_test(tests, large_results_stay_recipes);
    tcase_add_test(tests, a_small_part_of_a_recipe_is_folded);
    tcase_add_test(tests, a_broadcast_is_never_materialised);
    tcase_add_test(tests, arithmetic_on_shapes_becomes_dims);
    tcase_add_test(tests, a_fault_names_its_node);
    tcase_add_test(tests, equal_nodes_and_constants_merge);
}
