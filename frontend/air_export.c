/* A graph from ONNX or YAML as AIR's messages, in such a way that air_to_graph() gives it back.
 *
 * AIR names nodes and the IR names values, so each node gets a name that is unique in the whole
 * model, by which subgraphs can refer to it too, and descriptors keep the values' own names.
 */
#include "frontend/air_tensor.h"
#include "graph/primitives.h"

typedef struct Source {
    const char *node;
    int port;
} Source;

typedef struct Exporter {
    AirModel *model;
    GHashTable *taken;   /* node names */
    GHashTable *sources; /* Value to Source */
    GError **error;
} Exporter;

static bool export_graph(Exporter *exporter, const Graph *graph, Air__Graph *proto);

static const char *unique_name(Exporter *exporter, const char *wanted)
{
    g_autofree char *valid = g_utf8_make_valid(wanted ? wanted : "", -1);
    char *name = air_format(exporter->model, "%s", valid);
    for (guint number = g_hash_table_size(exporter->taken);
         g_hash_table_contains(exporter->taken, name); number++)
        name = air_format(exporter->model, "%s_%u", valid, number);
    g_hash_table_add(exporter->taken, name);
    return name;
}

static void define(Exporter *exporter, Value *value, const Air__Op *op, int port)
{
    AirAttrs attrs = AIR_ATTRS(op->output_desc[port]);
    if (!value) {
        air_set(exporter->model, attrs, AIR_OMITTED, AIR__ATTR__KIND_B)->b = true;
        return;
    }
    if (value->name)
        air_set_text(exporter->model, attrs, AIR_VALUE_NAME, value->name);
    Source source = { op->name, port };
    g_hash_table_insert(exporter->sources, value, g_memdup2(&source, sizeof source));
}

static Air__Desc *connect_value(Exporter *exporter, Air__Op *op, const Value *value)
{
    const Source *source = value ? g_hash_table_lookup(exporter->sources, value) : NULL;
    return air_add_edge(exporter->model, op, source ? source->node : NULL,
                        source ? source->port : 0);
}

static bool refuse_primitives(GError **error)
{
    return compile_error(error, COMPILE_ERROR_UNSUPPORTED,
                         "AIR cannot hold the compiler's primitives, guards or size formulas\n"
                         "  hint: compile this file by itself, with the option \"model\"");
}

static bool export_input(Exporter *exporter, Value *input, Air__Graph *proto, bool is_main)
{
    int64_t sizes[MAX_RANK];
    const char *names[MAX_RANK];
    const Shape *shape = &input->shape;
    if (is_main && (input->kind != VALUE_TENSOR || air_attr_of_type(input->type) < 0))
        return compile_error(exporter->error, COMPILE_ERROR_UNSUPPORTED,
                             "input \"%s\" is not a tensor of a type that AIR has\n"
                             "  hint: export the model with plain tensors as its inputs",
                             escaped_name(input->name));
    for (int axis = 0; axis < shape->rank; axis++) {
        Dim size = shape->dims[axis];
        if (!dim_is_static(size) &&
            !(dim_is_symbol(size) && dim_equal(size, dim_symbol(dim_symbol_name(size)))))
            return refuse_primitives(exporter->error);
        sizes[axis] = dim_is_static(size) ? dim_value(size) : -1;
        names[axis] = dim_is_static(size) ? "" : dim_symbol_name(size);
    }
    Om2Type type = input->kind == VALUE_TENSOR ? input->type : OM2_NO_TYPE;
    Air__Desc *desc = air_write_desc(exporter->model, type, shape->rank, sizes);
    if (shape->rank > 0 && !shape_is_static(shape))
        air_set_texts(exporter->model, AIR_ATTRS(desc), AIR_DIM_NAMES, shape->rank, names);
    const char *name = unique_name(exporter, input->name);
    define(exporter, input, air_add_data(exporter->model, proto, name, proto->n_input, desc), 0);
    return true;
}

static void export_floats(AirModel *model, AirAttrs attrs, const Attr *attr)
{
    if (!attr->is_list) {
        air_set(model, attrs, attr->name, AIR__ATTR__KIND_F)->f = (float)attr->floats[0];
        return;
    }
    Air__List *list = air_set_list(model, attrs, attr->name, AIR_FLOATS);
    list->n_f = attr->count;
    list->f = air_alloc(model, list->n_f * sizeof *list->f);
    for (int i = 0; i < attr->count; i++)
        list->f[i] = (float)attr->floats[i];
}

