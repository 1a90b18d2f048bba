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
    open_sizes: dict[str, int]  # of the dimensions that the model leaves open, by their names

    def error_of(self, actual: np.ndarray, tolerance: float) -> float:
        """Raises BenchError unless `actual` is this output, within the tolerance."""
        if (actual.dtype, actual.shape) != (self.array.dtype, self.array.shape):
            raise BenchError(
                f'output "{self.name}" is {actual.dtype}{list(actual.shape)}, '
                f"not {self.array.dtype}{list(self.array.shape)}"
            )
        error = relative_error(actual.ravel(), self.array.ravel())
        if error > tolerance:
            raise BenchError(
                f'output "{self.name}" is wrong: relative error {error:.1e}, above {tolerance:.0e}'
            )
        return error


@dataclass(frozen=True)
class Case:
    """A model with one of its data sets."""

    model: Path
    data: Path
    inputs: list[Tensor]
    outputs: list[Tensor]

    @property
    def sizes(self) -> str:
        """Of the inputs' open dimensions, such as "8x128". Empty for a static model."""
        sizes = {name: size for tensor in self.inputs for name, size in tensor.open_sizes.items()}
        return "x".join(map(str, sizes.values()))

    @property
    def name(self) -> str:
        return f"{self.model.parent.name} {self.sizes}".rstrip()

    @property
    def tolerance(self) -> float:
        if any(output.array.dtype == np.float16 for output in self.outputs):
            return float(np.finfo(np.float16).eps)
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


def open_sizes(value: onnx.ValueInfoProto, shape: tuple[int, ...]) -> dict[str, int]:
    dimensions = zip(value.type.tensor_type.shape.dim, shape, strict=False)
    return {
        dimension.dim_param or f"{value.name}[{axis}]": size
        for axis, (dimension, size) in enumerate(dimensions)
        if not dimension.HasField("dim_value") or dimension.dim_value < 0
    }


def read_tensors(data: Path, kind: str, values: list[onnx.ValueInfoProto]) -> list[Tensor]:
    tensors = []
    for index, value in enumerate(values):
        if not value.type.HasField("tensor_type"):
            raise BenchError(f'{kind} "{value.name}" is not a tensor')
        proto = onnx.load_tensor(data / f"{kind}_{index}.pb")
        array = numpy_helper.to_array(proto, str(data))
        tensors.append(Tensor(value.name, proto.data_type, array, open_sizes(value, array.shape)))
    return tensors


def read_cases(folder: Path) -> list[Case]:
    """One for each of the folder's data sets."""
    model = folder / "model.onnx"
    data_sets = sorted(folder.glob("test_data_set_*"), key=lambda data: (len(data.name), data))
    if not data_sets:
        raise BenchError("the case has no test_data_set_0/")
    try:
        graph = onnx.load(model, load_external_data=False).graph
        weights = {tensor.name for tensor in graph.initializer}
        inputs = [value for value in graph.input if value.name not in weights]
        return [
            Case(
                model,
                data,
                read_tensors(data, "input", inputs),
                read_tensors(data, "output", list(graph.output)),
            )
            for data in data_sets
        ]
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
