"""Graphs that use every AIR operator, with what NumPy makes of each."""

import math

import numpy as np
from air_proto import API_NUMBERS, Graph, port

random = np.random.default_rng(0)


def noise(*shape):
    return random.standard_normal(shape).astype(np.float32)


def softmax(x, axes):
    powers = np.exp(x - x.max(axes, keepdims=True))
    return powers / powers.sum(axes, keepdims=True)


def erf(x):
    return np.vectorize(math.erf)(x).astype(x.dtype)


def elementwise():
    g = Graph("elementwise")
    x, y = noise(2, 3) * 4, noise(3)
    p, i = np.abs(x), np.array([[7, -7, 2]], np.int32)
    X, Y, P, N = g.data(x), g.data(y), g.data(p), g.data(i)
    unary = {
        "Identity": x, "Neg": -x, "Abs": p, "Reciprocal": 1 / x, "Erf": erf(x),
        "Relu": x.clip(0), "Sigmoid": 1 / (1 + np.exp(-x)), "Tanh": np.tanh(x),
        "Softplus": np.log1p(np.exp(x)), "HardSwish": x * (x / 6 + 0.5).clip(0, 1),
        "Square": x * x, "Relu6": x.clip(0, 6), "Gelu": x * (1 + erf(x / 2**0.5)) / 2,
        "Exp": np.exp(x), "LeakyRelu": x.clip(0), "HardSigmoid": (x / 6 + 0.5).clip(0, 1),
        "Sin": np.sin(x), "Cos": np.cos(x), "Floor": np.floor(x), "Ceil": np.ceil(x),
    }  # fmt: skip
    for kind, result in unary.items():
        g.expect(g.op(kind, X), result)
    for kind, result in {"Sqrt": p**0.5, "Rsqrt": p**-0.5, "Log": np.log(p)}.items():
        g.expect(g.op(kind, P), result)
    binary = {
        "Add": x + y, "AddV2": x + y, "Sub": x - y, "Mul": x * y, "Div": x / y, "RealDiv": x / y,
        "Maximum": np.maximum(x, y), "Minimum": np.minimum(x, y),
    }  # fmt: skip
    for kind, result in binary.items():
        g.expect(g.op(kind, X, Y, T=np.float32), result)
    comparisons = {
        "Equal": i == 2, "NotEqual": i != 2, "Less": i < 2, "LessEqual": i <= 2,
        "Greater": i > 2, "GreaterEqual": i >= 2,
    }  # fmt: skip
    for kind, result in comparisons.items():
        g.expect(g.op(kind, N, 2), result)
    less, positive = g.op("Less", X, Y), g.op("Greater", Y, 0.0)
    g.expect(g.op("LogicalAnd", less, positive), (x < y) & (y > 0))
    g.expect(g.op("LogicalOr", less, positive), (x < y) | (y > 0))
    g.expect(g.op("LogicalNot", less), x >= y)
    g.expect(g.op("SelectV2", less, X, Y), np.where(x < y, x, y))
    g.expect(g.op("Pow", P, Y), p**y)
    g.expect(g.op("Div", N, 2), np.array([[3, -3, 1]], np.int32))
    g.expect(g.op("Exp", X, base=2.0, scale=0.5, shift=1.0), 2 ** (x / 2 + 1))
    g.expect(g.op("Log", P, base=10.0, scale=2.0, shift=1.0), np.log10(2 * p + 1))
    g.expect(g.op("LeakyRelu", X, negative_slope=0.25), np.where(x < 0, x / 4, x))
    g.expect(g.op("HardSigmoid", X, alpha=0.25, beta=0.75), (x / 4 + 0.75).clip(0, 1))
    g.expect(g.op("ClipByValue", X, -1.0, 2.0), x.clip(-1, 2))
    g.expect(g.op("ClipByValue", X, Y, 3.0), x.clip(y, 3))
    for dtype, number in API_NUMBERS.items():
        g.expect(g.op("Cast", P, dst_type=number), p.astype(dtype))
    half = g.op("Cast", P, dst_type=np.float16)
    g.expect(g.op("Rsqrt", half), (p.astype(np.float16).astype(float) ** -0.5).astype(np.float16))
    return g


