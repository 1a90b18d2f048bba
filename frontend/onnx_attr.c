/* The attributes of ONNX nodes, and their references to those of a function's call. */
#include "frontend/onnx_reader.h"
#include "frontend/protobuf_file.h"

#include <errno.h>
#include <stdlib.h>

/* The scope is where the attribute was written, which gives a subgraph its outer names. */
typedef struct Written {
    Onnx__Attribute *proto;
    const OnnxScope *scope;
} Written;

const Tensor *onnx_shared_tensor(OnnxReader *reader, Onnx__Tensor *dense,
                                 Onnx__SparseTensor *sparse)
{
    void *message = sparse ? (void *)sparse : dense;
    Tensor *tensor = g_hash_table_lookup(reader->tensors, message);
    if (tensor)
        return tensor;
    tensor = sparse ? onnx_take_sparse_tensor(sparse, reader->files, reader->error)
                    : onnx_take_tensor(dense, reader->files, reader->error);
    if (tensor)
        g_hash_table_insert(reader->tensors, message, tensor);
    return tensor;
}

static Onnx__Attribute *find(size_t count, Onnx__Attribute *const *attrs, OnnxText name)
{
    for (size_t i = 0; i < count; i++) {
        if (onnx_text_equal(attrs[i]->name, name))
            return attrs[i];
    }
    return NULL;
}

/* A reference to what the call leaves out, with no default, gives a NULL proto. */
static Written follow_reference(Written attr)
{
    if (!attr.proto || attr.proto->ref_attr_name.len == 0 || !attr.scope->call)
        return attr;
    const OnnxScope *scope = attr.scope;
    OnnxText name = attr.proto->ref_attr_name;
    Written given = follow_reference(
        (Written){ find(scope->call->n_attribute, scope->call->attribute, name), scope->caller });
    if (given.proto)
        return given;
    return (Written){ find(scope->function->n_defaults, scope->function->defaults, name), scope };
}

/* The first exporters left the type out. */
static Onnx__Attribute__Type type_of(const Onnx__Attribute *proto)
{
    const bool is_present[] = {
        [ONNX__ATTRIBUTE__TYPE__FLOAT] = proto->has_f,
        [ONNX__ATTRIBUTE__TYPE__INT] = proto->has_i,
        [ONNX__ATTRIBUTE__TYPE__STRING] = proto->has_s,
        [ONNX__ATTRIBUTE__TYPE__TENSOR] = proto->t != NULL,
        [ONNX__ATTRIBUTE__TYPE__GRAPH] = proto->has_g,
        [ONNX__ATTRIBUTE__TYPE__FLOATS] = proto->n_floats > 0,
        [ONNX__ATTRIBUTE__TYPE__INTS] = proto->n_ints > 0,
        [ONNX__ATTRIBUTE__TYPE__STRINGS] = proto->n_strings > 0,
    };
    for (size_t type = 0; !proto->type && type < G_N_ELEMENTS(is_present); type++) {
        if (is_present[type])
            return type;
    }
    return proto->type;
}

static void add_floats(GPtrArray *attrs, const char *name, const Onnx__Attribute *proto)
{
    g_autofree double *values = g_new(double, proto->n_floats);
    for (size_t i = 0; i < proto->n_floats; i++)
        values[i] = proto->floats[i];
    attrs_add_floats(attrs, name, (int)proto->n_floats, values);
}

static void add_strings(GPtrArray *attrs, const char *name, const Onnx__Attribute *proto)
{
    g_autofree const char **values = g_new(const char *, proto->n_strings);
    for (size_t i = 0; i < proto->n_strings; i++)
        values[i] = onnx_text(proto->strings[i]);
    attrs_add_strings(attrs, name, (int)proto->n_strings, values);
}

static bool refuse_damaged(const OnnxReader *reader, const char *problem)
{
    return compile_error(reader->error, COMPILE_ERROR_INVALID,
                         "%s\n  hint: the file is damaged or was edited wrongly; export it again",
                         problem);
}

static bool add_tensor(OnnxReader *reader, GPtrArray *attrs, const char *name, Onnx__Tensor *dense,
                       Onnx__SparseTensor *sparse)
{
    if (!dense && !sparse)
        return refuse_damaged(reader, "its tensor is missing");
    const Tensor *tensor = onnx_shared_tensor(reader, dense, sparse);
    if (tensor)
        attrs_add_tensor(attrs, name, tensor);
    return tensor != NULL;
}

