/* The lowering walk: what it keeps, what it folds and what it refuses. */
#include "graph/evaluate.h"
#include "passes/lower.h"
#include "test/support/examples.h"
#include "test/support/graphs.h"
#include "test/support/suite.h"

#define INPUT(type, ...) "input {type: " #type ", shape: [" #__VA_ARGS__ "]}"
#define F32(...) INPUT(f32, __VA_ARGS__)

static Graph *lower_text(const char *text, GError **error)
{
    g_autoptr(Graph) source = parse_or_fail(text);
    return lower_operators(source, error);
}

static void assert_lowers_to(const char *text, const char *nodes)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Graph) graph = lower_text(text, &error);
    ck_assert_msg(graph, "%s", error->message);
    assert_nodes(graph, nodes);
}

static void assert_message(const GError *error, const char *part)
{
    ck_assert_msg(error, "accepted, instead of: %s", part);
    ck_assert_msg(strstr(error->message, part), "no \"%s\" in: %s", part, error->message);
}

START_TEST(operators_and_primitives_mix_and_keep_their_names)
{
    assert_lowers_to("inputs: {x: {type: f32, shape: [2]}}\n"
                     "nodes:\n"
                     "- {out: a, op: Exp, in: [x]}\n"
                     "- {out: b, op: neg, in: [a]}\n"
                     "- {out: y, op: Greater, in: [a, b]}\n"
                     "outputs: [y]\n",
                     "- {out: a, op: exp, in: [x]}\n"
                     "- {out: b, op: neg, in: [a]}\n"
                     "- {out: y, op: less, in: [b, a]}\n");
}
END_TEST

START_TEST(lowering_twice_changes_nothing)
{
    g_autoptr(Graph) once = lower_example(&(Example){ "Sqrt", { F32(2) }, { NULL } }, NULL);
    g_autoptr(Graph) twice = lower_operators(once, NULL);
    assert_nodes(twice, "- {out: y0, op: sqrt, in: [a]}\n");
}
END_TEST

START_TEST(arithmetic_on_shapes_vanishes_even_with_symbols)
{
    assert_lowers_to("inputs: {x: {type: f32, shape: [n, 2, 3]}}\n"
                     "constants: {rest: [-1]}\n"
                     "nodes:\n"
                     "- {out: batch, op: Shape, in: [x], end: 1}\n"
                     "- {out: shape, op: Concat, in: [batch, rest], axis: 0}\n"
                     "- {out: y, op: Reshape, in: [x, shape]}\n"
                     "outputs: [y]\n",
                     "- {out: y, op: reshape, in: [x], shape: [n, 6]}\n");
}
END_TEST

START_TEST(an_if_on_a_shape_becomes_its_branch)
{
    assert_lowers_to("inputs: {x: {type: f32, shape: [2]}}\n"
                     "constants: {two: 2}\n"
                     "nodes:\n"
                     "- {out: size, op: Size, in: [x]}\n"
                     "- {out: is_two, op: Equal, in: [size, two]}\n"
                     "- out: y\n"
                     "  op: If\n"
                     "  in: [is_two]\n"
                     "  then_branch: {nodes: [{out: y, op: Exp, in: [x]}], outputs: [y]}\n"
                     "  else_branch: {nodes: [{out: y, op: Not, in: [x]}], outputs: [y]}\n"
                     "outputs: [y]\n",
                     "- {out: y, op: exp, in: [x]}\n");
}
END_TEST

START_TEST(all_unsupported_operators_are_listed_at_once)
{
    g_autoptr(GError) error = NULL;
    lower_text("inputs: {x: {type: bool, shape: []}}\n"
               "nodes:\n"
               "- {out: a, op: Relu, domain: com.example, in: [x]}\n"
               "- {out: b, op: Relu, domain: com.example, in: [a]}\n"
               "- out: y\n"
               "  op: If\n"
               "  in: [b]\n"
               "  then_branch: {nodes: [{out: t, op: ImageDecoder, in: [x]}], outputs: [t]}\n"
               "  else_branch: {outputs: [x]}\n"
               "outputs: [y]\n",
               &error);
    assert_message(error, "2 operators are not supported");
    assert_message(error, "com.example.Relu: 2 uses, such as 3:3: node \"a\"");
    assert_message(error, "node \"t\" (ImageDecoder)");
}
END_TEST

