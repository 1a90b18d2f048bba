"""Writes a test case for each family of operators, on large tensors of f32 and one other type.

Usage: make_operators.py OUT_DIR
"""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper
from reference import Reference

RNG = np.random.default_rng(0)
SQUARE = (1000, 1000)
IMAGE = (1, 32, 120, 160)


@dataclass(frozen=True)
class Weights:
    array: np.ndarray


Operand = np.ndarray | Weights | None


@dataclass(frozen=True)
class Call:
    name: str
    op: str
    other_type: str | None
    operands: Callable[[str], list[Operand]]
    attributes: dict[str, object] = field(default_factory=dict)
    outputs: int = 1


def data(dtype: str, *shape: int) -> np.ndarray:
    """Positive, so that every function is defined on it."""
    low, high = (0.1, 2.0) if dtype[0] == "f" else (1.0, 100.0)
    return RNG.uniform(low, high, shape).astype(dtype)


def ints(*values: int) -> Weights:
    return Weights(np.array(values, np.int64))


def floats(*values: float) -> Weights:
    return Weights(np.array(values, np.float32))


def weights(dtype: str, *shape: int) -> Weights:
    return Weights((RNG.standard_normal(shape) / np.sqrt(shape[-1])).astype(dtype))


def on(shape: tuple[int, ...], *rest: Operand, count: int = 1) -> Callable[[str], list[Operand]]:
    return lambda dtype: [*(data(dtype, *shape) for _ in range(count)), *rest]


def boxes(count: int) -> np.ndarray:
    corners = RNG.uniform(0, 100, (count, 2))
    return np.hstack([corners, corners + RNG.uniform(5, 19, (count, 2))]).astype(np.float32)


def forest(trees: int, depth: int, features: int) -> dict[str, object]:
    size, first_leaf = 2 ** (depth + 1) - 1, 2**depth - 1
    tree, node = np.divmod(np.arange(trees * size), size)
    leaf = node >= first_leaf
    return {
        "n_targets": 1,
        "nodes_treeids": tree.tolist(),
        "nodes_nodeids": node.tolist(),
        "nodes_modes": np.where(leaf, "LEAF", "BRANCH_LEQ").tolist(),
        "nodes_featureids": RNG.integers(features, size=len(node)).tolist(),
        "nodes_values": data("f4", len(node)).tolist(),
        "nodes_truenodeids": np.where(leaf, 0, 2 * node + 1).tolist(),
        "nodes_falsenodeids": np.where(leaf, 0, 2 * node + 2).tolist(),
        "target_treeids": tree[leaf].tolist(),
        "target_nodeids": node[leaf].tolist(),
        "target_ids": [0] * int(leaf.sum()),
        "target_weights": data("f4", int(leaf.sum())).tolist(),
    }


def elementwise() -> Iterator[Call]:
    yield Call("add", "Add", "i8", on(SQUARE, count=2))
    yield Call("divide", "Div", "i4", lambda t: [data(t, *SQUARE), data(t, 1000)])
    yield Call("less", "Less", "i4", on(SQUARE, count=2))
    yield Call("where", "Where", "i8", lambda t: [data("f4", *SQUARE) > 1, *on(SQUARE, count=2)(t)])
    yield Call("cast", "Cast", "u1", on(SQUARE), {"to": onnx.TensorProto.FLOAT16})
    yield Call("power", "Pow", "f8", on(SQUARE, count=2))
    for op in ("Exp", "Log", "Sin", "Tanh", "Sqrt", "Relu"):
        yield Call(op.lower(), op, "f8", on(SQUARE))
    yield Call("gelu", "Gelu", "f2", on(SQUARE))
    yield Call("softplus", "Softplus", "f2", on(SQUARE))
    step = Weights(np.array(0.01, np.float32))
    yield Call("quantize", "QuantizeLinear", None, on(SQUARE, step))


def sums() -> Iterator[Call]:
    yield Call("sum_rows", "ReduceSum", "i4", on(SQUARE, ints(1)))
    yield Call("max_columns", "ReduceMax", "f8", on(SQUARE, ints(0)))
    yield Call("argmax", "ArgMax", "i4", on(SQUARE), {"axis": 1})
    yield Call("cumsum", "CumSum", "i8", on(SQUARE, Weights(np.array(1))))
    yield Call("softmax", "Softmax", "f8", on(SQUARE))
    yield Call("layer_norm", "LayerNormalization", "f8", lambda t: on(SQUARE, weights(t, 1000))(t))
    yield Call("max_pool", "MaxPool", "u1", on(IMAGE), {"kernel_shape": [3, 3], "strides": [2, 2]})
    yield Call("average_pool", "AveragePool", "f2", on(IMAGE), {"kernel_shape": [3, 3]})
    yield Call("matmul", "MatMul", "f8", on((400, 400), count=2))
    einsum = {"equation": "bik,bjk->bij"}
    yield Call("einsum", "Einsum", "f8", on((8, 200, 100), count=2), dict(einsum))
    for name, op in (("conv", "Conv"), ("conv_transpose", "ConvTranspose")):
        yield Call(name, op, "f2", lambda t: on(IMAGE, weights(t, 32, 32, 3, 3))(t))
    lstm = (weights("f4", 1, 512, 128), weights("f4", 1, 512, 128))
    yield Call("lstm", "LSTM", None, on((100, 4, 128), *lstm), {"hidden_size": 128})
    yield Call("dft", "DFT", "f8", on((200, 1024, 2)))


