/* The nodes and edges of an AIR graph. Nodes come in any order, so edges are followed first, which
 * also shows how many outputs each node has. */
#include "frontend/air_reader.h"
#include "frontend/common.h"
#include "frontend/spelling.h"
#include "graph/intern.h"

#include <inttypes.h>

enum {
    CONTROL_PORT = -1,
    /* In a whole model. Without a limit, a few bytes of edge could ask for gigabytes of values. */
    MAX_UNDESCRIBED_OUTPUTS = 1 << 18,
};

static bool is_data(const Air__Op *op)
{
    return air_op_is(op, "Data");
}

static bool is_sink(const Air__Op *op)
{
    return air_op_is(op, "NetOutput") || air_op_is(op, "_Retval");
}

/* The innermost node is place enough. */
static bool blame(AirReader *reader, const Air__Op *op)
{
    if (!reader->is_blamed)
        air_blame(op, reader->error);
    reader->is_blamed = true;
    return false;
}

static bool index_node(AirReader *reader, AirScope *scope, AirNode *node)
{
    const Air__Op *op = node->proto;
    bool is_source = is_data(op) || air_op_is_const(op);
    node->output_count = is_source ? 1 : is_sink(op) ? 0 : MAX((int)op->n_output_desc, 1);
    if (!*op->type)
        return compile_error(reader->error, COMPILE_ERROR_INVALID,
                             "it names no operator\n  hint: export the model again");
    return g_hash_table_insert(scope->names, op->name, node) ||
           compile_error(reader->error, COMPILE_ERROR_INVALID,
                         "another node has the same name\n  hint: rename one of them");
}

static bool follow_edge(AirReader *reader, const AirScope *scope, const char *text, AirEdge *edge)
{
    const char *colon = strrchr(text, ':');
    int64_t port = 0;
    if (!colon || !g_ascii_string_to_signed(colon + 1, 10, CONTROL_PORT, INT_MAX - 1, &port, NULL))
        return compile_error(reader->error, COMPILE_ERROR_INVALID,
                             "\"%s\" is not an edge\n"
                             "  hint: write a node's name, a colon and the number of its output",
                             escaped_name(text));
    g_autofree char *name = g_strndup(text, colon - text);
    const AirScope *owner = scope;
    while (owner && !g_hash_table_contains(owner->names, name))
        owner = owner->outer;
    if (!owner) {
        g_autofree void **known = g_hash_table_get_keys_as_array(scope->names, NULL);
        return compile_error(reader->error, COMPILE_ERROR_INVALID,
                             "there is no node \"%s\"\n  hint: %s", escaped_name(name),
                             spelling_hint(name, (const char *const *)known,
                                           "the model may be damaged; export it again"));
    }
    AirNode *producer = g_hash_table_lookup(owner->names, name);
    const Air__Op *op = producer->proto;
    bool may_grow = owner == scope && !is_data(op) && !air_op_is_const(op) && !is_sink(op);
    int64_t missing = port + 1 - producer->output_count;
    if (may_grow && missing > 0 &&
        missing <= MAX_UNDESCRIBED_OUTPUTS - reader->undescribed_outputs) {
        reader->undescribed_outputs += (int)missing;
        producer->output_count += (int)missing;
    }
    *edge = (AirEdge){ producer, (int)port };
    return port < producer->output_count ||
           compile_error(reader->error, COMPILE_ERROR_INVALID,
                         "node \"%s\" has no output %" PRId64 "\n  hint: outputs count from 0",
                         escaped_name(name), port);
}

static bool follow_edges(AirReader *reader, AirScope *scope, AirNode *node)
{
    for (size_t i = 0; i < node->proto->n_input; i++) {
        AirEdge edge = { 0 };
        const char *text = node->proto->input[i];
        if (*text && !follow_edge(reader, scope, text, &edge))
            return false;
        if (edge.port == CONTROL_PORT)
            g_ptr_array_add(node->controls, edge.node);
        else
            g_array_append_val(node->inputs, edge);
    }
    return true;
}

/* An input or output of a graph, and the number that the file gives it. */
typedef struct Numbered {
    int64_t number;
    AirEdge edge;
    const Air__Desc *desc;
} Numbered;

/* g_array_sort() is stable, so equal numbers keep the order of the file. */
static int compare_numbers(const void *a, const void *b)
{
    int64_t x = ((const Numbered *)a)->number, y = ((const Numbered *)b)->number;
    return (x > y) - (x < y);
}

