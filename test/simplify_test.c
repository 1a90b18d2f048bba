/* The identities of arithmetic, views and empty tensors. */
#include "test/support/passes.h"
#include "test/support/suite.h"

START_TEST(neutral_operands_go)
{
    assert_pass(simplify,
                "inputs: {x: {type: f32, shape: [4]}}\n"
                "constants: {one: 1.0, zero: 0.0, minus_zero: -0.0}\n"
                "nodes:\n"
                "- {out: a, op: mul, in: [one, x]}\n"
                "- {out: b, op: div, in: [a, one]}\n"
                "- {out: c, op: sub, in: [b, zero]}\n"
                "- {out: d, op: add, in: [c, minus_zero]}\n"
                "- {out: y, op: exp, in: [d]}\n"
                "outputs: [y]\n",
                "- {out: y, op: exp, in: [x]}\n");
}
END_TEST

START_TEST(identities_that_fail_for_special_values_are_not_used)
{
    assert_pass_changes_nothing(simplify, "inputs: {x: {type: f32, shape: [4]}}\n"
                                          "constants: {one: 1.0, zero: 0.0, minus_zero: -0.0}\n"
                                          "nodes:\n"
                                          "- {out: a, op: mul, in: [x, zero]}\n"
                                          "- {out: b, op: sub, in: [x, x]}\n"
                                          "- {out: c, op: equal, in: [x, x]}\n"
                                          "- {out: d, op: add, in: [x, zero]}\n"
                                          "- {out: e, op: sub, in: [x, minus_zero]}\n"
                                          "- {out: f, op: div, in: [one, x]}\n"
                                          "outputs: [a, b, c, d, e, f]\n");
}
END_TEST

START_TEST(small_powers_become_products)
{
    assert_pass(simplify,
                "inputs: {x: {type: f32, shape: [4]}}\n"
                "constants: {three: 3.0}\n"
                "nodes:\n"
                "- {out: y, op: pow, in: [x, three]}\n"
                "outputs: [y]\n",
                "- {out: _1, op: mul, in: [x, x]}\n"
                "- {out: y, op: mul, in: [_1, x]}\n");
}
END_TEST

START_TEST(a_half_power_keeps_its_special_values)
{
    assert_pass(simplify,
                "inputs: {x: {type: f32, shape: [1]}}\n"
                "constants: {half: 0.5, special: [-.inf, -0.0, -1.0]}\n"
                "nodes:\n"
                "- {out: all, op: concat, in: [x, special], axis: 0}\n"
                "- {out: y, op: pow, in: [all, half]}\n"
                "outputs: [y]\n",
                "- {out: all, op: concat, in: [x, special], axis: 0}\n"
                "- {out: _3, op: equal, in: [all, _1]}\n"
                "- {out: _4, op: sqrt, in: [all]}\n"
                "- {out: _5, op: abs, in: [_4]}\n"
                "- {out: y, op: where, in: [_3, _2, _5]}\n");
}
END_TEST

START_TEST(only_lossless_casts_are_skipped)
{
    assert_pass(simplify,
                "inputs: {x: {type: f16, shape: [4]}}\n"
                "nodes:\n"
                "- {out: wide, op: cast, in: [x], to: f64}\n"
                "- {out: y, op: cast, in: [wide], to: f32}\n"
                "outputs: [y]\n",
                "- {out: y, op: cast, in: [x], to: f32}\n");
}
END_TEST

START_TEST(casts_that_round_or_saturate_stay)
{
    assert_pass_changes_nothing(simplify,
                                "inputs: {x: {type: f32, shape: [4]}, i: {type: i16, shape: [4]}}\n"
                                "nodes:\n"
                                "- {out: narrow, op: cast, in: [x], to: f16}\n"
                                "- {out: y, op: cast, in: [narrow], to: f32}\n"
                                "- {out: real, op: cast, in: [i], to: f32}\n"
                                "- {out: z, op: cast, in: [real], to: u8}\n"
                                "outputs: [y, z]\n");
}
END_TEST

START_TEST(a_constant_condition_picks_its_branch)
{
    assert_pass(simplify,
                "inputs: {x: {type: f32, shape: [2, 3]}, z: {type: f32, shape: [1, 3]}}\n"
                "constants: {never: {type: bool, data: 0}}\n"
                "nodes:\n"
                "- {out: y, op: where, in: [never, x, z]}\n"
                "outputs: [y]\n",
                "- {out: y, op: broadcast, in: [z], shape: [2, 3]}\n");
}
END_TEST