static const Onnx__Graph *unpack_subgraph(OnnxReader *reader, Onnx__Attribute *proto)
{
    Onnx__Graph *graph = g_hash_table_lookup(reader->subgraphs, proto);
    if (graph)
        return graph;
    errno = 0;
    graph = proto->g.len ? onnx__graph__unpack(NULL, proto->g.len, proto->g.data) : NULL;
    if (graph)
        g_hash_table_insert(reader->subgraphs, proto, graph);
    else if (errno == ENOMEM)
        refuse_for_memory(reader->error);
    else
        refuse_damaged(reader, "its subgraph cannot be read");
    /* Otherwise each level of nesting would hold another copy of the weights inside it. */
    g_clear_pointer(&proto->g.data, free);
    return graph;
}

static bool add_graph(OnnxReader *reader, GPtrArray *attrs, const char *name, Written attr)
{
    const Onnx__Graph *proto = onnx_descend(reader) ? unpack_subgraph(reader, attr.proto) : NULL;
    Graph *graph = proto ? onnx_read_graph(reader, attr.scope, proto) : NULL;
    reader->depth--;
    if (graph)
        attrs_add_graph(attrs, name, graph);
    return graph != NULL;
}

static bool add_attr(OnnxReader *reader, GPtrArray *attrs, const char *name, Written attr)
{
    Onnx__Attribute *proto = attr.proto;
    if (proto->ref_attr_name.len > 0)
        return refuse_damaged(reader, "it refers to a function's attribute from outside its body");
    switch (type_of(proto)) {
    case ONNX__ATTRIBUTE__TYPE__FLOAT:
        attrs_add_float(attrs, name, proto->f);
        return true;
    case ONNX__ATTRIBUTE__TYPE__INT:
        attrs_add_int(attrs, name, proto->i);
        return true;
    case ONNX__ATTRIBUTE__TYPE__STRING:
        attrs_add_string(attrs, name, onnx_text(proto->s));
        return true;
    case ONNX__ATTRIBUTE__TYPE__FLOATS:
        add_floats(attrs, name, proto);
        return true;
    case ONNX__ATTRIBUTE__TYPE__INTS:
        attrs_add_ints(attrs, name, (int)proto->n_ints, proto->ints);
        return true;
    case ONNX__ATTRIBUTE__TYPE__STRINGS:
        add_strings(attrs, name, proto);
        return true;
    case ONNX__ATTRIBUTE__TYPE__TENSOR:
        return add_tensor(reader, attrs, name, proto->t, NULL);
    case ONNX__ATTRIBUTE__TYPE__SPARSE_TENSOR:
        return add_tensor(reader, attrs, name, NULL, proto->sparse_tensor);
    case ONNX__ATTRIBUTE__TYPE__GRAPH:
        return add_graph(reader, attrs, name, attr);
    default:
        attrs_add_other(attrs, name);
        return true;
    }
}

static size_t size_in_memory(const Onnx__Attribute *proto)
{
    size_t size = sizeof(Attr) + proto->name.len + proto->s.len +
                  (proto->n_ints + proto->n_floats + proto->n_strings) * sizeof(int64_t);
    for (size_t i = 0; i < proto->n_strings; i++)
        size += proto->strings[i].len;
    return size;
}

bool onnx_read_attrs(OnnxReader *reader, const OnnxScope *scope, const Onnx__Node *proto,
                     GPtrArray *attrs)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < proto->n_attribute; i++) {
        const char *name = onnx_text(proto->attribute[i]->name);
        Written attr = follow_reference((Written){ proto->attribute[i], scope });
        if (!attr.proto)
            continue;
        if ((g_hash_table_add(seen, (void *)name) || refuse_damaged(reader, "it is given twice")) &&
            onnx_count_inlined(reader, size_in_memory(attr.proto)) &&
            add_attr(reader, attrs, name, attr))
            continue;
        if (!reader->is_blamed)
            g_prefix_error(reader->error, "attribute \"%s\": ", escaped_name(name));
        return false;
    }
    return true;
}
