"""AIR's messages for Python's protobuf library, and a small graph builder on them.

Nothing here shares code or a schema with the compiler, so the files test its reader.
"""

import numpy as np
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

Field = descriptor_pb2.FieldDescriptorProto

# number, name and type; * is repeated, and a map is from string to AttrDef.
SCHEMA = {
    "ModelDef": "1 name string, 2 version uint32, 3 custom_version string, 7 graph GraphDef*, "
    "11 attr map",
    "GraphDef": "1 name string, 4 input string*, 5 output string*, 6 op OpDef*, 11 attr map",
    "OpDef": "1 name string, 2 type string, 5 input string*, 10 attr map, 20 state bool, "
    "21 id int64, 22 more_state int64, 33 input_desc TensorDescriptor*, "
    "34 output_desc TensorDescriptor*, 35 subgraph_name string*",
    "TensorDescriptor": "1 name string, 2 dtype int32, 3 shape ShapeDef, 4 layout string, "
    "5 attr map, 9 state bool, 14 device_type string",
    "ShapeDef": "1 dim int64*",
    "TensorDef": "1 desc TensorDescriptor, 2 data bytes",
    "AttrDef": "1 list ListValue, 2 s bytes, 3 i int64, 4 f float, 5 b bool, 7 bt bytes, "
    "10 func NamedAttrs, 11 td TensorDescriptor, 12 t TensorDef, 13 g GraphDef, "
    "14 list_list_int IntRows, 15 dt int64, 16 list_list_float FloatRows",
    "ListValue": "2 s bytes*, 3 i int64*, 4 f float*, 5 b bool*, 7 bt bytes*, "
    "8 td TensorDescriptor*, 9 t TensorDef*, 10 g GraphDef*, 11 na NamedAttrs*, 12 dt int64*, "
    "20 val_type int32",
    "IntRows": "1 row IntRow*",
    "IntRow": "1 value int64*",
    "FloatRows": "1 row FloatRow*",
    "FloatRow": "1 value float*",
    "NamedAttrs": "1 name string, 2 attr map",
}

DTYPES = [
    "float32",
    "float16",
    "int8",
    "uint8",
    "int16",
    "uint16",
    "int32",
    "int64",
    "uint32",
    "uint64",
    "bool",
    "float64",
]
PROTO_NUMBERS = dict(zip(DTYPES, range(1, 13), strict=True))
API_NUMBERS = dict(zip(DTYPES, [0, 1, 2, 4, 6, 7, 3, 9, 8, 10, 12, 11], strict=True))


def add_field(message, number, name, kind):
    repeated = kind.endswith("*") or kind == "map"
    field = message.field.add(name=name, number=number)
    field.label = Field.LABEL_REPEATED if repeated else Field.LABEL_OPTIONAL
    kind = kind.rstrip("*")
    if kind == "map":
        entry = message.nested_type.add(name="AttrEntry")
        entry.options.map_entry = True
        add_field(entry, 1, "key", "string")
        add_field(entry, 2, "value", "AttrDef")
        kind = f"{message.name}.AttrEntry"
    if kind[0].isupper():
        field.type, field.type_name = Field.TYPE_MESSAGE, f".ge.proto.{kind}"
    else:
        field.type = getattr(Field, f"TYPE_{kind.upper()}")
    return field


def model_class():
    file = descriptor_pb2.FileDescriptorProto(name="air", package="ge.proto", syntax="proto3")
    for name, fields in SCHEMA.items():
        message = file.message_type.add(name=name)
        if name == "AttrDef":
            message.oneof_decl.add(name="value")
        for number, field_name, kind in map(str.split, fields.split(",")):
            field = add_field(message, int(number), field_name, kind)
            if name == "AttrDef":
                field.oneof_index = 0
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("ge.proto.ModelDef"))


ModelDef = model_class()


def describe(desc, array, layout="ND"):
    desc.dtype = PROTO_NUMBERS[array.dtype.name]
    desc.shape.dim.extend(array.shape)
    desc.layout, desc.device_type = layout, "NPU"


def set_attr(attr, value):
    if isinstance(value, np.ndarray):
        describe(attr.t.desc, value)
        attr.t.data = value.tobytes()
    elif isinstance(value, type):
        attr.dt = API_NUMBERS[np.dtype(value).name]
    elif isinstance(value, list) and value and isinstance(value[0], list):
        rows = attr.list_list_float if isinstance(value[0][0], float) else attr.list_list_int
        for row in value:
            rows.row.add().value.extend(row)
    elif isinstance(value, list):
        kind = type(value[0]) if value else int
        attr.list.val_type = [str, int, float, bool].index(kind) + 1
        items = getattr(attr.list, kind.__name__[0])
        items.extend(item.encode() if kind is str else item for item in value)
    elif isinstance(value, bytes):
        attr.bt = value
    else:
        setattr(attr, type(value).__name__[0], value.encode() if isinstance(value, str) else value)


class Graph:
    """Edges are text, as in the file. An array given as an input becomes a Const."""

    def __init__(self, name, model=None):
        self.model = ModelDef(name=name, version=1) if model is None else model
        self.proto = self.model.graph.add(name=name)
        self.inputs, self.outputs, self.expected = [], [], []

    def subgraph(self, name):
        return Graph(name, self.model)

    def node(self, edge):
        return next(op for op in self.proto.op if op.name == edge.rpartition(":")[0])

    def op(self, kind, *inputs, name=None, formats=(), slots=(), subgraphs=(), **attrs):
        edges = [x if isinstance(x, str) else self.const(x) for x in inputs]
        number = len(self.proto.op)
        op = self.proto.op.add(name=name or f"{kind}_{number}", type=kind, input=edges, id=number)
        op.subgraph_name.extend(subgraphs)
        for slot in range(max(len(formats), len(slots))):
            op.input_desc.add(
                layout=formats[slot] if formats else "", name=slots[slot] if slots else ""
            )
        for key, value in attrs.items():
            set_attr(op.attr[key], value)
        return f"{op.name}:0"

    def const(self, value, layout="ND"):
        array = np.asarray(value)
        if not isinstance(value, np.ndarray):
            array = array.astype(np.float32 if array.dtype.kind == "f" else np.int32)
        edge = self.op("Const", value=array)
        self.node(edge).attr["value"].t.desc.layout = layout
        return edge

    def data(self, array, layout="ND", name=None, **attrs):
        edge = self.op("Data", name=name, **{"index": len(self.inputs), **attrs})
        describe(self.node(edge).output_desc.add(), array, layout)
        self.inputs.append(array)
        return edge

    def expect(self, edge, array):
        self.outputs.append(edge)
        self.expected.append(np.asarray(array))

    def net_output(self, *edges):
        return self.op("NetOutput", *(edges or self.outputs))

    def serialize(self):
        return self.model.SerializeToString(deterministic=True)


def port(edge, number):
    return f"{edge.rpartition(':')[0]}:{number}"
