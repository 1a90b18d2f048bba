"""Writes the AIR test files beside this script. It needs numpy, onnx and onnxruntime.

NAME.air is a model. NAME.values is an ONNX graph of constants: the model's inputs, and then the
outputs that NumPy computed, or ONNX Runtime if the model has a twin, NAME.onnx.

With a folder as its argument it writes only the twins, there, at sizes that are worth timing.
"""

import sys
from pathlib import Path

import air_operators as operators
import onnxruntime
from air_refusals import refusals
from air_twins import Onnx, convnet, transformer


def write(path, contents):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(contents)


def write_case(folder, name, graph):
    if graph.outputs:
        graph.net_output()
    values = Onnx()
    names = [values.name(array) for array in graph.inputs + graph.expected]
    write(folder / f"{name}.air", graph.serialize())
    write(folder / f"{name}.values", values.model([], names).SerializeToString())


def write_twins(folder, image=(), block=()):
    twins = {
        "convnet_nchw": convnet("NCHW", *image),
        "convnet_nhwc": convnet("NHWC", *image),
        "transformer": transformer(*block),
    }
    for name, (graph, twin) in twins.items():
        session = onnxruntime.InferenceSession(twin.SerializeToString())
        graph.expected = session.run(None, {"x": graph.inputs[0]})
        write_case(folder, name, graph)
        write(folder / f"{name}.onnx", twin.SerializeToString())


def write_tests(folder):
    side_files = {}
    for graph in [
        operators.elementwise(),
        operators.sums(),
        operators.shapes(),
        operators.indexing(),
        operators.images("NCHW"),
        operators.images("NHWC"),
        operators.control(),
        operators.wiring(side_files),
        operators.return_values(),
    ]:
        write_case(folder, graph.proto.name, graph)
    for name, contents in side_files.items():
        write(folder / name, contents)
    write_twins(folder)
    lines = []
    for name, (contents, message) in refusals().items():
        write(folder / "refuse" / f"{name}.air", contents)
        lines.append(f"{name}.air {message}\n")
    write(folder / "refuse" / "messages.txt", "".join(lines).encode())


if __name__ == "__main__":
    if len(sys.argv) > 1:
        write_twins(Path(sys.argv[1]), image=(112, 64), block=(128, 384, 6))
    else:
        write_tests(Path(__file__).parent)
