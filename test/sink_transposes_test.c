/* Layout: images stay channels-last, and everything else comes to no harm. */
#include "test/support/passes.h"
#include "test/support/suite.h"

#define POOL "function: max, window: [1], strides: [1], dilations: [1], before: [0], after: [0]"

START_TEST(squeeze_and_excite_stays_channels_last)
{
    assert_pass(sink_transposes,
                "inputs: {x: {type: f32, shape: [1, 5, 3]}}\n"
                "constants: {bias: [[[1.0], [2.0], [3.0]]]}\n"
                "nodes:\n"
                "- {out: p, op: pool, in: [x], " POOL "}\n"
                "- {out: t, op: transpose, in: [p], perm: [0, 2, 1]}\n"
                "- {out: a, op: add, in: [t, bias]}\n"
                "- {out: sum, op: reduce, in: [a], function: add, axes: [2]}\n"
                "- {out: m, op: mul, in: [sum, a]}\n"
                "- {out: y, op: transpose, in: [m], perm: [0, 2, 1]}\n"
                "outputs: [y]\n",
                "- {out: p, op: pool, in: [x], " POOL "}\n"
                "- {out: _2, op: add, in: [p, _1]}\n"
                "- {out: _3, op: reduce, in: [_2], function: add, axes: [1]}\n"
                "- {out: y, op: mul, in: [_3, _2]}\n");
}
END_TEST

START_TEST(moves_follow_the_channels)
{
    assert_pass(sink_transposes,
                "inputs: {x: {type: f32, shape: [1, 5, 3]}, skip: {type: f32, shape: [1, 2, 5]}}\n"
                "constants: {twice: [0, 0, 1, 1]}\n"
                "nodes:\n"
                "- {out: p, op: pool, in: [x], " POOL "}\n"
                "- {out: t, op: transpose, in: [p], perm: [0, 2, 1]}\n"
                "- {out: s, op: slice, in: [t], axis: 1, start: 1, size: 2, step: 1}\n"
                "- {out: c, op: concat, in: [skip, s], axis: 1}\n"
                "- {out: g, op: gather, in: [c, twice], axis: 2}\n"
                "- {out: y, op: transpose, in: [g], perm: [0, 2, 1]}\n"
                "outputs: [y]\n",
                "- {out: p, op: pool, in: [x], " POOL "}\n"
                "- {out: _1, op: slice, in: [p], axis: 2, start: 1, size: 2, step: 1}\n"
                "- {out: _2, op: transpose, in: [skip], perm: [0, 2, 1]}\n"
                "- {out: _3, op: concat, in: [_2, _1], axis: 2}\n"
                "- {out: y, op: gather, in: [_3, twice], axis: 1}\n");
}
END_TEST

START_TEST(reshapes_that_split_and_merge_neighbours_let_it_pass)
{
    assert_pass(sink_transposes,
                "inputs: {x: {type: f32, shape: [n, h, 4, 6]}}\n"
                "nodes:\n"
                "- {out: t, op: transpose, in: [x], perm: [0, 3, 1, 2]}\n"
                "- {out: y, op: reshape, in: [t], shape: [n, 2, 3, 4*h]}\n"
                "outputs: [y]\n",
                "- {out: _1, op: reshape, in: [x], shape: [n, 4*h, 2, 3]}\n"
                "- {out: y, op: transpose, in: [_1], perm: [0, 2, 3, 1]}\n");
}
END_TEST

START_TEST(flattening_keeps_its_transpose)
{
    assert_pass_changes_nothing(sink_transposes,
                                "inputs: {x: {type: f32, shape: [1, 5, 3]}}\n"
                                "nodes:\n"
                                "- {out: p, op: pool, in: [x], " POOL "}\n"
                                "- {out: t, op: transpose, in: [p], perm: [0, 2, 1]}\n"
                                "- {out: y, op: reshape, in: [t], shape: [1, 15]}\n"
                                "outputs: [y]\n");
}
END_TEST

START_TEST(a_pixel_shuffle_is_done_channels_last)
{
    assert_pass(sink_transposes,
                "inputs: {x: {type: f32, shape: [1, 6, 12]}}\n"
                "nodes:\n"
                "- {out: p, op: pool, in: [x], " POOL "}\n"
                "- {out: r, op: reshape, in: [p], shape: [1, 2, 3, 3, 2, 2]}\n"
                "- {out: t, op: transpose, in: [r], perm: [0, 3, 1, 4, 2, 5]}\n"
                "- {out: big, op: reshape, in: [t], shape: [1, 3, 4, 6]}\n"
                "- {out: y, op: transpose, in: [big], perm: [0, 2, 3, 1]}\n"
                "outputs: [y]\n",
                "- {out: p, op: pool, in: [x], " POOL "}\n"
                "- {out: r, op: reshape, in: [p], shape: [1, 2, 3, 3, 2, 2]}\n"
                "- {out: _1, op: transpose, in: [r], perm: [0, 1, 4, 2, 5, 3]}\n"
                "- {out: y, op: reshape, in: [_1], shape: [1, 4, 6, 3]}\n");
}
END_TEST

START_TEST(softmax_keeps_reducing_the_last_axis)
{
    assert_pass_changes_nothing(sink_transposes,
                                "inputs: {x: {type: f32, shape: [3, 4]}}\n"
                                "nodes:\n"
                                "- {out: t, op: transpose, in: [x], perm: [1, 0]}\n"
                                "- {out: most, op: reduce, in: [t], function: max, axes: [1]}\n"
                                "- {out: d, op: sub, in: [t, most]}\n"
                                "- {out: y, op: exp, in: [d]}\n"
                                "outputs: [y]\n");
}
END_TEST

START_TEST(no_new_transpose_is_made_outside_images)
{
    assert_pass_changes_nothing(
        sink_transposes, "inputs: {x: {type: f32, shape: [3, 4]}, z: {type: f32, shape: [4, 3]}}\n"
                         "nodes:\n"
                         "- {out: t, op: transpose, in: [x], perm: [1, 0]}\n"
                         "- {out: y, op: add, in: [t, z]}\n"
                         "outputs: [y]\n");
}
END_TEST

START_TEST(moving_only_ones_is_a_reshape)
{
    assert_pass(sink_transposes,
                "inputs: {x: {type: f32, shape: [1, 4, 1]}}\n"
                "nodes:\n"
                "- {out: y, op: transpose, in: [x], perm: [0, 2, 1]}\n"
                "outputs: [y]\n",
                "- {out: y, op: reshape, in: [x], shape: [1, 1, 4]}\n");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, squeeze_and_excite_stays_channels_last);
    tcase_add_test(tests, moves_follow_the_channels);
    tcase_add_test(tests, reshapes_that_split_and_merge_neighbours_let_it_pass);
    tcase_add_test(tests, flattening_keeps_its_transpose);
    tcase_add_test(tests, a_pixel_shuffle_is_done_channels_last);
    tcase_add_test(tests, softmax_keeps_reducing_the_last_axis);
    tcase_add_test(tests, no_new_transpose_is_made_outside_images);
    tcase_add_test(tests, moving_only_ones_is_a_reshape);
}
