"""Writes the named files: small models and inputs with the interfaces of those in the manual."""

import sys

import numpy as np
import onnx

GRAPHS = {
    "resnet.onnx": """(float[batch, 3, 224, 224] x) => (float[batch, 3, 1, 1] logits) {
        logits = GlobalAveragePool(x)
    }""",
    "bert.onnx": """(int64[1, tokens] ids, int64[1, tokens] mask) => (int64[1, tokens] kept) {
        kept = Mul(ids, mask)
    }""",
    "model.onnx": "(float[1, 4] x) => (float[1, 4] y) { y = Sigmoid(x) }",
    "m.onnx": "(float[1, 4] x) => (float[1, 4] y) { b = Neg(x) [third] c = Sin(b) y = Exp(c) }",
    "iris.onnx": """(float[n, 3] x) => (int64[n] label, seq(map(string, float)) odds) {
        label = ArgMax <axis = 1, keepdims = 0> (x)
        odds = ai.onnx.ml.ZipMap <classlabels_strings = ["setosa", "versicolor", "virginica"]> (x)
    }""",
}
ARRAYS = {"picture.npy": np.eye(8, dtype=np.float32).reshape(1, 1, 8, 8)}

for name in sys.argv[1:]:
    if name in ARRAYS:
        np.save(name, ARRAYS[name])
    else:
        header = '<ir_version: 8, opset_import: ["" : 17, "ai.onnx.ml" : 1]> stand_in '
        onnx.save(onnx.parser.parse_model(header + GRAPHS[name]), name)
