import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from models import DIGITS, K, assert_same, model, python

import om2


@pytest.fixture(scope="module")
def product(tmp_path_factory):
    """Large enough to be shared among threads."""
    source = model("g (float[N,N] x) => (float[N,N] y) { y = MatMul(x, x) }")
    return om2.compile(source, tmp_path_factory.mktemp("product") / "product.om2")


def test_threads_share_a_session(scale):
    def work(rows):
        x = np.full((rows, 3000), rows, np.float32)
        for _ in range(100):
            assert np.array_equal(scale.run(["y"], {"x": x, "k": K})[0], 3 * x)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(1, 17)))


def test_runs_overlap():
    barrier = threading.Barrier(3, timeout=60)

    @om2.operator("test", "Meet", inputs="x", outputs="y")
    def meet(x):
        barrier.wait()
        return x

    source = model("g (float[1] x) => (float[1] y) { t = Neg(x) u = test.Meet(t) y = Add(u, t) }")
    session = om2.InferenceSession(source, operators=[meet])
    with ThreadPoolExecutor(3) as pool:
        results = pool.map(lambda x: session.run(None, {"x": [x]})[0].item(), [1, 2, 3])
        assert list(results) == [-2, -4, -6]


def test_a_run_releases_the_gil(product):
    """With switching off, the other thread can get the GIL from nothing but a run."""
    session, feed = om2.InferenceSession(product), {"x": np.ones((300, 300), np.float32)}
    session.run(None, feed)
    gate, passed = threading.Lock(), []
    gate.acquire()
    other = threading.Thread(target=lambda: passed.append(gate.acquire()))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        other.start()
        gate.release()
        assert any(session.run(None, feed) and passed for _ in range(2000))
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_another_thread_ends_a_run():
    source = model("""g (int64 turns, float x) => (float y) {
        y = Loop<body = turn (int64 i, bool go, float a) => (bool again, float b) {
            again = Identity(go)
            b = Cos(a)
        }>(turns, "", x)
    }""")
    session, options = om2.InferenceSession(source), om2.RunOptions()
    threading.Timer(0.1, setattr, [options, "terminate", True]).start()
    for turns in 2**62, 1:
        with pytest.raises(om2.Error, match="terminate is set"):
            session.run(None, {"turns": turns, "x": 0}, options)
    assert session.run(None, {"turns": 1, "x": 0}) == [1]
    options.terminate = False
    assert session.run(None, {"turns": np.int64(1), "x": np.float32(0)}, options) == [1]


def test_forked_children_run_and_compile(product):
    script = """
import multiprocessing, sys, threading
import numpy as np, om2

def check(session):
    return bool((session.run(None, {"x": np.ones((200, 200), "f")})[0] == 200).all())

def child(_):
    global idle
    works = check(idle) and check(busy) and check(om2.InferenceSession(sys.argv[1]))
    del idle
    return works and om2.compile(sys.argv[2]) == package

def keep_busy():
    while not stop.is_set():
        assert check(busy)

package = om2.compile(sys.argv[2])
options = om2.SessionOptions(intra_op_num_threads=3)
idle, busy = (om2.InferenceSession(sys.argv[1], options) for _ in range(2))
assert check(idle)
stop = threading.Event()
threading.Thread(target=keep_busy, daemon=True).start()
with multiprocessing.get_context("fork").Pool(1, maxtasksperchild=1) as pool:
    print(pool.map_async(child, range(2), 1).get(120), check(idle))
stop.set()
"""
    assert python(script, product, DIGITS) == "[True, True] True\n"


def test_threads_compile_at_once():
    def constant(value):
        text = f"g () => (int64 y) {{ y = Constant<value_int = {value}>() }}"
        return om2.InferenceSession(model(text)).run(None, {})[0]

    with ThreadPoolExecutor(3) as pool:
        assert_same(list(pool.map(constant, range(3))), [np.array(i) for i in range(3)])
