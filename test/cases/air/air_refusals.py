"""Bad models, each with what the refusal must say."""

import numpy as np
from air_proto import Graph, ModelDef, port

IMAGE = np.zeros((1, 2, 2, 2), np.float32)
WINDOW = {"strides": [1] * 4, "pads": [0] * 4}


def one_node(kind, *inputs, **attrs):
    g = Graph("bad")
    g.data(IMAGE, name="x")
    g.net_output(g.op(kind, *inputs, name="n", **attrs))
    return g


def changed(change):
    g = one_node("Add", "x:0", IMAGE)
    change(g.node("x:0"), g.node("Const_1:0"), g.node("n:0"))
    return g.serialize()


def nested():
    """Attributes within attributes, too deep for the library itself to write."""

    def field(number, payload):
        size, header = len(payload), bytes([number << 3 | 2])
        while size > 127:
            header, size = header + bytes([size & 127 | 128]), size >> 7
        return header + bytes([size]) + payload

    entry = b""
    for _ in range(120):
        entry = field(2, field(11, field(5, entry)))
    return one_node("Neg", "x:0").serialize() + field(11, entry)


def control_cycle():
    g = one_node("Neg", "x:0", "later:-1")
    g.op("NoOp", "n:-1", name="later")
    return g.serialize()


def recursive():
    g = one_node("PartitionedCall", "x:0", subgraphs=["f"])
    f = g.subgraph("f")
    f.net_output(f.op("PartitionedCall", f.op("Data"), name="again", subgraphs=["f"]))
    return g.serialize()


def training():
    g = Graph("bad")
    ones = np.ones(2, np.float32)
    g.net_output(port(g.op("BatchNorm", g.data(IMAGE), ones, ones, name="n"), 1))
    return g.serialize()


def no_outputs():
    g = Graph("bad")
    g.data(IMAGE)
    return g.serialize()


def refusals():
    def node(kind, *inputs, **attrs):
        return one_node(kind, *inputs, **attrs).serialize()

    def file_constant(path):
        return node("FileConstant", file_path=path, shape=[2], dtype=np.float32)

    good = node("Neg", "x:0")
    return {
        "empty": (b"", "the file is empty"),
        "truncated": (good[:-9], "the file is truncated"),
        "text": (b'name: "dump"\n', "this is a text file, not an AIR model"),
        "vendor_om": (b"IMOD" + bytes(60), "already compiled for an NPU"),
        "no_graph": (ModelDef(name="bad", version=1).SerializeToString(), "not an AIR model"),
        "nested": (nested(), "nested more than 64 levels"),
        "nul_in_name": (node("Neg", "x\0:0"), "not UTF-8"),
        "no_outputs": (no_outputs(), "the graph has no outputs"),
        "dangling": (node("Neg", "missing:0"), 'node "n" (Neg): there is no node "missing"'),
        "not_an_edge": (node("Neg", "x"), '"x" is not an edge'),
        "no_port": (node("Neg", "x:1"), 'node "x" has no output 1'),
        "absurd_port": (node("Add", "x:0", "n:2000000000"), "has no output 2000000000"),
        "primitive": (node("ai.onnx::17::reshape", "x:0"), "ONNX has no such operator"),
        "cycle": (node("Add", "x:0", "n:0"), "the graph has a cycle"),
        "control_cycle": (control_cycle(), "the graph has a cycle"),
        "recursive": (recursive(), 'node "again" (PartitionedCall): there is no subgraph "f"'),
        "same_name": (changed(lambda x, w, n: setattr(n, "name", "x")), "has the same name"),
        "no_type": (changed(lambda x, w, n: x.ClearField("output_desc")), "no element type"),
        "quantised": (
            changed(lambda x, w, n: setattr(x.output_desc[0], "dtype", 18)),
            "element type number 18 is not supported",
        ),
        "short_weights": (
            changed(lambda x, w, n: setattr(w.attr["value"].t, "data", b"1234")),
            "the tensor has 4 bytes, but f32[1,2,2,2] needs 32",
        ),
        "huge_weights": (
            changed(lambda x, w, n: w.attr["value"].t.desc.shape.dim.extend([1 << 40] * 2)),
            "far too large",
        ),
        "tiled_weights": (
            changed(lambda x, w, n: setattr(w.attr["value"].t.desc, "layout", "FRACTAL_Z")),
            "laid out for an NPU, in format FRACTAL_Z",
        ),
        "missing_file": (file_constant("absent.bin"), 'side file "absent.bin": cannot open'),
        "outside_file": (file_constant("../wiring.air"), "outside the model's folder"),
        "unknown_type": (node("Frobnicate", "x:0"), 'Frobnicate: 1 use, at node "n"'),
        "onnx_type": (node("Softmax", "x:0"), 'Softmax: 1 use, at node "n"'),
        "unknown_attribute": (node("Relu", "x:0", slope=0.5), 'Relu has no attribute "slope"\\n'),
        "missing_attribute": (node("Conv2D", "x:0", IMAGE), "attribute strides is missing"),
        "missing_input": (node("Add", "x:0", ""), "input 1 (x2) is missing"),
        "slot_clash": (node("Sub", "x:0", "x:0", slots=["x2", "x2"]), "two in position 1"),
        "channels": (
            node("Conv2D", "x:0", np.zeros((1, 1, 3, 4), np.float32), **WINDOW),
            'node "n" (Conv2D): input has 2 channels',
        ),
        "strided_batch": (
            node("Conv2D", "x:0", IMAGE, strides=[1, 1, 2, 2], pads=[0] * 4),
            "strides has 2 for the channels of an NHWC image",
        ),
        "zero_point": (node("Conv2D", "x:0", IMAGE, offset_x=3, **WINDOW), "has a zero point"),
        "no_format": (node("PRelu", "x:0", [1.0, 2.0]), "which axis of its input holds"),
        "slice_too_long": (node("Slice", "x:0", [0] * 4, [1, 3, 1, 1]), "do not fit axis 1"),
        "training": (training(), "only training needs"),
    }
