"""ONNX test cases: finding them, reading their tensors, and judging results against them."""

import math
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np
import onnx
from google.protobuf.message import DecodeError
from onnx import numpy_helper


class BenchError(Exception):
    """A case or an engine cannot be timed. The message says why."""


@dataclass(frozen=True)
class Tensor:
    name: str
    onnx_type: int
    array: np.ndarray


@dataclass(frozen=True)
class Case:
    name: str
    model: Path
    inputs: list[Tensor]
    outputs: list[Tensor]

    @property
    def tolerance(self) -> float:
        # In a quantised model, one changed rounding moves every later layer.
        return 4e-2 if is_quantised(self.name) else 1e-4


def is_quantised(name: str) -> bool:
    return name.startswith("int8-")


def find_cases(root: Path, patterns: list[str]) -> list[Path]:
    """The case folders at or below `root` with one of the patterns somewhere in their names."""
    root = root.resolve()
    # The second search is for cases that are symbolic links, which the first does not follow.
    models = {*root.rglob("model.onnx"), *root.glob("*/model.onnx")}
    return sorted(
        model.parent
        for model in models
        if any(fnmatchcase(model.parent.name, f"*{pattern}*") for pattern in patterns)
    )


def read_tensors(data: Path, kind: str, values: list[onnx.ValueInfoProto]) -> list[Tensor]:
    tensors = []
    for index, value in enumerate(values):
        if not value.type.HasField("tensor_type"):
            raise BenchError(f'{kind} "{value.name}" is not a tensor')
        proto = onnx.load_tensor(data / f"{kind}_{index}.pb")
        tensors.append(Tensor(value.name, proto.data_type, numpy_helper.to_array(proto, str(data))))
    return tensors


def read_case(folder: Path) -> Case:
    model, data = folder / "model.onnx", folder / "test_data_set_0"
    try:
        graph = onnx.load(model, load_external_data=False).graph
        weights = {tensor.name for tensor in graph.initializer}
        inputs = [value for value in graph.input if value.name not in weights]
        return Case(
            folder.name,
            model,
            read_tensors(data, "input", inputs),
            read_tensors(data, "output", list(graph.output)),
        )
    except (OSError, DecodeError, TypeError, ValueError) as error:
        raise BenchError(f"cannot read the case: {error}") from error


def relative_error(actual: np.ndarray, expected: np.ndarray) -> float:
    """In the L2 norm. Infinities and NaNs must be the same ones, in the same places."""
    with np.errstate(all="ignore"):
        actual, expected = actual.astype(np.float64), expected.astype(np.float64)
        finite = np.isfinite(expected)
        if not np.array_equal(actual[~finite], expected[~finite], equal_nan=True):
            return math.inf
        # Not numpy.linalg.norm: BLAS's workers would spin through the next engine's turn.
        distance = np.square(actual[finite] - expected[finite]).sum()
        if distance == 0:
            return 0.0
        error = math.sqrt(distance / np.square(expected[finite]).sum())
    return math.inf if math.isnan(error) else error