def sums():
    g = Graph("sums")
    x, a, w, bias = noise(2, 3, 4), noise(3, 4), noise(4, 5), noise(5)
    X, A = g.data(x), g.data(a)
    g.expect(g.op("MatMul", A, w), a @ w)
    g.expect(g.op("MatMulV2", A, w.T, bias, "", transpose_x2=True, offset_x=0), a @ w + bias)
    g.expect(g.op("MatMul", A, A, transpose_x1=True), a.T @ a)
    g.expect(g.op("BatchMatMul", X, X, adj_x1=True), x.swapaxes(1, 2) @ x)
    g.expect(g.op("BatchMatMulV2", X, w.T, bias, adj_x2=True), x @ w + bias)
    g.expect(g.op("SoftmaxV2", X), softmax(x, -1))
    g.expect(g.op("SoftmaxV2", X, axes=[1]), softmax(x, 1))
    g.expect(g.op("SoftmaxV2", X, axes=[0, -1]), softmax(x, (0, 2)))
    g.expect(g.op("LogSoftmaxV2", X, axes=[0, 1]), np.log(softmax(x, (0, 1))))
    for kind, function in {"Sum": np.sum, "Mean": np.mean, "Max": np.max}.items():
        g.expect(g.op(f"Reduce{kind}", X, [0, -1]), function(x, (0, 2)))
        g.expect(g.op(f"Reduce{kind}", X, 1, keep_dims=True), function(x, 1, keepdims=True))
        g.expect(g.op(f"Reduce{kind}D", X, axes=[1]), function(x, 1))
    g.expect(g.op("ReduceMean", X, np.zeros(0, np.int32)), x)
    g.expect(g.op("ReduceMeanD", X, axes=[]), x.mean())
    g.expect(g.op("ArgMaxV2", X, -1), x.argmax(-1))
    g.expect(g.op("ArgMaxD", X, dimension=1, dtype=np.int32), x.argmax(1).astype(np.int32))
    gamma, beta = noise(4), noise(4)
    center, variance = x.mean((1, 2), keepdims=True), x.var((1, 2), keepdims=True)
    norm = g.op("LayerNorm", X, gamma, beta, begin_norm_axis=1, begin_params_axis=-1, epsilon=0.5)
    g.expect(norm, (x - center) / np.sqrt(variance + 0.5) * gamma + beta)
    g.expect(port(norm, 1), center)
    g.expect(port(norm, 2), variance)
    return g


