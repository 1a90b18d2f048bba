"""Writes a test case for each family of operators, on large tensors of f32 and one other type.

Usage: make_operators.py OUT_DIR
"""

import sys
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper
from operator_calls import FAMILIES, MICROSOFT, ML, Call, Weights
from reference import Reference


def write_case(folder: Path, call: Call, dtype: str) -> None:
    operands = call.operands(dtype)
    names = ["" if operand is None else f"x{i}" for i, operand in enumerate(operands)]
    named = list(zip(names, operands, strict=True))
    feed = {name: operand for name, operand in named if isinstance(operand, np.ndarray)}
    outputs = [f"y{i}" for i in range(call.outputs)]
    node = helper.make_node(call.op, names, outputs)
    node.domain = call.domain
    node.attribute.extend(helper.make_attribute(*item) for item in call.attributes.items())
    inputs = [
        helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
        for name, x in feed.items()
    ]
    constants = [numpy_helper.from_array(x.array, n) for n, x in named if isinstance(x, Weights)]
    results = [helper.make_empty_tensor_value_info(name) for name in outputs]
    graph = helper.make_graph([node], call.name, inputs, results, constants)
    opsets = [helper.make_opsetid(*pair) for pair in (("", call.opset), (ML, 3), (MICROSOFT, 1))]
    model = helper.make_model(graph, opset_imports=opsets, ir_version=10)
    folder.mkdir(parents=True)
    onnx.save(model, folder / "model.onnx")
    # ONNX cannot infer the results of every domain's operators.
    for result, y in zip(model.graph.output, Reference(folder).record(feed).values(), strict=True):
        result.type.tensor_type.elem_type = helper.np_dtype_to_tensor_dtype(y.dtype)
    onnx.save(onnx.shape_inference.infer_shapes(model), folder / "model.onnx")


def main() -> None:
    for family in FAMILIES:
        for call in family():
            for dtype in filter(None, ("f4" if call.has_float else None, call.other_type)):
                name = f"{family.__name__}-{call.name}-{np.dtype(dtype).name}"
                write_case(Path(sys.argv[1], name), call, dtype)


if __name__ == "__main__":
    main()
