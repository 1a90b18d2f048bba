"""Values that a loop appends to or passes on stay where they lie, and no result shows it."""

import numpy as np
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
