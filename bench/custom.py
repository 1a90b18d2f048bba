"""Times chains of small custom nodes in atc and through ONNX Runtime's custom-operator API."""

import argparse
import os
import subprocess
import sys
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
from cases import BenchError, Case, Tensor
from contestant import Contestant
from onnx import TensorProto, helper

ELEMENTS = 16  # as in custom_ops.h
NODES = 100
ROUNDS = 10
ENTRANTS = {
    "atc, HostCPU": ("atc", "OnHost"),
    "atc, device": ("atc", "OnDevice"),
    "ONNX Runtime": ("onnxruntime", "OnHost"),
}


def make_chain(path: Path, op_type: str, length: int) -> Case:
    """Every value has its shape, so that ONNX Runtime can plan its memory."""
    values = [
        helper.make_tensor_value_info(f"v{i}", TensorProto.FLOAT, [ELEMENTS])
        for i in range(length + 1)
    ]
    nodes = [
        helper.make_node(op_type, [f"v{i}"], [f"v{i + 1}"], domain="bench") for i in range(length)
    ]
    graph = helper.make_graph(nodes, "chain", values[:1], values[-1:], value_info=values[1:-1])
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("bench", 1)]
    onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=8), path)
    x = np.arange(ELEMENTS, dtype=np.float32)
    inputs = [Tensor("v0", TensorProto.FLOAT, x, {})]
    return Case(
        path, path.parent, inputs, [Tensor(f"v{length}", TensorProto.FLOAT, x + length, {})]
    )


def enter(build: Path, scratch: Path, engine: str, op_type: str, length: int) -> Contestant:
    model = scratch / f"{engine}-{op_type}-{length}.onnx"
    case = make_chain(model, op_type, length)
    if engine == "atc":
        model = model.with_suffix(".om2")
        plugin = build / "bench/custom_ops.so"
        flags = [f"--model={case.model}", f"--output={model}", f"--custom_op={plugin}"]
        subprocess.run([build / "bin/atc", *flags], check=True, stdout=subprocess.DEVNULL)
    return Contestant(build / f"bench/time-{engine}", model, 1, case, scratch)


def compare(build: Path, scratch: Path, seconds: float) -> None:
    os.environ["BENCH_CUSTOM_OPS"] = str(build / "bench/custom_ops.so")
    with ExitStack() as stack:
        field = {
            (name, length): stack.enter_context(closing(enter(build, scratch, *entrant, length)))
            for name, entrant in ENTRANTS.items()
            for length in (1, NODES)
        }
        for contestant in field.values():
            contestant.take_turn(0.01)
        for _ in range(ROUNDS):
            for contestant in field.values():
                contestant.turn_medians.append(contestant.take_turn(seconds / ROUNDS / len(field)))

    print(f"\nCustom operators: a chain of {NODES} nodes on {ELEMENTS} floats, one thread")
    for name in ENTRANTS:
        chain = field[name, NODES].seconds
        node = (chain - field[name, 1].seconds) / (NODES - 1)
        ratio = field["ONNX Runtime", NODES].seconds / chain
        print(f"{name:26} {chain * 1e6:8.2f} us; {node * 1e9:5.1f} ns a node; ratio {ratio:.1f}")
    sys.stdout.flush()
    subprocess.run([build / "bench/custom-refresh", field["atc, device", NODES].model], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--seconds", type=float, default=5)
    arguments = parser.parse_args()
    try:
        with TemporaryDirectory() as scratch:
            compare(arguments.build.resolve(), Path(scratch), arguments.seconds)
    except (BenchError, subprocess.CalledProcessError) as error:
        sys.exit(f"custom operators: {error}")


if __name__ == "__main__":
    main()
