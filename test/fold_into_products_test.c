/* Scales, biases and padding around convolutions and matrix products. */
#include "graph/evaluate.h"
#include "passes/pipeline.h"
#include "test/support/graphs.h"
#include "test/support/passes.h"
#include "test/support/suite.h"

#define UNIT_STEPS "strides: [1], dilations: [1]"
#define POINTWISE "window: [1], " UNIT_STEPS ", before: [0], after: [0], groups: 1"

START_TEST(batch_normalisation_leaves_one_add)
{
    assert_pass(fold_into_products,
                "inputs: {x: {type: f32, shape: [1, 3, 2]}}\n"
                "constants: {w: [[[1.0, 2.0], [3.0, 4.0]]], a: [[[5.0, 6.0]]], s: [[[0.5, -3.0]]], "
                "d: 7.0}\n"
                "nodes:\n"
                "- {out: c, op: conv, in: [x, w], " POINTWISE "}\n"
                "- {out: biased, op: add, in: [c, a]}\n"
                "- {out: centred, op: sub, in: [biased, d]}\n"
                "- {out: scaled, op: mul, in: [s, centred]}\n"
                "- {out: y, op: add, in: [scaled, a]}\n"
                "outputs: [y]\n",
                "- {out: _3, op: conv, in: [x, _1], " POINTWISE "}\n"
                "- {out: y, op: add, in: [_3, _2]}\n");
}
END_TEST

START_TEST(attention_scales_leave_the_keys_alone)
{
    assert_pass(fold_into_products,
                "inputs: {x: {type: f32, shape: [1, 2]}, k: {type: f32, shape: [3, 2]}}\n"
                "constants: {w: [[1.0, 2.0, 3.0, 4.0], [5.0, 6.0, 7.0, 8.0]], s: 0.5}\n"
                "nodes:\n"
                "- {out: p, op: matmul, in: [x, w]}\n"
                "- {out: heads, op: reshape, in: [p], shape: [2, 2]}\n"
                "- {out: q, op: mul, in: [heads, s]}\n"
                "- {out: scaled, op: mul, in: [k, s]}\n"
                "- {out: t, op: transpose, in: [scaled], perm: [1, 0]}\n"
                "- {out: y, op: matmul, in: [q, t]}\n"
                "outputs: [y]\n",
                "- {out: _2, op: matmul, in: [x, _1]}\n"
                "- {out: _3, op: reshape, in: [_2], shape: [2, 2]}\n"
                "- {out: _4, op: transpose, in: [k], perm: [1, 0]}\n"
                "- {out: y, op: matmul, in: [_3, _4]}\n");
}
END_TEST

#define SOFTMAX_FACTORS(exponent)                                    \
    "- {out: most, op: reduce, in: [x], function: max, axes: [1]}\n" \
    "- {out: less, op: sub, in: [x, most]}\n"                        \
    "- {out: e, op: exp, in: [" exponent "]}\n"                      \
    "- {out: sum, op: reduce, in: [e], function: add, axes: [1]}\n"  \
    "- {out: r, op: div, in: [one, sum]}\n"

#define SOFTMAX_TIMES_V(exponent)                                               \
    "inputs: {x: {type: f32, shape: [2, 3]}, v: {type: f32, shape: [3, 2]}}\n"  \
    "constants: {one: 1.0}\n"                                                   \
    "nodes:\n" SOFTMAX_FACTORS(exponent) "- {out: p, op: mul, in: [e, r]}\n"    \
                                         "- {out: y, op: matmul, in: [p, v]}\n" \
                                         "outputs: [y, less]\n"

START_TEST(a_softmax_is_normalised_after_its_product)
{
    assert_pass(fold_into_products, SOFTMAX_TIMES_V("less"),
                SOFTMAX_FACTORS("less") "- {out: _2, op: min, in: [r, _1]}\n"
                                        "- {out: _3, op: matmul, in: [e, v]}\n"
                                        "- {out: y, op: mul, in: [_3, _2]}\n");
    assert_pass_changes_nothing(fold_into_products, SOFTMAX_TIMES_V("x"));
}
END_TEST

