/* Building a graph: its nodes, edges and subgraphs. */
#include "atc/api/graph.h"

#include "graph/types.h"

enum { MAX_OUTPUTS = 1 << 16 };

static void mark_changed(Document *document)
{
    static gsize latest;
    document->revision = (gsize)g_atomic_pointer_add(&latest, 1) + 1;
}

static AtcNode *index_node(AtcGraph *graph, Air__Op *proto)
{
    AtcNode *node = air_alloc(graph->document->model, sizeof *node);
    *node = (AtcNode){ graph, proto };
    g_hash_table_insert(graph->nodes, proto->name, node);
    graph->input_count += air_op_is(proto, "Data");
    graph->sink = air_op_is(proto, "NetOutput") ? proto : graph->sink;
    return node;
}

AtcGraph *graph_of_proto(Document *document, Air__Graph *proto)
{
    AtcGraph *graph = air_alloc(document->model, sizeof *graph);
    *graph =
        (AtcGraph){ document, proto, g_hash_table_new(g_str_hash, g_str_equal), .first_slot = -1 };
    for (size_t i = 0; i < proto->n_op; i++)
        index_node(graph, proto->op[i]);
    g_ptr_array_add(document->graphs, graph);
    return graph;
}

static void clear_graph(void *graph)
{
    g_hash_table_unref(((AtcGraph *)graph)->nodes);
}

AtcGraph *graph_of_model(AirModel *model)
{
    Document *document = g_new0(Document, 1);
    document->model = air_model_ref(model);
    document->graphs = g_ptr_array_new_with_free_func(clear_graph);
    document->main = graph_of_proto(document, model->proto->graph[0]);
    mark_changed(document);
    return document->main;
}

AtcGraph *atc_graph_new(const char *name)
{
    if (!name)
        return NULL;
    g_autoptr(AirModel) model = air_model_named(name);
    AtcGraph *graph = graph_of_model(model);
    graph_edit(graph, __func__, name);
    return graph;
}

void atc_graph_free(AtcGraph *graph)
{
    if (!graph || graph != graph->document->main)
        return;
    Document *document = graph->document;
    g_ptr_array_unref(document->graphs);
    g_clear_error(&document->error);
    air_model_unref(document->model);
    g_free(document);
}

const char *atc_graph_error(const AtcGraph *graph)
{
    if (!graph)
        return "the graph is NULL";
    return graph->document->error ? graph->document->error->message : "";
}

bool graph_require(AtcGraph *graph, bool holds, const char *format, ...)
{
    if (holds || graph->document->error)
        return holds;
    va_list arguments;
    va_start(arguments, format);
    graph->document->error =
        g_error_new_valist(COMPILE_ERROR, COMPILE_ERROR_INVALID, format, arguments);
    va_end(arguments);
    g_prefix_error(&graph->document->error, "graph \"%s\": ", escaped_name(graph->proto->name));
    return false;
}

bool graph_edit(AtcGraph *graph, const char *function, const char *name)
{
    if (!graph || graph->document->error)
        return false;
    mark_changed(graph->document);
    return graph_require(graph, name && g_utf8_validate(name, -1, NULL),
                         "%s: a name is NULL or not UTF-8", function);
}

static bool check_new_name(AtcGraph *graph, const char *name)
{
    return graph_require(graph, !g_hash_table_contains(graph->nodes, name),
                         "there is a node \"%s\" already\n  hint: give each a name of its own",
                         escaped_name(name));
}

static bool check_type(AtcGraph *graph, const char *name, Om2Type type)
{
    return graph_require(graph, type_in(type, PLAIN_TYPES),
                         "\"%s\" has type %s\n  hint: use a plain float, integer or bool",
                         escaped_name(name), om2_type_name(type));
}

/* `least` is -1 where the rank and sizes may be open. */
static bool check_shape(AtcGraph *graph, const char *name, int rank, const int64_t *shape,
                        int least)
{
    bool is_valid = rank >= least && rank <= MAX_RANK && (shape || rank <= 0);
    for (int axis = 0; is_valid && axis < rank; axis++)
        is_valid = shape[axis] >= least;
    return graph_require(graph, is_valid,
                         "\"%s\" has no valid shape\n  hint: give up to %d sizes, from %d up",
                         escaped_name(name), MAX_RANK, least);
}

