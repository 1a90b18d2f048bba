"""Compiles ONNX models to native code, and runs them.

import om2 as ort

session = ort.InferenceSession("model.onnx")
outputs = session.run(None, {"x": array})
"""

from om2._binding import IOBinding, OrtValue
from om2._compile import compile
from om2._errors import (
    CompileError,
    Error,
    InvalidArgument,
    NoSuchFile,
    OperatorError,
    OutOfMemory,
    PackageError,
)
from om2._native import VERSION as __version__
from om2._operators import Operator, TensorInfo, operator
from om2._options import (
    ExecutionMode,
    ExecutionOrder,
    GraphOptimizationLevel,
    RunOptions,
    SessionOptions,
    disable_telemetry_events,
    get_available_providers,
    get_device,
    set_default_logger_severity,
)
from om2._ports import NodeArg
from om2._session import InferenceSession, ModelMetadata

__all__ = [
    "CompileError",
    "Error",
    "ExecutionMode",
    "ExecutionOrder",
    "GraphOptimizationLevel",
    "IOBinding",
    "InferenceSession",
    "InvalidArgument",
    "ModelMetadata",
    "NoSuchFile",
    "NodeArg",
    "Operator",
    "OperatorError",
    "OrtValue",
    "OutOfMemory",
    "PackageError",
    "RunOptions",
    "SessionOptions",
    "TensorInfo",
    "__version__",
    "compile",
    "disable_telemetry_events",
    "get_available_providers",
    "get_device",
    "operator",
    "set_default_logger_severity",
]
