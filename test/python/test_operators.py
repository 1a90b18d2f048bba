import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from models import X, assert_same, model

import om2

LEAKY = model("g (float[N,4] x) => (float[N,4] y) { t = Neg(x) y = test.Leaky<slope = 0.5>(t) }")


def leaky_with(function, **changes):
    prototype = {"inputs": "x", "outputs": "y", "attributes": "slope:float?", "types": "f32"}
    return om2.operator("test", "Leaky", **{**prototype, **changes})(function)


leaky = leaky_with(lambda x, slope=0.01: np.where(x > 0, x, slope * x.astype(float)))


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    return om2.compile(LEAKY, tmp_path_factory.mktemp("leaky") / "m.om2", operators=[leaky])


def test_each_session_has_its_own_operators(package):
    kept = []

    def nested(x, slope):
        kept.append(x)
        return 10 * plain.run(None, {"x": -x})[0]

    plain = om2.InferenceSession(package, operators=[leaky])
    other = om2.InferenceSession(package, operators=[leaky_with(nested)])
    assert_same(other.run(None, {"x": X}), [-5 * X])
    assert_same(other.run(None, {"x": X[:0]}), [X[:0]])
    assert_same(plain.run(None, {"x": -X}), [X])
    del other
    assert_same(kept[0], -X)


def test_a_package_says_what_it_lacks(package):
    for operators in [], [leaky_with(leaky, types="f32 f16")]:
        with pytest.raises(om2.OperatorError, match=r"(?s)Leaky.*was not given it.*operators="):
            om2.InferenceSession(package, operators=operators)
    command = [Path(os.environ.get("ATC_BUILD", "build"), "bin/om2"), "bench", package]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 1 and "it is written in Python" in result.stderr


@pytest.mark.parametrize(
    ("function", "message", "cause"),
    [
        (lambda x, slope: 1 // 0, "ZeroDivisionError: integer division", ZeroDivisionError),
        (lambda x, slope: x[0], r"shape \(4,\), but was planned as \(3, 4\)", ValueError),
        (lambda x, slope: None, "no numbers", ValueError),
        (lambda x: x, "unexpected keyword argument 'slope'", TypeError),
    ],
)
def test_a_failure_names_the_node_and_keeps_its_cause(package, function, message, cause):
    session = om2.InferenceSession(package, operators=[leaky_with(function)])
    with pytest.raises(om2.OperatorError, match=f'node "y" \\(Leaky\\).*{message}') as caught:
        session.run(None, {"x": X})
    assert isinstance(caught.value.__cause__, cause)


def test_an_interrupt_stays_one(package):
    def interrupted(x, slope):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        om2.InferenceSession(package, operators=[leaky_with(interrupted)]).run(None, {"x": X})


# The larger one is folded only as the package is written.
@pytest.mark.parametrize("size", [2, 5000])
def test_a_folded_operator_is_not_needed_later(size):
    source = model(f"""g (float[{size}] x) => (float[{size}] y) {{
        shape = Constant<value_ints = [{size}]>()
        c = ConstantOfShape<value = float[1] {{-4}}>(shape)
        t = test.Leaky<slope = 0.5>(c)
        y = Add(x, t)
    }}""")
    session = om2.InferenceSession(om2.compile(source, operators=[leaky]))
    assert_same(session.run(None, {"x": np.ones(size, "f")}), [-np.ones(size, "f")])
    with pytest.raises(om2.CompileError, match="KeyError") as caught:
        om2.compile(source, operators=[leaky_with(lambda x, slope: {}[0])])
    assert isinstance(caught.value.__cause__, KeyError)


def test_inference_attributes_and_several_outputs():
    def infer(x, absent, extra, **attributes):
        count = None if x.value is None else np.unique(x.value).size
        return om2.TensorInfo(x.dtype, [count]), om2.TensorInfo(np.int32, [2 * x.shape[0]])

    @om2.operator(
        "test",
        "Odd",
        inputs="x absent? extra?",
        outputs="unique twice:i32",
        attributes="n:int ns:ints fs:floats s:string ss:strings t:tensor unset:int?",
        infer=infer,
        pure=False,
    )
    def odd(x, absent, extra, t, **attributes):
        assert absent is None
        assert_same([extra, t], [x, np.array([7, 8])])
        assert attributes == {"n": 1, "ns": [2], "fs": [0.5, 1], "s": "é", "ss": ["a", "b"]}
        return np.unique(x), np.repeat(x, 2)

    source = model("""g (int64[N] x) => (int64[?] u, int32[?] r) {
        u, r = test.Odd<n = 1, ns = [2], fs = [0.5, 1.0], s = "é", ss = ["a", "b"],
                        t = int64[2] {7, 8}>(x, "", x)
    }""")
    session = om2.InferenceSession(source, operators=[odd])
    for x in np.array([3, 1, 3]), np.array([4, 5, 6]), np.array([], int):
        assert_same(session.run(None, {"x": x}), [np.unique(x), np.repeat(x, 2).astype(np.int32)])
    with pytest.raises(om2.OperatorError, match="values that int32 cannot hold"):
        session.run(None, {"x": [2**40]})


def test_a_prototype_stays_text():
    hostile = om2.operator('"\\\n*/', "??/", inputs="x", outputs="y")(np.negative)
    source = model("g (float[3,4] x) => (float[3,4] y) { y = test.Any(x) }")
    source.graph.node[0].domain, source.graph.node[0].op_type = '"\\\n*/', "??/"
    assert_same(om2.InferenceSession(source, operators=[hostile]).run(None, {"x": X}), [-X])