def shapes():
    g = Graph("shapes")
    x, y = noise(2, 3, 4), noise(2, 1, 4)
    X, Y = g.data(x), g.data(y)
    g.expect(g.op("Shape", X), np.array(x.shape, np.int32))
    g.expect(g.op("Shape", X, dtype=API_NUMBERS["int64"]), np.array(x.shape, np.int64))
    g.expect(g.op("Reshape", X, [0, -1, 2]), x.reshape(2, 6, 2))
    g.expect(g.op("Reshape", X, [3, 1], axis=1, num_axes=1), x.reshape(2, 3, 1, 4))
    g.expect(g.op("Reshape", X, [-1, 3], axis=1), x.reshape(2, 4, 3))
    g.expect(g.op("Flatten", X), x.reshape(2, 12))
    g.expect(g.op("Flatten", X, axis=2), x.reshape(6, 4))
    g.expect(g.op("Squeeze", Y), y[:, 0])
    g.expect(g.op("Squeeze", g.op("ExpandDims", Y, -1), axis=[1]), y[:, 0, :, None])
    g.expect(g.op("Unsqueeze", X, axes=[0, 2]), x[None, :, None])
    g.expect(g.op("Unsqueeze", X), x)
    g.expect(g.op("Transpose", X, [1, 2, 0]), x.transpose(1, 2, 0))
    g.expect(g.op("TransposeD", X, perm=[2, 0, 1]), x.transpose(2, 0, 1))
    joined = np.concatenate([x, y], 1)
    g.expect(g.op("ConcatV2", X, Y, -2, N=2), joined)
    g.expect(g.op("ConcatV2D", X, Y, concat_dim=1, N=2), joined)
    g.expect(g.op("ConcatD", X, Y, concat_dim=1, N=2), joined)
    g.expect(g.op("Concat", 1, X, Y, N=2), joined)
    g.expect(g.op("Pack", X, g.op("Neg", X), axis=-1, N=2), np.stack([x, -x], -1))
    g.expect(port(g.op("Split", 2, X, num_split=2), 1), x[..., 2:])
    g.expect(port(g.op("SplitD", X, split_dim=1, num_split=3), 1), x[:, 1:2])
    g.expect(port(g.op("SplitV", X, [1, -1, 1], -1, num_split=3), 1), x[..., 1:3])
    g.expect(g.op("SplitVD", X, size_splits=[2, 1], split_dim=1, num_split=2), x[:, :2])
    g.expect(g.op("Tile", Y, [1, 2, 2]), np.tile(y, (1, 2, 2)))
    g.expect(g.op("TileD", Y, multiples=[2, 2, 1, 1]), np.tile(y, (2, 2, 1, 1)))
    g.expect(g.op("BroadcastTo", Y, g.op("Shape", X)), np.broadcast_to(y, x.shape))
    g.expect(g.op("BroadcastToD", Y, shape=[1, 2, 2, 4]), np.broadcast_to(y, (1, 2, 2, 4)))
    g.expect(g.op("Fill", [2, 3], 1.5), np.full((2, 3), 1.5, np.float32))
    pairs = [[0, 1], [2, 0], [1, 3]]
    g.expect(g.op("Pad", X, pairs), np.pad(x, pairs))
    g.expect(g.op("PadD", X, paddings=pairs), np.pad(x, pairs))
    g.expect(g.op("PadV3", X, [0, 1, 2, 0, 1, 3], 7.0), np.pad(x, pairs, constant_values=7))
    for mode in ("reflect", "edge"):
        padded = g.op("PadV3", X, [0, 2, 1, 1, 0, 3], mode=mode, paddings_contiguous=False)
        g.expect(padded, np.pad(x, pairs, mode))
    return g


def strided(g, edge, index, as_attributes=False):
    """StridedSlice for a NumPy index."""
    lists = {"begin": [], "end": [], "strides": []}
    masks = dict.fromkeys(["begin", "end", "ellipsis", "new_axis", "shrink_axis"], 0)
    for bit, item in enumerate(index):
        span = item if isinstance(item, slice) else slice(0, 0)
        lists["begin"].append(item if isinstance(item, int) else span.start or 0)
        lists["end"].append(span.stop or 0)
        lists["strides"].append(span.step or 1)
        flags = [span.start is None, span.stop is None, item is ..., item is None]
        for mask, flag in zip(masks, [*flags, isinstance(item, int)], strict=True):
            masks[mask] |= flag << bit
    named = {f"{mask}_mask": bits for mask, bits in masks.items()}
    if as_attributes:
        return g.op("StridedSliceD", edge, **lists, **named)
    return g.op("StridedSlice", edge, *lists.values(), **named)


def indexing():
    g = Graph("indexing")
    x = noise(2, 3, 4, 5)
    starts = np.array([1, 0, 2, 1], np.int32)
    rows = np.array([[[3, 0]], [[1, 1]]], np.int32)
    X, STARTS, ROWS = g.data(x), g.data(starts), g.data(rows)
    g.expect(g.op("Slice", X, [1, 0, 2, 1], [1, 2, -1, 3]), x[1:, :2, 2:, 1:4])
    g.expect(g.op("SliceD", X, offsets=[0, 1, 0, 5], size=[-1, 1, 4, 0]), x[:, 1:2, :, 5:])
    g.expect(g.op("Slice", X, STARTS, [1, 2, -1, 3]), x[1:, :2, 2:, 1:4])
    for index in [
        np.s_[1:, :-1, ::2], np.s_[..., -1], np.s_[None, 1, ..., None, 3:0:-2],
        np.s_[::-1, -1::-2, 9:-9:-3], np.s_[:, -9::-1], np.s_[0, 1, -2, 3], np.s_[:, 2:1],
    ]:  # fmt: skip
        g.expect(strided(g, X, index), x[index])
    g.expect(strided(g, X, np.s_[1, ..., 1::3], as_attributes=True), x[1, ..., 1::3])
    moving = g.op("StridedSlice", X, STARTS, [0, 0, 0, 4], [1] * 4, end_mask=6, shrink_axis_mask=1)
    g.expect(moving, x[1, :, 2:, 1:4])
    g.expect(g.op("GatherV2", X, ROWS, 2), x.take(rows, 2))
    g.expect(g.op("GatherV2", X, [-1], [1], negative_index_support=True), x[:, -1:])
    g.expect(g.op("GatherV2D", X, 1, axis=-1), x[..., 1])
    for axis in (2, 3):
        batched = np.stack([x[i].take(rows[i], axis - 1) for i in range(2)])
        g.expect(g.op("GatherV2", X, ROWS, axis, batch_dims=1), batched)
    return g


