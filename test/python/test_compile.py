import os
import tempfile

import numpy as np
import onnx
import pytest
from models import DIGITS, SCALE, K, X, assert_same, model, python

import om2


def test_flags_are_python_values(tmp_path):
    with pytest.warns(UserWarning, match="--save_original_model has no effect"):
        package = om2.compile(
            SCALE,
            tmp_path / "new folder" / "scale",
            input_shape={"x": [None, 4], "k": (1,)},
            dynamic_batch_size=[1, 3],
            out_nodes=["twice", "y"],
            save_original_model=True,
            weight_type=None,
        )
    assert package == tmp_path / "new folder" / "scale.om"
    session = om2.InferenceSession(package)
    assert_same(session.run(None, {"x": X, "k": K}), [2 * K, 3 * X])
    with pytest.raises(om2.InvalidArgument, match="match no gear"):
        session.run(None, {"x": X[:2], "k": K})
    with pytest.raises(om2.InvalidArgument, match="input_shape cannot change a package"):
        om2.InferenceSession(package, input_shape="x:1,4")


def test_c_in_place_of_a_package(tmp_path):
    assert (om2.compile(SCALE, tmp_path / "scale", emit="c") / "Makefile").exists()
    with pytest.raises(om2.CompileError, match="writes a folder"):
        om2.compile(SCALE, emit="c")


def test_a_path_is_taken_to_the_letter(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    onnx.save(model("g (float[1] x) => (float[1] y) { y = Neg(x) }"), " 'm.onnx' ")
    for name in ["'out' ", '"out"']:
        assert om2.compile(" 'm.onnx' ", name).is_file()
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        " 'm.onnx' ",
        '"out".om',
        "'out' .om",
    ]


def test_flags_that_would_be_lost_are_refused():
    for flags in [{"output": "m.om2"}, {"emit": "c"}, {"mode": 3}]:
        with pytest.raises(om2.CompileError, match="cannot be set here"):
            om2.InferenceSession(SCALE, **flags)
    with pytest.raises(om2.CompileError, match="cannot be set here"):
        om2.compile(SCALE, mode=3)


def test_weights_beside_the_model(tmp_path):
    source = model("g (float[3,4] x) => (float[3,4] y) { y = Add(x, w) }")
    source.graph.initializer.append(onnx.numpy_helper.from_array(X, "w"))
    onnx.save(source, tmp_path / "m.onnx", save_as_external_data=True, size_threshold=0)
    assert_same(om2.InferenceSession(tmp_path / "m.onnx").run(None, {"x": X}), [2 * X])


def test_types_that_numpy_lacks():
    source = model("""g (bfloat16[2] x) => (float8e4m3fn[2] a, int4[2] b) {
        a = Cast<to = 17>(x)
        b = Cast<to = 22>(x)
    }""")
    session = om2.InferenceSession(source)
    results = session.run(None, {"x": [-2, 3]})
    assert [array.dtype.name for array in results] == ["float8_e4m3fn", "int4"]
    assert [array.astype(np.float32).tolist() for array in results] == [[-2, 3]] * 2
    assert session.get_inputs()[0].type == "tensor(bfloat16)"


def test_failures_are_exceptions_that_leave_no_files(tmp_path, monkeypatch, digits):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    unknown = model("g (float[1] x) => (float[1] y) { y = test.Unknown(x) }")
    with pytest.raises(om2.CompileError, match=r"(?s)^model\.onnx: .*Unknown.*hint: "):
        om2.InferenceSession(unknown)
    with pytest.raises(om2.CompileError, match=r"(?s)no flag --input_shap\b.*input_shape"):
        om2.compile(DIGITS, input_shap="image:1")
    with pytest.raises(om2.CompileError, match="hint: "):
        om2.InferenceSession(b"no model")
    with pytest.raises(om2.CompileError, match="a package already"):
        om2.compile(digits)
    with pytest.raises(om2.NoSuchFile, match=r"absent\.onnx: No such file"):
        om2.InferenceSession("absent.onnx")
    with pytest.raises(om2.PackageError):
        om2.InferenceSession(digits.read_bytes()[:-100])
    with pytest.raises(TypeError, match="not int"):
        om2.InferenceSession(3)
    monkeypatch.setenv("CC", "no-such-cc")
    with pytest.raises(om2.CompileError, match='"no-such-cc" was not found'):
        om2.compile(SCALE)
    assert not list(tmp_path.iterdir())


def test_an_interrupt_ends_a_compilation(tmp_path):
    compiler, scratch = tmp_path / "cc", tmp_path / "scratch"
    compiler.write_text("#!/bin/sh\nkill -INT $PPID\nsleep 1000\n")
    compiler.chmod(0o755)
    scratch.mkdir()
    script = """
import om2, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    om2.compile(sys.argv[1], jobs=1)
except KeyboardInterrupt:
    print("interrupted")
"""
    environment = {**os.environ, "CC": str(compiler), "TMPDIR": str(scratch)}
    assert python(script, DIGITS, env=environment) == "interrupted\n"
    assert not list(scratch.iterdir())
