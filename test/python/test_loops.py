"""Values that a loop appends to, scatters into or passes on stay where they lie."""

import io
import re
import zipfile

import numpy as np
import pytest
from models import assert_same, model, reference

import om2

# `rows` and `twin` start as the same input, and `late` is what `rows` was a turn earlier.
# `columns` grows along an inner axis, and `nested` in a loop that starts anew on each turn.
GROWING = model("""growing (int64 turns, float[N,2] x, float[M,2] more) => (
        float[?,2] rows, float[?,2] twin, float[?,2] late, float[N,?] columns, float[N,2] same,
        float[?,2] nested, float[?] sums) {
    go = Constant<value = bool {1}>()
    rows, twin, late, columns, same, nested, sums = Loop(turns, go, x, x, x, x, x, x) <
        body = turn (int64 i, bool on, float[?,2] r, float[?,2] t, float[?,2] l, float[N,?] c,
                     float[N,2] s, float[?,2] n) => (
                bool on2, float[?,2] r2, float[?,2] t2, float[?,2] l2, float[N,?] c2,
                float[N,2] s2, float[?,2] n2, float sum) {
            on2 = Identity(on)
            sum = ReduceSum<keepdims = 0>(r)
            step = Cast<to = 1>(i)
            fresh = Add(more, step)
            negated = Neg(fresh)
            r2 = Concat<axis = 0>(r, fresh)
            t2 = Concat<axis = 0>(t, negated, r)
            l2 = Identity(r)
            c2 = Concat<axis = 1>(c, s)
            s2 = Identity(s)
            n2 = Loop(i, go, n) <
                body = inner (int64 j, bool on3, float[?,2] a) => (bool on4, float[?,2] a2) {
                    on4 = Identity(on3)
                    a2 = Concat<axis = 0>(a, fresh)
                }>
        }>
}""")


def test_carried_values_grow_in_place():
    ours, theirs = om2.InferenceSession(GROWING), reference(GROWING)
    for turns, rows, more in [(9, 3, 1), (1, 3, 1), (40, 1, 20), (5, 0, 2), (5, 2, 0), (3, 0, 0)]:
        x = np.arange(2 * rows, dtype=np.float32).reshape(rows, 2)
        feed = {"turns": np.array(turns), "x": x, "more": np.ones((more, 2), np.float32)}
        expected = theirs.run(None, feed)
        assert_same(ours.run(None, feed), expected)
        assert np.array_equal(x.ravel(), np.arange(2 * rows))


def filling(body, outputs="y"):
    """A loop over `x`, whose body makes `next` of `now`. `at` indexes the turn's row."""
    return model(f"""filling (int64 turns, float[6,2] x) => (float[6,2] {outputs}) {{
    go = Constant<value = bool {{1}}>()
    start = Neg(x)
    y = Loop(turns, go, start) <
        body = turn (int64 i, bool on, float[6,2] now) => (bool on2, float[6,2] next) {{
            on2 = Identity(on)
            one = Constant<value = int64[2] {{1, 1}}>()
            at = Reshape(i, one)
            back = Constant<value = int64[1,1] {{-1}}>()
            previous = Add(at, back)
            old = GatherND(now, previous)
            row = Mul(old, old)
            {body}
        }}>
    again = Add(start, y)
}}""")


def entry(package, ending):
    with zipfile.ZipFile(io.BytesIO(package)) as archive:
        names = [name for name in archive.namelist() if name.endswith(ending)]
        return "".join(archive.read(name).decode() for name in names)


def assert_like_reference(source, package):
    ours, theirs = om2.InferenceSession(package), reference(source)
    for turns in (4, 0, 1, 3):
        feed = {"turns": np.array(turns), "x": np.arange(12, dtype=np.float32).reshape(6, 2)}
        assert_same(ours.run(None, feed), theirs.run(None, feed))
        assert np.array_equal(feed["x"].ravel(), np.arange(12))


SOMETIMES = """odd = Cast<to = 9>(i)
    next = If(odd) <then_branch = a () => (float[6,2] u) { u = ScatterND(now, at, row) },
                    else_branch = b () => (float[6,2] v) { v = Identity(now) }>"""


@pytest.mark.parametrize(
    ("body", "outputs", "heirs"),
    [
        ("half = ScatterND(now, at, row) next = ScatterND(half, previous, old)", "y", 1),
        ("next = ScatterND(now, at, row)", "y, float[6,2] again", 1),
        (SOMETIMES, "y", 2),
        ("new = ScatterND(now, at, row) next = Sub(new, now)", "y", 0),
    ],
    ids=["twice", "operand read later", "in a branch", "old value read later"],
)
def test_a_scatter_overwrites_only_what_nothing_else_reads(body, outputs, heirs):
    source = filling(body, outputs)
    package = om2.compile(source)
    assert len(re.findall(r"cell_inherit\(cells, \d", entry(package, ".c"))) == heirs
    assert_like_reference(source, package)


def test_scatters_and_branches_write_straight_into_an_output():
    source = model("""direct (int64 turns, float[6,2] x) => (float[6,2] y) {
        any = Cast<to = 9>(turns)
        y = If(any) <else_branch = b () => (float[6,2] v) { v = Abs(x) },
            then_branch = a () => (float[6,2] u) {
                row = Constant<value = float[1,2] {7, 8}>()
                first = Constant<value = int64[1,1] {1}>()
                second = Constant<value = int64[1,1] {4}>()
                negated = Neg(x)
                once = ScatterND(negated, first, row)
                u = ScatterND(once, second, row)
            }>
    }""")
    package = om2.compile(source)
    code = entry(package, ".c")
    assert re.findall(r"frame, (\w+), \w+\)\)", code) == ["0"] * 3, "three sub-models, no arena"
    assert_like_reference(source, package)


def test_a_loop_without_turns_keeps_its_value_while_another_uses_it_up():
    source = model("""shared (int64 turns, float[6,2] x) => (float[6,2] y) {
        go = Constant<value = bool {1}>()
        three = Constant<value = int64 {3}>()
        start = Neg(x)
        sums = Loop(turns, go, start) <
            body = add (int64 i, bool on, float[6,2] a) => (bool on2, float[6,2] b) {
                on2 = Identity(on)
                b = Add(a, x)
            }>
        differences = Loop(three, go, start) <
            body = sub (int64 i, bool on, float[6,2] c) => (bool on2, float[6,2] d) {
                on2 = Identity(on)
                d = Sub(c, x)
            }>
        y = Mul(sums, differences)
    }""")
    assert_like_reference(source, om2.compile(source))
