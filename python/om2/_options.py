"""ONNX Runtime's options and providers, for programs that were written for it.

Most of them only tune that runtime, and so have no effect here. docs/python.md lists the others.
"""

import enum
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from om2._compile import StrPath
from om2._native import Model

PROVIDER = "CPUExecutionProvider"


class GraphOptimizationLevel(enum.IntEnum):
    ORT_DISABLE_ALL = 0
    ORT_ENABLE_BASIC = 1
    ORT_ENABLE_EXTENDED = 2
    ORT_ENABLE_LAYOUT = 3
    ORT_ENABLE_ALL = 99


class ExecutionMode(enum.IntEnum):
    ORT_SEQUENTIAL = 0
    ORT_PARALLEL = 1


class ExecutionOrder(enum.IntEnum):
    DEFAULT = 0
    PRIORITY_BASED = 1
    MEMORY_EFFICIENT = 2


@dataclass(slots=True)
class _Options:
    logid: str = ""
    log_severity_level: int = -1
    log_verbosity_level: int = 0
    _entries: dict[str, str] = field(default_factory=dict)


@dataclass(slots=True)
class SessionOptions(_Options):
    intra_op_num_threads: int = 0
    optimized_model_filepath: StrPath = ""
    enable_profiling: bool = False
    _plugins: list[StrPath] = field(default_factory=list)
    _sizes: dict[str, int] = field(default_factory=dict)

    inter_op_num_threads: int = 0
    graph_optimization_level: GraphOptimizationLevel = GraphOptimizationLevel.ORT_ENABLE_ALL
    execution_mode: ExecutionMode = ExecutionMode.ORT_SEQUENTIAL
    execution_order: ExecutionOrder = ExecutionOrder.DEFAULT
    enable_cpu_mem_arena: bool = True
    enable_mem_pattern: bool = True
    enable_mem_reuse: bool = True
    use_deterministic_compute: bool = False
    use_per_session_threads: bool = True
    profile_file_prefix: str = ""

    def add_free_dimension_override_by_name(self, name: str, size: int) -> None:
        self._sizes[name] = size

    def register_custom_ops_library(self, path: StrPath) -> None:
        """Takes one of our plugins, not one of ONNX Runtime's."""
        self._plugins.append(path)

    def add_session_config_entry(self, key: str, value: str) -> None:
        self._entries[key] = value

    def get_session_config_entry(self, key: str) -> str:
        return self._entries[key]


@dataclass(slots=True)
class RunOptions(_Options):
    only_execute_path_to_fetches: bool = False
    _is_terminated: bool = False
    _running: list[Model] = field(default_factory=list)  # once for each run in progress

    @property
    def terminate(self) -> bool:
        """While it is set, runs that have these options fail. Any thread may set it."""
        return self._is_terminated

    @terminate.setter
    def terminate(self, value: bool) -> None:
        self._is_terminated = bool(value)
        for model in self._running.copy() if value else ():
            model.cancel(self)

    def add_run_config_entry(self, key: str, value: str) -> None:
        self._entries[key] = value

    def get_run_config_entry(self, key: str) -> str:
        return self._entries[key]


def check_providers(providers: Sequence[str | tuple[str, Any]] | None) -> None:
    for provider in [providers] if isinstance(providers, str) else providers or ():
        name = provider if isinstance(provider, str) else provider[0]
        if name != PROVIDER:
            warnings.warn(f"{name} is not available: the model runs on the CPU", stacklevel=3)


def get_available_providers() -> list[str]:
    return [PROVIDER]


def get_device() -> str:
    return "CPU"


def set_default_logger_severity(level: int) -> None:
    """Nothing is logged at any level."""


def disable_telemetry_events() -> None:
    """There are none."""
