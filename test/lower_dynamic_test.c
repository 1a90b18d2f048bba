/* Lowering with open sizes: how simple dimensions stay, and what only the run can refuse. */
#include "graph/evaluate.h"
#include "passes/lower.h"
#include "test/support/examples.h"
#include "test/support/suite.h"

#define F32(...) "input {type: f32, shape: [" #__VA_ARGS__ "]}"
/* As PyTorch exports squeeze(0). */
#define SQUEEZE_IF_ONE                                               \
    "- {out: n, op: Shape, in: [a], end: 1}\n"                       \
    "- {out: is_one, op: Equal, in: [n, c]}\n"                       \
    "- {out: x, op: If, in: [is_one], else_branch: {outputs: [a]}, " \
    "then_branch: {nodes: [{out: s, op: Squeeze, in: [a, b]}], outputs: [s]}}\n"

/* In place of an output, each has its shape. */
static const Example shapes[] = {
    { "Slice", { F32(n), "[0]", "[9223372036854775807]" }, { "[n]" } },
    { "Slice", { F32(n), "[1]", "[2147483647]" }, { "[n - 1]" } },
    { "Slice", { F32(n), "[-1]", "[9223372036854775807]" }, { "[1]" } },
    { "Slice", { F32(n), "[0]", "[512]" }, { "[min(n, 512)]" } },
    { "Slice",
      { "input {type: f32, shape: [n]}", "[-1]", "[-9223372036854775807]", "[0]", "[-1]" },
      { "[n]" } },
    { "Reshape", { F32(n, m, 8), "[0, -1, 2]" }, { "[n,4*m,2]" } },
    { "Resize", { F32(n, m), "~", "[2.0, 0.5]" }, { "[2*n,m/2]" } },
    { "MaxPool, kernel_shape: [2], strides: [2], ceil_mode: 1",
      { F32(n, 3, w) },
      { "[n,3,(w + 1)/2]" } },
    { "Conv, auto_pad: SAME_UPPER, strides: [2]",
      { F32(n, 3, w), F32(4, 3, 3) },
      { "[n,4,(w + 1)/2]" } },
    { "ConvTranspose, strides: [2], pads: [1, 1]",
      { F32(n, 3, w), F32(3, 4, 4) },
      { "[n,4,2*w]" } },
    { "- {out: s, op: Shape, in: [a]}\n"
      "- {out: is_open, op: Equal, in: [s, c]}\n"
      "- {out: t, op: Where, in: [is_open, d, s]}\n"
      "- {out: y0, op: Expand, in: [b, t]}",
      { F32(n, m), F32(1, m), "-1", "1" },
      { "[n,m]" } },
    { "Scan, num_scan_inputs: 1, body: {inputs: {x: {}}, outputs: [x]}",
      { F32(n, m) },
      { "[n,m]" } },
    { SQUEEZE_IF_ONE "- {out: y0, op: Relu, in: [x]}", { F32(n, 3), "[0]", "1" }, { "[n,3]" } },
    { SQUEEZE_IF_ONE "- {out: y0, op: Einsum, in: [x], equation: i}",
      { F32(n, 3), "[0]", "1" },
      { "[3]" } },
};

START_TEST(dimensions_stay_simple)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Graph) graph = lower_example(&shapes[_i], &error);
    ck_assert_msg(graph, "%s", error->message);
    g_autofree char *shape = shape_to_string(&graph_output(graph, 0)->shape);
    ck_assert_str_eq(shape, shapes[_i].outputs[0]);
}
END_TEST

/* Each breaks what the first variant assumes. */
static const Example unusual[] = {
    { "Slice", { "[7]", "[-3]", "[9223372036854775807]" }, { "[7]" } },
    { "- {out: n, op: Shape, in: [a]}\n"
      "- {out: end, op: Sub, in: [n, c]}\n"
      "- {out: y0, op: Slice, in: [a, b, end]}",
      { "[1, 2, 3]", "[0]", "4" },
      { "[1, 2]" } },
    { "- {out: n, op: Size, in: [a]}\n"
      "- {out: y0, op: Range, in: [b, n, c]}",
      { "[1, 2]", "5", "1" },
      { "{type: i64, shape: [0], data: []}" } },
};

