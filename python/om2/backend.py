"""ONNX's backend interface: the class, and its methods as functions. It needs the onnx package."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from onnx import helper
from onnx.backend import base

from om2._compile import ModelSource
from om2._errors import InvalidArgument
from om2._session import InferenceSession


class BackendRep(base.BackendRep):
    def __init__(self, session: InferenceSession) -> None:
        self._session = session
        self._input_names = [port.name for port in session.get_inputs()]
        self._outputs = base.namedtupledict(
            "Outputs", [port.name for port in session.get_outputs()]
        )

    def run(self, inputs: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Takes a mapping, a list in the model's order, or one array. Gives a named tuple."""
        if not isinstance(inputs, Mapping):
            values = inputs if isinstance(inputs, list | tuple) else [inputs]
            if len(values) > len(self._input_names):
                raise InvalidArgument(
                    f"given {len(values)} inputs, but the model has {len(self._input_names)}"
                )
            inputs = dict(zip(self._input_names, values, strict=False))
        return self._outputs(*self._session.run(None, inputs, **kwargs))


def _describe(name: str, value: Any) -> onnx.ValueInfoProto:
    array = np.asarray(value[0] if isinstance(value, list) else value)
    element = helper.np_dtype_to_tensor_dtype(array.dtype)
    if isinstance(value, list):
        return helper.make_tensor_sequence_value_info(name, element, None)
    return helper.make_tensor_value_info(name, element, array.shape)


def _opset(domain: str, version: int | None) -> onnx.OperatorSetIdProto:
    latest = {"": onnx.defs.onnx_opset_version(), "ai.onnx.ml": onnx.defs.onnx_ml_opset_version()}
    return helper.make_opsetid(domain, version or latest.get(domain, 1))


class Backend(base.Backend):
    """Further keywords are InferenceSession's."""

    @classmethod
    def supports_device(cls, device: str) -> bool:
        return device.partition(":")[0] == "CPU"

    @classmethod
    def is_compatible(cls, model: onnx.ModelProto, device: str = "CPU", **kwargs: Any) -> bool:
        return cls.supports_device(device)

    @classmethod
    def prepare(cls, model: ModelSource, device: str = "CPU", **kwargs: Any) -> BackendRep:
        if not cls.supports_device(device):
            raise InvalidArgument(f'there is no device "{device}"\n  hint: use "CPU"')
        # ONNX's test runner passes on a case's tolerances.
        keywords = {name: kwargs[name] for name in kwargs if name not in ("rtol", "atol")}
        return BackendRep(InferenceSession(model, **keywords))

    @classmethod
    def run_node(
        cls,
        node: onnx.NodeProto,
        inputs: Any,
        device: str = "CPU",
        outputs_info: Sequence[tuple[np.dtype[Any], tuple[int, ...]]] | None = None,
        **kwargs: Any,
    ) -> tuple[Any, ...]:
        if not isinstance(inputs, Mapping):
            inputs = dict(zip(filter(None, node.input), inputs, strict=True))
        graph = helper.make_graph(
            [node],
            node.op_type,
            [_describe(name, value) for name, value in inputs.items()],
            [helper.make_empty_tensor_value_info(name) for name in node.output if name],
        )
        opset = _opset(node.domain, kwargs.pop("opset_version", None))
        model = helper.make_model(graph, opset_imports=[opset])
        return cls.run_model(model, inputs, device, **kwargs)


is_compatible = Backend.is_compatible
prepare = Backend.prepare
run = run_model = Backend.run_model
run_node = Backend.run_node
supports_device = Backend.supports_device
