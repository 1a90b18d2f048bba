/* Forms that later opsets dropped. */
#include "test/operators/families.h"

const Example early_opset_examples[] = {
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
    { "Clip, opset: 6, min: -1", { "[-5, 5]" }, { "[-1, 5]" } },
    { 0 },
};
