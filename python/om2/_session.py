"""InferenceSession: a model that is ready to run."""

import json
import shutil
import tempfile
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from om2._binding import IOBinding, OrtValue
from om2._compile import (
    ModelSource,
    fix_named_sizes,
    is_package,
    path_or_bytes_of,
    refuse_flags,
    run_compiler,
)
from om2._errors import Error, InvalidArgument
from om2._native import MAX_THREADS, Model
from om2._operators import Operator, serving
from om2._options import PROVIDER, RunOptions, SessionOptions, check_providers
from om2._ports import NodeArg, Port, accept_feed, check_names, check_ports

# ONNX Runtime's, for a model that states none.
_NO_VERSION = 2**63 - 1


@dataclass(frozen=True)
class ModelMetadata:
    producer_name: str
    graph_name: str
    domain: str
    description: str
    graph_description: str
    version: int
    custom_metadata_map: dict[str, str]


def _load(
    source: str | bytes,
    options: SessionOptions,
    operators: Sequence[Operator],
    flags: dict[str, Any],
) -> Model:
    threads = min(options.intra_op_num_threads, MAX_THREADS)
    if is_package(source):
        if flags:
            raise InvalidArgument(
                f"{', '.join(flags)} cannot change a package\n  hint: pass the model itself"
            )
        return Model(str(Path(source).expanduser()) if isinstance(source, str) else source, threads)

    refuse_flags(
        flags, ["model", "mode", "emit", "output"], "a session writes nothing; om2.compile does"
    )
    # The weights stay mapped after their file has gone.
    with tempfile.TemporaryDirectory(prefix="om2-") as folder:
        scratch, package = Path(folder), Path(folder, "model.om2")
        implied: dict[str, Any] = {"custom_op": options._plugins or None}
        if options._sizes:
            implied["input_shape"] = fix_named_sizes(source, scratch, options._sizes)
        if both := [name for name in flags if implied.get(name)]:
            raise InvalidArgument(f"sess_options sets {both[0]} too\n  hint: keep one")
        run_compiler(source, scratch, operators, {**implied, **flags, "output": package})
        if options.optimized_model_filepath:
            _save(package, Path(options.optimized_model_filepath), source)
        return Model(str(package), threads)


def _save(package: Path, target: Path, source: str | bytes) -> None:
    """By a rename, because other sessions may have the older file mapped."""
    if isinstance(source, str) and target.exists() and target.samefile(Path(source).expanduser()):
        raise InvalidArgument(
            "optimized_model_filepath is the model itself\n  hint: choose another name"
        )
    with tempfile.TemporaryDirectory(dir=target.parent) as beside:
        Path(shutil.copy(package, beside)).replace(target)


