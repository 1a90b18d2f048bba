/* What each operator computes. */
#include "graph/air_names.h"
#include "ops/operators.h"
#include "test/support/examples.h"
#include "test/support/suite.h"

#define BOOL(...) "{type: bool, data: [" #__VA_ARGS__ "]}"
#define F16(...) "{type: f16, data: [" #__VA_ARGS__ "]}"
#define U8(...) "{type: u8, data: [" #__VA_ARGS__ "]}"
#define ML ", domain: ai.onnx.ml"
/* One tree for each way to compare, all at 1. Each scores its own target if its test passes. */
#define SIX_STUMPS                                                                               \
    ML ", opset: 5, n_targets: 6, tree_roots: [0, 1, 2, 3, 4, 5], nodes_modes: [0, 1, 2, 3, 4, " \
       "5], "                                                                                    \
       "nodes_featureids: [0, 0, 0, 0, 0, 0], nodes_splits: [1, 1, 1, 1, 1, 1], "                \
       "nodes_truenodeids: [0, 1, 2, 3, 4, 5], nodes_trueleafs: [1, 1, 1, 1, 1, 1], "            \
       "nodes_falsenodeids: [6, 6, 6, 6, 6, 6], nodes_falseleafs: [1, 1, 1, 1, 1, 1], "          \
       "leaf_targetids: [0, 1, 2, 3, 4, 5, 0], leaf_weights: [1, 1, 1, 1, 1, 1, 0]"
/* Node 1 of tree 0 is for x[1] <= 2, and node 2 for the rest. Tree 7 is a single leaf. */
#define TWO_TREES                                                                                 \
    ML ", nodes_treeids: [0, 0, 0, 7], nodes_nodeids: [0, 1, 2, 0], "                             \
       "nodes_modes: [BRANCH_LEQ, LEAF, LEAF, LEAF], nodes_featureids: [1, 0, 0, 0], "            \
       "nodes_values: [2, 0, 0, 0], nodes_truenodeids: [1, 0, 0, 0], nodes_falsenodeids: [2, 0, " \
       "0, 0]"
#define MS ", domain: com.microsoft"

/* Strings cannot be fed here, so these make them: `s`, and `t` to compare a result `r` with. */
#define WORDS(name, ...) "- {out: " name ", op: Constant, value_strings: [" #__VA_ARGS__ "]}\n"
#define R_EQUALS(...) WORDS("t", __VA_ARGS__) "- {op: Equal, in: [r, t], out: y0}\n"