def windows(x, size, strides, pads, fill=0.0, dilations=(1, 1)):
    """[n, c, rows, columns, height, width], for pads as top, bottom, left, right."""
    x = np.pad(x, [(0, 0), (0, 0), pads[:2], pads[2:]], constant_values=fill)
    spans = [(k - 1) * d + 1 for k, d in zip(size, dilations, strict=True)]
    view = np.lib.stride_tricks.sliding_window_view(x, spans, (2, 3))
    return view[:, :, :: strides[0], :: strides[1], :: dilations[0], :: dilations[1]]


def convolve(x, w, strides, pads, dilations=(1, 1), groups=1):
    parts = zip(np.split(x, groups, 1), np.split(w, groups), strict=True)
    return np.concatenate(
        [
            np.einsum("ncyxhw,ochw->noyx", windows(a, w.shape[2:], strides, pads, 0, dilations), b)
            for a, b in parts
        ],
        1,
    )


def spread(x, w, strides):
    """A transposed convolution with nothing cropped, and a row and a column to spare."""
    sizes = [n * s + k for n, s, k in zip(x.shape[2:], strides, w.shape[2:], strict=True)]
    y = np.zeros((len(x), w.shape[1], *sizes), np.float32)
    for row, column in np.ndindex(*x.shape[2:]):
        top, left = row * strides[0], column * strides[1]
        patch = np.einsum("nc,cohw->nohw", x[:, :, row, column], w)
        y[:, :, top : top + w.shape[2], left : left + w.shape[3]] += patch
    return y


def resize(x, sizes, linear, align_corners=False, half_pixel_centers=False):
    for axis, size in zip((2, 3), sizes, strict=True):
        length, places = x.shape[axis], np.arange(size)
        scale = (length - 1) / (size - 1) if align_corners else length / size
        places = (places + 0.5 * half_pixel_centers) * scale
        if linear:
            places -= 0.5 * half_pixel_centers
            x = np.apply_along_axis(
                lambda line, at: np.interp(at, np.arange(len(line)), line), axis, x, places
            )
        else:
            x = x.take((places + 0.5 * align_corners).astype(int).clip(0, length - 1), axis)
    return x.astype(np.float32)