START_TEST(unusual_sizes_take_the_general_variant)
{
    assert_example(&unusual[_i], FIRST_SYMBOLIC);
}
END_TEST

#define AIR_IF "If, domain: air, then_branch: {outputs: [b]}, else_branch: {outputs: [c]}"

static const Example conditions[] = {
    { AIR_IF, { "[0]", "1", "2" }, { "2" } },
    { AIR_IF, { "[7]", "1", "2" }, { "1" } },
    { AIR_IF, { "[0, 0]", "1", "2" }, { "1" } },
    { AIR_IF, { "{type: i64, shape: [0], data: []}", "1", "2" }, { "2" } },
};

START_TEST(an_open_size_does_not_change_a_condition)
{
    assert_example(&conditions[_i], ALL_FED);
    assert_example(&conditions[_i], FIRST_SYMBOLIC);
}
END_TEST

/* In place of an output, each has a part of its message. */
static const Example faults[] = {
    { "Reshape", { "[1, 2, 3]", "[2, -1]" }, { "keep the number of elements" } },
    { "Reshape", { "[1, 2, 3]", "[-3, -1]" }, { "range" } },
    { "Slice", { "[1, 2]", "[0]", "[2]", "[0]", "[0]" }, { "a step cannot be 0" } },
    { "Slice", { "[1, 2]", "[0]", "[2]", "[1]" }, { "index" } },
    { "Split", { "[1, 2]", "[3]" }, { "add up" } },
    { "Range", { "0", "1", "0" }, { "delta is 0" } },
    { "TopK", { "[1, 2]", "[3]" }, { "k must not exceed", "" } },
    { "ReduceSum", { "[[1, 2]]", "[1, -1]" }, { "only once" } },
    { "Squeeze", { "[[1, 2]]", "[1]" }, { "only a size of 1" } },
    { "Resize", { "[1, 2]", "~", "[0.0]" }, { "positive" } },
    { "RNN", { "[[[1.0]]]", "[[[1.0]]]", "[[[1.0]]]", "~", "[2]" }, { "index" } },
    { "RNN", { "[[[1.0]]]", "[[[1.0]]]", "[[[1.0]]]", "~", "[-1]" }, { "index" } },
    { "ArrayFeatureExtractor, domain: ai.onnx.ml", { "[[1.0, 2]]", "[-1]" }, { "index" } },
    { "Range", { "0.0", ".nan", "1.0" }, { "must be finite" } },
    /* These do not count from the end. */
    { "ReverseSequence", { "[[1], [2]]", "[-1]" }, { "index" } },
    { "TensorScatter", { "[[[1], [2]]]", "[[[3]]]", "[-1]" }, { "index" } },
    { "MaxUnpool, kernel_shape: [2]", { "[[[1.0]]]", "[[[2]]]" }, { "index" } },
    { "RoiAlign", { "[[[[1.0]]]]", "[[0.0, 0, 1, 1]]", "[-1]" }, { "index" } },
    { "NegativeLogLikelihoodLoss", { "[[1.0, 2]]", "[-1]" }, { "index" } },
    { "RotaryEmbedding", { "[[[[1.0, 2]]]]", "[[1.0]]", "[[0.0]]", "[[-1]]" }, { "index" } },
    { "Attention",
      { "[[[[1.0]]]]", "[[[[1.0]]]]", "[[[[1.0]]]]", "~", "~", "~", "[2]" },
      { "index" } },
    { "STFT", { "[[[1.0]]]", "1", "~", "2" }, { "as long as a frame" } },
    { "- {out: s, op: SequenceConstruct, in: [a, a]}\n"
      "- {out: y0, op: SequenceAt, in: [s, b]}",
      { "[1]", "2" },
      { "index" } },
    { "If, else_branch: {outputs: [a]}, "
      "then_branch: {nodes: [{out: t, op: Transpose, in: [a], perm: [1, 0]}], outputs: [t]}",
      { "{type: bool, data: [1]}" },
      { "the branch taken does not fit" } },
};