static const Example examples[] = {
    /* Strings. test/conformance/values.py has many more. */
    { WORDS("s", a, bc) "- {op: StringConcat, in: [s, s], out: r}\n" R_EQUALS(aa, bcb),
      { 0 },
      { BOOL(1, 0) } },
    { WORDS("s", "a b") "- {op: StringSplit, in: [s], out: [r, n]}\n" R_EQUALS(a, b),
      { 0 },
      { "{type: bool, data: [[1, 1]]}" } },
    { WORDS("s", The, Cat) "- {op: StringNormalizer, in: [s], out: r, stopwords: [the], "
                           "case_change_action: UPPER}\n" R_EQUALS(CAT),
      { 0 },
      { BOOL(1) } },
    { WORDS("s", ab, abb, abc) "- {op: RegexFullMatch, in: [s], out: y0, pattern: ab+}",
      { 0 },
      { BOOL(1, 1, 0) } },
    { "- {op: Cast, in: [a], out: r, to: string}\n" R_EQUALS("0.5", "-INF", x),
      { "[0.5, -.inf, 1]" },
      { BOOL(1, 1, 0) } },
    { WORDS("s", "-1.5e1", " 2") "- {op: Cast, in: [s], out: y0, to: f32}",
      { 0 },
      { "[-15.0, 2]" } },
    { "LabelEncoder, domain: ai.onnx.ml, opset: 4, keys_floats: [2, .nan, 2], values_int64s: [5, "
      "6, 7]",
      { "[2.0, .nan, 1]" },
      { "[7, 6, -1]" } },
    { WORDS("s", b, bb) "- {op: CategoryMapper, domain: ai.onnx.ml, opset: 1, in: [s], out: y0, "
                        "cats_strings: [a, b], cats_int64s: [4, 5], default_int64: 9}",
      { 0 },
      { "[5, 9]" } },
    { "BitCast, to: i32", { "[1.0, -0.0]" }, { "{type: i32, data: [1065353216, -2147483648]}" } },
    { "TfIdfVectorizer, mode: TF, min_gram_length: 1, max_gram_length: 2, max_skip_count: 1, "
      "ngram_counts: [0, 1], ngram_indexes: [1, 0], pool_int64s: [7, 7, 8]",
      { "[7, 7, 7, 8]" },
      { "[2.0, 3]" } },

    /* Elementwise. */
    { "Abs", { "[-2, 3]" }, { "[2, 3]" } },
    { "Acos", { "[0.5]" }, { "[1.0472]" } },
    { "Acosh", { "[1.25]" }, { "[0.69315]" } },
    { "Asin", { "[0.5]" }, { "[0.5236]" } },
    { "Asinh", { "[0.75]" }, { "[0.69315]" } },
    { "Atan", { "[1.0]" }, { "[0.7854]" } },
    { "Atanh", { "[0.6]" }, { "[0.69315]" } },
    { "Ceil", { "[-1.5, 1.2]" }, { "[-1.0, 2]" } },
    { "Floor", { "[-1.5, 1.2]" }, { "[-2.0, 1]" } },
    { "Round", { "[0.5, 1.5, -2.5]" }, { "[0.0, 2, -2]" } },
    { "Cos", { "[1.0472]" }, { "[0.5]" } },
    { "Sin", { "[0.5236]" }, { "[0.5]" } },
    { "Tan", { "[0.7854]" }, { "[1.0]" } },
    { "Cosh", { "[0.69315]" }, { "[1.25]" } },
    { "Sinh", { "[0.69315]" }, { "[0.75]" } },
    { "Tanh", { "[0.69315]" }, { "[0.6]" } },
    { "Erf", { "[1.0]" }, { "[0.8427]" } },
    { "Exp", { "[0.69315]" }, { "[2.0]" } },
    { "Log", { "[2.0]" }, { "[0.69315]" } },
    { "Sigmoid", { "[1.09861]" }, { "[0.75]" } },
    { "Sqrt", { "[6.25]" }, { "[2.5]" } },
    { "Neg", { "[-2, 3]" }, { "[2, -3]" } },
    { "Reciprocal", { "[4.0]" }, { "[0.25]" } },
    { "Sign", { "[-3.0, 0, 2, .nan]" }, { "[-1.0, 0, 1, .nan]" } },
    { "Sign", { U8(0, 200) }, { U8(0, 1) } },
    { "IsNaN", { "[1.0, .nan]" }, { BOOL(0, 1) } },
    { "IsInf", { "[-.inf, .nan, .inf]" }, { BOOL(1, 0, 1) } },
    { "IsInf, detect_positive: 0", { "[-.inf, .inf]" }, { BOOL(1, 0) } },
    { "Not", { BOOL(0, 1) }, { BOOL(1, 0) } },
    { "BitwiseNot", { U8(1) }, { U8(254) } },
    { "Add", { "[[1], [2]]", "[10, 20]" }, { "[[11, 21], [12, 22]]" } },
    { "Sub", { "1", "[10, 20]" }, { "[-9, -19]" } },
    { "Mul", { "[2, 3]", "4" }, { "[8, 12]" } },
    { "Div", { "[-7, 7]", "2" }, { "[-3, 3]" } },
    { "Mod", { "[-7, 7, 6, -7]", "[3, -3, -3, -3]" }, { "[2, -2, 0, -1]" } },
    { "Mod, fmod: 1", { "[-7.0, 7]", "[3.0, -3]" }, { "[-1.0, 1]" } },
    { "Pow", { "[-2.0]", "[3, 3]" }, { "[-8.0, -8]" } },
    { "Pow", { "[4.0, -.inf]", "0.5" }, { "[2.0, .inf]" } },
    { "Pow", { "[9, 2]", "[0.5, 3]" }, { "[3, 8]" } },
    { "And", { BOOL(1, 1, 0), BOOL(1, 0, 0) }, { BOOL(1, 0, 0) } },
    { "Or", { BOOL(1, 1, 0), BOOL(1, 0, 0) }, { BOOL(1, 1, 0) } },
    { "Xor", { BOOL(1, 1, 0), BOOL(1, 0, 0) }, { BOOL(0, 1, 0) } },
    { "BitwiseAnd", { "6", "3" }, { "2" } },
    { "BitwiseOr", { "6", "3" }, { "7" } },
    { "BitwiseXor", { "6", "3" }, { "5" } },
    { "BitShift, direction: RIGHT", { U8(12), U8(2) }, { U8(3) } },
    { "Equal", { "[1, 2, 3]", "2" }, { BOOL(0, 1, 0) } },
    { "Greater", { "[1, 2, 3]", "2" }, { BOOL(0, 0, 1) } },
    { "GreaterOrEqual", { "[1.0, 2, .nan]", "2.0" }, { BOOL(0, 1, 0) } },
    { "Less", { "[1, 2, 3]", "2" }, { BOOL(1, 0, 0) } },
    { "LessOrEqual", { "[1, 2, 3]", "2" }, { BOOL(1, 1, 0) } },
    { "Max", { "[1, 5]", "3", "[4, 0]" }, { "[4, 5]" } },
    { "Min", { "[1, 5]", "3" }, { "[1, 3]" } },
    { "Mean", { "[1.0, 5]", "3.0", "2.0" }, { "[2.0, 3.3333]" } },
    { "Sum", { "[1.0, 5]", "3.0", "2.0" }, { "[6.0, 10]" } },
    { "Clip", { "[-5, 0, 5]", "~", "2" }, { "[-5, 0, 2]" } },
    { "Clip, opset: 7, min: -1, max: 2", { "[-5.0, .nan, 5]" }, { "[-1.0, .nan, 2]" } },
    { "Where", { BOOL(1, 0), "[1, 2]", "9" }, { "[1, 9]" } },
    { "Cast, to: 7", { "[-1.9, 2.9]" }, { "[-1, 2]" } },
    { "CastLike", { "[3]", "0.5" }, { "[3.0]" } },
    /* In f16, 2048 + 1 rounds back to 2048 both times. */
    { "Sum", { F16(2048), F16(1), F16(1), F16(-2048) }, { F16(2) } },
    { "Less", { F16(1), F16(2) }, { BOOL(1) } },

    /* Activations. */
    { "Relu", { "[-1.0, .nan, 2]" }, { "[0.0, .nan, 2]" } },
    { "LeakyRelu, alpha: 0.5", { "[-4.0, 2]" }, { "[-2.0, 2]" } },
    { "PRelu", { "[[-4.0, -4], [1, 2]]", "[0.5, 2]" }, { "[[-2.0, -8], [1, 2]]" } },
    { "ThresholdedRelu", { "[1.0, 1.5]" }, { "[0.0, 1.5]" } },
    { "Elu, alpha: 2", { "[-0.69315, 200]" }, { "[-1.0, 200]" } },
    { "Celu, alpha: 2", { "[-1.38629, 3]" }, { "[-1.0, 3]" } },
    { "Selu", { "[-0.69315, 1]" }, { "[-0.87905, 1.0507]" } },
    { "Gelu", { "[1.0, -2]" }, { "[0.84134, -0.0455]" } },
    { "Gelu, approximate: tanh", { "[-3.0]" }, { "[-0.0036374]" } },
    { "HardSigmoid", { "[-3.0, 1, 3]" }, { "[0.0, 0.7, 1]" } },
    { "HardSwish", { "[-4.0, 1.5, 4]" }, { "[0.0, 1.125, 4]" } },
    { "Softplus", { "[0.0, 200, -200]" }, { "[0.69315, 200, 0]" } },
    { "Softsign", { "[-3.0]" }, { "[-0.75]" } },
    { "Mish", { "[0.69315, 200]" }, { "[0.55452, 200]" } },
    { "Swish, alpha: 0.5", { "[2.19722]" }, { "[1.64792]" } },
    { "Shrink, bias: 1, lambd: 2", { "[-3, 2, 3]" }, { "[-2, 0, 2]" } },

    /* Reductions. */
    { "ReduceSum", { "[[1, 2], [3, 4]]", "[-1]" }, { "[[3], [7]]" } },
    { "ReduceSum, opset: 11, axes: [0], keepdims: 0", { "[[1, 2], [3, 4]]" }, { "[4, 6]" } },
    { "ReduceSumSquare, noop_with_empty_axes: 1", { "[2, 3]" }, { "[4, 9]" } },
    { "ReduceProd, keepdims: 0", { "[[1, 2], [3, 4]]" }, { "24" } },
    { "ReduceMax", { "{type: f32, shape: [0], data: []}" }, { "[-.inf]" } },
    { "ReduceMin", { BOOL(1, 0) }, { BOOL(0) } },
    { "ReduceMean", { "[1.0, 2]" }, { "[1.5]" } },
    { "ReduceL1", { "[3, -4]" }, { "[7]" } },
    { "ReduceL2", { "[3, -4]" }, { "[5]" } },
    { "ReduceLogSum", { "[0.5, 1.5]" }, { "[0.69315]" } },
    { "ReduceLogSumExp", { "[[100.0, 100], [-.inf, -.inf]]", "[1]" }, { "[[100.693], [-.inf]]" } },
    { "ArgMax, axis: 1", { "[[1.0, 3, 3], [5, .nan, 9]]" }, { "[[1], [1]]" } },
    { "ArgMin, select_last_index: 1, keepdims: 0", { "[1, 3, 1, 2]" }, { "2" } },
    { "CumSum, exclusive: 1, reverse: 1", { "[1, 2, 3]", "0" }, { "[5, 3, 0]" } },
    { "CumProd, exclusive: 1", { "[2, 3, 4]", "0" }, { "[1, 2, 6]" } },
    { "TopK", { "[[1, 7, 7, 4]]", "[3]" }, { "[[7, 7, 4]]", "[[1, 2, 3]]" } },
    { "TopK, opset: 9, k: 1, axis: 0", { "[[1, 7], [2, 3]]" }, { "[[2, 7]]", "[[1, 0]]" } },

    /* Normalisations. */
    { "Softmax", { "[0.0, 1.09861, -.inf]" }, { "[0.25, 0.75, 0]" } },
    { "Softmax, opset: 11", { "[[[1.0, 1], [1, 1]]]" }, { "[[[0.25, 0.25], [0.25, 0.25]]]" } },
    { "LogSoftmax", { "[500.0, 500]" }, { "[-0.69315, -0.69315]" } },
    { "Hardmax", { "[1.0, 3, 3]" }, { "[0.0, 1, 0]" } },
    { "BatchNormalization, epsilon: 1",
      { "[[5.0]]", "[4.0]", "[1.0]", "[2.0]", "[3.0]" },
      { "[[7.0]]" } },
    { "InstanceNormalization", { "[[[1.0, 5]]]", "[3.0]", "[1.0]" }, { "[[[-2.0, 4]]]" } },
    { "LayerNormalization",
      { "[[1.0, 5]]", "[2.0, 3]", "[1.0, 1]" },
      { "[[-1.0, 4]]", "[[3.0]]", "[[0.5]]" } },
    { "LayerNormalization", { F16(1, 5), F16(2, 3) }, { F16(-2, 3), "[3.0]" } },
    { "GroupNormalization, num_groups: 1",
      { "[[1.0, 5]]", "[2.0, 3]", "[0.0, 1]" },
      { "[[-2.0, 4]]" } },
    { "GroupNormalization, opset: 18, num_groups: 1",
      { "[[1.0, 5]]", "[2.0]", "[1.0]" },
      { "[[-1.0, 3]]" } },
    { "RMSNormalization", { "[1.0, 7]", "[5.0, 10]" }, { "[1.0, 14]" } },
    { "LpNormalization", { "[[3.0, 4], [0, 0]]" }, { "[[0.6, 0.8], [0, 0]]" } },
    { "MeanVarianceNormalization, axes: [0]", { "[1.0, 5]" }, { "[-1.0, 1]" } },
    { "LRN, size: 2, alpha: 2, beta: 1", { "[[1.0, 2]]" }, { "[[0.16667, 0.4]]" } },
    { "LRN, size: 1, alpha: 1, bias: 7", { "[[3.0]]" }, { "[[0.375]]" } },

    /* Sources. */
    { "Constant, value_floats: [1, 2]", { NULL }, { "[1.0, 2]" } },
    { "ConstantOfShape, value: {data: [7]}", { "[2, 1]" }, { "[[7], [7]]" } },
    { "Shape, start: -2", { "[[[1, 2, 3]]]" }, { "[1, 3]" } },
    { "Size", { "[[1, 2], [3, 4]]" }, { "4" } },
    { "Range", { "10", "3", "-3" }, { "[10, 7, 4]" } },
    { "Range", { "0.5", "1.25", "0.25" }, { "[0.5, 0.75, 1]" } },
    { "EyeLike, k: 1, dtype: 1", { "[[5, 5], [5, 5]]" }, { "[[0.0, 1], [0, 0]]" } },
    { "Trilu, upper: 0", { "[[1, 2], [3, 4]]", "-1" }, { "[[0, 0], [3, 0]]" } },
    { "OneHot, axis: 0", { "[0, -1, 5]", "2", "[3, 8]" }, { "[[8, 3, 3], [3, 8, 3]]" } },
    { "Identity", { "[1]" }, { "[1]" } },
    { "Dropout", { "[1.0]", "0.5" }, { "[1.0]", BOOL(1) } },
    { "- {out: y0, op: If, in: [a], then_branch: {outputs: [b]}, "
      "else_branch: {constants: {k: [7]}, outputs: [k]}}",
      { BOOL(0), "[1, 2]" },
      { "[7]" } },

    /* Moves. */
    { "Reshape", { "[[[1, 2], [3, 4]]]", "[0, -1]" }, { "[[1, 2, 3, 4]]" } },
    { "Flatten, axis: 2", { "[[1, 2]]" }, { "[[1], [2]]" } },
    { "Squeeze", { "[[[1], [2]]]" }, { "[1, 2]" } },
    { "Unsqueeze", { "[1, 2]", "[-1, 0]" }, { "[[[1], [2]]]" } },
    { "Transpose", { "[[1, 2], [3, 4]]" }, { "[[1, 3], [2, 4]]" } },
    { "Expand", { "[[1], [2]]", "[1, 2]" }, { "[[1, 1], [2, 2]]" } },
    { "Tile", { "[[1, 2]]", "[2, 2]" }, { "[[1, 2, 1, 2], [1, 2, 1, 2]]" } },
    { "DepthToSpace, blocksize: 2",
      { "{shape: [1, 8, 1, 1], data: [0, 1, 2, 3, 4, 5, 6, 7]}" },
      { "[[[[0, 2], [4, 6]], [[1, 3], [5, 7]]]]" } },
    { "DepthToSpace, blocksize: 2, mode: CRD",
      { "{shape: [1, 8, 1, 1], data: [0, 1, 2, 3, 4, 5, 6, 7]}" },
      { "[[[[0, 1], [2, 3]], [[4, 5], [6, 7]]]]" } },
    { "SpaceToDepth, blocksize: 2",
      { "[[[[0, 2], [4, 6]], [[1, 3], [5, 7]]]]" },
      { "{shape: [1, 8, 1, 1], data: [0, 1, 2, 3, 4, 5, 6, 7]}" } },
    { "Slice", { "[1, 2, 3, 4]", "[9]", "[-9]", "~", "[-2]" }, { "[4, 2]" } },
    { "Slice, opset: 9, starts: [1], ends: [-1]", { "[1, 2, 3, 4]" }, { "[2, 3]" } },
    { "Split, num_outputs: 2", { "[1, 2, 3]" }, { "[1, 2]", "[3]" } },
    { "Split", { "[1, 2, 3]", "[1, 2]" }, { "[1]", "[2, 3]" } },
    { "Concat, axis: -1", { "[[1]]", "[[2, 3]]" }, { "[[1, 2, 3]]" } },
    { "Pad", { "[1, 2, 3]", "[-1, 2]", "9" }, { "[2, 3, 9, 9]" } },
    { "Pad, mode: reflect", { "[1, 2, 3]", "[5, 1]" }, { "[2, 1, 2, 3, 2, 1, 2, 3, 2]" } },
    { "Pad, mode: edge", { "[[1, 2]]", "[1, 2]", "~", "[1]" }, { "[[1, 1, 2, 2, 2]]" } },
    { "Pad, mode: wrap", { "[1, 2, 3]", "[1, 2]" }, { "[3, 1, 2, 3, 1, 2]" } },
    { "CenterCropPad", { "[[1, 2, 3, 4]]", "[2, 1]" }, { "[[2], [0]]" } },
    { "Gather, axis: 1", { "[[1, 2, 3]]", "[[-1, 0]]" }, { "[[[3, 1]]]" } },
    { "GatherElements, axis: 1", { "[[1, 2], [3, 4]]", "[[-1], [0]]" }, { "[[2], [3]]" } },
    { "GatherND", { "[[1, 2], [3, 4]]", "[[1, -2], [0, 1]]" }, { "[3, 2]" } },
    { "GatherND, batch_dims: 1", { "[[1, 2], [3, 4]]", "[[1], [0]]" }, { "[2, 3]" } },
    { "Scatter, opset: 9", { "[[1, 2], [3, 4]]", "[[1, 0]]", "[[8, 9]]" }, { "[[1, 9], [8, 4]]" } },
    { "ScatterElements, reduction: add", { "[1, 2]", "[1, -1]", "[10, 20]" }, { "[1, 32]" } },
    { "ScatterND", { "[[1, 2], [3, 4]]", "[[-1]]", "[[8, 9]]" }, { "[[1, 2], [8, 9]]" } },
    { "ReverseSequence", { "[[1, 2], [3, 4], [5, 6]]", "[3, 2]" }, { "[[5, 4], [3, 2], [1, 6]]" } },

    /* Products. */
    { "MatMul", { "[1, 2]", "[[1, 2], [3, 4]]" }, { "[7, 10]" } },
    { "MatMul", { "[[[1, 2]], [[3, 4]]]", "[1, 10]" }, { "[[21], [43]]" } },
    { "Gemm, transB: 1, alpha: 2, beta: 3",
      { "[[1.0, 2]]", "[[1.0, 2], [3, 4]]", "1.0" },
      { "[[13.0, 25]]" } },
    { "Einsum, equation: 'ij,kj -> ki'", { "[[1, 2]]", "[[1, 2], [3, 4]]" }, { "[[5], [11]]" } },
    { "Einsum, equation: '...ii'", { "[[[1, 2], [3, 4]]]" }, { "[5]" } },
    { "Einsum, equation: 'j,i'", { "[1, 2]", "[1, 10]" }, { "[[1, 2], [10, 20]]" } },
    { "Einsum, equation: 'i,ij,j->'", { "[1, 2]", "[[1, 2], [3, 4]]", "[1, 10]" }, { "107" } },
    { "Conv, pads: [1, 0], strides: [2]",
      { "[[[1.0, 2, 3]]]", "[[[1.0, 10]]]", "[0.5]" },
      { "[[[10.5, 32.5]]]" } },
    { "Conv, group: 2", { "[[[1.0], [2]]]", "[[[3.0]], [[4]]]" }, { "[[[3.0], [8]]]" } },
    { "Conv, auto_pad: SAME_LOWER", { "[[[1.0, 2]]]", "[[[1.0, 10]]]" }, { "[[[10.0, 21]]]" } },
    { "ConvTranspose, strides: [2]",
      { "[[[1.0, 2]]]", "[[[1.0, 10]]]", "[0.5]" },
      { "[[[1.5, 10.5, 2.5, 20.5]]]" } },
    { "ConvTranspose, strides: [2], output_shape: [4]",
      { "[[[1.0, 2]]]", "[[[1.0, 10, 100]]]" },
      { "[[[10.0, 102, 20, 200]]]" } },

    /* Pools. */
    { "MaxPool, kernel_shape: [2], pads: [1, 0]",
      { "[[[-3.0, -3, -1]]]" },
      { "[[[-3.0, -3, -1]]]", "[[[0, 0, 2]]]" } },
    { "MaxPool, kernel_shape: [2, 2], storage_order: 1",
      { "[[[[1.0, 9], [2, 3]]]]" },
      { "[[[[9.0]]]]", "[[[[2]]]]" } },
    { "AveragePool, kernel_shape: [2], pads: [1, 0]", { "[[[2.0, 4]]]" }, { "[[[2.0, 3]]]" } },
    { "AveragePool, kernel_shape: [2], strides: [2], pads: [1, 0], ceil_mode: 1, "
      "count_include_pad: 1",
      { "[[[2.0, 4, 6, 8]]]" },
      { "[[[1.0, 5, 8]]]" } },
    { "LpPool, kernel_shape: [2], dilations: [2]", { "[[[3.0, 9, -4]]]" }, { "[[[5.0]]]" } },
    { "GlobalAveragePool", { "[[[1.0, 2], [3, 5]]]" }, { "[[[1.5], [4]]]" } },
    { "GlobalMaxPool", { "[[[1.0, 2], [3, 5]]]" }, { "[[[2.0], [5]]]" } },
    { "GlobalLpPool, p: 1", { "[[[1.0, -2]]]" }, { "[[[3.0]]]" } },

    /* Quantisation. */
    { "QuantizeLinear", { "[1.0, 3, -99, 999]", "2.0", U8(3) }, { U8(3, 5, 0, 255) } },
    { "QuantizeLinear, axis: 0, block_size: 2", { "[4.0, 8, 8]", "[2.0, 4]" }, { U8(2, 4, 2) } },
    { "DequantizeLinear, axis: 0", { U8(1, 200), "[0.5, 2]", U8(3, 100) }, { "[-1.0, 200]" } },
    { "DynamicQuantizeLinear", { "[-51.0, 204]" }, { U8(0, 255), "1.0", "{type: u8, data: 51}" } },
    { "MatMulInteger", { U8(255, 0), U8(255, 1), U8(5) }, { "{type: i32, data: 63745}" } },
    { "ConvInteger, pads: [1, 0]",
      { U8([[7]]), U8([[ 9, 3 ]]), U8(2), U8(1) },
      { "{type: i32, data: [[[10]]]}" } },
    { "QLinearMatMul",
      { U8([ 5, 3 ]), "0.5", U8(1), U8([2], [6]), "2.0", U8(0), "4.0", U8(7) },
      { U8([12]) } },
    { "QLinearConv",
      { U8([[5]]), "0.5", U8(1), U8([[3]], [[3]]), "[1.0, 2]", U8(0), "2.0", U8(7),
        "{type: i32, data: [4, 0]}" },
      { U8([ [11], [13] ]) } },

    /* Resampling. */
    { "Resize", { "[1, 2]", "~", "[2.0]" }, { "[1, 1, 2, 2]" } },
    { "Resize, mode: linear", { "[0.0, 4]", "~", "~", "[4]" }, { "[0.0, 1, 3, 4]" } },
    { "Resize, mode: linear, coordinate_transformation_mode: align_corners",
      { "[1.0, 2, 3, 4]", "~", "[0.6]" },
      { "[1.0, 3.14286]" } },
    { "Resize, mode: linear, antialias: 1", { "[8.0, 0, 0, 0]", "~", "[0.5]" }, { "[4.0, 0]" } },
    { "Resize, mode: linear, antialias: 1, exclude_outside: 1",
      { "[0.0, 7, 0]", "~", "~", "[1]" },
      { "[3.0]" } },
    { "Resize, mode: cubic", { "[0.0, 32, 0, 0]", "~", "[0.5]" }, { "[19.0, -3]" } },
    { "Resize, coordinate_transformation_mode: tf_crop_and_resize, extrapolation_value: 9",
      { "[1.0, 2, 3]", "[0.5, 1.5]", "~", "[3]" },
      { "[2.0, 3, 9]" } },
    { "Resize, coordinate_transformation_mode: asymmetric, nearest_mode: round_prefer_ceil",
      { "[0, 1, 2, 3, 4, 5, 6]", "~", "~", "[2]" },
      { "[0, 4]" } },
    { "Resize, keep_aspect_ratio_policy: not_larger",
      { "[[1, 2]]", "~", "~", "[2, 9]" },
      { "[[1, 1, 2, 2], [1, 1, 2, 2]]" } },
    { "Upsample, opset: 7, mode: linear, scales: [2]", { "[0.0, 4]" }, { "[0.0, 2, 4, 4]" } },
    { "GridSample", { "[[[[2.0, 4]]]]", "[[[[0.0, 0], [1, 0]]]]" }, { "[[[[3.0, 2]]]]" } },
    { "GridSample, padding_mode: reflection, align_corners: 1",
      { "[[[2.0, 6]]]", "[[[1.5]]]" },
      { "[[[5.0]]]" } },

    /* Sequences. */
    /* h = x + 2h, run from each sequence's own end. */
    { "RNN, direction: reverse, activations: [Relu]",
      { "[[[1.0], [1]], [[3], [3]]]", "[[[1.0]]]", "[[[2.0]]]", "~", "[2, 1]" },
      { "[[[[7.0], [1]]], [[[3], [0]]]]", "[[[7.0], [1]]]" } },
    { "RNN, layout: 1, activations: [Relu], clip: 4",
      { "[[[1.0], [3]]]", "[[[1.0]]]", "[[[2.0]]]" },
      { "[[[[1.0]], [[4]]]]" } },
    /* z = 0.25 and r = 0.5, so the result is 0.75 * candidate + 0.25 * 4. */
    { "GRU, activations: [Relu, Relu]",
      { "[[[1.0]]]", "[[[0.25], [0.5], [1]]]", "[[[0.0], [0], [3]]]", "[[0.0, 0, 0, 0, 0, 2]]", "~",
        "[[[4.0]]]" },
      { "[[[[7.75]]]]" } },
    { "GRU, activations: [Relu, Relu], linear_before_reset: 1",
      { "[[[1.0]]]", "[[[0.25], [0.5], [1]]]", "[[[0.0], [0], [3]]]", "[[0.0, 0, 0, 0, 0, 2]]", "~",
        "[[[4.0]]]" },
      { "[[[[7.0]]]]" } },
    /* i = 1 + 2, f = 3 + 2 * 2, c = 7 * 2 + 3 * 4, and o = 2 + 26 / 2. */
    { "LSTM, activations: [Relu, Relu, Relu]",
      { "[[[1.0]]]", "[[[1.0], [2], [3], [4]]]", "[[[0.0], [0], [0], [0]]]", "~", "~", "~",
        "[[[2.0]]]", "[[1.0, 0.5, 2]]" },
      { "[[[[390.0]]]]", "[[[390.0]]]", "[[[26.0]]]" } },
    { "Attention, is_causal: 1, scale: 1.09861",
      { "[[[[1.0], [1]]]]", "[[[[0.0], [1]]]]", "[[[[4.0], [8]]]]" },
      { "[[[[4.0], [7]]]]" } },
    { "Attention, q_num_heads: 2, kv_num_heads: 1",
      { "[[[0.0, 1.09861]]]", "[[[0.0], [1], [9]]]", "[[[4.0], [8], [99]]]", BOOL(1, 1) },
      { "[[[6.0, 7]]]" } },
    { "RotaryEmbedding",
      { "[[[[1.0, 2, 3, 4]]]]", "[[[0.0, 1]]]", "[[[1.0, 0]]]" },
      { "[[[[-3.0, 2, 1, 4]]]]" } },
    { "RotaryEmbedding, interleaved: 1, rotary_embedding_dim: 2",
      { "[[[[1.0, 2, 3]]]]", "[[1.0], [0]]", "[[0.0], [1]]", "[[1]]" },
      { "[[[[-2.0, 1, 3]]]]" } },

    /* Early opsets. */
    { "Add, opset: 6, broadcast: 1, axis: 0",
      { "[[1, 2], [3, 4]]", "[10, 20]" },
      { "[[11, 12], [23, 24]]" } },
    { "Greater, opset: 1, broadcast: 1", { "[[1.0, 3]]", "2.0" }, { BOOL([ 0, 1 ]) } },
    { "PRelu, opset: 1, consumed_inputs: [0]",
      { "[[[-1.0, -2], [-1, -2]]]", "[2.0, 3]" },
      { "[[[-2.0, -4], [-3, -6]]]" } },
    { "LayerNormalization, opset: 11, epsilon: 0",
      { "[[1.0, 3]]", "[2.0, 3]" },
      { "[[-2.0, 3]]" } },
    { "Concat, opset: 1", { "[[1]]", "[[2]]" }, { "[[1, 2]]" } },
    { "Pad, opset: 1, paddings: [1, 0]", { "[2.0]" }, { "[0.0, 2]" } },
    { "Reshape, opset: 1, shape: [2, 1]", { "[1, 2]" }, { "[[1], [2]]" } },
    { "Split, opset: 1", { "[1.0, 2, 3]", "[1.0, 2]" }, { "[1.0]", "[2.0, 3]" } },
    { "Upsample, opset: 1, height_scale: 1, width_scale: 2",
      { "[[[[1.0, 2]]]]" },
      { "[[[[1.0, 1, 2, 2]]]]" } },
    { "Resize, opset: 18, mode: linear, coordinate_transformation_mode: align_corners",
      { "[0.0, 6]", "~", "[2.25]" },
      { "[0.0, 2, 4, 6]" } },

    /* Signals. */
    { "DFT, axis: 1, opset: 17",
      { "[[[1.0], [2], [3], [4]]]" },
      { "[[[10.0, 0], [-2, 2], [-2, 0], [-2, -2]]]" } },
    { "DFT, inverse: 1",
      { "[[4.0, 0], [0, 4]]", "4", "0" },
      { "[[1.0, 1], [0, 0], [1, -1], [2, 0]]" } },
    { "DFT, inverse: 1, onesided: 1",
      { "[[10.0, 0], [-2, 2], [-2, 0]]" },
      { "[[1.0], [2], [3], [4]]" } },
    { "STFT",
      { "[[[1.0], [2], [3], [5], [9]]]", "2", "[1.0, 2]" },
      { "[[[[5.0, 0], [-3, 0]], [[13, 0], [-7, 0]]]]" } },
    { "HannWindow", { "4" }, { "[0.0, 0.5, 1, 0.5]" } },
    { "HammingWindow, periodic: 0", { "3" }, { "[0.08696, 1, 0.08696]" } },
    { "BlackmanWindow", { "4" }, { "[0.0, 0.34, 1, 0.34]" } },
    { "MelWeightMatrix", { "1", "8", "90", "0.0", "70.0" }, { "[[0.0], [0.5], [1], [0.5], [0]]" } },

    /* Regions and windows. */
    { "AffineGrid, align_corners: 1",
      { "[[[2.0, 0, 1], [0, 3, 0]]]", "[1, 1, 2, 2]" },
      { "[[[[-1.0, -3], [3, -3]], [[-1, 3], [3, 3]]]]" } },
    { "DeformConv",
      { "[[[1.0, 2, 4]]]", "[[[1.0, 10]]]", "[[[0.5, 0], [0, 0.5]]]", "[100.0]",
        "[[[1.0, 2], [1, 1]]]" },
      { "[[[121.5, 124]]]" } },
    { "RoiAlign, output_width: 2",
      { "[[[[1.0, 2, 4, 8]]]]", "[[0.0, 0, 4, 1], [1, 0, 3, 1]]", "[0, 0]" },
      { "[[[[1.5, 6]]], [[[2, 4]]]]" } },
    { "MaxRoiPool, pooled_shape: [1, 2]",
      { "[[[[-1.0, -2, -4]]]]", "[[0.0, 1, 0, 4, 0], [0, 0, 0, 1, 0]]" },
      { "[[[[-2.0, 0]]], [[[-1, -2]]]]" } },
    { "Col2Im, pads: [1, 0]",
      { "[[[1, 2, 3], [10, 20, 30]]]", "[3]", "[2]" },
      { "[[[12, 23, 30]]]" } },
    { "MaxUnpool, opset: 11, kernel_shape: [2], strides: [2]",
      { "[[[5.0], [6]]]", "[[[1], [3]]]", "[1, 2, 3]" },
      { "[[[0.0, 5, 0], [6, 0, 0]]]" } },
    { "Det",
      { "[[[0.0, 2, 0], [3, 1, 1], [1, 0, 4]], [[0, 1, 2], [0, 3, 4], [0, 5, 7]]]" },
      { "[-22.0, 0]" } },

    /* States that pass from token to token. */
    { "TensorScatter, axis: 1, mode: circular",
      { "[[1, 2, 3], [4, 5, 6]]", "[[7, 8], [9, 0]]", "[0, 2]" },
      { "[[7, 8, 3], [0, 5, 9]]" } },
    { "CausalConvWithState",
      { "[[[1.0, 2]]]", "[[[10.0, 1]]]", "[0.5]", "[[[3.0]]]" },
      { "[[[31.5, 12.5]]]", "[[[2.0]]]" } },
    { "LinearAttention, q_num_heads: 1, kv_num_heads: 1",
      { "[[[1.0], [2]]]", "[[[1.0], [1]]]", "[[[4.0], [8]]]", "~", "[[[0.0], [0.69315]]]",
        "[[[0.5], [0.5]]]" },
      { "[[[2.0], [12]]]", "[[[[6.0]]]]" } },
    { "FlexAttention, domain: ai.onnx.preview, score_mod: {inputs: {s: {}}, nodes: [{out: t, op: "
      "Neg, in: [s]}], outputs: [t]}",
      { "[[[[1.0]]]]", "[[[[0.0], [1.09861]]]]", "[[[[4.0], [8]]]]" },
      { "[[[[5.0]]]]" } },

    /* Training. */
    { "BatchNormalization, training_mode: 1, momentum: 0.5, epsilon: 0",
      { "[[1.0], [5]]", "[2.0]", "[1.0]", "[1.0]", "[2.0]" },
      { "[[-1.0], [3]]", "[2.0]", "[3.0]" } },
    { "NegativeLogLikelihoodLoss, ignore_index: 9",
      { "[[1.0, 2], [3, 4], [5, 6]]", "[1, 9, 0]", "[1.0, 3]" },
      { "-2.75" } },
    { "SoftmaxCrossEntropyLoss, reduction: none",
      { "[[0.0, 1.09861]]", "[0]" },
      { "[1.38629]", "[[-1.38629, -0.28768]]" } },
    { "- {out: p, op: MatMul, in: [a, b]}\n"
      "- {out: y0, op: SoftmaxCrossEntropyLoss, in: [p, c]}\n"
      "- {out: [y1, y2], op: Gradient, domain: ai.onnx.preview.training, in: [a, b, c], "
      "xs: [a, b], zs: [c], y: y0}",
      { "[[2.0]]", "[[0.0, 0.54931]]", "[0]" },
      { "1.38629", "[[0.41198]]", "[[-1.5, 1.5]]" } },
    { "Adagrad, domain: ai.onnx.preview.training, decay_factor: 1",
      { "10.0", "1", "[1.0]", "[3.0]", "[16.0]" },
      { "[-2.0]", "[25.0]" } },
    { "Adam, domain: ai.onnx.preview.training, alpha: 0.5, beta: 0.75",
      { "1.0", "1", "[3.0]", "[2.0]", "[4.0]", "[4.0]" },
      { "[1.5]", "[3.0]", "[4.0]" } },
    { "Momentum, domain: ai.onnx.preview.training, alpha: 0.5, beta: 2, mode: nesterov, "
      "norm_coefficient: 1",
      { "0.5", "1", "[1.0]", "[2.0]", "[4.0]" },
      { "[-2.5]", "[8.0]" } },

    /* ONNX Runtime's. */
    { "Gelu" MS, { "[1.0]" }, { "[0.84134]" } },
    { "BiasGelu" MS, { "[0.5]", "[0.5]" }, { "[0.84134]" } },
    { "FastGelu" MS, { "[-2.0]", "[-1.0]" }, { "[-0.003637]" } },
    { "QuickGelu" MS, { "[1.0]" }, { "[0.8458]" } },
    { "SimplifiedLayerNormalization, epsilon: 0",
      { "[1.0, 7]", "[5.0, 10]" },
      { "[1.0, 14]", "[0.2]" } },
    { "SkipLayerNormalization" MS,
      { "[0.0, 2]", "[1.0, 1]", "[2.0, 3]", "[1.0, 1]", "[0.0, 2]" },
      { "[-1.0, 4]", "[3.0]", "[0.5]", "[1.0, 5]" } },
    { "SkipSimplifiedLayerNormalization" MS,
      { "[0.0, 2]", "[1.0, 1]", "[5.0, 10]", "[0.0, 4]" },
      { "[1.0, 14]" } },
    { "EmbedLayerNormalization" MS,
      { "[[1, 0]]", "~", "[[1.0, 2], [5, 3]]", "[[0.0, 1], [0, 2]]", "~", "[2.0, 3]", "[1.0, 1]",
        "[[1, 0]]" },
      { "[[[3.0, -2], [-1, 4]]]", "{type: i32, data: [1]}", "[[[5.0, 4], [1, 4]]]" } },
    { "QEmbedLayerNormalization" MS,
      { "[[0]]", "~", U8([ 5, 3 ]), U8([ 0, 1 ]), "~", U8(2, 3), U8(1, 1), "~", "1.0", "4.0", "~",
        "2.0", "0.5", U8(0), U8(0), "~", U8(1), U8(3) },
      { "[[[-3.0, 3]]]" } },
    { "FusedMatMul" MS ", transA: 1, alpha: 2",
      { "[[1.0], [2]]", "[[3.0], [4]]" },
      { "[[22.0]]" } },
    { "FusedGemm" MS ", activation: LeakyRelu, activation_alpha: 0.5, alpha: 2",
      { "[[1.0, 2]]", "[[1.0, -1], [1, -1]]" },
      { "[[6.0, -3]]" } },
    { "FusedConv" MS ", activation: Clip, activation_params: [0.0, 6]",
      { "[[[-1.0, 1, 4]]]", "[[[2.0]]]", "~", "[[[1.0, 1, 1]]]" },
      { "[[[0.0, 3, 6]]]" } },
    /* The second row's fields are 1 and 2, and its zero point is 3. */
    { "GatherBlockQuantized" MS ", block_size: 16",
      { U8([0], [33]), "[1]", "[[9.0], [2]]", U8([0], [3]) },
      { "[[-4.0, -2]]" } },
    { "- {op: Cast, in: [a], out: w, to: i4}\n"
      "- {op: GatherBlockQuantized, in: [w, b, c], out: y0" MS "}\n",
      { "[[0, 0], [-8, 7]]", "1", "[[9.0], [2]]" },
      { "[-16.0, 14]" } },
    { "DequantizeLinear" MS, { U8(3, 5), "0.5", U8(1) }, { "[1.0, 2]" } },
    { "QuantizeLinear" MS, { "[1.0, 2]", "0.5", U8(1) }, { U8(3, 5) } },
    { "QGemm" MS ", transB: 1, alpha: 2",
      { U8([ 2, 3 ]), "0.5", U8(1), U8([ 4, 6 ]), "3.0", U8(2), "{type: i32, data: [2]}", "4.0",
        U8(1) },
      { U8([10]) } },
    { "QLinearAdd" MS,
      { U8(3, 5), "0.5", U8(1), U8(2), "2.0", "~", "0.25", U8(7) },
      { U8(27, 31) } },
    { "QLinearMul" MS, { U8(3, 5), "0.5", U8(1), U8(2), "2.0", "~", "0.25" }, { U8(16, 32) } },
    { "QLinearAveragePool" MS ", kernel_shape: [2], channels_last: 1",
      { U8([ [2], [4], [8] ]), "1.0", "~", "0.5" },
      { U8([ [6], [12] ]) } },
    { "QLinearGlobalAveragePool" MS,
      { U8([[ 2, 4 ]]), "1.0", U8(1), "0.5", U8(1) },
      { U8([[5]]) } },
    { "QLinearConcat" MS ", axis: 0",
      { "0.5", U8(1), U8(3), "1.0", U8(0), U8(3), "2.0", U8(2) },
      { U8(7, 5) } },
    { "QLinearLeakyRelu" MS ", alpha: 0.5",
      { U8(0, 6), "1.0", U8(4), "1.0", U8(9) },
      { U8(7, 11) } },
    { "QLinearSigmoid" MS, { U8(4, 255), "1.0", U8(4), "0.01" }, { U8(50, 100) } },
    { "QLinearSoftmax" MS ", axis: 0, attrs: {opset: 11}",
      { U8([ 4, 4 ], [ 4, 4 ]), "1.0", "~", "0.01", U8(0) },
      { U8([ 25, 25 ], [ 25, 25 ]) } },
    { "QLinearWhere" MS,
      { BOOL(1, 0), U8(3), "1.0", U8(0), U8(3), "2.0", U8(2), "0.5", U8(1) },
      { U8(7, 5) } },
    { "CDist" MS ", metric: euclidean", { "[[1.0, 2]]", "[[4.0, 6], [1, 2]]" }, { "[[5.0, 0]]" } },
    { "MurmurHash3" MS ", positive: 0",
      { "{type: i32, data: [3]}" },
      { "{type: i32, data: [847579505]}" } },
    { WORDS("s", "a bc-de") "- {op: Tokenizer, in: [s], out: r, tokenexp: '[a-z]+', mark: 0, "
                            "mincharnum: 2, pad_value: x" MS "}\n" R_EQUALS(bc, de),
      { 0 },
      { BOOL([ 1, 1 ]) } },
    { "MatMulIntegerToFloat" MS,
      { U8([ 2, 3 ]), U8([4], [6]), "0.5", "[3.0]", U8(1), U8(2), "[1.0]" },
      { "[[16.0]]" } },
    { "DynamicQuantizeMatMul" MS, { "[[0.6, 255]]", U8([4], [3]), "2.0", U8(2) }, { "[[514.0]]" } },
    { "MatMulNBits" MS ", K: 3, N: 1, block_size: 2",
      { "[[1.0, 10, 100]]", U8(82, 9), "[1.0, 2]", U8(113) },
      { "[[441.0]]" } },
    { "Attention" MS ", num_heads: 1, unidirectional: 1",
      { "[[[1.0]]]", "[[1.0, 1.09861, 8]]", "~", "~", "[[[[[0.0]]]], [[[[4.0]]]]]" },
      { "[[[7.0]]]", "[[[[[0.0], [1.09861]]]], [[[[4.0], [8]]]]]" } },
    { "QAttention" MS ", num_heads: 1",
      { U8([ [1], [2] ]), U8([ 1, 1, 4 ]), "[0.0, 0, 1]", "0.5", "1.0", "[1]" },
      { "[[[3.0], [3]]]" } },
    { "MultiHeadAttention" MS ", num_heads: 1",
      { "[[[0.0]]]", "[[[0.0], [1.09861], [2]]]", "[[[4.0], [8], [99]]]", "[1.0, 0, 1]",
        "[[1, 1, 0]]" },
      { "[[[8.0]]]" } },
    { "RotaryEmbedding" MS,
      { "[[[1.0, 2]]]", "[1]", "[[1.0], [0]]", "[[0.0], [1]]" },
      { "[[[-2.0, 1]]]" } },
    { "GroupQueryAttention" MS ", num_heads: 2, kv_num_heads: 1",
      { "[[[1.0, 0]]]", "[[[1.09861]]]", "[[[8.0]]]", "[[[[0.0]]]]", "[[[[4.0]]]]", "[1]", "2" },
      { "[[[7.0, 6]]]", "[[[[0.0], [1.09861]]]]", "[[[[4.0], [8]]]]" } },
    /* The past has room to spare. */
    { "GroupQueryAttention" MS ", num_heads: 1, kv_num_heads: 1",
      { "[[[1.0, 1.09861, 8]]]", "~", "~", "[[[[0.0], [9], [9]]]]", "[[[[4.0], [9], [9]]]]", "[1]",
        "2" },
      { "[[[7.0]]]", "[[[[0.0], [1.09861], [0]]]]", "[[[[4.0], [8], [0]]]]" } },

    /* Classical machine learning. */
    { "TreeEnsemble" SIX_STUMPS,
      { "[[0.5], [1], [2], [.nan]]" },
      { "[[1.0, 1, 0, 0, 0, 1], [1, 0, 1, 0, 1, 0], [0, 0, 1, 1, 0, 1], [0, 0, 0, 0, 0, 1]]" } },
    { "TreeEnsemble" SIX_STUMPS ", nodes_missing_value_tracks_true: [1, 1, 1, 1, 1, 1]",
      { "{type: f64, data: [[0.5], [1], [.inf], [.nan]]}" },
      { "{type: f64, data: [[1, 1, 0, 0, 0, 1], [1, 0, 1, 0, 1, 0], [0, 0, 1, 1, 0, 1], "
        "[1, 1, 1, 1, 1, 1]]}" } },
    { "TreeEnsembleRegressor" TWO_TREES ", aggregate_function: MIN, base_values: [10], "
      "target_treeids: [0, 0, 7], target_nodeids: [1, 2, 0], target_ids: [0, 0, 0], "
      "target_weights: [1, 5, 3]",
      { "[[9, 2], [0, 3]]" },
      { "[[11.0], [13]]" } },
    { "TreeEnsembleClassifier" TWO_TREES ", classlabels_int64s: [4, 8], post_transform: LOGISTIC, "
      "class_treeids: [0, 0, 7], class_nodeids: [1, 2, 0], class_ids: [0, 0, 0], "
      "class_weights: [-2.09861, 0.09861, 1]",
      { "[[9.0, 2], [0, 3]]" },
      { "[4, 8]", "[[0.75, 0.25], [0.25, 0.75]]" } },
    { "LinearRegressor" ML ", targets: 2, coefficients: [1, 2, 3, 4], intercepts: [0, 1]",
      { "[1, 10]" },
      { "[[21.0, 44]]" } },
    { "LinearClassifier" ML ", classlabels_ints: [4, 8], coefficients: [0, 1], "
      "post_transform: SOFTMAX",
      { "[[1.09861]]" },
      { "[8]", "[[0.25, 0.75]]" } },
    { "SVMRegressor" ML ", kernel_type: RBF, kernel_params: [0.69315, 0, 0], n_supports: 2, "
      "support_vectors: [1, 2], coefficients: [1, 4], rho: [10]",
      { "[[1.0]]" },
      { "[[13.0]]" } },
    { "SVMClassifier" ML ", classlabels_ints: [4, 8, 9], vectors_per_class: [1, 1, 1], "
      "support_vectors: [1, 2, 3], coefficients: [1, -1, -1, 1, 1, -1], rho: [0, 0, 2]",
      { "[[1.0]]" },
      { "[8]", "[[-1.0, -2, 1]]" } },
    { "SVMClassifier" ML ", classlabels_ints: [4, 8], vectors_per_class: [1, 1], "
      "support_vectors: [1, 2], coefficients: [1, -1], rho: [0], prob_a: [-1.09861], prob_b: [0]",
      { "[[1.0]]" },
      { "[8]", "[[0.25, 0.75]]" } },
    { "ArrayFeatureExtractor" ML, { "[5, 6, 7]", "[[2], [0]]" }, { "[[7, 5]]" } },
    { "Binarizer" ML ", threshold: 1.5", { "[1, 2]" }, { "[0, 1]" } },
    { "FeatureVectorizer" ML ", inputdimensions: [1, 2]",
      { "[[1, 2]]", "[[3]]" },
      { "[[1.0, 3, 0]]" } },
    { "Imputer" ML ", replaced_value_float: .nan, imputed_value_floats: [7, 8]",
      { "[[1.0, .nan]]" },
      { "[[1.0, 8]]" } },
    { "Normalizer" ML ", norm: L1", { "[[1, -3], [0, 0]]" }, { "[[0.25, -0.75], [0, 0]]" } },
    { "OneHotEncoder" ML ", cats_int64s: [9, 2]", { "[2, 5]" }, { "[[0.0, 1], [0, 0]]" } },
    { "Scaler" ML ", offset: [1, 2], scale: [10]", { "[[2, 5]]" }, { "[[10.0, 30]]" } },
    { "ZipMap" ML ", classlabels_strings: [cat, dog]", { "[[0.25, 0.75]]" }, { "[[0.25, 0.75]]" } },

    /* Sizes that depend on data. */
    { "NonZero", { "[[0, 5], [7, 0]]" }, { "[[0, 1], [1, 0]]" } },
    { "NonZero", { "[0.0, 0]" }, { "{type: i64, shape: [1, 0], data: []}" } },
    { "Compress, axis: 1", { "[[1, 2, 3], [4, 5, 6]]", BOOL(0, 1) }, { "[[2], [5]]" } },
    { "Unique", { "[2, 1, 1, 3]" }, { "[1, 2, 3]", "[1, 0, 3]", "[1, 0, 0, 2]", "[2, 1, 1]" } },
    { "Unique, sorted: 0, axis: 0",
      { "[[2, 1], [1, 9], [2, 1], [2, 0]]" },
      { "[[2, 1], [1, 9], [2, 0]]", "[0, 1, 3]", "[0, 1, 0, 2]", "[2, 1, 1]" } },
    { "NonMaxSuppression",
      { "[[[0.0, 0, 2, 2], [0, 0, 2, 1.9], [5, 5, 6, 6], [8, 8, 9, 9]]]",
        "[[[0.8, 0.9, 0.7, 0.1]]]", "[9]", "[0.5]", "[0.2]" },
      { "[[0, 0, 1], [0, 0, 2]]" } },

    /* Draws that have only one outcome. */
    { "Multinomial, sample_size: 2, dtype: i64",
      { "[[-.inf, 0, -.inf], [0, -.inf, -.inf]]" },
      { "[[1, 1], [0, 0]]" } },
    { "- {out: [x, kept], op: Dropout, in: [a, b, c]}\n"
      "- {out: y0, op: ReduceMax, in: [x]}\n"
      "- {out: y1, op: ReduceMin, in: [x]}",
      { "[1.0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1]", "0.5", "{type: bool, data: 1}" },
      { "[2.0]", "[0.0]" } },
    { "Bernoulli", { "[0.0, 1]" }, { "[0.0, 1]" } },
    { "RandomNormal, shape: [2], mean: 3, scale: 0", { NULL }, { "[3.0, 3]" } },
    { "RandomNormalLike, dtype: f32, mean: 3, scale: 0", { "[7]" }, { "[3.0]" } },
    { "RandomUniform, shape: [2], low: 2, high: 2", { NULL }, { "[2.0, 2]" } },
    { "RandomUniformLike, low: 2, high: 2", { "[7.0]" }, { "[2.0]" } },

    /* Loops. */
    { "Loop, body: {inputs: {i: {}, go: {}, v: {}}, "
      "nodes: [{out: w, op: Add, in: [v, i]}], outputs: [go, w, v]}",
      { "3", "~", "10" },
      { "13", "[10, 10, 11]" } },
    { "Loop, body: {inputs: {i: {}, go: {}, v: {}}, "
      "nodes: [{out: w, op: Concat, in: [v, c], axis: 0}], outputs: [go, w]}",
      { "2", "~", "[1, 2]" },
      { "[1, 2, 1, 2, 1, 2]" } },
    { "Loop, body: {inputs: {i: {}, go: {}, v: {}}, nodes: [{out: w, op: Mul, in: [v, v]}, "
      "{out: more, op: Less, in: [w, a]}], outputs: [more, w]}",
      { "100", "{type: bool, data: 1}", "2" },
      { "256" } },
    { "Loop, body: {inputs: {i: {}, go: {}, v: {}}, outputs: [go, i, v]}",
      { "5", "{type: bool, data: 0}", "9" },
      { "9", "{type: i64, shape: [0], data: []}" } },
    { "Scan, num_scan_inputs: 1, scan_input_axes: [1], scan_input_directions: [1], "
      "body: {inputs: {s: {}, x: {}}, nodes: [{out: t, op: Add, in: [s, x]}], outputs: [t, t]}",
      { "[0, 0]", "[[1, 2, 3], [4, 5, 6]]" },
      { "[6, 15]", "[[3, 6], [5, 11], [6, 15]]" } },
    { "Scan, opset: 8, num_scan_inputs: 1, "
      "body: {inputs: {s: {}, x: {}}, nodes: [{out: t, op: Add, in: [s, x]}], outputs: [t, t]}",
      { "[2, 1]", "[0, 0]", "[[1, 2], [4, 5]]" },
      { "[3, 4]", "[[1, 3], [4, 0]]" } },

    /* Sequences and optionals. */
    { "- {out: s, op: SequenceConstruct, in: [a, b]}\n"
      "- {out: t, op: SequenceInsert, in: [s, b, c]}\n"
      "- {out: u, op: SequenceErase, in: [t]}\n"
      "- {out: y0, op: ConcatFromSequence, in: [u], axis: 1}\n"
      "- {out: y1, op: SequenceAt, in: [t, d]}\n"
      "- {out: y2, op: SequenceLength, in: [t]}",
      { "[[1], [2]]", "[[3, 4], [5, 6]]", "0", "-2" },
      { "[[3, 4, 1], [5, 6, 2]]", "[[1], [2]]", "3" } },
    { "- {out: s, op: SplitToSequence, in: [a, b], axis: 1}\n"
      "- {out: t, op: SequenceMap, in: [s], body: {inputs: {x: {}}, "
      "nodes: [{out: m, op: ReduceSum, in: [x]}], outputs: [m]}}\n"
      "- {out: y0, op: ConcatFromSequence, in: [t], axis: 0}",
      { "[[1, 2, 3], [4, 5, 6]]", "2" },
      { "[[12], [9]]" } },
    { "- {out: none, op: SequenceEmpty, dtype: i64}\n"
      "- {out: s, op: Loop, in: [a, ~, none], body: {inputs: {i: {}, go: {}, v: {}}, "
      "nodes: [{out: r, op: Range, in: [b, i, c]}, {out: w, op: SequenceInsert, in: [v, r]}], "
      "outputs: [go, w]}}\n"
      "- {out: y0, op: ConcatFromSequence, in: [s], axis: 0}",
      { "4", "0", "1" },
      { "[0, 0, 1, 0, 1, 2]" } },
    { "- {out: o, op: If, in: [b], "
      "then_branch: {nodes: [{out: p, op: Optional, in: [a]}], outputs: [p]}, "
      "else_branch: {nodes: [{out: q, op: Optional}], outputs: [q]}}\n"
      "- {out: y0, op: OptionalHasElement, in: [o]}\n"
      "- {out: y1, op: OptionalGetElement, in: [o]}",
      { "[4, 5]", BOOL(1) },
      { "{type: bool, data: 1}", "[4, 5]" } },
};