START_TEST(a_negated_condition_swaps_the_branches)
{
    assert_pass(simplify,
                "inputs: {c: {type: bool, shape: [9]}, x: {type: f32, shape: [9]}, z: {type: f32, "
                "shape: []}}\n"
                "nodes:\n"
                "- {out: negated, op: not, in: [c]}\n"
                "- {out: y, op: where, in: [negated, x, z]}\n"
                "outputs: [y]\n",
                "- {out: y, op: where, in: [c, z, x]}\n");
}
END_TEST

START_TEST(broadcasts_move_down_until_they_are_implicit)
{
    assert_pass(simplify,
                "inputs: {x: {type: f32, shape: [1, 2, 3]}, z: {type: f32, shape: [1, 3]}}\n"
                "nodes:\n"
                "- {out: wide, op: broadcast, in: [z], shape: [2, 3]}\n"
                "- {out: e, op: exp, in: [wide]}\n"
                "- {out: r, op: reshape, in: [e], shape: [1, 2, 3]}\n"
                "- {out: y, op: add, in: [x, r]}\n"
                "outputs: [y]\n",
                "- {out: _1, op: exp, in: [z]}\n"
                "- {out: _2, op: reshape, in: [_1], shape: [1, 1, 3]}\n"
                "- {out: y, op: add, in: [x, _2]}\n");
}
END_TEST

START_TEST(adjacent_transposes_merge_in_order)
{
    assert_pass(simplify,
                "inputs: {x: {type: f32, shape: [2, 3, 4]}}\n"
                "nodes:\n"
                "- {out: t, op: transpose, in: [x], perm: [1, 0, 2]}\n"
                "- {out: y, op: transpose, in: [t], perm: [0, 2, 1]}\n"
                "outputs: [y]\n",
                "- {out: y, op: transpose, in: [x], perm: [1, 2, 0]}\n");
}
END_TEST

START_TEST(slices_see_through_slices_and_concats)
{
    assert_pass(simplify,
                "inputs: {x: {type: f32, shape: [3]}, z: {type: f32, shape: [9]}}\n"
                "nodes:\n"
                "- {out: c, op: concat, in: [x, z], axis: 0}\n"
                "- {out: s, op: slice, in: [c], axis: 0, start: 11, size: 6, step: -2}\n"
                "- {out: y, op: slice, in: [s], axis: 0, start: 1, size: 2, step: 3}\n"
                "outputs: [y]\n",
                "- {out: y, op: slice, in: [z], axis: 0, start: 6, size: 2, step: -6}\n");
}
END_TEST

START_TEST(concats_flatten_and_rejoin_slices)
{
    assert_pass(simplify,
                "inputs: {x: {type: f32, shape: [9]}, z: {type: f32, shape: [2]}, e: {type: f32, "
                "shape: [0]}}\n"
                "nodes:\n"
                "- {out: a, op: slice, in: [x], axis: 0, start: 1, size: 2, step: 1}\n"
                "- {out: b, op: slice, in: [x], axis: 0, start: 3, size: 4, step: 1}\n"
                "- {out: c, op: concat, in: [z, a], axis: 0}\n"
                "- {out: y, op: concat, in: [c, e, b, z], axis: 0}\n"
                "outputs: [y]\n",
                "- {out: _1, op: slice, in: [x], axis: 0, start: 1, size: 6, step: 1}\n"
                "- {out: y, op: concat, in: [z, _1, z], axis: 0}\n");
}
END_TEST

START_TEST(evenly_spaced_gathers_become_slices)
{
    assert_pass(simplify,
                "inputs: {x: {type: f32, shape: [2, 6]}}\n"
                "constants: {last: -1, even: [4, -4, 0], uneven: [0, 1, 3]}\n"
                "nodes:\n"
                "- {out: a, op: gather, in: [x, last], axis: 1}\n"
                "- {out: b, op: gather, in: [x, even], axis: 1}\n"
                "- {out: c, op: gather, in: [x, uneven], axis: 1}\n"
                "outputs: [a, b, c]\n",
                "- {out: _1, op: slice, in: [x], axis: 1, start: 5, size: 1, step: 1}\n"
                "- {out: a, op: reshape, in: [_1], shape: [2]}\n"
                "- {out: b, op: slice, in: [x], axis: 1, start: 4, size: 3, step: -2}\n"
                "- {out: c, op: gather, in: [x, uneven], axis: 1}\n");
}
END_TEST