START_TEST(a_message_is_in_the_terms_of_the_model)
{
    g_autoptr(GError) error = NULL;
    lower_example(&(Example){ "Conv", { F32(1, 224, 224, 3), F32(64, 3, 7, 7) }, { NULL } },
                  &error);
    assert_message(error,
                   "node \"it\" (Conv): input has 224 channels, but weights [64,3,7,7] need 3\n"
                   "  inputs: \"a\" f32[1,224,224,3], \"b\" f32[64,3,7,7]\n"
                   "  hint: check that --input_shape lists dimensions as N,C,H,W");
}
END_TEST

/* In place of an output, each has a part of its message. */
static const Example refusals[] = {
    { "FlexAttention, domain: ai.onnx.preview, opset: 2", { F32(1) }, { "opset 2 is not" } },
    { "TreeEnsemble, domain: ai.onnx.ml, opset: 5, tree_roots: [0], nodes_modes: [0], "
      "nodes_featureids: [0], nodes_splits: [1], nodes_truenodeids: [0], nodes_trueleafs: [1], "
      "nodes_falsenodeids: [0], nodes_falseleafs: [0], leaf_targetids: [0], leaf_weights: [1]",
      { F32(1, 1) },
      { "has a cycle" } },
    { "Attention, scale: 0",
      { F32(1, 1, 1, 1), F32(1, 1, 1, 1), F32(1, 1, 1, 1) },
      { "scale cannot be 0" } },
    { "Gelu, opset: 19", { F32(1) }, { "opset 20 or later" } },
    { "Add", { F32(1) }, { "input 1 (B) is missing" } },
    { "Relu", { F32(1), F32(1) }, { "has 2 inputs, but takes at most 1" } },
    { "Sum", { F32(1), "~", F32(1) }, { "input 1 (data) is missing" } },
    { "Add", { F32(1), "1" }, { "A (\"a\") is f32, but B (\"b\") is i64" } },
    { "Sqrt", { "4" }, { "has type i64" } },
    { "Identity", { INPUT(c64, 1) }, { "input \"a\" has type c64" } },
    { "Identity", { "input {type: f32}" }, { "input \"a\" has no shape" } },
    { "SequenceAt",
      { "input {type: f32, kind: sequence}", "0" },
      { "give it with --input_shape" } },
    { "Sqrt", { INPUT(string, 1) }, { "has type string" } },
    { "Cast, to: 14", { F32(1) }, { "c64" } },
    { "Cast, to: 99", { F32(1) }, { "names no element type" } },
    { "Elu, alfa: 1", { F32(1) }, { "its attributes are alpha" } },
    { "Elu, alpha: big", { F32(1) }, { "is a string, but must be a number" } },
    { "ReduceMean, axes: [0]", { F32(1) }, { "in this opset it is an input" } },
    { "Reshape, opset: 13, allowzero: 1", { F32(1), "[1]" }, { "opsets 14 to 27" } },
    { "Concat", { F32(1) }, { "attribute axis is missing" } },
    { "Pad, mode: mirror", { F32(1), "[0, 0]" }, { "constant, reflect, edge, wrap" } },
    { "Softmax, axis: 4", { F32(1, 2) }, { "axis 4 is out of range for rank 2" } },
    { "Softmax", { "1.0" }, { "a scalar has no axes" } },
    { "Transpose, perm: [0, 0]", { F32(1, 2) }, { "lists axis 0 twice" } },
    { "Reshape", { F32(6), INPUT(i64, n) }, { "needs a fixed length" } },
    { "Reshape", { F32(6), "[4, -1]" }, { "cannot reshape [6] (6 elements) to [4,-1]" } },
    { "Reshape", { F32(6), "[-1, -1]" }, { "a single -1" } },
    { "Unsqueeze", { F32(1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1), "[0, 1]" }, { "more than 12" } },
    { "Slice", { F32(6), "[0]", "[1]", "[0]", "[0]" }, { "step along axis 0 is 0" } },
    { "Split", { F32(6), "[5]" }, { "add up to 5" } },
    { "MatMul", { F32(2, 4), F32(5, 4) }, { "4 columns, but the right one has 5 rows" } },
    { "Gemm", { F32(1, 2), F32(2, 3), F32(2, 3) }, { "does not broadcast to [1,3]" } },
    { "Conv", { F32(4, 4), F32(4, 4) }, { "must have rank at least 3" } },
    { "Conv, strides: [0]", { F32(1, 1, 4), F32(1, 1, 1) }, { "strides holds 0" } },
    { "Conv, auto_pad: VALID, pads: [1, 1]",
      { F32(1, 1, 4), F32(1, 1, 1) },
      { "different padding" } },
    { "MaxPool, kernel_shape: [5]", { F32(1, 1, 4) }, { "spans 5 elements of axis 2" } },
    { "Resize", { F32(4), "~", "[2.0]", "[8]" }, { "but has both" } },
    { "Resize", { F32(4), "~", "[-1.0]" }, { "must be a positive number" } },
    { "Einsum, equation: 'i->j'", { F32(4) }, { "one that no input has" } },
    { "Einsum, equation: 'ii->i'", { F32(1, 3) }, { "differ in size" } },
    { "Range", { "0", "1", "0" }, { "delta is 0" } },
    { "TopK, opset: 9, k: 5", { F32(4) }, { "output 1 (Indices) is missing" } },
    { "RNN, activations: [Gelu]", { F32(1, 1, 1), F32(1, 1, 1), F32(1, 1, 1) }, { "\"Gelu\"" } },
    { "LSTM", { F32(1, 1, 2), F32(1, 3, 2), F32(1, 4, 1) }, { "but must be [1,4,2]" } },
    { "BatchNormalization", { F32(1, 1), F32(1), F32(1), F32(1), F32(2) }, { "but must be [1]" } },
    { "If, then_branch: {outputs: [a]}, "
      "else_branch: {nodes: [{out: s, op: Squeeze, in: [a]}], outputs: [s]}",
      { INPUT(bool, 1) },
      { "rank 1 or 0" } },
    { "Loop, body: {inputs: {i: {}, go: {}, v: {}}, outputs: [go, v]}",
      { "1", "~", "~" },
      { "input 2 is missing" } },
    { "SequenceLength", { F32(1) }, { "is a tensor, but must be a sequence" } },
};