static bool export_attr(Exporter *exporter, AirAttrs attrs, const Attr *attr)
{
    AirModel *model = exporter->model;
    if (attr->kind == ATTR_TENSOR) {
        Air__Tensor *tensor = air_write_tensor(model, attr->tensor, exporter->error);
        if (tensor)
            air_set(model, attrs, attr->name, AIR__ATTR__KIND_T)->t = tensor;
        return tensor != NULL;
    }
    if (attr->kind == ATTR_GRAPH) {
        Air__Graph *graph = air_new_graph(model, attr->graph->name ? attr->graph->name : "");
        air_set(model, attrs, attr->name, AIR__ATTR__KIND_G)->g = graph;
        return export_graph(exporter, attr->graph, graph);
    }
    if (attr->kind == ATTR_FLOAT)
        export_floats(model, attrs, attr);
    else if (attr->kind == ATTR_INT && attr->is_list)
        air_set_ints(model, attrs, attr->name, attr->count, attr->ints);
    else if (attr->kind == ATTR_INT)
        air_set_int(model, attrs, attr->name, attr->ints[0]);
    else if (attr->kind == ATTR_STRING && attr->is_list)
        air_set_texts(model, attrs, attr->name, attr->count, (const char *const *)attr->strings);
    else if (attr->kind == ATTR_STRING)
        air_set_text(model, attrs, attr->name, attr->strings[0]);
    else
        air_set(model, attrs, attr->name, AIR__ATTR__KIND_FUNC);
    return true;
}

static bool export_node(Exporter *exporter, const Node *node, Air__Graph *proto)
{
    AirModel *model = exporter->model;
    /* Weights are often called after their operator, which has the better claim to the name. */
    const char *name = unique_name(
        exporter, node->op == IR_CONSTANT
                      ? air_format(model, "%s/value", node->origin.name ? node->origin.name : "")
                      : node->origin.name);
    if (node->op == IR_CONSTANT) {
        Air__Tensor *tensor = air_write_tensor(model, node->params.tensor, exporter->error);
        if (tensor)
            define(exporter, node->out[0], air_add_const(model, proto, name, tensor), 0);
        return tensor != NULL;
    }
    if (node->op != IR_OPERATOR || (!*node->domain && primitive_exists(node->origin.op_type)))
        return refuse_primitives(exporter->error);
    g_autofree char *type = g_strdup_printf("%s::%d::%s", *node->domain ? node->domain : "ai.onnx",
                                            node->opset, node->origin.op_type);
    Air__Op *op = air_add_op(model, proto, name, type, node->output_count);
    if (node->is_from_pytorch)
        air_set_int(model, AIR_ATTRS(op), AIR_FROM_PYTORCH, true);
    for (int i = 0; i < node->input_count; i++)
        connect_value(exporter, op, node->in[i]);
    for (int port = 0; port < node->output_count; port++)
        define(exporter, node->out[port], op, port);
    bool ok = true;
    for (guint i = 0; ok && i < node->attrs->len; i++)
        ok = export_attr(exporter, AIR_ATTRS(op), node->attrs->pdata[i]);
    return ok;
}

static bool export_graph(Exporter *exporter, const Graph *graph, Air__Graph *proto)
{
    AirModel *model = exporter->model;
    bool ok = graph->guards->len == 0 || refuse_primitives(exporter->error);
    for (guint i = 0; ok && i < graph->inputs->len; i++)
        ok = export_input(exporter, graph_input(graph, i), proto, proto == model->proto->graph[0]);
    for (guint i = 0; ok && i < graph->nodes->len; i++)
        ok = export_node(exporter, graph_node(graph, i), proto);
    Air__Op *sink = air_add_op(model, proto, unique_name(exporter, "NetOutput"), "NetOutput", 0);
    for (guint i = 0; ok && i < graph->outputs->len; i++) {
        Air__Desc *desc = connect_value(exporter, sink, graph_output(graph, i));
        if (graph->output_names->pdata[i])
            air_set_text(model, AIR_ATTRS(desc), AIR_VALUE_NAME, graph->output_names->pdata[i]);
    }
    return ok;
}

AirModel *air_from_graph(const Graph *graph, GError **error)
{
    g_autoptr(AirModel) model = air_model_named(graph->name ? graph->name : "");
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) sources = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Exporter exporter = { model, taken, sources, error };
    return export_graph(&exporter, graph, model->proto->graph[0]) ? g_steal_pointer(&model) : NULL;
}