static void add_numbered(GArray *list, int64_t number, AirEdge edge, const Air__Desc *desc)
{
    Numbered item = { number, edge, desc };
    g_array_append_val(list, item);
}

static void find_net_outputs(const AirNode *node, GArray *outputs)
{
    for (guint slot = 0; slot < node->inputs->len; slot++) {
        const Air__Desc *desc = air_input_desc(node->proto, slot);
        int64_t position = outputs->len;
        add_numbered(outputs,
                     desc ? air_find_int(AIR_ATTRS(desc), AIR_PARENT_SLOT, position) : position,
                     air_input(node, slot), desc);
    }
}

static void find_return_value(AirNode *node, GArray *outputs)
{
    int64_t number = air_find_int(AIR_ATTRS(node->proto), "retval_index", -1);
    bool passes_on = is_sink(node->proto) && node->inputs->len > 0;
    if (number >= 0)
        add_numbered(outputs, number, passes_on ? air_input(node, 0) : (AirEdge){ node, 0 }, NULL);
}

/* AIR has three ways to mark outputs. The first that a graph uses counts. */
static bool find_outputs(AirReader *reader, const AirScope *scope, GArray *outputs)
{
    const Air__Graph *proto = scope->proto;
    for (size_t i = 0; i < proto->n_op; i++) {
        if (air_op_is(proto->op[i], "NetOutput"))
            find_net_outputs(&scope->nodes[i], outputs);
    }
    for (size_t i = 0, count = outputs->len ? 0 : proto->n_output; i < count; i++) {
        AirEdge edge = { 0 };
        if (!follow_edge(reader, scope, proto->output[i], &edge)) {
            g_prefix_error(reader->error, "output %zu of graph \"%s\": ", i,
                           escaped_name(proto->name));
            return false;
        }
        add_numbered(outputs, (int64_t)i, edge, NULL);
    }
    for (size_t i = 0, count = outputs->len ? 0 : proto->n_op; i < count; i++)
        find_return_value(&scope->nodes[i], outputs);
    g_array_sort(outputs, compare_numbers);
    return outputs->len > 0 || scope->outer ||
           compile_error(reader->error, COMPILE_ERROR_INVALID,
                         "the graph has no outputs\n  hint: mark them, with a NetOutput node");
}

static const char *value_name(const Air__Desc *desc, const char *usual)
{
    return desc ? air_find_text(AIR_ATTRS(desc), AIR_VALUE_NAME, usual) : usual;
}

static const char *port_name(const Air__Op *op, int port)
{
    g_autofree char *usual = g_strdup_printf("%s:%d", op->name, port);
    return intern_text(value_name(air_output_desc(op, port), usual));
}

static bool add_own_inputs(AirReader *reader, const AirScope *scope, const GArray *data)
{
    for (guint i = 0; i < data->len; i++) {
        AirNode *node = g_array_index(data, Numbered, i).edge.node;
        const Air__Op *op = node->proto;
        node->value = graph_add_input(scope->graph, value_name(air_output_desc(op, 0), op->name),
                                      OM2_NO_TYPE, NULL);
        if (!air_type_input(node->value, op, !scope->outer, reader->error))
            return blame(reader, op);
    }
    return true;
}

/* A subgraph takes every input of its node, whether or not it has a Data node for it. */
static bool add_tied_inputs(AirReader *reader, const AirScope *scope, const GArray *data,
                            const AirParent *parent)
{
    int count = parent->node->input_count, first = parent->first_slot;
    for (int slot = first; slot < count && !parent->is_inline; slot++)
        graph_add_input(scope->graph, NULL, OM2_NO_TYPE, NULL);
    for (guint i = 0; i < data->len; i++) {
        const Numbered *item = &g_array_index(data, Numbered, i);
        AirNode *node = item->edge.node;
        int64_t slot = air_find_int(AIR_ATTRS(node->proto), AIR_PARENT_SLOT,
                                    MIN(item->number, INT_MAX) + first);
        if (slot < (parent->is_inline ? 0 : first) || slot >= count || !parent->node->in[slot]) {
            g_set_error(reader->error, COMPILE_ERROR, COMPILE_ERROR_INVALID,
                        "it stands for input %" PRId64 " of node \"%s\", which has no such input\n"
                        "  hint: check its index and its " AIR_PARENT_SLOT,
                        slot, escaped_name(parent->node->origin.name));
            return blame(reader, node->proto);
        }
        node->value =
            parent->is_inline ? parent->node->in[slot] : graph_input(scope->graph, slot - first);
        if (!parent->is_inline)
            node->value->name = intern_text(node->proto->name);
    }
    return true;
}