class InferenceSession:
    """Runs a package, or compiles a model and runs that. It is used as ONNX Runtime's is.

    `flags` and `operators` are as for om2.compile(). Any number of threads may run it at once.
    """

    def __init__(
        self,
        path_or_bytes: ModelSource,
        sess_options: SessionOptions | None = None,
        providers: Sequence[str | tuple[str, Any]] | None = None,
        provider_options: Sequence[Mapping[str, Any]] | None = None,
        *,
        operators: Sequence[Operator] = (),
        enable_fallback: bool = True,
        disabled_optimizers: Sequence[str] | None = None,
        **flags: Any,
    ) -> None:
        check_providers(providers)
        self._options = options = sess_options or SessionOptions()
        if options.enable_profiling:
            raise InvalidArgument(
                "enable_profiling is not supported\n  hint: use om2 bench --profile on the package"
            )
        if options.intra_op_num_threads < 0:
            raise InvalidArgument("intra_op_num_threads is negative\n  hint: 0 means every core")
        self._operators = tuple(operators)
        with serving(self._operators):
            self._model = _load(path_or_bytes_of(path_or_bytes), options, self._operators, flags)

        attributes = self._model.attributes()
        self._inputs = {fields[0]: Port(*fields) for fields in self._model.inputs()}
        self._outputs = [
            Port(*fields, tuple(json.loads(attributes.get(f"output.{index}.labels", "[]"))))
            for index, fields in enumerate(self._model.outputs())
        ]
        self._outputs_by_name = {port.name: port for port in self._outputs}
        self._has_maps = any(port.labels for port in self._outputs)

    def run(
        self,
        output_names: Sequence[str] | None,
        input_feed: Mapping[str, Any],
        run_options: RunOptions | None = None,
    ) -> list[Any]:
        """Returns the named outputs, or all of them for None. They are the caller's to keep."""
        return self._run(output_names, input_feed, None, run_options)

    def _run(
        self,
        names: Sequence[str] | None,
        feed: Mapping[str, Any],
        buffers: object,
        options: RunOptions | None,
    ) -> list[Any]:
        # Each further call in Python would add a tenth to a tiny model's run.
        if options is None and not self._operators:
            results = self._model.run(names, feed, buffers, None)
        else:
            results = self._try_run(names, feed, buffers, options)
        if results is None:
            names = check_names(names)
            check_ports(names, self._outputs_by_name, "output")
            results = self._try_run(names, accept_feed(feed, self._inputs), buffers, options)
            assert results is not None, "the feed was accepted"
        if self._has_maps:
            ports = [self._outputs_by_name[name] for name in names] if names else self._outputs
            return list(map(Port.present, ports, results))
        return results

    def _try_run(
        self, names: object, feed: object, buffers: object, options: RunOptions | None
    ) -> list[Any] | None:
        running = [] if options is None else options._running
        running.append(self._model)
        try:
            if not self._operators:
                return self._model.run(names, feed, buffers, options)
            with serving(self._operators):
                return self._model.run(names, feed, buffers, options)
        finally:
            running.remove(self._model)

    def run_async(
        self,
        output_names: Sequence[str] | None,
        input_feed: Mapping[str, Any],
        callback: Callable[[list[Any], Any, str], object],
        user_data: Any,
        run_options: RunOptions | None = None,
    ) -> None:
        """Another thread runs it, and calls `callback(results, user_data, error_message)`."""
        feed = dict(input_feed)

        def work() -> None:
            try:
                results, message = self.run(output_names, feed, run_options), ""
            except (Error, TypeError) as error:
                results, message = [], str(error)
            callback(results, user_data, message)

        threading.Thread(target=work).start()

    def run_with_ort_values(
        self,
        output_names: Sequence[str] | None,
        input_dict_ort_values: Mapping[str, OrtValue],
        run_options: RunOptions | None = None,
    ) -> list[OrtValue]:
        return list(map(OrtValue, self.run(output_names, input_dict_ort_values, run_options)))

    def io_binding(self) -> IOBinding:
        return IOBinding()

    def run_with_iobinding(
        self, iobinding: IOBinding, run_options: RunOptions | None = None
    ) -> None:
        if not iobinding._buffers:
            raise InvalidArgument("no output is bound\n  hint: call bind_output(name)")
        buffers = iobinding._buffers
        iobinding._deliver(self._run(tuple(buffers), iobinding._feed, buffers, run_options))

    def get_inputs(self) -> list[NodeArg]:
        return [port.describe() for port in self._inputs.values()]

    def get_outputs(self) -> list[NodeArg]:
        return [port.describe() for port in self._outputs]

    def get_overridable_initializers(self) -> list[NodeArg]:
        """None: initializers are compiled in."""
        return []

    def get_modelmeta(self) -> ModelMetadata:
        attributes = self._model.attributes()
        return ModelMetadata(
            producer_name=attributes.get("producer", ""),
            graph_name=self._model.name(),
            domain=attributes.get("domain", ""),
            description=attributes.get("description", ""),
            graph_description=attributes.get("graph_description", ""),
            version=int(attributes.get("version", _NO_VERSION)),
            custom_metadata_map={
                unquote(name.removeprefix("metadata.")): value
                for name, value in attributes.items()
                if name.startswith("metadata.")
            },
        )

    def get_session_options(self) -> SessionOptions:
        return self._options

    def get_providers(self) -> list[str]:
        return [PROVIDER]

    def get_provider_options(self) -> dict[str, dict[str, str]]:
        return {PROVIDER: {}}

    def set_providers(
        self,
        providers: Sequence[str | tuple[str, Any]] | None = None,
        provider_options: Sequence[Mapping[str, Any]] | None = None,
    ) -> None:
        check_providers(providers)

    def disable_fallback(self) -> None:
        """There is only one provider."""

    enable_fallback = disable_fallback
