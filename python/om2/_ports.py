"""A model's inputs and outputs: how they are described, and what a caller may feed them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from om2._errors import InvalidArgument
from om2._native import zip_rows
from om2._types import STRING, Array, convert, dense, dtype_of, tensor_name

# What the compiler calls a size that the model does not name, such as "x[0]" or "#1".
_MADE_UP_NAME = re.compile(r"\[\d+\]|#\d|\?")


@dataclass(frozen=True)
class NodeArg:
    """An input or an output. A size that is open is its name, or None if it has none."""

    name: str
    type: str
    shape: list[Any]


@dataclass(frozen=True)
class Port:
    name: str
    element: int
    is_sequence: bool
    is_optional: bool
    sizes: list[int | str | None]
    labels: tuple[int | str, ...] = ()  # the keys of a ZipMap

    def describe(self) -> NodeArg:
        kind, shape = self._type_and_shape
        return NodeArg(self.name, kind, shape.copy())

    @cached_property
    def _type_and_shape(self) -> tuple[str, list[Any]]:
        kind = tensor_name(self.element)
        if self.labels:
            key = "string" if isinstance(self.labels[0], str) else "int64"
            return f"seq(map({key},{kind}))", []
        shape = [None if _MADE_UP_NAME.search(str(size)) else size for size in self.sizes]
        if self.is_sequence:
            kind, shape = f"seq({kind})", []
        return f"optional({kind})" if self.is_optional else kind, shape

    def present(self, result: Any) -> Any:
        """An output as ONNX Runtime gives it."""
        return zip_rows(self.labels, result) if self.labels else result

    def accept(self, value: Any) -> Array | list[Array] | None:
        """An input in the form that the extension takes."""
        try:
            if value is None:
                if self.is_optional:
                    return None
                raise ValueError("it is missing from the feed")
            if not self.is_sequence:
                return self._accept_tensor(value)
            if not isinstance(value, list | tuple):
                raise ValueError(f"given {type(value).__name__}, but it takes a list of arrays")
            return [self._accept_tensor(item) for item in value]
        except (ValueError, TypeError, BufferError, RuntimeError) as error:
            raise InvalidArgument(f'input "{self.name}": {error}') from error

    def _accept_tensor(self, value: Any) -> Array:
        if self.element == STRING:
            return _strings(value)
        dtype = dtype_of(self.element)
        if isinstance(value, np.ndarray):
            array = value
        elif hasattr(value, "__dlpack__"):
            array = np.from_dlpack(value)
        elif hasattr(value, "__array__"):
            array = np.asarray(value)
        else:
            return convert(value, dtype)
        if array.dtype != dtype and array.dtype.newbyteorder() != dtype:
            raise ValueError(
                f"given {array.dtype}, but the model has {dtype}\n"
                f'  hint: convert it, as with .astype("{dtype}")'
            )
        return dense(array, dtype)


def _string(item: object) -> str:
    text = item.decode() if isinstance(item, bytes) else item
    if not isinstance(text, str):
        raise ValueError(f"given {type(item).__name__}, but the model has strings")
    if b"\0" in text.encode():
        raise ValueError("a string may not contain NUL")
    return text


def _strings(value: Any) -> Array:
    items = np.array(value, object, order="C")
    # Joining checks them all at once. The slow way converts bytes, or finds what is wrong.
    with suppress(TypeError, UnicodeError):
        if b"\0" not in "".join(items.ravel().tolist()).encode():
            return items
    return np.array([_string(item) for item in items.flat], object).reshape(items.shape)


def check_ports(names: Iterable[str], ports: Mapping[str, Port], role: str) -> None:
    for name in names:
        if name not in ports:
            known = ", ".join(f'"{each}"' for each in ports) or "none"
            raise InvalidArgument(f'the model has no {role} "{name}"\n  hint: it has {known}')


def accept_feed(feed: Mapping[str, Any], inputs: Mapping[str, Port]) -> dict[str, Any]:
    """A name that is given None counts as left out."""
    if not hasattr(feed, "keys"):
        raise TypeError(f"the feed must map inputs' names to values, not be {type(feed).__name__}")
    if not feed.keys() <= inputs.keys():
        check_ports((name for name in feed if feed[name] is not None), inputs, "input")
    return {name: port.accept(feed.get(name)) for name, port in inputs.items()}


def check_names(names: Sequence[str] | None) -> list[str]:
    if isinstance(names, str):
        raise TypeError(f"the outputs must be None or a list of names, such as [{names!r}]")
    return [] if names is None else list(names)
