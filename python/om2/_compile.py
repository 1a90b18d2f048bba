"""om2.compile(), and what it makes of Python's values."""

import json
import os
import tempfile
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol, TypeAlias, overload

from om2._errors import CompileError, NoSuchFile
from om2._libatc import Compiler, flag_syntax
from om2._operators import Operator, plugin_source


class ModelProto(Protocol):
    def SerializeToString(self) -> bytes: ...


StrPath: TypeAlias = str | os.PathLike[str]
ModelSource: TypeAlias = StrPath | bytes | bytearray | memoryview | ModelProto

_PACKAGE_START = b"PK\3\4"
_KNOWN_SUFFIXES = (".onnx", ".air", ".yaml", ".yml")
_ONNX_FRAMEWORK = 5


def path_or_bytes_of(model: ModelSource) -> str | bytes:
    if isinstance(model, str | os.PathLike):
        return os.fsdecode(model)
    if isinstance(model, bytes | bytearray | memoryview):
        return bytes(model)
    if hasattr(model, "SerializeToString"):
        return model.SerializeToString()
    raise TypeError(f"a model is a path, bytes or a ModelProto, not {type(model).__name__}")


def is_package(source: str | bytes) -> bool:
    if isinstance(source, bytes):
        return source.startswith(_PACKAGE_START)
    try:
        with Path(source).expanduser().open("rb") as file:
            return file.read(len(_PACKAGE_START)) == _PACKAGE_START
    except OSError as error:
        raise NoSuchFile(f"{source}: {error.strerror}\n  hint: check the path") from error


def _text(value: Any, separator: str = ",") -> str:
    if isinstance(value, str | bytes | os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, bool):
        return str(int(value))
    if isinstance(value, Iterable):
        return separator.join(map(_text, value))
    return "-1" if value is None else str(value)


def _flag_text(name: str, value: Any) -> str:
    """A list or a mapping is written as the flag's own syntax has it."""
    syntax = flag_syntax(name)
    if isinstance(value, Mapping):
        entry = "{}:[{}]" if ":[" in syntax else "{}:{}"
        value = [entry.format(key, _text(item)) for key, item in value.items()]
    text = _text(value, ";" if syntax.endswith(";...") else ",")
    # The compiler takes off the blanks and quotes that scripts leave, unless they are in quotes.
    return f'"{text}"' if syntax in ("FILE", "PATH", "DIR") else text


def refuse_flags(flags: Mapping[str, Any], names: Iterable[str], hint: str) -> None:
    for name in names:
        if flags.get(name) is not None:
            raise CompileError(f"{name} cannot be set here\n  hint: {hint}")


def run_compiler(
    source: str | bytes, scratch: Path, operators: Sequence[Operator], flags: Mapping[str, Any]
) -> None:
    """`flags` has what to write. Whatever else it takes goes in `scratch`."""
    model = source if isinstance(source, str) else str(scratch / "model.onnx")
    if isinstance(source, bytes):
        Path(model).write_bytes(source)
    defaults = {
        "om" if "json" in flags else "model": model,
        "framework": None if model.lower().endswith(_KNOWN_SUFFIXES) else _ONNX_FRAMEWORK,
        "check_report": scratch / "check.json",
    }
    compiler = Compiler()
    for name, value in [*defaults.items(), *flags.items()]:
        if value is not None:
            compiler.set_flag(name, _flag_text(name, value))
    if operators:
        plugin = scratch / "python_operators.c"
        plugin.write_text(plugin_source(operators))
        compiler.load_plugin(plugin)
    try:
        summary = compiler.run(operators)
    except CompileError as error:
        error.args = (str(error).replace(f"{scratch}/", ""),)
        raise
    for line in summary.splitlines():
        if line.startswith("Warning: "):
            warnings.warn(line.removeprefix("Warning: "), stacklevel=3)


def fix_named_sizes(
    source: str | bytes, scratch: Path, sizes: Mapping[str, int]
) -> dict[str, list[int]]:
    """The input_shape that gives these values to the sizes of these names."""
    description = scratch / "model.json"
    run_compiler(source, scratch, (), {"mode": 1, "json": description})
    return {
        port["name"]: [size if isinstance(size, int) else sizes.get(size, -1) for size in shape]
        for port in json.loads(description.read_bytes())["inputs"]
        if not sizes.keys().isdisjoint(shape := port.get("shape", ()))
    }


@overload
def compile(
    model: ModelSource, output: None = None, *, operators: Sequence[Operator] = (), **flags: Any
) -> bytes: ...
@overload
def compile(
    model: ModelSource, output: StrPath, *, operators: Sequence[Operator] = (), **flags: Any
) -> Path: ...
def compile(
    model: ModelSource,
    output: StrPath | None = None,
    *,
    operators: Sequence[Operator] = (),
    **flags: Any,
) -> Path | bytes:
    """Compiles a model, and returns the package's path or, if there is no `output`, its bytes.

    `model` is an ONNX, AIR or YAML file, or an ONNX model in memory. `flags` are those of `atc`,
    and may be lists and mappings: `input_shape={"x": [-1, 3]}, dynamic_batch_size=[1, 4]`.
    """
    source = path_or_bytes_of(model)
    if is_package(source):
        raise CompileError("the model is a package already\n  hint: pass it to InferenceSession")
    refuse_flags(flags, ["mode"], "the atc command has the modes that do not compile")
    emits_c = str(flags.get("emit")).lower() == "c"
    if emits_c and output is None:
        raise CompileError('emit="c" writes a folder\n  hint: name it in `output`')
    with tempfile.TemporaryDirectory(prefix="om2-") as scratch:
        name = f"{scratch}/model.om2" if output is None else os.fsdecode(output)
        run_compiler(source, Path(scratch), operators, {**flags, "output": name})
        suffix = "" if emits_c or name.endswith((".om2", ".om")) else ".om"
        written = Path(name + suffix).expanduser()
        return written.read_bytes() if output is None else written