START_TEST(bad_nodes_are_refused_with_a_cause_and_a_remedy)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Graph) graph = lower_example(&refusals[_i], &error);
    ck_assert_ptr_null(graph);
    assert_message(error, refusals[_i].outputs[0]);
    assert_message(error, "\n  hint: ");
}
END_TEST

/* Row 0, column 2 would be a valid position in the flattened data. */
START_TEST(an_index_is_checked_against_its_own_axis)
{
    static const Example examples[] = {
        { "GatherND", { "[[1, 2], [3, 4]]", "[0, 2]" }, { NULL } },
        { "ScatterElements, axis: 1", { "[[1, 2], [3, 4]]", "[[2]]", "[[9]]" }, { NULL } },
    };
    g_autoptr(GError) error = NULL;
    g_autoptr(Graph) graph = lower_example(&examples[_i], NULL);
    ck_assert_ptr_null(evaluate_graph(graph, NULL, &error));
    assert_message(error, "index");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, operators_and_primitives_mix_and_keep_their_names);
    tcase_add_test(tests, lowering_twice_changes_nothing);
    tcase_add_test(tests, arithmetic_on_shapes_vanishes_even_with_symbols);
    tcase_add_test(tests, an_if_on_a_shape_becomes_its_branch);
    tcase_add_test(tests, all_unsupported_operators_are_listed_at_once);
    tcase_add_test(tests, a_message_is_in_the_terms_of_the_model);
    tcase_add_loop_test(tests, bad_nodes_are_refused_with_a_cause_and_a_remedy, 0,
                        G_N_ELEMENTS(refusals));
    tcase_add_loop_test(tests, an_index_is_checked_against_its_own_axis, 0, 2);
}
