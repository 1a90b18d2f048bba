"""Trains the digit classifier and writes digits.onnx. Needs numpy, onnx and scikit-learn.

The data is "Optical Recognition of Handwritten Digits" by E. Alpaydin and C. Kaynak (UCI Machine
Learning Repository, CC BY 4.0), of which scikit-learn bundles 1,797 pictures of 8 by 8 pixels.
"""

from pathlib import Path

import numpy as np
import onnx
from numpy.lib.stride_tricks import sliding_window_view
from onnx import helper, numpy_helper
from sklearn.datasets import load_digits

Array = np.ndarray
Weights = dict[str, Array]

SHAPES = {"conv1": (16, 1, 3, 3), "conv2": (32, 16, 3, 3), "dense": (10, 32 * 4 * 4)}
HELD_OUT = 297
EPOCHS = 40
BATCH = 50


def windows(x: Array) -> Array:
    """[N, C, H, W] to the [N, C, H, W, 3, 3] neighbourhoods of its pixels."""
    return sliding_window_view(np.pad(x, ((0, 0), (0, 0), (1, 1), (1, 1))), (3, 3), (2, 3))


def convolve(x: Array, filters: Array) -> Array:
    return np.tensordot(windows(x), filters, ((1, 4, 5), (1, 2, 3))).transpose(0, 3, 1, 2)


def forward(weights: Weights, image: Array) -> list[Array]:
    """Each layer's result, ending with the probabilities."""
    layers = [image]
    for name in ("conv1", "conv2"):
        sums = convolve(layers[-1], weights[name]) + weights[f"{name}_bias"][:, None, None]
        layers.append(np.maximum(sums, 0))
    pooled = layers[-1].reshape(-1, 32, 4, 2, 4, 2).max((3, 5))
    scores = pooled.reshape(len(image), -1) @ weights["dense"].T + weights["dense_bias"]
    odds = np.exp(scores - scores.max(1, keepdims=True))
    return [*layers, pooled, odds / odds.sum(1, keepdims=True)]


def gradients(weights: Weights, image: Array, labels: Array) -> Weights:
    """Of the mean cross-entropy."""

    def unpool(x: Array) -> Array:
        return x.repeat(2, 2).repeat(2, 3)

    _, first, second, pooled, probabilities = forward(weights, image)
    d_scores = (probabilities - np.eye(10, dtype=np.float32)[labels]) / len(labels)
    d_pooled = (d_scores @ weights["dense"]).reshape(pooled.shape)
    d_second = unpool(d_pooled) * (second == unpool(pooled)) * (second > 0)
    d_first = convolve(d_second, weights["conv2"].swapaxes(0, 1)[..., ::-1, ::-1]) * (first > 0)
    pixels = (0, 2, 3)
    return {
        "conv1": np.tensordot(d_first, windows(image), (pixels, pixels)),
        "conv1_bias": d_first.sum(pixels),
        "conv2": np.tensordot(d_second, windows(first), (pixels, pixels)),
        "conv2_bias": d_second.sum(pixels),
        "dense": d_scores.T @ pooled.reshape(len(labels), -1),
        "dense_bias": d_scores.sum(0),
    }


def vary(images: Array, rng: np.random.Generator) -> Array:
    """Shifts pictures sideways, and turns half of them black and white, as text art is."""
    count = len(images)
    shifts = rng.integers(-1, 2, count)
    images = np.stack([np.roll(*pair, axis=2) for pair in zip(images, shifts, strict=True)])
    inked = images > rng.uniform(0.1, 0.7, (count, 1, 1, 1))
    return np.where(rng.random((count, 1, 1, 1)) < 0.5, inked, images)


def train(images: Array, labels: Array, rng: np.random.Generator) -> Weights:
    """Stochastic gradient descent with momentum, at a rate that falls to zero."""
    weights: Weights = {}
    for name, shape in SHAPES.items():
        weights[name] = rng.normal(0, np.sqrt(2 / np.prod(shape[1:])), shape).astype(np.float32)
        weights[f"{name}_bias"] = np.zeros(shape[0], np.float32)
    velocity = {name: np.zeros_like(weight) for name, weight in weights.items()}
    for epoch in range(EPOCHS):
        rate = 0.05 * (1 - epoch / EPOCHS)
        for batch in rng.permutation(len(images)).reshape(-1, BATCH):
            for name, slope in gradients(weights, vary(images[batch], rng), labels[batch]).items():
                velocity[name] = 0.9 * velocity[name] + slope
                weights[name] -= rate * velocity[name]
    return weights


def to_onnx(weights: Weights) -> onnx.ModelProto:
    node = helper.make_node
    nodes = [
        node("Conv", ["image", "conv1", "conv1_bias"], ["sums1"], "conv1", pads=[1] * 4),
        node("Relu", ["sums1"], ["strokes"], "relu1"),
        node("Conv", ["strokes", "conv2", "conv2_bias"], ["sums2"], "conv2", pads=[1] * 4),
        node("Relu", ["sums2"], ["parts"], "relu2"),
        node("MaxPool", ["parts"], ["pooled"], "pool", kernel_shape=[2, 2], strides=[2, 2]),
        node("Flatten", ["pooled"], ["features"], "flatten"),
        node("Gemm", ["features", "dense", "dense_bias"], ["scores"], "dense", transB=1),
        node("Softmax", ["scores"], ["probabilities"], "softmax"),
    ]
    graph = helper.make_graph(
        nodes,
        "digits",
        [helper.make_tensor_value_info("image", onnx.TensorProto.FLOAT, [1, 1, 8, 8])],
        [helper.make_tensor_value_info("probabilities", onnx.TensorProto.FLOAT, [1, 10])],
        [numpy_helper.from_array(weight, name) for name, weight in weights.items()],
    )
    return helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])


def main() -> None:
    digits = load_digits()
    images, labels = (digits.images[:, None] / 16).astype(np.float32), digits.target
    weights = train(images[:-HELD_OUT], labels[:-HELD_OUT], np.random.default_rng(0))
    answers = forward(weights, images[-HELD_OUT:])[-1].argmax(1)
    print(f"{(answers == labels[-HELD_OUT:]).sum()} of {HELD_OUT} held-out digits are read rightly")
    model = to_onnx(weights)
    onnx.checker.check_model(model, full_check=True)
    onnx.save(model, Path(__file__).with_name("digits.onnx"))


if __name__ == "__main__":
    main()