def moves() -> Iterator[Call]:
    def rows(*shape: int) -> np.ndarray:
        return RNG.integers(1000, size=shape)

    yield Call("transpose", "Transpose", "u1", on(SQUARE))
    yield Call("channels_last", "Transpose", "i8", on(IMAGE), {"perm": [0, 2, 3, 1]})
    yield Call("concat", "Concat", "u1", on(SQUARE, count=2), {"axis": 1})
    yield Call("slice", "Slice", "i8", on(SQUARE, ints(1), ints(999), ints(1), ints(2)))
    yield Call("pad", "Pad", "u1", on(IMAGE, ints(0, 0, 3, 3, 0, 0, 3, 3)), {"mode": "reflect"})
    yield Call("tile", "Tile", "i4", on((300, 300), ints(3, 4)))
    yield Call("gather", "Gather", "u1", on(SQUARE, rows(1000)))
    yield Call("gather_elements", "GatherElements", "i8", on(SQUARE, rows(*SQUARE)), {"axis": 1})
    places = RNG.permutation(1000)[:500, None]
    yield Call(
        "scatter", "ScatterND", "i8", lambda t: [data(t, *SQUARE), places, data(t, 500, 1000)]
    )
    yield Call(
        "scatter_elements",
        "ScatterElements",
        "i4",
        lambda t: [data(t, *SQUARE), rows(1000, 200), data(t, 1000, 200)],
        {"axis": 1, "reduction": "add"},
    )


def sampling() -> Iterator[Call]:
    doubled = on(IMAGE, None, floats(1, 1, 2, 2))
    yield Call("resize_nearest", "Resize", "u1", doubled)
    yield Call("resize_linear", "Resize", "f2", doubled, {"mode": "linear"})
    yield Call(
        "grid_sample", "GridSample", "f8", lambda t: on(IMAGE, data(t, 1, 120, 160, 2) - 1)(t)
    )
    yield Call("top_k", "TopK", "i8", on((100, 10000), ints(20)), outputs=2)
    yield Call("sort", "TopK", "f8", on((20, 5000), ints(5000)), outputs=2)
    yield Call(
        "nms",
        "NonMaxSuppression",
        None,
        lambda t: [boxes(5000)[None], data(t, 1, 8, 5000), ints(100), floats(0.5), floats(1)],
    )
    yield Call("nonzero", "NonZero", "i4", lambda t: [(data("f4", *SQUARE) > 1.5).astype(t)])
    yield Call("trees", "TreeEnsembleRegressor", "f8", on((2000, 30)), forest(100, 6, 30))


def write_case(folder: Path, call: Call, dtype: str) -> None:
    operands = call.operands(dtype)
    names = ["" if operand is None else f"x{i}" for i, operand in enumerate(operands)]
    named = list(zip(names, operands, strict=True))
    feed = {name: operand for name, operand in named if isinstance(operand, np.ndarray)}
    outputs = [f"y{i}" for i in range(call.outputs)]
    node = helper.make_node(call.op, names, outputs)
    node.domain = "ai.onnx.ml" if call.op.startswith("Tree") else ""
    node.attribute.extend(helper.make_attribute(*item) for item in call.attributes.items())
    inputs = [
        helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
        for name, x in feed.items()
    ]
    constants = [numpy_helper.from_array(x.array, n) for n, x in named if isinstance(x, Weights)]
    results = [helper.make_empty_tensor_value_info(name) for name in outputs]
    graph = helper.make_graph([node], call.name, inputs, results, constants)
    opsets = [helper.make_opsetid("", 20), helper.make_opsetid("ai.onnx.ml", 3)]
    model = helper.make_model(graph, opset_imports=opsets, ir_version=10)
    folder.mkdir(parents=True)
    onnx.save(onnx.shape_inference.infer_shapes(model), folder / "model.onnx")
    Reference(folder).record(feed)


def main() -> None:
    for family in (elementwise, sums, moves, sampling):
        for call in family():
            for dtype in filter(None, ("f4", call.other_type)):
                name = f"{family.__name__}-{call.name}-{np.dtype(dtype).name}"
                write_case(Path(sys.argv[1], name), call, dtype)


if __name__ == "__main__":
    main()
