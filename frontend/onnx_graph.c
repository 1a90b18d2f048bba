/* The inputs, initializers and nodes of an ONNX graph. */
#include "frontend/onnx_input.h"
#include "frontend/onnx_reader.h"

Names *onnx_new_names(OnnxReader *reader, Names *outer)
{
    Names *names = names_new(outer);
    g_ptr_array_add(reader->names, names);
    return names;
}

bool onnx_descend(OnnxReader *reader)
{
    return ++reader->depth <= MAX_GRAPH_DEPTH ||
           compile_error(reader->error, COMPILE_ERROR_UNSUPPORTED,
                         "subgraphs and functions are nested more than %d levels deep\n"
                         "  hint: flatten the model's control flow",
                         MAX_GRAPH_DEPTH);
}

/* The last import of a domain counts. */
static const Onnx__Opset *find_import(size_t count, Onnx__Opset *const *imports, const char *domain)
{
    for (size_t i = count; i-- > 0;) {
        if (canonical_domain(onnx_text(imports[i]->domain)) == domain)
            return imports[i];
    }
    return NULL;
}

static bool read_opset(const OnnxReader *reader, const OnnxScope *scope, Node *node)
{
    enum { FIRST_IR_WITH_IMPORTS = 3 };
    const Onnx__Function *function = scope->function;
    const Onnx__Model *model = reader->model;
    const Onnx__Opset *import =
        function ? find_import(function->n_opset_import, function->opset_import, node->domain)
                 : NULL;
    if (!import)
        import = find_import(model->n_opset_import, model->opset_import, node->domain);

    /* Lowering lists the operators of other domains together, imported or not. */
    bool has_imports = !model->has_ir_version || model->ir_version >= FIRST_IR_WITH_IMPORTS;
    if (!import && !*node->domain && has_imports)
        return compile_error(reader->error, COMPILE_ERROR_INVALID,
                             "the model does not say which opset it uses\n"
                             "  hint: the file may be truncated; download or export it again");
    node->opset = import ? (int)import->version : 1;
    return !import || check_opset(node->domain, import->version, reader->error);
}

static bool read_operator(OnnxReader *reader, const OnnxScope *scope, const Onnx__Node *proto,
                          Origin origin)
{
    if (proto->op_type.len == 0)
        return compile_error(reader->error, COMPILE_ERROR_INVALID,
                             "it names no operator\n  hint: export the model again");
    Node *node = graph_add_node(scope->graph, IR_OPERATOR, origin, (int)proto->n_input,
                                (int)proto->n_output);
    node->is_unnamed = proto->name.len == 0 && !scope->call;
    node->is_from_pytorch = g_str_equal(onnx_text(reader->model->producer_name), PYTORCH_PRODUCER);
    node->domain = canonical_domain(onnx_text(proto->domain));
    if (!check_operator_name(node->domain, origin.op_type, reader->error))
        return false;
    for (int port = 0; port < node->output_count; port++) {
        const OnnxText *name = &proto->output[port];
        if (name->len > 0 &&
            !names_define(scope->names, name,
                          graph_add_result(scope->graph, node, port, onnx_text(*name)),
                          reader->error))
            return false;
    }
    UnlinkedNode unlinked = { node, proto, scope->names };
    g_array_append_val(reader->unlinked_nodes, unlinked);
    return read_opset(reader, scope, node) && onnx_read_attrs(reader, scope, proto, node->attrs);
}

/* Inside a function, "call/node". */
static char *node_name(const OnnxScope *scope, const Onnx__Node *proto)
{
    OnnxText name = proto->name;
    for (size_t port = 0; name.len == 0 && port < proto->n_output; port++)
        name = proto->output[port];
    return scope->call ? g_strconcat(scope->call_name, "/", onnx_text(name), NULL)
                       : g_strdup(onnx_text(name));
}

