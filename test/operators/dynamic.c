/* Operators whose sizes, turns or draws only the run knows. */
#include "test/operators/families.h"

const Example dynamic_examples[] = {
    /* Sizes that depend on data. */
    { "Unique", { "[.nan, 1, .nan]" }, { "[1, .nan]", "[1, 0]", "[1, 0, 1]" } },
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
    { 0 },
};
