"""What the tests share."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime

ROOT = Path(__file__).resolve().parents[2]
DIGITS = ROOT / "samples/digits/digits.onnx"
PICTURE = np.random.default_rng(0).random((1, 1, 8, 8), np.float32)


def model(text):
    header = '<ir_version: 10, opset_import: ["": 21, "ai.onnx.ml": 3, "test": 1]>'
    return onnx.parser.parse_model(header + text)


SCALE = model("""scale (float[N,?] x, int64[1] k) => (float[N,?] y, int64[1] twice) {
    factor = Cast<to = 1>(k)
    y = Mul(x, factor)
    twice = Add(k, k)
}""")
X = np.arange(12, dtype=np.float32).reshape(3, 4)
K = np.array([3])


def reference(source):
    return onnxruntime.InferenceSession(
        source if isinstance(source, Path) else source.SerializeToString()
    )


def assert_same(actual, expected):
    assert type(actual) is type(expected)
    if isinstance(expected, np.ndarray):
        assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
        if expected.dtype.kind == "f":
            np.testing.assert_allclose(actual, expected, rtol=1e-4, atol=1e-7)
        else:
            np.testing.assert_array_equal(actual, expected)
    elif isinstance(expected, list):
        for pair in zip(actual, expected, strict=True):
            assert_same(*pair)
    else:
        assert actual == expected


def python(script, *arguments, executable=sys.executable, **options):
    """What it prints, in a process of its own. A hang is a failure."""
    command = [executable, "-c", script, *map(os.fspath, arguments)]
    return subprocess.check_output(command, text=True, timeout=300, **options)