def images(layout):
    g = Graph(layout.lower())
    last = layout == "NHWC"
    filters = "HWCN" if last else "NCHW"

    def laid(array):
        return array.transpose(0, 2, 3, 1) if last else array

    def stored(weights):
        return weights.transpose(2, 3, 1, 0) if last else weights

    def four(height, width, other=1):
        return [other, height, width, other] if last else [other, other, height, width]

    def check(edge, array):
        g.expect(edge, laid(array))

    x, w, bias = noise(2, 4, 5, 6), noise(6, 2, 3, 2), noise(6)
    X = g.data(laid(x), layout)
    pads, both = [1, 0, 2, 1], (layout, filters)
    window = {"strides": four(2, 1), "pads": pads}
    check(
        g.op("Conv2D", X, stored(w), bias, formats=both, dilations=four(1, 2), groups=2, **window),
        convolve(x, w, (2, 1), pads, (1, 2), 2) + bias[:, None, None],
    )
    # The descriptors decide, whatever data_format says; and a filter need not match its image.
    other = "NCHW" if last else "NHWC"
    check(
        g.op("Conv2D", X, w, formats=(layout, "NCHW"), data_format=other, groups=2, **window),
        convolve(x, w, (2, 1), pads, groups=2),
    )
    twice = noise(2, 4, 3, 3)
    single = twice.swapaxes(0, 1).reshape(8, 1, 3, 3)
    for weights in (twice, single):
        check(
            g.op("DepthwiseConv2D", g.op("Relu", X), stored(weights), **window),
            convolve(x.clip(0), single, (2, 1), pads, groups=4),
        )
    up = noise(4, 6, 3, 2)
    full = spread(x, up, (2, 3)) + bias[:, None, None]
    window = {"strides": four(2, 3), "pads": pads}
    size = list(laid(full[:, :, 1:12, 2:17]).shape)
    check(g.op("Conv2DTranspose", size, X, stored(up), bias, **window), full[:, :, 1:12, 2:17])
    window |= {"input_size": [0] * 4, "output_padding": four(0, 2, 0)}
    check(g.op("Conv2DTransposeD", X, stored(up), bias, **window), full[:, :, 1:11, 2:18])

    def pool(kind, padded, reduce, **attrs):
        edge = g.op(kind, X, ksize=four(2, 3), strides=four(2, 2), **attrs)
        check(edge, reduce(windows(x, (2, 3), (2, 2), padded, np.nan), axis=(4, 5)))

    old = {} if last else {"data_format": layout}
    new = {"data_format": layout} if last else {}
    given = {"pads": pads, **new}
    for older, newer, reduce in [
        ("MaxPool", "MaxPoolV3", np.nanmax),
        ("AvgPool", "AvgPoolV2", np.nanmean),
    ]:
        pool(older, [0, 1, 0, 1], reduce, padding="SAME", **old)
        pool(older, [0, 0, 0, 0], reduce, padding="VALID", **old)
        pool(newer, [0, 1, 0, 1], reduce, padding_mode="SAME", **new)
        pool(newer, pads, reduce, **given)
        pool(newer, [0, 1, 0, 1], reduce, ceil_mode=True, **new)
        edge = g.op(newer, X, ksize=[1] * 4, strides=[1] * 4, global_pooling=True, **new)
        check(edge, reduce(x, axis=(2, 3), keepdims=True))
    pool("AvgPoolV2", pads, lambda a, axis: np.nansum(a, axis) / 6, exclusive=False, **given)
    new |= {"divisor_override": 5, "ceil_mode": True}
    pool("AvgPoolV2", [0, 1, 0, 1], lambda a, axis: np.nansum(a, axis) / 5, **new)

    vectors = [noise(4), noise(4), noise(4), np.abs(noise(4))]
    scale, offset, center, variance = (v[:, None, None] for v in vectors)
    normal = (x - center) / np.sqrt(variance + 1e-4) * scale + offset
    edge = g.op("BatchNorm", X, *vectors, is_training=False, **old)
    for _ in range(5):
        g.node(edge).output_desc.add()
    check(edge, normal)
    check(g.op("BNInfer", X, *vectors, epsilon=1e-4), normal)
    center, variance = x.mean((0, 2, 3), keepdims=True), x.var((0, 2, 3), keepdims=True)
    check(
        g.op("BatchNorm", X, *vectors[:2], "", "", epsilon=0.5, **old),
        (x - center) / np.sqrt(variance + 0.5) * scale + offset,
    )
    check(g.op("BiasAdd", X, vectors[1], **old), x + offset)
    unlabelled = g.op("Reshape", X, list(laid(x).shape))
    for image in (X, unlabelled):
        check(g.op("PRelu", image, vectors[0]), np.where(x < 0, x * scale, x))
    for kind in ("ResizeBilinearV2", "ResizeNearestNeighborV2"):
        for flags in ({}, {"align_corners": True}, {"half_pixel_centers": True}):
            check(g.op(kind, X, [9, 4], **flags), resize(x, (9, 4), "linear" in kind, **flags))
    return g


