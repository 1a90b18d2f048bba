/* Layers over sequences of tokens, and their training. */
#include "test/operators/families.h"

const Example layer_examples[] = {
    /* Recurrences and attention. */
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
    /* The first query may see nothing. */
    { "Attention",
      { "[[[[1.0], [1]]]]", "[[[[1.0]]]]", "[[[[4.0]]]]", "{type: bool, data: [[0], [1]]}" },
      { "[[[[0.0], [4]]]]" } },
    /* The one query is that of the second key. */
    { "Attention, is_causal: 1",
      { "[[[[0.0]]]]", "[[[[1.0], [1], [1]]]]", "[[[[4.0], [8], [99]]]]", "~", "~", "~", "[2]" },
      { "[[[[6.0]]]]" } },
    { "RotaryEmbedding",
      { "[[[[1.0, 2, 3, 4]]]]", "[[[0.0, 1]]]", "[[[1.0, 0]]]" },
      { "[[[[-3.0, 2, 1, 4]]]]" } },
    { "RotaryEmbedding, interleaved: 1, rotary_embedding_dim: 2",
      { "[[[[1.0, 2, 3]]]]", "[[1.0], [0]]", "[[0.0], [1]]", "[[1]]" },
      { "[[[[-2.0, 1, 3]]]]" } },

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
    { 0 },
};