static bool read_node(OnnxReader *reader, const OnnxScope *scope, const Onnx__Node *proto)
{
    g_autofree char *name = node_name(scope, proto);
    Origin origin = { .name = name, .op_type = onnx_text(proto->op_type) };
    const Onnx__Function *function = onnx_find_function(reader, proto);
    size_t size = sizeof(Node) + strlen(name) + proto->n_input * sizeof(OnnxText) +
                  proto->n_output * sizeof(Value);
    if (onnx_count_inlined(reader, size) &&
        (function ? onnx_inline(reader, scope, proto, name, function)
                  : read_operator(reader, scope, proto, origin)))
        return true;

    /* The innermost node is place enough: a path of them can be pages long. */
    if (!reader->is_blamed) {
        g_autofree char *place = origin_to_string(&origin);
        g_prefix_error(reader->error, "%s: ", place);
        reader->is_blamed = true;
    }
    return false;
}

bool onnx_read_nodes(OnnxReader *reader, const OnnxScope *scope, size_t count,
                     Onnx__Node *const *nodes)
{
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = read_node(reader, scope, nodes[i]);
    return ok;
}

static bool read_initializer(OnnxReader *reader, const OnnxScope *scope, Onnx__Tensor *dense,
                             Onnx__SparseTensor *sparse)
{
    static const OnnxText no_name;
    const Onnx__Tensor *named = sparse ? sparse->values : dense;
    const OnnxText *name = named ? &named->name : &no_name;
    const Tensor *tensor = onnx_shared_tensor(reader, dense, sparse);
    if (!tensor) {
        g_prefix_error(reader->error, "initializer \"%s\": ", escaped_name(onnx_text(*name)));
        return false;
    }
    /* Tools that merge graphs repeat the weights that those share. */
    const Value *earlier = names_defined(scope->names, name);
    if (earlier && tensor_equal(earlier->node->params.tensor, tensor))
        return true;
    return names_define(scope->names, name,
                        graph_add_constant(scope->graph, onnx_text(*name), tensor), reader->error);
}

static bool read_input(OnnxReader *reader, const OnnxScope *scope, const Onnx__ValueInfo *info,
                       bool needs_type)
{
    /* Until IR version 4 every initializer had to be listed as an input too. */
    const Value *earlier = names_defined(scope->names, &info->name);
    if (earlier && earlier->is_constant)
        return true;
    Value *input = graph_add_input(scope->graph, onnx_text(info->name), OM2_NO_TYPE, NULL);
    if (onnx_type_input(input, info->type, needs_type, reader->error))
        return names_define(scope->names, &info->name, input, reader->error);
    g_prefix_error(reader->error, "input \"%s\": ", escaped_name(input->name));
    return false;
}

Graph *onnx_read_graph(OnnxReader *reader, const OnnxScope *outer, const Onnx__Graph *proto)
{
    g_autoptr(Graph) graph = graph_new(onnx_text(proto->name));
    OnnxScope scope = outer ? *outer : (OnnxScope){ 0 };
    scope.graph = graph;
    scope.names = onnx_new_names(reader, scope.names);

    size_t values =
        proto->n_initializer + proto->n_sparse_initializer + proto->n_input + proto->n_output;
    bool ok = onnx_count_inlined(reader, (values + 1) * (sizeof(Node) + sizeof(Value)));
    for (size_t i = 0; ok && i < proto->n_initializer; i++)
        ok = read_initializer(reader, &scope, proto->initializer[i], NULL);
    for (size_t i = 0; ok && i < proto->n_sparse_initializer; i++)
        ok = read_initializer(reader, &scope, NULL, proto->sparse_initializer[i]);
    for (size_t i = 0; ok && i < proto->n_input; i++)
        ok = read_input(reader, &scope, proto->input[i], !outer);
    if (!ok || !onnx_read_nodes(reader, &scope, proto->n_node, proto->node))
        return NULL;

    UnlinkedGraph unlinked = { graph_ref(graph), proto, scope.names };
    g_array_append_val(reader->unlinked_graphs, unlinked);
    return graph;
}