def control():
    g = Graph("control")
    x, count = noise(3), np.array(4, np.int32)
    X, COUNT = g.data(x), g.data(count)

    def branch(name, kind):
        sub = g.subgraph(name)
        # The slots are not in the order of the file, and the node's last input has no Data.
        second = sub.op("Data", _parent_node_index=2)
        first = sub.op("Data", _parent_node_index=1)
        sink = sub.node(sub.net_output(first, sub.op(kind, first, second)))
        for slot in (1, 0):
            sink.input_desc.add().attr["_parent_node_index"].i = slot
        return name

    tests = [(g.op("Greater", COUNT, 9), x / 2), (COUNT, x - 2), (g.const(0), x / 2)]
    for number, (condition, result) in enumerate(tests):
        kind = "StatelessIf" if number == 2 else "If"
        branches = [branch(f"then{number}", "Sub"), branch(f"else{number}", "RealDiv")]
        g.expect(g.op(kind, condition, X, 2.0, COUNT, subgraphs=branches), result)

    for number, start in enumerate((COUNT, g.const(0))):
        kind = "StatelessWhile" if number else "While"
        test, body = g.subgraph(f"cond{number}"), g.subgraph(f"body{number}")
        test.net_output(test.op("Greater", test.op("Data", index=1), 0))
        value, left = body.op("Data", index=0), body.op("Data", index=1)
        body.net_output(body.op("Mul", value, 2.0), body.op("Sub", left, 1))
        loop = g.op(kind, X, start, subgraphs=[test.proto.name, body.proto.name])
        g.expect(loop, x * (1 if number else 16))
    called = g.subgraph("called")
    called.net_output(called.op("Neg", called.op("Data", _parent_node_index=0)))
    g.expect(g.op("PartitionedCall", X, subgraphs=["called"]), -x)
    return g


def wiring(side_files):
    """The ways in which a file can say the same thing. Adds to `side_files`."""
    g = Graph("wiring")
    x, y = noise(1, 2, 2, 2), noise(1, 2, 2, 2)
    Y = g.data(y, name="scope/y:0", index=1)
    X = g.data(x, "NHWC", name="entr\u00e9e", index=0)
    g.inputs.reverse()
    shape = g.node(Y).output_desc[0].shape
    shape.dim[0] = -1
    idle = g.op("NoOp", port(X, -1))
    edge = g.op("Sub", port(idle, -1), X, port(Y, -1), Y, _private="state")
    g.node(edge).state, g.node(edge).more_state = True, 3
    g.expect(edge, x - y)
    g.expect(g.op("Sub", Y, X, slots=["x2", "x1"]), x - y)
    g.expect(g.op("Sub", Y, X, _input_name_key=["x1", "x2"], _input_name_value=[1, 0]), x - y)
    g.expect(g.op("ConcatV2", 3, Y, X, slots=["concat_dim", "x1", "x0"]), np.block([x, y]))
    ones = np.ones(2, np.float32)
    names = {"_output_name_key": ["y", "mean", "variance"], "_output_name_value": [1, 2, 0]}
    edge = g.op("LayerNorm", X, ones, ones, begin_params_axis=3, **names)
    g.node(edge).output_desc.extend([g.node(X).output_desc[0]] * 3)
    g.expect(edge, x.var(keepdims=True))

    w, window = noise(2, 2, 1, 1), {"strides": [1] * 4, "pads": [0] * 4}
    product = convolve(x, w, (1, 1), [0] * 4)
    edge = g.op("Conv2D", w, X, slots=["filter", "x"], formats=["NCHW", "NHWC"], **window)
    g.node(edge).input_desc[1].attr["format_for_int"].i = 0x500
    g.expect(edge, product)
    edge = g.op("Conv2D", X, g.const(w, "NCHW"), "", "", formats=["NC1HWC0"], **window)
    g.node(edge).input_desc[0].attr["origin_format"].s = b"NHWC"
    g.node(edge).input_desc[0].attr["origin_format_for_int"].i = 0
    g.expect(edge, product)

    side_files["air_weight/w"] = w.tobytes()
    edge = g.op("Constant", value=w, location="air_weight/w", length=w.nbytes)
    g.node(edge).attr["value"].t.data = b""
    g.expect(edge, w)
    g.expect(g.op("FileConstant", file_path="air_weight/w", shape=[4], dtype=np.float32), w.ravel())
    g.expect(X, x)
    g.proto.output.extend(g.outputs)
    g.proto.op.sort(key=lambda op: -op.id)
    g.outputs = []
    return g


def return_values():
    g = Graph("return_values")
    x = noise(2)
    X = g.data(x)
    g.op("_Retval", g.op("Neg", X), retval_index=1)
    g.op("Square", X, retval_index=0)
    g.expected = [x * x, -x]
    return g