Air__Tensor *graph_copy_array(AtcGraph *graph, const char *name, const AtcArray *array)
{
    size_t size = 0;
    if (!graph_require(graph, array, "\"%s\": its array is NULL", escaped_name(name)) || !array ||
        !check_type(graph, name, array->type) ||
        !check_shape(graph, name, array->rank, array->shape, 0) ||
        !graph_require(graph, tensor_byte_size(array->type, array->rank, array->shape, &size),
                       "\"%s\" is far too large", escaped_name(name)) ||
        !graph_require(graph, array->data || !size, "\"%s\": its data is NULL", escaped_name(name)))
        return NULL;
    Document *document = graph->document;
    g_autoptr(Tensor) tensor = tensor_new(array->type, array->rank, array->shape, &document->error);
    if (tensor && size && array->data)
        memcpy(tensor->data, array->data, size);
    return tensor ? air_write_tensor(document->model, tensor, &document->error) : NULL;
}

AtcValue atc_add_input(AtcGraph *graph, const char *name, Om2Type type, int rank,
                       const int64_t *shape)
{
    if (!graph_edit(graph, __func__, name) || !check_new_name(graph, name) ||
        !check_shape(graph, name, rank, shape, OM2_OPEN) ||
        ((type != OM2_NO_TYPE || graph == graph->document->main) && !check_type(graph, name, type)))
        return (AtcValue){ 0 };
    AirModel *model = graph->document->model;
    Air__Desc *desc = air_write_desc(model, type, rank, shape);
    Air__Op *op = air_add_data(model, graph->proto, name, graph->input_count, desc);
    if (graph->first_slot >= 0)
        air_set_int(model, AIR_ATTRS(op), AIR_PARENT_SLOT,
                    graph->first_slot + (int64_t)graph->input_count);
    return (AtcValue){ index_node(graph, op), 0 };
}

AtcValue atc_add_constant(AtcGraph *graph, const char *name, const AtcArray *array)
{
    Air__Tensor *tensor = graph_edit(graph, __func__, name) && check_new_name(graph, name)
                              ? graph_copy_array(graph, name, array)
                              : NULL;
    if (!tensor)
        return (AtcValue){ 0 };
    return (AtcValue){
        index_node(graph, air_add_const(graph->document->model, graph->proto, name, tensor)), 0
    };
}

/* A node from a file need not have a descriptor for each of its outputs. */
static bool check_port(AtcValue value)
{
    const Air__Op *op = value.node->proto;
    return graph_require(
        value.node->graph,
        value.port >= 0 && value.port < (op->n_output_desc ? (int)op->n_output_desc : MAX_OUTPUTS),
        "node \"%s\" has no output %d\n  hint: outputs count from 0", escaped_name(op->name),
        value.port);
}

static bool check_belongs(AtcGraph *graph, const AtcNode *node)
{
    return graph_require(graph, node->graph == graph,
                         "node \"%s\" belongs to another graph\n"
                         "  hint: a subgraph reads only its own inputs",
                         escaped_name(node->proto->name));
}

static Air__Desc *add_edge(AtcGraph *graph, Air__Op *op, AtcValue value)
{
    AirModel *model = graph->document->model;
    if (!value.node)
        return air_add_edge(model, op, NULL, 0);
    if (!check_belongs(graph, value.node) || !check_port(value))
        return NULL;
    return air_add_edge(model, op, value.node->proto->name, value.port);
}

AtcNode *atc_add_node(AtcGraph *graph, const char *name, const char *type, int input_count,
                      const AtcValue *inputs, int output_count)
{
    if (!graph_edit(graph, __func__, name) || !graph_edit(graph, __func__, type) ||
        !check_new_name(graph, name))
        return NULL;
    if (input_count < 0 || (input_count && !inputs) || output_count < 0 ||
        output_count > MAX_OUTPUTS) {
        graph_require(graph, false, "node \"%s\": its inputs are NULL, or a count is out of range",
                      escaped_name(name));
        return NULL;
    }
    Air__Op *op = air_add_op(graph->document->model, graph->proto, name, type, output_count);
    for (int i = 0; i < input_count; i++) {
        if (!add_edge(graph, op, inputs[i]))
            return NULL;
    }
    return index_node(graph, op);
}

AtcValue atc_result(AtcNode *node, int port)
{
    AtcValue value = { node, port };
    return node && check_port(value) ? value : (AtcValue){ 0 };
}

