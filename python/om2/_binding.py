"""ONNX Runtime's OrtValue and IOBinding. On a CPU they are only other ways to pass arrays."""

import ctypes
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

from om2._errors import InvalidArgument
from om2._types import Array, dtype_of, number_of, tensor_name


def _check_device(device_type: str) -> None:
    if device_type.lower() != "cpu":
        raise InvalidArgument(f'there is no device "{device_type}"\n  hint: use "cpu"')


def _dtype(element_type: int | npt.DTypeLike) -> np.dtype[Any]:
    return dtype_of(element_type if isinstance(element_type, int) else number_of(element_type))


def _array_at(address: int, element_type: int | npt.DTypeLike, shape: Sequence[int]) -> Array:
    dtype = _dtype(element_type)
    memory = (ctypes.c_char * (math.prod(shape) * dtype.itemsize)).from_address(address)
    return np.frombuffer(memoryview(memory), dtype).reshape(shape)


class OrtValue:
    """Holds an array, without copying it."""

    def __init__(self, array: Array) -> None:
        self._array = array

    @classmethod
    def ortvalue_from_numpy(
        cls, numpy_obj: Array, device_type: str = "cpu", device_id: int = 0
    ) -> "OrtValue":
        _check_device(device_type)
        return cls(np.asarray(numpy_obj, order="C"))

    @classmethod
    def ortvalue_from_shape_and_type(
        cls,
        shape: Sequence[int],
        element_type: int | npt.DTypeLike,
        device_type: str = "cpu",
        device_id: int = 0,
    ) -> "OrtValue":
        return cls.ortvalue_from_numpy(np.zeros(shape, _dtype(element_type)), device_type)

    def numpy(self) -> Array:
        return self._array

    def __array__(self, dtype: npt.DTypeLike | None = None, copy: bool | None = None) -> Array:
        return np.array(self._array, dtype) if copy else np.asarray(self._array, dtype)

    def shape(self) -> list[int]:
        return list(self._array.shape)

    def data_type(self) -> str:
        return tensor_name(number_of(self._array.dtype))

    def data_ptr(self) -> int:
        return self._array.ctypes.data

    def device_name(self) -> str:
        return "cpu"

    def is_tensor(self) -> bool:
        return isinstance(self._array, np.ndarray)

    def update_inplace(self, data: Array) -> None:
        _fill(self._array, np.asarray(data), "the value")


def _fill(target: Array, source: Array, title: str) -> None:
    if (target.dtype, target.shape) != (source.dtype, source.shape):
        raise InvalidArgument(
            f"{title} is {target.dtype}{list(target.shape)}, "
            f"and cannot take {source.dtype}{list(source.shape)}"
        )
    np.copyto(target, source)


class IOBinding:
    """A run uses the bound arrays in place. An output that it cannot write so is copied there."""

    def __init__(self) -> None:
        self._feed: dict[str, Any] = {}
        self._buffers: dict[str, Array | None] = {}
        self._results: list[Any] = []

    def bind_cpu_input(self, name: str, arr_on_cpu: Any) -> None:
        self._feed[name] = arr_on_cpu

    def bind_ortvalue_input(self, name: str, ortvalue: OrtValue) -> None:
        self._feed[name] = ortvalue.numpy()

    def bind_input(
        self,
        name: str,
        device_type: str,
        device_id: int,
        element_type: int | npt.DTypeLike,
        shape: Sequence[int],
        buffer_ptr: int,
    ) -> None:
        _check_device(device_type)
        self._feed[name] = _array_at(buffer_ptr, element_type, shape)

    def bind_ortvalue_output(self, name: str, ortvalue: OrtValue) -> None:
        self._buffers[name] = ortvalue.numpy()

    def bind_output(
        self,
        name: str,
        device_type: str = "cpu",
        device_id: int = 0,
        element_type: int | npt.DTypeLike | None = None,
        shape: Sequence[int] | None = None,
        buffer_ptr: int | None = None,
    ) -> None:
        _check_device(device_type)
        if buffer_ptr is None:
            self._buffers[name] = None
        elif element_type is None or shape is None:
            raise InvalidArgument("buffer_ptr needs element_type and shape too")
        else:
            self._buffers[name] = _array_at(buffer_ptr, element_type, shape)

    def get_outputs(self) -> list[OrtValue]:
        return [OrtValue(result) for result in self._results]

    def copy_outputs_to_cpu(self) -> list[Any]:
        return [None if result is None else result.copy() for result in self._results]

    def clear_binding_inputs(self) -> None:
        self._feed.clear()

    def clear_binding_outputs(self) -> None:
        self._buffers.clear()
        self._results = []

    def synchronize_inputs(self) -> None:
        """Nothing is ever in flight."""

    synchronize_outputs = synchronize_inputs

    def _deliver(self, results: list[Any]) -> None:
        """Takes a result for each bound output, and copies those that lie elsewhere."""
        for index, (name, buffer) in enumerate(self._buffers.items()):
            if buffer is not None and buffer is not results[index]:
                _fill(buffer, results[index], f'the buffer of output "{name}"')
                results[index] = buffer
        self._results = results
