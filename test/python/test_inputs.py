"""What a feed may hold, and what is said of the rest."""

import gc
import sys
import tracemalloc
from types import MappingProxyType

import numpy as np
import pytest
from models import K, X, assert_same

import om2


class OnlyDlpack:
    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


def unaligned(array):
    return np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


@pytest.mark.parametrize(
    "x",
    [
        X.T,
        X[::-1, ::2],
        np.broadcast_to(X[0], (5, 4)),
        X.astype(">f4"),
        unaligned(X),
        np.frombuffer(X.tobytes(), np.float32).reshape(2, 6),
        X.tolist(),
        [[1, 2]],
        list(X),
    ],
)
def test_any_layout_gives_the_same(scale, x):
    assert_same(scale.run(["y"], {"x": x, "k": K}), [3 * np.array(x, np.float32, order="C")])


def test_other_forms_of_a_feed(scale):
    for feed in (
        MappingProxyType({"x": X, "k": K}),
        {"x": OnlyDlpack(X.T.copy().T), "k": [3]},
        {"x": X, "k": K.astype(np.longlong), "unused": None},
    ):
        assert_same(scale.run(np.array(["y"]), feed), [3 * X])


@pytest.mark.parametrize("wrap", [np.asarray, OnlyDlpack])
def test_inputs_are_not_copied(scale, wrap):
    def peak_bytes(x):
        tracemalloc.start()
        scale.run(["twice"], {"x": wrap(x), "k": K})
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    x = np.ones((1000, 500), np.float32)
    assert peak_bytes(x) < x.nbytes / 100
    assert peak_bytes(x.T) >= x.nbytes


@pytest.mark.parametrize(
    ("feed", "message"),
    [
        ({"x": X.astype(float), "k": K}, 'input "x": given float64, but the model has float32'),
        ({"x": OnlyDlpack(K), "k": K}, 'input "x": given int64'),
        ({"x": OnlyDlpack(X.astype(">f4")), "k": K}, 'input "x": DLPack only supports native'),
        ({"x": X.view(np.int32), "k": K}, 'input "x": given int32'),
        ({"x": X}, 'input "k": it is missing'),
        ({"x": X, "k": None}, 'input "k": it is missing'),
        ({"x": X, "K": K}, 'no input "K"\n  hint: it has "x", "k"'),
        ({"x": X, "k": K, 0: K}, 'no input "0"'),
        ({"x": X[0], "k": K}, r'"x".*given f32\[4\], but the model has f32\[N,'),
        ({"x": np.ones([1] * 20, np.float32), "k": K}, "given rank 20"),
        ({"x": X, "k": [1, 2]}, "dimension 0 must be 1"),
        ({"x": X, "k": [1.5]}, "values that int64 cannot hold"),
        ({"x": X, "k": [2**63]}, "values that int64 cannot hold"),
        ({"x": [["1"]], "k": K}, "no numbers"),
        ({"x": [[None]], "k": K}, "no numbers"),
        ({"x": [[1], [2, 3]], "k": K}, 'input "x"'),
    ],
)
def test_a_wrong_feed_is_explained(scale, feed, message):
    with pytest.raises(om2.InvalidArgument, match=message):
        scale.run(None, feed)
    assert_same(scale.run(["y"], {"x": X, "k": K}), [3 * X])


def test_wrong_arguments_are_explained(scale):
    with pytest.raises(ValueError, match='no output "z"\n  hint: it has "y", "twice"'):
        scale.run(["y", "z"], {"x": X, "k": K})
    with pytest.raises(TypeError, match=r"such as \['y'\]"):
        scale.run("y", {"x": X, "k": K})
    with pytest.raises(TypeError, match="must map inputs' names"):
        scale.run(None, [X, K])


def test_runs_leak_nothing(scale):
    x = X.copy()

    def churn():
        for _ in range(300):
            scale.run(None, {"x": x, "k": K})
            scale.run(["y"], {"x": x, "k": [3]})
            with pytest.raises(om2.InvalidArgument):
                scale.run(None, {"x": x, "k": K[:0]})
        gc.collect()
        sys._clear_type_cache()  # it keeps up to 4,096 names that were looked up
        return np.array([sys.getallocatedblocks(), sys.getrefcount(x), sys.getrefcount(x.dtype)])

    churn()
    before = churn()
    assert (abs(churn() - before) < 100).all()
