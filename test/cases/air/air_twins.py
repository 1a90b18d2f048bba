"""Networks written twice, in AIR and in ONNX, as each format's exporters would."""

import numpy as np
from air_proto import Graph, port
from onnx import TensorProto, helper, numpy_helper


class Onnx:
    def __init__(self):
        self.nodes, self.weights = [], []

    def name(self, value):
        if isinstance(value, str):
            return value
        self.weights.append(numpy_helper.from_array(np.asarray(value), f"w{len(self.weights)}"))
        return self.weights[-1].name

    def op(self, kind, *inputs, outputs=1, **attrs):
        names = [f"{kind}_{len(self.nodes)}_{i}" for i in range(outputs)]
        self.nodes.append(helper.make_node(kind, list(map(self.name, inputs)), names, **attrs))
        return names[0] if outputs == 1 else names

    def model(self, shapes, outputs):
        inputs = [helper.make_tensor_value_info("x", TensorProto.FLOAT, shape) for shape in shapes]
        results = [helper.make_empty_tensor_value_info(name) for name in outputs]
        graph = helper.make_graph(self.nodes, "twin", inputs, results, self.weights)
        return helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 20)])


def weight_maker():
    random = np.random.default_rng(1)

    def weights(*shape, fan_in=1):
        return (random.standard_normal(shape) / fan_in**0.5).astype(np.float32)

    return weights


def convnet(layout, size=12, width=8):
    """Convolution, normalisation, a separable residual block, pooling and a classifier."""
    g, twin, weights, last = Graph("twin"), Onnx(), weight_maker(), layout == "NHWC"

    def four(step):
        return [1, step, step, 1] if last else [1, 1, step, step]

    def convolve(x, y, w, bias, kind="Conv2D", **attrs):
        pads = [w.shape[2] // 2] * 4
        stored, formats = (w.transpose(2, 3, 1, 0), "HWCN") if last else (w, "NCHW")
        x = g.op(kind, x, stored, bias, formats=(layout, formats), strides=four(1), pads=pads)
        return x, twin.op("Conv", y, w, bias, pads=pads, **attrs)

    image = weights(1, size, size, 3) if last else weights(1, 3, size, size)
    x = g.data(image, layout, name="x")
    y = twin.op("Transpose", "x", perm=[0, 3, 1, 2]) if last else "x"
    x, y = convolve(x, y, weights(width, 3, 3, 3, fan_in=27), weights(width))
    statistics = [weights(width), weights(width), weights(width), 1 + abs(weights(width))]
    x = g.op("Relu", g.op("BatchNorm", x, *statistics, data_format=layout, is_training=False))
    y = twin.op("Relu", twin.op("BatchNormalization", y, *statistics, epsilon=1e-4))
    x = g.op("MaxPool", x, ksize=four(2), strides=four(2), padding="VALID", data_format=layout)
    y = twin.op("MaxPool", y, kernel_shape=[2, 2], strides=[2, 2])
    w = weights(width, 1, 3, 3, fan_in=9)
    a, b = convolve(x, y, w, weights(width), "DepthwiseConv2D", group=width)
    a, b = g.op("Relu6", a), twin.op("Clip", b, np.float32(0), np.float32(6))
    a, b = convolve(a, b, weights(width, width, 1, 1, fan_in=width), weights(width))
    x, y = g.op("Add", x, a), twin.op("Add", y, b)
    x, y = convolve(x, y, weights(width, width, 3, 3, fan_in=9 * width), weights(width))
    x = g.op("ReduceMean", g.op("Relu", x), [1, 2] if last else [2, 3])
    y = twin.op("ReduceMean", twin.op("Relu", y), [2, 3], keepdims=0)
    w, bias = weights(10, width, fan_in=width), weights(10)
    g.net_output(g.op("SoftmaxV2", g.op("MatMulV2", x, w, bias, transpose_x2=True)))
    return g, twin.model([image.shape], [twin.op("Softmax", twin.op("Gemm", y, w, bias, transB=1))])


def transformer(tokens=7, width=16, heads=2):
    """One encoder block, with the normalisations first."""
    g, twin, weights = Graph("twin"), Onnx(), weight_maker()

    def normalise(x, y):
        affine = [weights(width), weights(width)]
        x = g.op("LayerNorm", x, *affine, begin_norm_axis=-1, begin_params_axis=-1, epsilon=1e-5)
        return x, twin.op("LayerNormalization", y, *affine)

    def dense(x, y, rows, columns):
        w, bias = weights(rows, columns, fan_in=rows), weights(columns)
        return g.op("BatchMatMulV2", x, w, bias), twin.op("Add", twin.op("MatMul", y, w), bias)

    def alike(kind, x, y, operand):
        return g.op(kind, x, operand), twin.op(kind, y, operand)

    def swap_heads(x, y):
        return g.op("Transpose", x, [0, 2, 1, 3]), twin.op("Transpose", y, perm=[0, 2, 1, 3])

    sequence = weights(1, tokens, width)
    x, y = g.data(sequence, name="x"), "x"
    a, b = dense(*normalise(x, y), width, 3 * width)
    a = g.op("SplitD", a, split_dim=2, num_split=3)
    b = twin.op("Split", b, axis=2, num_outputs=3, outputs=3)
    shape = [1, tokens, heads, -1]
    q, k, v = (swap_heads(*alike("Reshape", port(a, i), b[i], shape)) for i in range(3))
    a = g.op("BatchMatMul", q[0], k[0], adj_x2=True)
    b = twin.op("MatMul", q[1], twin.op("Transpose", k[1], perm=[0, 1, 3, 2]))
    a, b = alike("Mul", a, b, np.float32((heads / width) ** 0.5))
    a = g.op("BatchMatMul", g.op("SoftmaxV2", a), v[0])
    b = twin.op("MatMul", twin.op("Softmax", b), v[1])
    a, b = dense(*alike("Reshape", *swap_heads(a, b), [1, tokens, width]), width, width)
    x, y = g.op("Add", x, a), twin.op("Add", y, b)
    a, b = dense(*normalise(x, y), width, 4 * width)
    a, b = dense(g.op("Gelu", a), twin.op("Gelu", b), 4 * width, width)
    g.net_output(g.op("Add", x, a))
    return g, twin.model([sequence.shape], [twin.op("Add", y, b)])
