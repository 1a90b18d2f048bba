/* Making and freeing graphs, nodes and values. */
#include "graph/graph.h"

#include "graph/custom.h"
#include "graph/symbol_source.h"

static void value_free(void *pointer)
{
    Value *value = pointer;
    tensor_unref(value->contents);
    g_free(value->elements);
    g_free(value);
}

int params_bodies(Op op, Params *params, Graph **places[MAX_BODIES])
{
    places[0] = op == IR_IF      ? &params->branches[0]
                : op == IR_WHILE ? &params->loop.body
                                 : &params->recurrence.body;
    places[1] = &params->branches[1];
    return op == IR_IF ? 2 : op == IR_WHILE || op == IR_RECURRENCE;
}

int node_bodies(const Node *node, Graph *bodies[MAX_BODIES])
{
    Graph **places[MAX_BODIES];
    int count = params_bodies(node->op, (Params *)&node->params, places);
    for (int i = 0; i < count; i++)
        bodies[i] = *places[i];
    return count;
}

static void node_free(void *pointer)
{
    Node *node = pointer;
    if (node->op == IR_CONSTANT)
        tensor_unref(node->params.tensor);
    if (node->op == IR_CUSTOM)
        custom_call_unref(node->params.custom);
    Graph *bodies[MAX_BODIES];
    for (int i = node_bodies(node, bodies); i-- > 0;)
        graph_unref(bodies[i]);
    if (node->attrs)
        g_ptr_array_unref(node->attrs);
    g_free(node->in);
    g_free(node->out);
    g_free(node);
}

Graph *graph_new(const char *name)
{
    Graph *graph = g_atomic_rc_box_new0(Graph);
    *graph = (Graph){
        .name = intern_text(name),
        .inputs = g_ptr_array_new(),
        .outputs = g_ptr_array_new(),
        .output_names = g_ptr_array_new(),
        .nodes = g_ptr_array_new(),
        .awaited = g_ptr_array_new(),
        .detached_types = g_ptr_array_new(),
        .properties = g_ptr_array_new_with_free_func(g_free),
        .guards = g_array_new(FALSE, FALSE, sizeof(Guard)),
        .guards_by_symbol = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
        .late_symbols = dim_set_new(),
        .symbol_source = symbol_source_new(),
        .owned_nodes = g_ptr_array_new_with_free_func(node_free),
        .owned_values = g_ptr_array_new_with_free_func(value_free),
    };
    return graph;
}

Graph *graph_new_like(const Graph *source)
{
    Graph *graph = graph_new(source->name);
    graph->broadcasts_either_way = source->broadcasts_either_way;
    graph->custom_ops = source->custom_ops;
    symbol_source_avoid(graph->symbol_source, source);
    const GArray *declared = symbol_source_declared(source->symbol_source);
    for (guint i = 0; i < declared->len; i++)
        symbol_source_declare(graph->symbol_source, g_array_index(declared, Dim, i));
    return graph;
}

Graph *graph_new_within(const Graph *outer, const char *name)
{
    Graph *graph = graph_new(name);
    graph->broadcasts_either_way = outer->broadcasts_either_way;
    graph->custom_ops = outer->custom_ops;
    graph->schedules_on_host = outer->schedules_on_host;
    symbol_source_unref(graph->symbol_source);
    graph->symbol_source = symbol_source_ref(outer->symbol_source);
    return graph;
}

Graph *graph_ref(Graph *graph)
{
    return g_atomic_rc_box_acquire(graph);
}

static void graph_clear(void *pointer)
{
    Graph *graph = pointer;
    g_ptr_array_unref(graph->inputs);
    g_ptr_array_unref(graph->outputs);
    g_ptr_array_unref(graph->output_names);
    g_ptr_array_unref(graph->nodes);
    g_ptr_array_unref(graph->awaited);
    g_ptr_array_unref(graph->detached_types);
    g_ptr_array_unref(graph->properties);
    g_clear_pointer(&graph->input_forms, g_array_unref);
    g_clear_pointer(&graph->output_forms, g_array_unref);
    g_array_unref(graph->guards);
    g_hash_table_unref(graph->guards_by_symbol);
    dim_set_free(graph->late_symbols);
    symbol_source_unref(graph->symbol_source);
    g_ptr_array_unref(graph->owned_nodes);
    g_ptr_array_unref(graph->owned_values);
}

void graph_unref(Graph *graph)
{
    if (graph)
        g_atomic_rc_box_release_full(graph, graph_clear);
}

Value *graph_add_value(Graph *graph, const char *name)
{
    Value *value = g_new(Value, 1);
    *value = (Value){ .id = graph->value_count++, .name = intern_text(name), .shape.rank = -1 };
    g_ptr_array_add(graph->owned_values, value);
    return value;
}

Value *graph_add_input(Graph *graph, const char *name, Om2Type type, const Shape *shape)
{
    Value *value = graph_add_value(graph, name);
    value->type = type;
    if (shape)
        value->shape = *shape;
    g_ptr_array_add(graph->inputs, value);
    return value;
}

void graph_add_output(Graph *graph, const char *name, Value *value)
{
    g_ptr_array_add(graph->outputs, value);
    g_ptr_array_add(graph->output_names, (void *)intern_text(name));
}

Node *graph_add_node(Graph *graph, Op op, Origin origin, int input_count, int output_count)
{
    Node *node = g_new0(Node, 1);
    node->id = (int)graph->owned_nodes->len;
    node->op = op;
    node->origin = origin;
    node->origin.name = intern_text(origin.name);
    node->origin.op_type = intern_text(origin.op_type);
    node->input_count = input_count;
    node->output_count = output_count;
    node->in = g_new0(Value *, input_count);
    node->out = g_new0(Value *, output_count);
    if (op == IR_OPERATOR) {
        node->domain = "";
        node->attrs = attrs_new();
    }
    g_ptr_array_add(graph->owned_nodes, node);
    g_ptr_array_add(graph->nodes, node);
    return node;
}

Value *graph_add_result(Graph *graph, Node *node, int port, const char *name)
{
    Value *value = graph_add_value(graph, name);
    value->node = node;
    node->out[port] = value;
    return value;
}

Value *graph_add_constant(Graph *graph, const char *name, const Tensor *tensor)
{
    Node *node = graph_add_node(graph, IR_CONSTANT, (Origin){ name, "Constant", 0, 0 }, 0, 1);
    node->params.tensor = tensor_ref(tensor);
    Value *value = graph_add_result(graph, node, 0, name);
    value->type = tensor->type;
    value->shape = tensor_shape(tensor);
    value->is_constant = true;
    value->contents = type_in(tensor->type, ALL_TYPES) ? tensor_ref(tensor) : NULL;
    return value;
}