static bool add_inputs(AirReader *reader, const AirScope *scope, const AirParent *parent)
{
    g_autoptr(GArray) data = g_array_new(FALSE, FALSE, sizeof(Numbered));
    for (size_t i = 0; i < scope->proto->n_op; i++) {
        const Air__Op *op = scope->proto->op[i];
        if (is_data(op))
            add_numbered(data, air_find_int(AIR_ATTRS(op), "index", data->len),
                         (AirEdge){ &scope->nodes[i], 0 }, NULL);
    }
    g_array_sort(data, compare_numbers);
    return parent ? add_tied_inputs(reader, scope, data, parent)
                  : add_own_inputs(reader, scope, data);
}

static bool add_constant(AirReader *reader, const AirScope *scope, AirNode *node)
{
    const Air__Op *op = node->proto;
    const Air__Attr *value = air_find(AIR_ATTRS(op), "value");
    if (!value || value->kind_case != AIR__ATTR__KIND_T)
        return compile_error(reader->error, COMPILE_ERROR_INVALID,
                             "it has no tensor in its attribute value\n"
                             "  hint: export the model again");
    g_autoptr(Tensor) tensor = air_read_tensor(reader->model, value->t, reader->error);
    const char *name = value_name(air_output_desc(op, 0), op->name);
    node->node = tensor ? graph_add_constant(scope->graph, name, tensor)->node : NULL;
    return tensor != NULL;
}

/* "ai.onnx::17::Conv" is an operator of ONNX, and anything without such a prefix is AIR's. */
static bool read_type(AirReader *reader, Node *node)
{
    g_auto(GStrv) parts = g_strsplit(node->origin.op_type, "::", 3);
    int64_t opset = 0;
    node->domain = AIR_DOMAIN;
    node->opset = NEWEST_OPSET;
    if (g_strv_length(parts) < 3 ||
        !g_ascii_string_to_signed(parts[1], 10, 0, INT_MAX, &opset, NULL))
        return true;
    node->domain = canonical_domain(parts[0]);
    node->opset = (int)opset;
    node->origin.op_type = intern_text(parts[2]);
    if (!check_operator_name(node->domain, parts[2], reader->error))
        return false;
    return check_opset(node->domain, opset, reader->error);
}

static bool add_node(AirReader *reader, AirScope *scope, AirNode *node)
{
    const Air__Op *op = node->proto;
    if (is_data(op) || is_sink(op))
        return true;
    if (air_op_is_const(op))
        return add_constant(reader, scope, node);
    node->node = graph_add_node(scope->graph, IR_OPERATOR, (Origin){ op->name, op->type, 0, 0 },
                                (int)node->inputs->len, node->output_count);
    for (int port = 0; port < node->output_count; port++) {
        const Air__Desc *desc = air_output_desc(op, port);
        if (!desc || !air_find_int(AIR_ATTRS(desc), AIR_OMITTED, false))
            graph_add_result(scope->graph, node->node, port, port_name(op, port));
    }
    node->node->is_from_pytorch = air_find_int(AIR_ATTRS(op), AIR_FROM_PYTORCH, false);
    return read_type(reader, node->node);
}

static Value *edge_value(AirEdge edge)
{
    if (!edge.node || edge.port < 0 || edge.port >= edge.node->output_count)
        return NULL;
    return edge.node->node ? edge.node->node->out[edge.port] : edge.node->value;
}

static bool link_node(AirReader *reader, AirScope *scope, AirNode *node)
{
    if (!node->node || node->node->op != IR_OPERATOR)
        return true;
    for (guint slot = 0; slot < node->inputs->len; slot++)
        node->node->in[slot] = edge_value(air_input(node, slot));
    return air_read_attrs(reader, scope, node);
}

static bool add_outputs(AirReader *reader, const AirScope *scope, const GArray *outputs)
{
    for (guint i = 0; i < outputs->len; i++) {
        const Numbered *output = &g_array_index(outputs, Numbered, i);
        Value *value = edge_value(output->edge);
        if (!value)
            return compile_error(reader->error, COMPILE_ERROR_INVALID,
                                 "output %u of graph \"%s\" has no value\n"
                                 "  hint: connect it to the output of a node",
                                 i, escaped_name(scope->proto->name));
        graph_add_output(
            scope->graph,
            value_name(output->desc, port_name(output->edge.node->proto, output->edge.port)),
            value);
    }
    return true;
}

