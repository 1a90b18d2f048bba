"""Element types, which ONNX and libom2 number alike."""

import functools
import importlib
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt

from om2._errors import InvalidArgument

Array: TypeAlias = npt.NDArray[Any]

STRING = 8

# ONNX's name, and NumPy's or that of ml_dtypes.
_NAMES = {
    1: ("float", "float32"),
    2: ("uint8", "uint8"),
    3: ("int8", "int8"),
    4: ("uint16", "uint16"),
    5: ("int16", "int16"),
    6: ("int32", "int32"),
    7: ("int64", "int64"),
    STRING: ("string", "object"),
    9: ("bool", "bool"),
    10: ("float16", "float16"),
    11: ("double", "float64"),
    12: ("uint32", "uint32"),
    13: ("uint64", "uint64"),
    16: ("bfloat16", "bfloat16"),
    17: ("float8e4m3fn", "float8_e4m3fn"),
    18: ("float8e4m3fnuz", "float8_e4m3fnuz"),
    19: ("float8e5m2", "float8_e5m2"),
    20: ("float8e5m2fnuz", "float8_e5m2fnuz"),
    21: ("uint4", "uint4"),
    22: ("int4", "int4"),
    23: ("float4e2m1", "float4_e2m1fn"),
    24: ("float8e8m0", "float8_e8m0fnu"),
    25: ("uint2", "uint2"),
    26: ("int2", "int2"),
}
_FIRST_BEYOND_NUMPY = 16
_NUMBERS = {name: number for number, (_, name) in _NAMES.items()}


def tensor_name(number: int) -> str:
    return f"tensor({_NAMES[number][0]})"


@functools.cache
def dtype_of(number: int) -> np.dtype[Any]:
    name = _NAMES[number][1]
    if number < _FIRST_BEYOND_NUMPY:
        return np.dtype(name)
    scalar: type[np.generic] = getattr(importlib.import_module("ml_dtypes"), name)
    return np.dtype(scalar)


@functools.cache
def _name_of(dtype: np.dtype[Any]) -> str:
    """NumPy takes microseconds to work it out."""
    return dtype.name


def number_of(dtype: npt.DTypeLike) -> int:
    name = _name_of(np.dtype(dtype))
    if name not in _NUMBERS:
        raise InvalidArgument(f"no model has tensors of {name}")
    return _NUMBERS[name]


def dense(array: Array, dtype: np.dtype[Any]) -> Array:
    """Row-major, aligned and in this machine's byte order. It is a copy only if it has to be."""
    array = np.asarray(array, dtype, order="C")
    return array if array.flags.aligned else array.copy()


def convert(numbers: npt.ArrayLike, dtype: np.dtype[Any]) -> Array:
    """Floats are rounded, but an integer type takes only the values that it holds exactly."""
    array = np.asarray(numbers)
    if array.dtype == dtype:
        return dense(array, dtype)
    if array.dtype.kind not in "biuf" and not np.can_cast(array.dtype, np.float64):
        raise ValueError(f"given {type(numbers).__name__} of {array.dtype}, which are no numbers")
    with np.errstate(invalid="ignore"):
        converted = dense(array, dtype)
    if "float" not in _name_of(dtype) and not np.array_equal(converted, array):
        raise ValueError(f"given values that {dtype} cannot hold")
    return converted
