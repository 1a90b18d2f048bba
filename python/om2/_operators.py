"""HostCPU operators written in Python.

The libraries know only plugins, so one is made that passes its calls back here: see plugin.h. They
come on the thread that compiles, loads or runs, which is how each finds its own operators.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from om2._errors import Error, InvalidArgument
from om2._types import Array, convert, dtype_of, number_of

# An element type's number, and a shape.
_Form: TypeAlias = tuple[int, tuple[int, ...]]

# In the order of Om2OpAttributeKind.
_ATTRIBUTE_KINDS = {"int": 0, "float": 1, "string": 2, "tensor": 3}
_OPEN = -1


class TensorInfo(NamedTuple):
    """What inference is told of an input, and says of an output.

    While compiling, an input's open size is some negative number, and only a constant has a value.
    An output's size may be None, to be asked for again in each run, with all sizes and values.
    """

    dtype: Any
    shape: Sequence[Any]
    value: Array | None = None


@dataclass(frozen=True)
class _Prototype:
    """Named as in Om2Operator."""

    domain: str
    type: str
    inputs: str
    outputs: str
    attributes: str
    types: str | None


class Operator:
    """What `@om2.operator(...)` makes of a function. Calling it calls the function."""

    def __init__(
        self,
        function: Callable[..., Any],
        prototype: _Prototype,
        infer: Callable[..., Any] | None,
        pure: bool,
    ) -> None:
        self._function = function
        self._prototype = prototype
        self._inference = infer
        self._is_pure = pure
        # A package runs only with the operator that it was planned for.
        self._key = json.dumps({**vars(prototype), "infer": infer is not None, "pure": pure})
        declared = (word.rstrip("?").partition(":") for word in prototype.attributes.split())
        # The compiler refuses a kind that it does not know.
        self._attributes = [
            (name, _ATTRIBUTE_KINDS.get(kind.removesuffix("s"), 0), kind.endswith("s"))
            for name, _, kind in declared
        ]

    def __call__(self, *inputs: Any, **attributes: Any) -> Any:
        return self._function(*inputs, **attributes)

    def _execute(
        self,
        inputs: list[Array | None],
        outputs: list[_Form],
        attributes: dict[str, Any],
        count: int,
    ) -> list[Array]:
        results = self._function(*inputs, **attributes)
        is_several = count > 1 or isinstance(results, tuple)
        arrays = []
        for index, result in enumerate(_first(count, results if is_several else [results])):
            element, shape = outputs[index]
            arrays.append(convert(result, dtype_of(element)))
            if arrays[-1].shape != shape:
                raise InvalidArgument(
                    f"output {index} has the shape {arrays[-1].shape}, but was planned as {shape}\n"
                    "  hint: `infer` must give the shape; without it, that is the inputs'"
                )
        return arrays

    def _infer(
        self,
        values: list[Array | None],
        inputs: list[_Form | None],
        attributes: dict[str, Any],
        count: int,
    ) -> list[tuple[int, bytes]]:
        assert self._inference
        infos = [
            form and TensorInfo(dtype_of(form[0]), form[1], value)
            for form, value in zip(inputs, values, strict=True)
        ]
        results = self._inference(*infos, **attributes)
        return [
            (number_of(info.dtype), _pack_sizes(info.shape))
            for info in _first(count, [results] if isinstance(results, TensorInfo) else results)
        ]


def _first(count: int, results: Any) -> Sequence[Any]:
    """A node may leave out optional outputs at the end."""
    if not isinstance(results, tuple | list) or len(results) < count:
        raise InvalidArgument(f"the node has {count} outputs\n  hint: return a tuple, with each")
    return results[:count]


def _pack_sizes(shape: Sequence[Any]) -> bytes:
    return convert(
        [_OPEN if size is None else size for size in shape], np.dtype(np.int64)
    ).tobytes()


def operator(
    domain: str,
    op_type: str,
    *,
    inputs: str,
    outputs: str,
    attributes: str = "",
    types: str | None = None,
    infer: Callable[..., Any] | None = None,
    pure: bool = True,
) -> Callable[[Callable[..., Any]], Operator]:
    """Makes a function a HostCPU operator, to pass in `operators=[...]`.

    The function takes an array for each input, or None for one that is left out, and the node's
    attributes as keywords. It returns an array, or a tuple of them. `infer` takes and returns
    TensorInfo in the same way; without it, the outputs have the inputs' shape. A node of a `pure`
    operator is computed by the compiler if its inputs are constant.
    """
    prototype = _Prototype(domain, op_type, inputs, outputs, attributes, types)
    return lambda function: Operator(function, prototype, infer, pure)


def _c_string(text: str | None) -> str:
    return "0" if text is None else '"' + "".join(f"\\{byte:03o}" for byte in text.encode()) + '"'


def plugin_source(operators: Sequence[Operator]) -> str:
    callbacks, rows = [], []
    for number, each in enumerate(operators):
        fields = {name: _c_string(text) for name, text in vars(each._prototype).items()} | {
            "backend": "OM2_OP_HOST",
            "flags": "0" if each._is_pure else "OM2_OP_IMPURE",
            "infer": f"infer_{number}" if each._inference else "0",
            "execute": f"execute_{number}",
            "serialize": "serialize",
            "deserialize": f"load_{number}",
        }
        callbacks.append(f"PYTHON_OPERATOR({number}, {_c_string(each._key)})")
        rows.append("{" + ", ".join(f".{name} = {value}" for name, value in fields.items()) + "},")
    table = ["static const Om2Operator operators[] = {", *rows, "};", "OM2_OP_PLUGIN(operators)\n"]
    return "\n".join([Path(__file__).with_name("plugin.h").read_text(), *callbacks, *table])


@dataclass
class _Service:
    operators: Sequence[Operator]
    failure: BaseException | None = None


_service: ContextVar[_Service] = ContextVar("service")


@contextmanager
def serving(operators: Sequence[Operator]) -> Iterator[None]:
    """Within this, the thread's calls to the libraries may call these operators."""
    service = _Service(operators)
    token = _service.set(service)
    try:
        yield
    except Error as error:
        if service.failure is None:
            raise
        if not isinstance(service.failure, Exception):
            raise service.failure from None
        raise error from service.failure
    finally:
        _service.reset(token)


# The extension calls the rest.


def find_operator(key: str) -> Operator:
    for each in _service.get(_Service(())).operators:
        if each._key == key:
            return each
    raise InvalidArgument(
        "it is written in Python, and the session was not given it\n"
        f"  hint: pass operators=[...] with the one that the package was compiled with: {key}"
    )


def note_failure(error: BaseException) -> bytes:
    _service.get(_Service(())).failure = error
    text = str(error) if isinstance(error, Error) else f"{type(error).__name__}: {error}"
    return text.encode(errors="backslashreplace")