START_TEST(bad_operands_fail_the_run)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) outputs = run_example(&faults[_i], ALL_FED, &error);
    ck_assert_ptr_null(outputs);
    ck_assert_msg(strstr(error->message, faults[_i].outputs[0]), "%s", error->message);
}
END_TEST

/* Row 1 of the first matrix would be a valid position in the flattened data. */
START_TEST(indices_must_fit_an_open_size)
{
    static const Example example = { "GatherElements, axis: 2",
                                     { "[[[1]], [[2]]]", "[[[0], [0]]]" },
                                     { NULL } };
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(run_example(&example, FIRST_SYMBOLIC, &error));
    ck_assert_msg(strstr(error->message, "larger than the data"), "%s", error->message);
}
END_TEST

static double mean_product(const Tensor *x, const Tensor *y, int64_t shift)
{
    int64_t count = tensor_elements(x);
    double sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += tensor_get_float(x, i) * (y ? tensor_get_float(y, (i + shift) % count) : 1);
    return sum / (double)count;
}

/* With 20,000 draws, the tolerance is five standard errors or more. */
START_TEST(random_numbers_have_their_moments_and_are_uncorrelated)
{
    enum { TURN = 10000 };
    Example example = { "- {out: y0, op: RandomUniform, shape: [20000], low: -1}\n"
                        "- {out: y1, op: RandomNormal, shape: [20000]}\n"
                        "- {out: y2, op: Loop, in: [a, ~], body: {inputs: {i: {}, go: {}}, "
                        "nodes: [{out: r, op: RandomNormal, shape: [10000]}], outputs: [go, r]}}",
                        { "2" },
                        { "", "", "" } };
    g_autoptr(GPtrArray) y = run_example(&example, ALL_CONSTANT, NULL);
    const Tensor *uniform = y->pdata[0], *normal = y->pdata[1], *turns = y->pdata[2];
    ck_assert_double_eq_tol(mean_product(uniform, NULL, 0), 0, 0.05);
    ck_assert_double_eq_tol(mean_product(uniform, uniform, 0), 1.0 / 3, 0.02);
    ck_assert_double_eq_tol(mean_product(normal, NULL, 0), 0, 0.05);
    ck_assert_double_eq_tol(mean_product(normal, normal, 0), 1, 0.05);
    ck_assert_double_eq_tol(mean_product(normal, normal, 1), 0, 0.05);
    ck_assert_double_eq_tol(mean_product(normal, turns, 0), 0, 0.05);
    ck_assert_double_eq_tol(mean_product(turns, turns, TURN), 0, 0.05);
}
END_TEST

START_TEST(a_lowered_loop_can_be_lowered_again)
{
    Example example = { "Loop, body: {inputs: {i: {}, go: {}, v: {}}, "
                        "nodes: [{out: w, op: Concat, in: [v, v], axis: 0}], outputs: [go, w]}",
                        { "3", "~", "[1]" },
                        { NULL } };
    g_autoptr(Graph) once = lower_example(&example, NULL);
    g_autoptr(Graph) twice = lower_operators(once, NULL);
    Graph *before[MAX_BODIES], *after[MAX_BODIES];
    ck_assert_int_eq(node_bodies(graph_output(once, 0)->node, before), 1);
    ck_assert_int_eq(node_bodies(graph_output(twice, 0)->node, after), 1);
    ck_assert_ptr_ne(before[0], after[0]);
    g_autoptr(GPtrArray) outputs = evaluate_graph(twice, NULL, NULL);
    ck_assert_int_eq(tensor_elements(outputs->pdata[0]), 8);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, an_open_size_does_not_change_a_condition, 0,
                        G_N_ELEMENTS(conditions));
    tcase_add_loop_test(tests, dimensions_stay_simple, 0, G_N_ELEMENTS(shapes));
    tcase_add_loop_test(tests, unusual_sizes_take_the_general_variant, 0, G_N_ELEMENTS(unusual));
    tcase_add_loop_test(tests, bad_operands_fail_the_run, 0, G_N_ELEMENTS(faults));
    tcase_add_test(tests, random_numbers_have_their_moments_and_are_uncorrelated);
    tcase_add_test(tests, indices_must_fit_an_open_size);
    tcase_add_test(tests, a_lowered_loop_can_be_lowered_again);
}