typedef bool NodeStep(AirReader *reader, AirScope *scope, AirNode *node);

static bool each_node(AirReader *reader, AirScope *scope, NodeStep *step)
{
    for (size_t i = 0; i < scope->proto->n_op; i++) {
        if (!step(reader, scope, &scope->nodes[i]))
            return blame(reader, scope->nodes[i].proto);
    }
    return true;
}

static bool read_scope(AirReader *reader, AirScope *scope, const AirParent *parent)
{
    g_autoptr(GArray) outputs = g_array_new(FALSE, FALSE, sizeof(Numbered));
    if (reader->depth > MAX_GRAPH_DEPTH)
        return compile_error(reader->error, COMPILE_ERROR_UNSUPPORTED,
                             "subgraphs are nested more than %d levels deep\n"
                             "  hint: flatten the model's control flow",
                             MAX_GRAPH_DEPTH);
    return each_node(reader, scope, index_node) && each_node(reader, scope, follow_edges) &&
           find_outputs(reader, scope, outputs) && add_inputs(reader, scope, parent) &&
           each_node(reader, scope, add_node) && each_node(reader, scope, link_node) &&
           add_outputs(reader, scope, outputs) && air_sort_nodes(reader, scope);
}

Graph *air_read_graph(AirReader *reader, const AirScope *outer, const Air__Graph *proto,
                      const AirParent *parent)
{
    g_autoptr(Graph) graph = graph_new(proto->name);
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree AirNode *nodes = g_new(AirNode, proto->n_op + 1);
    for (size_t i = 0; i < proto->n_op; i++)
        nodes[i] = (AirNode){ proto->op[i], g_array_new(FALSE, FALSE, sizeof(AirEdge)),
                              g_ptr_array_new(), .format = "" };
    AirScope scope = { outer, proto, graph, names, nodes };
    reader->depth++;
    bool ok = read_scope(reader, &scope, parent);
    reader->depth--;
    if (ok)
        air_note_formats(&scope);
    for (size_t i = 0; i < proto->n_op; i++) {
        g_array_unref(nodes[i].inputs);
        g_ptr_array_unref(nodes[i].controls);
    }
    return ok ? g_steal_pointer(&graph) : NULL;
}

/* Leaves in `subgraphs` only those that the root does not reach. */
static void list_detached_types(const Air__Model *proto, GHashTable *subgraphs, GPtrArray *types)
{
    g_autoptr(GPtrArray) reached = g_ptr_array_new();
    g_ptr_array_add(reached, proto->graph[0]);
    for (guint i = 0; i < reached->len; i++) {
        const Air__Graph *graph = reached->pdata[i];
        for (size_t j = 0; j < graph->n_op; j++) {
            for (size_t k = 0; k < graph->op[j]->n_subgraph_name; k++) {
                gpointer called = NULL;
                if (g_hash_table_steal_extended(subgraphs, graph->op[j]->subgraph_name[k], NULL,
                                                &called))
                    g_ptr_array_add(reached, called);
            }
        }
    }
    for (size_t i = 1; i < proto->n_graph; i++) {
        const Air__Graph *graph = proto->graph[i];
        for (size_t j = 0; j < graph->n_op && g_hash_table_contains(subgraphs, graph->name); j++)
            g_ptr_array_add(types, (char *)intern_text(graph->op[j]->type));
    }
}

Graph *air_to_graph(AirModel *model, GError **error)
{
    if (!air_embed_weights(model, error))
        return NULL;
    g_autoptr(GHashTable) subgraphs = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 1; i < model->proto->n_graph; i++) {
        Air__Graph *graph = model->proto->graph[i];
        if (!g_hash_table_insert(subgraphs, graph->name, graph)) {
            g_set_error(error, COMPILE_ERROR, COMPILE_ERROR_INVALID,
                        "two subgraphs are called \"%s\"\n  hint: rename one of them",
                        escaped_name(graph->name));
            return NULL;
        }
    }
    AirReader reader = { model, subgraphs, .error = error };
    Graph *root = air_read_graph(&reader, NULL, model->proto->graph[0], NULL);
    if (root)
        list_detached_types(model->proto, subgraphs, root->detached_types);
    return root;
}