START_TEST(operators_follow_their_definitions)
{
    const char *op = examples[_i].op;
    assert_example(&examples[_i], ALL_CONSTANT);
    assert_example(&examples[_i], ALL_FED);
    bool sizes_decide_rank = g_str_equal(op, "Squeeze") || g_str_has_prefix(op, "ConstantOfShape");
    if (!sizes_decide_rank)
        assert_example(&examples[_i], FIRST_SYMBOLIC);
}
END_TEST

START_TEST(every_operator_has_an_example)
{
    g_autoptr(GString) shown = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++)
        g_string_append_printf(shown, "op: %s,", examples[i].op);
    g_autoptr(GPtrArray) operators = g_ptr_array_new();
    for (const Domain *domain = operator_domains; domain->name; domain++) {
        if (!g_str_equal(domain->name, AIR_DOMAIN))
            g_ptr_array_extend_and_steal(operators, operator_list(domain->name));
    }
    for (guint i = 0; i < operators->len; i++) {
        const OpDef *def = operators->pdata[i];
        g_autofree char *key = g_strdup_printf("op: %s,", def->name);
        ck_assert_msg(strstr(shown->str, key), "%s has no example", def->name);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, operators_follow_their_definitions, 0, G_N_ELEMENTS(examples));
    tcase_add_test(tests, every_operator_has_an_example);
}
