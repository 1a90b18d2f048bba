"""A sample of ONNX's backend tests, through its own runner. ONNX_CASES=REGEX picks others."""

import os
import re
import warnings

import numpy as np
import onnx.backend.test
import pytest
from models import SCALE, K, X, assert_same
from onnx import helper

import om2
import om2.backend

SAMPLE = """
add_bcast and2d argmax_keepdims_example basic_conv_with_padding cast_FLOAT_to_FLOAT16
castlike_FLOAT_to_BFLOAT16 clip_default_max constant dequantizelinear_int4 identity_opt if_seq
loop11 nonzero_example optional_has_element_empty_optional_input reshape_negative_dim
sequence_insert_at_back sequence_model1 string_split_basic strnorm_model_nostopwords_nochangecase
top_k Linear operator_params
"""
PATTERN = re.compile(f"test_({os.environ.get('ONNX_CASES') or '|'.join(SAMPLE.split())})_cpu")

with warnings.catch_warnings(action="ignore"):
    CASES = onnx.backend.test.BackendTest(om2.backend, __name__).tests
CASES.__test__ = False  # or pytest would run them all
NAMES = [name for name in dir(CASES) if PATTERN.fullmatch(name)]


def test_the_sample_exists():
    assert os.environ.get("ONNX_CASES") or len(NAMES) == len(SAMPLE.split())


@pytest.mark.parametrize("name", NAMES)
def test_case(name):
    getattr(CASES(name), name)()


def test_inputs_by_position_or_name():
    prepared = om2.backend.Backend.prepare(SCALE)
    assert_same(prepared.run([X, K])["y"], 3 * X)
    assert_same(prepared.run({"k": K, "x": X}).twice, 2 * K)
    with pytest.raises(om2.InvalidArgument, match="given 3 inputs"):
        prepared.run([X, K, K])
    with pytest.raises(om2.InvalidArgument, match='no device "CUDA"'):
        om2.backend.prepare(SCALE, "CUDA")


def test_one_node():
    clip = helper.make_node("Clip", ["x", "", "high"], ["y"])
    assert_same(om2.backend.run_node(clip, [X, np.float32(5)])[0], np.minimum(X, 5))
    old = helper.make_node("Clip", ["x"], ["y"], min=4.0)
    assert_same(om2.backend.run_node(old, [X], opset_version=6)[0], np.maximum(X, 4))