START_TEST(attention_to_no_keys_gives_zeros)
{
    g_autoptr(Graph) source = parse_or_fail(
        "inputs: {scores: {type: f32, shape: [1, n]}, v: {type: f32, shape: [n, 1]}}\n"
        "nodes: [{out: p, op: Softmax, in: [scores]}, {out: y, op: MatMul, in: [p, v]}]\n"
        "outputs: [y]\n");
    g_autoptr(Graph) graph = run_passes(source, NULL, NULL, NULL);
    g_autoptr(Tensor) scores = tensor_new(OM2_F32, 2, (int64_t[]){ 1, 0 }, NULL);
    g_autoptr(Tensor) v = tensor_new(OM2_F32, 2, (int64_t[]){ 0, 1 }, NULL);
    g_autoptr(GPtrArray) outputs = evaluate_graph(graph, (const Tensor *[]){ scores, v }, NULL);
    ck_assert_double_eq(tensor_get_float(outputs->pdata[0], 0), 0);
}
END_TEST

START_TEST(other_scales_stay_outside)
{
    assert_pass_changes_nothing(fold_into_products,
                                "inputs: {x: {type: f32, shape: [2, 2]}}\n"
                                "constants: {w: [[1.0, -2.0], [3.0, 4.0]], by_row: [[2.0], [3.0]], "
                                "infinite: .inf, two: 2.0}\n"
                                "nodes:\n"
                                "- {out: p, op: matmul, in: [x, w]}\n"
                                "- {out: a, op: mul, in: [p, by_row]}\n"
                                "- {out: q, op: matmul, in: [x, w]}\n"
                                "- {out: b, op: mul, in: [q, infinite]}\n"
                                "- {out: shared, op: matmul, in: [x, w]}\n"
                                "- {out: c, op: mul, in: [shared, two]}\n"
                                "outputs: [a, b, c, shared]\n");
}
END_TEST

START_TEST(zero_padding_joins_the_window)
{
    assert_pass(fold_into_products,
                "inputs: {x: {type: f32, shape: [1, 2, 3]}, w: {type: f32, shape: [1, 2, 2]}}\n"
                "constants: {zero: 0.0}\n"
                "nodes:\n"
                "- {out: p, op: pad, in: [x, zero], axis: 2, before: 1, after: 2}\n"
                "- {out: t, op: transpose, in: [p], perm: [0, 2, 1]}\n"
                "- {out: y, op: conv, in: [t, w], " POINTWISE "}\n"
                "outputs: [y]\n",
                "- {out: _1, op: transpose, in: [x], perm: [0, 2, 1]}\n"
                "- {out: y, op: conv, in: [_1, w], window: [1], " UNIT_STEPS
                ", before: [1], after: [2], groups: 1}\n");
}
END_TEST

START_TEST(other_padding_stays)
{
    assert_pass_changes_nothing(
        fold_into_products,
        "inputs: {x: {type: f32, shape: [1, 3, 2]}, w: {type: f32, shape: [1, 2, 2]}}\n"
        "constants: {zero: 0.0, one: 1.0}\n"
        "nodes:\n"
        "- {out: p, op: pad, in: [x, one], axis: 1, before: 1, after: 2}\n"
        "- {out: a, op: conv, in: [p, w], " POINTWISE "}\n"
        "- {out: q, op: pad, in: [x, zero], axis: 0, before: 1, after: 2}\n"
        "- {out: b, op: conv, in: [q, w], " POINTWISE "}\n"
        "outputs: [a, b]\n");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, batch_normalisation_leaves_one_add);
    tcase_add_test(tests, attention_scales_leave_the_keys_alone);
    tcase_add_test(tests, a_softmax_is_normalised_after_its_product);
    tcase_add_test(tests, attention_to_no_keys_gives_zeros);
    tcase_add_test(tests, other_scales_stay_outside);
    tcase_add_test(tests, zero_padding_joins_the_window);
    tcase_add_test(tests, other_padding_stays);
}
