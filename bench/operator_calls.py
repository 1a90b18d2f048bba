"""The calls that make_operators.py writes: one or more for each family of operators."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np
import onnx

RNG = np.random.default_rng(0)
SQUARE = (1000, 1000)
IMAGE = (1, 32, 120, 160)
TOKENS = (1, 256, 512)
ML = "ai.onnx.ml"
MICROSOFT = "com.microsoft"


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
    domain: str = ""
    opset: int = 20
    has_float: bool = True


def data(dtype: str, *shape: int) -> np.ndarray:
    """Positive, so that every function is defined on it."""
    low, high = (0.1, 2.0) if dtype[0] == "f" else (1.0, 100.0)
    return RNG.uniform(low, high, shape).astype(dtype)


def ints(*values: int) -> Weights:
    return Weights(np.array(values, np.int64))


def floats(*values: float) -> Weights:
    return Weights(np.array(values, np.float32))


def scalar(dtype: str, value: float) -> Weights:
    return Weights(np.array(value, dtype))


def rows(*shape: int) -> np.ndarray:
    return RNG.integers(1000, size=shape)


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
    for op in ("Atan", "Sinh", "Asinh", "Erf", "Elu", "Mish"):
        yield Call(op.lower(), op, "f2", on(SQUARE))
    yield Call("asin", "Asin", "f2", lambda t: [data(t, *SQUARE) / 2])
    yield Call("tan", "Tan", "f2", lambda t: [data(t, *SQUARE) / 2])
    for op, other in (("Sigmoid", "f8"), ("Round", "f8"), ("Sign", "i4"), ("Abs", "i1")):
        yield Call(op.lower(), op, other, on(SQUARE))
    yield Call("is_nan", "IsNaN", "f2", on(SQUARE))
    yield Call("cube", "Pow", "i4", lambda t: [data(t, *SQUARE), scalar(t, 3)])
    yield Call("mod", "Mod", "i4", on(SQUARE, count=2), {"fmod": 1})
    yield Call("max", "Max", "i8", on(SQUARE, count=3))
    yield Call("clip", "Clip", "u1", lambda t: [data(t, *SQUARE), scalar(t, 1), scalar(t, 50)])
    yield Call("prelu", "PRelu", "f2", lambda t: [data(t, *IMAGE) - 1, weights(t, 32, 1, 1)])
    yield Call("to_integer", "Cast", "f8", on(SQUARE), {"to": onnx.TensorProto.INT64})
    yield Call("bitwise", "BitwiseXor", "u1", on(SQUARE, count=2), has_float=False)
    left: dict[str, object] = {"direction": "LEFT"}
    yield Call(
        "shift",
        "BitShift",
        "u4",
        lambda t: [data(t, *SQUARE), data(t, 1000) % 8],
        left,
        has_float=False,
    )


def quantised() -> Iterator[Call]:
    step, zero = scalar("f4", 0.01), scalar("u1", 3)
    yield Call("quantize", "QuantizeLinear", None, on(SQUARE, step))
    yield Call("dequantize", "DequantizeLinear", "u1", on(SQUARE, step, zero), has_float=False)
    yield Call("dynamic", "DynamicQuantizeLinear", None, on(SQUARE), outputs=3)
    matrix = Weights(RNG.integers(-60, 60, (512, 512), np.int8))
    yield Call("matmul", "MatMulInteger", "u1", on(TOKENS, matrix), has_float=False)
    filters = Weights(RNG.integers(100, size=(32, 32, 3, 3), dtype=np.uint8))
    yield Call("conv", "ConvInteger", "u1", on(IMAGE, filters), has_float=False)
    nibbles = Weights(RNG.integers(256, size=(2048, 64, 16), dtype=np.uint8))
    sizes: dict[str, object] = {"K": 2048, "N": 2048, "bits": 4, "block_size": 32}

    def packed(count: int) -> Callable[[str], list[Operand]]:
        return lambda t: [data(t, count, 2048), nibbles, weights(t, 2048 * 64)]

    yield Call("four_bit_row", "MatMulNBits", "f2", packed(1), sizes, domain=MICROSOFT)
    yield Call("four_bit_rows", "MatMulNBits", "f2", packed(64), sizes, domain=MICROSOFT)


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
    gru = (weights("f4", 1, 384, 128), weights("f4", 1, 384, 128))
    yield Call("gru", "GRU", None, on((100, 4, 128), *gru), {"hidden_size": 128})
    yield Call("sum_all", "ReduceSum", "f8", on(SQUARE))
    yield Call("min_rows", "ReduceMin", "u1", on(SQUARE, ints(1)))
    yield Call("log_sum_exp", "ReduceLogSumExp", "f8", on(SQUARE, ints(1)))
    yield Call("argmin_columns", "ArgMin", "f8", on(SQUARE), {"axis": 0})
    yield Call("cumsum_columns", "CumSum", "f8", on(SQUARE, scalar("i8", 0)))
    yield Call("hardmax", "Hardmax", None, on(SQUARE))
    yield Call("global_pool", "GlobalAveragePool", "f2", on(IMAGE))
    yield Call("lp_pool", "LpPool", "f2", on(IMAGE), {"kernel_shape": [3, 3]})
    halving: dict[str, object] = {"kernel_shape": [2, 2], "strides": [2, 2]}
    yield Call("max_pool_indices", "MaxPool", "f8", on(IMAGE), halving, outputs=2)
    yield Call("det", "Det", None, lambda t: [weights(t, 200, 32, 32).array])
    yield Call("det_large", "Det", None, lambda t: [weights(t, 300, 300).array * 1.65])
    yield Call("loss", "SoftmaxCrossEntropyLoss", None, on(SQUARE, rows(1000)))


def normalisations() -> Iterator[Call]:
    def per_channel(count: int) -> Callable[[str], list[Operand]]:
        return lambda t: [data(t, *IMAGE), *(Weights(data(t, 32)) for _ in range(count))]

    yield Call("batch", "BatchNormalization", "f8", per_channel(4))
    yield Call("instance", "InstanceNormalization", "f2", per_channel(2))
    yield Call("group", "GroupNormalization", "f2", per_channel(2), {"num_groups": 8}, opset=21)
    yield Call("lrn", "LRN", "f2", on(IMAGE), {"size": 5})
    yield Call("lp", "LpNormalization", "f8", on(SQUARE))
    yield Call("rms", "RMSNormalization", "f2", lambda t: on(SQUARE, weights(t, 1000))(t), opset=23)


def signals() -> Iterator[Call]:
    yield Call("dft", "DFT", "f8", on((200, 1024, 2)))
    yield Call("dft_prime", "DFT", "f8", on((50, 1009, 2)))
    yield Call("dft_open", "DFT", "f8", on((200, 1024, 2), np.array(1024)))
    yield Call(
        "stft",
        "STFT",
        "f8",
        lambda t: [data(t, 1, 160000, 1), scalar("i8", 128), weights(t, 512)],
        {"onesided": 1},
    )


def transformers() -> Iterator[Call]:
    def grouped(dtype: str) -> list[Operand]:
        keys_and_values = (data(dtype, 1, 256, 128) for _ in range(2))
        lengths = np.array([255], np.int32), scalar("i4", 256)
        return [data(dtype, *TOKENS), *keys_and_values, None, None, *lengths]

    def rotary(dtype: str) -> list[Operand]:
        return [
            data(dtype, 1, 8, 1000, 64),
            *(weights(dtype, 1000, 32) for _ in "cs"),
            rows(1, 1000),
        ]

    def embedding(dtype: str) -> list[Operand]:
        tables = weights(dtype, 1000, 512), weights(dtype, 256, 512), None
        return [rows(4, 256).astype("i4"), None, *tables, weights(dtype, 512), weights(dtype, 512)]

    yield Call("attention", "Attention", "f2", on((1, 8, 256, 64), count=3), opset=23)
    heads: dict[str, object] = {"num_heads": 8}
    yield Call("heads", "MultiHeadAttention", None, on(TOKENS, count=3), heads, domain=MICROSOFT)
    heads = heads | {"kv_num_heads": 2}
    yield Call("grouped", "GroupQueryAttention", "f2", grouped, heads, 3, MICROSOFT)
    yield Call("rotary", "RotaryEmbedding", "f2", rotary, opset=23)
    yield Call("embedding", "EmbedLayerNormalization", None, embedding, {}, 2, MICROSOFT)
    yield Call(
        "skip_norm",
        "SkipLayerNormalization",
        "f2",
        lambda t: on(TOKENS, weights(t, 512), count=2)(t),
        domain=MICROSOFT,
    )


def moves() -> Iterator[Call]:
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
    yield Call("gather_columns", "Gather", "i8", on(SQUARE, rows(1000)), {"axis": 1})
    yield Call("gather_nd", "GatherND", "i4", on(SQUARE, rows(200000, 2)))
    yield Call("pad_zeros", "Pad", "u1", on(IMAGE, ints(0, 0, 3, 3, 0, 0, 3, 3)))
    yield Call("split", "Split", "u1", on(SQUARE), {"axis": 1, "num_outputs": 4}, outputs=4)
    yield Call("expand", "Expand", "i8", on((1000, 1), ints(*SQUARE)))
    yield Call("reverse", "Slice", "u1", on(SQUARE, ints(-1), ints(-1001), ints(1), ints(-1)))
    yield Call("depth_to_space", "DepthToSpace", "u1", on(IMAGE), {"blocksize": 2})
    yield Call("space_to_depth", "SpaceToDepth", "f8", on(IMAGE), {"blocksize": 2})
    yield Call("trilu", "Trilu", "i8", on(SQUARE))
    yield Call("reverse_sequence", "ReverseSequence", "i8", on((100, 50, 200), rows(50) % 100 + 1))
    yield Call(
        "one_hot",
        "OneHot",
        "i8",
        lambda t: [rows(1000), ints(1000), Weights(np.arange(2, dtype=t))],
    )
    yield Call(
        "cache",
        "TensorScatter",
        "f2",
        lambda t: [data(t, 2, 8, 1000, 64), data(t, 2, 8, 10, 64), rows(2) // 2],
        opset=24,
    )
    yield Call("col2im", "Col2Im", None, on((1, 16 * 9, 78 * 98), ints(80, 100), ints(3, 3)))
    pooled = (1, 32, 60, 80)
    maxima = np.arange(np.prod(IMAGE)).reshape(IMAGE)[..., ::2, ::2].copy()
    yield Call(
        "unpool", "MaxUnpool", None, on(pooled, maxima), {"kernel_shape": [2, 2], "strides": [2, 2]}
    )


def sampling() -> Iterator[Call]:
    doubled = on(IMAGE, None, floats(1, 1, 2, 2))
    yield Call("resize_nearest", "Resize", "u1", doubled)
    yield Call("resize_linear", "Resize", "f2", doubled, {"mode": "linear"})
    yield Call(
        "grid_sample", "GridSample", "f8", lambda t: on(IMAGE, data(t, 1, 120, 160, 2) - 1)(t)
    )
    yield Call("resize_cubic", "Resize", None, doubled, {"mode": "cubic"})
    shrunk = on(IMAGE, None, floats(1, 1, 0.4, 0.4))
    yield Call("resize_antialias", "Resize", None, shrunk, {"mode": "linear", "antialias": 1})
    yield Call(
        "grid_sample_photo",
        "GridSample",
        None,
        lambda t: [data(t, 1, 3, 400, 400), data(t, 1, 400, 400, 2) - 1],
        {"padding_mode": "border"},
    )
    yield Call("affine_grid", "AffineGrid", "f8", on((4, 2, 3), ints(4, 3, 300, 400)))
    yield Call(
        "deform_conv",
        "DeformConv",
        "f8",
        lambda t: [data(t, 1, 32, 62, 82), weights(t, 32, 32, 3, 3), data(t, 1, 18, 60, 80)],
    )
    yield Call(
        "roi_align",
        "RoiAlign",
        "f8",
        lambda t: [data(t, *IMAGE), boxes(300).astype(t), np.zeros(300, np.int64)],
        {"output_height": 7, "output_width": 7},
    )
    regions = np.pad(boxes(300), ((0, 0), (1, 0)))
    yield Call("roi_pool", "MaxRoiPool", None, on(IMAGE, regions), {"pooled_shape": [7, 7]})


def awkward() -> Iterator[Call]:
    """Few channels, short rows, wide windows and tensors beyond L3."""
    photo, pixels, features = (1, 3, 720, 1280), (1, 720, 1280, 3), (1, 64, 112, 112)

    def window(size: int, stride: int) -> dict[str, object]:
        return {"kernel_shape": [size] * 2, "strides": [stride] * 2, "pads": [size // 2] * 4}

    yield Call("max_pool_padded", "MaxPool", "u1", on(features), window(3, 2))
    yield Call("max_pool_photo", "MaxPool", None, on(photo), window(3, 1))
    yield Call("average_pool_wide", "AveragePool", None, on((1, 256, 20, 20)), window(13, 1))
    blur = on(photo, weights("f4", 3, 1, 5, 5))
    yield Call("blur", "Conv", None, blur, window(5, 1) | {"group": 3})
    depthwise = on(features, weights("f4", 64, 1, 3, 3))
    yield Call("depthwise", "Conv", None, depthwise, window(3, 1) | {"group": 64})
    yield Call("max_pool_small", "MaxPool", None, on((8, 512, 14, 14)), window(3, 2))
    waveform = on((1, 1, 160000), weights("f4", 128, 1, 10))
    yield Call("few_taps", "Conv", None, waveform, {"strides": [5]})
    yield Call("small_matrices", "Transpose", "f2", on((40000, 5, 6)), {"perm": [0, 2, 1]})
    yield Call("one_column", "MatMul", "f8", lambda t: [data(t, 20000, 100), data(t, 100, 1)])
    yield Call("dynamic_short_rows", "DynamicQuantizeLinear", None, on(features), outputs=3)
    yield Call("softmax_large", "Softmax", None, on((16, 512, 512)))
    yield Call("channels_first", "Transpose", "u1", on(pixels), {"perm": [0, 3, 1, 2]})
    yield Call("max_short_rows", "ReduceMax", None, on((500000, 3), ints(1)))
    yield Call("softmax_long_row", "Softmax", None, on((2000000,)))
    yield Call("top_k_short_rows", "TopK", "f8", on((8400, 80), ints(3)), outputs=2)
    yield Call("gamma", "Pow", None, on(SQUARE, scalar("f4", 2.2)))
    yield Call("add_large", "Add", "f8", on((2048, 2048), count=2))
    few_rows = [data("f4", 8, 2000), data("f4", 1500, 2000)]
    yield Call("few_rows", "Gemm", None, lambda t: [*few_rows], {"transB": 1})
    repeating: dict[str, object] = {
        "coordinate_transformation_mode": "asymmetric",
        "nearest_mode": "floor",
    }
    doubled = on((1, 256, 40, 40), None, floats(1, 1, 2, 2))
    yield Call("upsample", "Resize", None, doubled, repeating)
    yield Call(
        "grid_sample_batch",
        "GridSample",
        "f8",
        lambda t: [data(t, 4, 32, 64, 64), data(t, 4, 64, 64, 2) - 1],
    )


def selections() -> Iterator[Call]:
    yield Call("top_k", "TopK", "i8", on((100, 10000), ints(20)), outputs=2)
    yield Call("sort", "TopK", "f8", on((20, 5000), ints(5000)), outputs=2)
    yield Call(
        "nms",
        "NonMaxSuppression",
        None,
        lambda t: [boxes(5000)[None], data(t, 1, 8, 5000), ints(100), floats(0.5), floats(1)],
    )
    yield Call("nonzero", "NonZero", "i4", lambda t: [(data("f4", *SQUARE) > 1.5).astype(t)])
    yield Call("compress", "Compress", "i8", on((10**6,), data("f4", 10**6) > 1))
    yield Call("compress_rows", "Compress", "u1", on(SQUARE, data("f4", 1000) > 1), {"axis": 0})
    yield Call("unique", "Unique", "i8", lambda t: [rows(200000).astype(t)], outputs=4)


def learned() -> Iterator[Call]:
    def model(name: str, op: str, other: str | None, outputs: int = 1, **numbers: object) -> Call:
        return Call(name, op, other, on((10000, 30)), numbers, outputs, ML)

    def numbers(count: int) -> object:
        return data("f4", count).tolist()

    yield Call(
        "trees", "TreeEnsembleRegressor", "f8", on((2000, 30)), forest(100, 6, 30), domain=ML
    )
    yield model(
        "linear",
        "LinearClassifier",
        "f8",
        outputs=2,
        coefficients=numbers(300),
        intercepts=numbers(10),
        classlabels_ints=list(range(10)),
        post_transform="SOFTMAX",
    )
    yield model(
        "svm",
        "SVMRegressor",
        None,
        kernel_type="RBF",
        kernel_params=[0.1, 0.0, 3.0],
        n_supports=100,
        support_vectors=numbers(3000),
        coefficients=numbers(100),
        rho=[0.5],
    )
    yield model("scaler", "Scaler", "i8", offset=numbers(30), scale=numbers(30))
    yield model("normalizer", "Normalizer", "f8", norm="L2")
    keys = RNG.permutation(1000).tolist()
    mapping: dict[str, object] = {"keys_int64s": keys, "values_int64s": list(range(1000))}
    yield Call(
        "labels", "LabelEncoder", "i8", lambda t: [rows(200000)], mapping, 1, ML, has_float=False
    )
    yield Call(
        "one_hot",
        "OneHotEncoder",
        "i8",
        lambda t: [(rows(10000) % 100).astype(t)],
        {"cats_int64s": list(range(100))},
        domain=ML,
    )
    pairs = {
        "mode": "TF",
        "min_gram_length": 1,
        "max_gram_length": 2,
        "max_skip_count": 0,
        "ngram_counts": [0, 100],
        "ngram_indexes": list(range(200)),
        "pool_int64s": [*range(100), *np.c_[keys[:100], keys[100:200]].flatten().tolist()],
    }
    yield Call(
        "ngrams", "TfIdfVectorizer", "i8", lambda t: [rows(200, 500)], pairs, has_float=False
    )


FAMILIES = (
    elementwise,
    quantised,
    sums,
    normalisations,
    signals,
    transformers,
    moves,
    sampling,
    awkward,
    selections,
    learned,
)