/* Takes over the outputs that a file marked in another way, which a NetOutput would hide. */
static bool add_sink(AtcGraph *graph)
{
    AirModel *model = graph->document->model;
    const char *name = "NetOutput";
    while (g_hash_table_contains(graph->nodes, name))
        name = air_format(model, "%s_", name);
    for (size_t i = 0; i < graph->proto->n_op && graph->proto->n_output == 0; i++) {
        if (!graph_require(graph, !air_find(AIR_ATTRS(graph->proto->op[i]), "retval_index"),
                           "its outputs are marked by retval_index\n"
                           "  hint: set that attribute on the node to add one"))
            return false;
    }
    Air__Op *sink = index_node(graph, air_add_op(model, graph->proto, name, "NetOutput", 0))->proto;
    for (size_t i = 0; i < graph->proto->n_output; i++) {
        air_append(model, sink, input, graph->proto->output[i]);
        air_append(model, sink, input_desc, air_new(model, desc));
    }
    return true;
}

bool atc_add_output(AtcGraph *graph, const char *name, AtcValue value)
{
    if (!graph_edit(graph, __func__, name) ||
        !graph_require(graph, value.node, "output \"%s\" has no value", escaped_name(name)) ||
        (!graph->sink && !add_sink(graph)))
        return false;
    AirModel *model = graph->document->model;
    Air__Op *sink = graph->sink;
    size_t slots = 0;
    for (size_t i = 0; i < sink->n_input; i++)
        slots += !g_str_has_suffix(sink->input[i], ":-1");
    while (sink->n_input_desc < slots)
        air_append(model, sink, input_desc, air_new(model, desc));
    sink->n_input_desc = slots;
    Air__Desc *desc = add_edge(graph, sink, value);
    if (!desc)
        return false;
    air_set_text(model, AIR_ATTRS(desc), AIR_VALUE_NAME, name);
    if (graph->first_slot >= 0)
        air_set_int(model, AIR_ATTRS(desc), AIR_PARENT_SLOT, (int64_t)slots);
    return true;
}

bool atc_add_control_edge(AtcNode *earlier, AtcNode *later)
{
    AtcGraph *graph = later ? later->graph : earlier ? earlier->graph : NULL;
    if (!graph_edit(graph, __func__, ""))
        return false;
    if (!earlier || !later)
        return graph_require(graph, false, "%s: a node is NULL", __func__);
    if (!check_belongs(graph, earlier))
        return false;
    AirModel *model = graph->document->model;
    air_append(model, later->proto, input, air_format(model, "%s:-1", earlier->proto->name));
    return true;
}

AtcGraph *atc_add_subgraph(AtcNode *node, const char *name)
{
    if (!node || !graph_edit(node->graph, __func__, name))
        return NULL;
    AirModel *model = node->graph->document->model;
    for (size_t i = 0; i < model->proto->n_graph; i++) {
        if (!graph_require(node->graph, !g_str_equal(model->proto->graph[i]->name, name),
                           "there is a graph \"%s\" already\n  hint: give each a name of its own",
                           escaped_name(name)))
            return NULL;
    }
    Air__Graph *proto = air_new_graph(model, name);
    air_append(model, model->proto, graph, proto);
    air_append(model, node->proto, subgraph_name, proto->name);
    AtcGraph *graph = graph_of_proto(node->graph->document, proto);
    graph->first_slot = air_op_is(node->proto, "If") || air_op_is(node->proto, "StatelessIf");
    return graph;
}

bool atc_set_format(AtcValue value, const char *format)
{
    if (!value.node || !graph_edit(value.node->graph, __func__, format) || !check_port(value))
        return false;
    AirModel *model = value.node->graph->document->model;
    Air__Op *op = value.node->proto;
    while (op->n_output_desc <= (size_t)value.port)
        air_append(model, op, output_desc, air_new(model, desc));
    return graph_require(
        value.node->graph, air_set_format(model, op->output_desc[value.port], format),
        "\"%s\" is not a format\n  hint: use NCHW, NHWC, HWCN or ND", escaped_name(format));
}

AtcNode *atc_find_node(AtcGraph *graph, const char *name)
{
    return graph && name ? g_hash_table_lookup(graph->nodes, name) : NULL;
}

AtcNode *atc_node_at(AtcGraph *graph, size_t index)
{
    return graph && index < graph->proto->n_op ? atc_find_node(graph, graph->proto->op[index]->name)
                                               : NULL;
}

const char *atc_node_name(const AtcNode *node)
{
    return node ? node->proto->name : NULL;
}

const char *atc_node_type(const AtcNode *node)
{
    return node ? node->proto->type : NULL;
}