START_TEST(a_gather_that_may_fault_stays)
{
    assert_pass_changes_nothing(simplify, "inputs: {x: {type: f32, shape: [n]}}\n"
                                          "constants: {first: 0}\n"
                                          "nodes:\n"
                                          "- {out: y, op: gather, in: [x, first], axis: 0}\n"
                                          "outputs: [y]\n");
}
END_TEST

START_TEST(a_gather_that_must_fault_is_refused)
{
    assert_pass_fails(simplify,
                      "inputs: {x: {type: f32, shape: [3]}}\n"
                      "constants: {beyond: 3}\n"
                      "nodes:\n"
                      "- {out: y, op: gather, in: [x, beyond], axis: 0}\n"
                      "outputs: [y]\n",
                      "node \"y\" (gather): index 3 is out of range");
}
END_TEST

START_TEST(work_on_one_element_or_none_goes)
{
    assert_pass(simplify,
                "inputs: {x: {type: f32, shape: [2000, 0]}, w: {type: f32, shape: [0, 1]}}\n"
                "nodes:\n"
                "- {out: e, op: exp, in: [x]}\n"
                "- {out: most, op: reduce, in: [e], function: max, axes: [1]}\n"
                "- {out: p, op: matmul, in: [x, w]}\n"
                "- {out: y, op: reduce, in: [p], function: add, axes: [1]}\n"
                "outputs: [e, most, y]\n",
                "- {out: most, op: broadcast, in: [_1], shape: [2000, 1]}\n"
                "- {out: p, op: broadcast, in: [_2], shape: [2000, 1]}\n");
}
END_TEST

START_TEST(dividing_by_a_constant_multiplies)
{
    assert_pass(multiply_by_reciprocals,
                "inputs: {x: {type: f32, shape: [2]}}\n"
                "constants: {d: [3.0, -7.0]}\n"
                "nodes:\n"
                "- {out: y, op: div, in: [x, d]}\n"
                "outputs: [y]\n",
                "- {out: y, op: mul, in: [x, _1]}\n");
}
END_TEST

START_TEST(quotients_stay_where_a_reciprocal_would_show)
{
    assert_pass_changes_nothing(multiply_by_reciprocals,
                                "inputs: {x: {type: f32, shape: [2]}}\n"
                                "constants: {zero: [3.0, 0.0], huge: 3.0e38, d: 41.0}\n"
                                "nodes:\n"
                                "- {out: a, op: div, in: [x, zero]}\n"
                                "- {out: b, op: div, in: [x, huge]}\n"
                                "- {out: q, op: div, in: [x, d]}\n"
                                "- {out: r, op: reshape, in: [q], shape: [2, 1]}\n"
                                "- {out: c, op: floor, in: [r]}\n"
                                "outputs: [a, b, c]\n");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, neutral_operands_go);
    tcase_add_test(tests, identities_that_fail_for_special_values_are_not_used);
    tcase_add_test(tests, small_powers_become_products);
    tcase_add_test(tests, a_half_power_keeps_its_special_values);
    tcase_add_test(tests, only_lossless_casts_are_skipped);
    tcase_add_test(tests, casts_that_round_or_saturate_stay);
    tcase_add_test(tests, a_constant_condition_picks_its_branch);
    tcase_add_test(tests, a_negated_condition_swaps_the_branches);
    tcase_add_test(tests, broadcasts_move_down_until_they_are_implicit);
    tcase_add_test(tests, adjacent_transposes_merge_in_order);
    tcase_add_test(tests, slices_see_through_slices_and_concats);
    tcase_add_test(tests, concats_flatten_and_rejoin_slices);
    tcase_add_test(tests, evenly_spaced_gathers_become_slices);
    tcase_add_test(tests, a_gather_that_may_fault_stays);
    tcase_add_test(tests, a_gather_that_must_fault_is_refused);
    tcase_add_test(tests, work_on_one_element_or_none_goes);
    tcase_add_test(tests, dividing_by_a_constant_multiplies);
    tcase_add_test(tests, quotients_stay_where_a_reciprocal_would_show);
}
