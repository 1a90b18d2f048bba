#include "atc/graph_edits.h"

#include "atc/flags.h"
#include "frontend/spelling.h"

static const char *suggest(const char *name, const GPtrArray *known, const char *otherwise)
{
    return known->len ? spelling_hint(name, (const char *const *)known->pdata, otherwise)
                      : intern_text(otherwise);
}

Value *find_input(const Graph *graph, const char *name, const char *asker, GError **error)
{
    for (guint i = 0; i < graph->inputs->len; i++) {
        if (g_str_equal(graph_input(graph, i)->name, name))
            return graph_input(graph, i);
    }
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(0, NULL, TRUE);
    g_autoptr(GString) list = g_string_new("its inputs are");
    for (guint i = 0; i < graph->inputs->len; i++) {
        const char *known = graph_input(graph, i)->name;
        g_ptr_array_add(names, (char *)known);
        g_string_append_printf(list, "%s \"%s\"", i ? "," : "", escaped_name(known));
    }
    (void)flag_error(error, "%s: the model has no input \"%s\"\n  hint: %s", asker,
                     escaped_name(name),
                     suggest(name, names, names->len ? list->str : "it has none"));
    return NULL;
}

/* One for each of graph->owned_nodes. Ascend's tools number the nodes that have none. */
static GPtrArray *node_names(const Graph *graph)
{
    GPtrArray *names = g_ptr_array_new_null_terminated(0, g_free, TRUE);
    int unnamed = 0;
    for (guint i = 0; i < graph->owned_nodes->len; i++) {
        const Node *node = graph->owned_nodes->pdata[i];
        g_ptr_array_add(names, node->is_unnamed
                                   ? g_strdup_printf("%s_%d", node->origin.op_type, unnamed++)
                                   : g_strdup(node->origin.name ? node->origin.name : ""));
    }
    return names;
}

/* One of the model's outputs, even if it is renamed, before any other value. */
static Value *value_named(const Graph *graph, const char *name)
{
    guint position = 0;
    if (g_ptr_array_find_with_equal_func(graph->output_names, name, g_str_equal, &position))
        return graph_output(graph, position);
    for (guint i = 0; i < graph->owned_values->len; i++) {
        Value *value = graph->owned_values->pdata[i];
        if (g_strcmp0(value->name, name) == 0)
            return value;
    }
    return NULL;
}

static Value *node_result(const Graph *graph, const GPtrArray *names, const char *name,
                          guint64 port, GError **error)
{
    const Node *found = NULL;
    for (guint i = 0; i < names->len; i++) {
        if (!g_str_equal(names->pdata[i], name))
            continue;
        if (found) {
            (void)flag_error(error, "several nodes are named \"%s\"\n  hint: name the tensor",
                             escaped_name(name));
            return NULL;
        }
        found = graph->owned_nodes->pdata[i];
    }
    if (found && port < (guint64)found->output_count && found->out[port])
        return found->out[port];
    if (found)
        (void)flag_error(error,
                         "node \"%s\" has no output %" G_GUINT64_FORMAT
                         "\n  hint: it has %d, counted from 0",
                         escaped_name(name), port, found->output_count);
    else
        (void)flag_error(error, "the model has no node \"%s\"\n  hint: %s", escaped_name(name),
                         value_named(graph, name)
                             ? "that is a tensor, so leave out the index"
                             : suggest(name, names, "atc --mode=1 lists the model's nodes"));
    return NULL;
}

static void refuse_tensor(const Graph *graph, GPtrArray *nodes, const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(0, NULL, TRUE);
    g_ptr_array_extend(names, graph->output_names, NULL, NULL);
    for (guint i = 0; i < graph->owned_values->len; i++) {
        const Value *value = graph->owned_values->pdata[i];
        if (value->name)
            g_ptr_array_add(names, (char *)value->name);
    }
    const char *hint = g_ptr_array_find_with_equal_func(nodes, name, g_str_equal, NULL)
                           ? "that is a node, so add :0 for its first output"
                       : strchr(name, ',')
                           ? "separate names with semicolons"
                           : suggest(name, names, "atc --mode=1 lists the model's tensors");
    (void)flag_error(error, "the model has no tensor \"%s\"\n  hint: %s", escaped_name(name), hint);
}

Value *find_tensor(const Graph *graph, const char *name, const char *asker, GError **error)
{
    g_autoptr(GPtrArray) nodes = node_names(graph);
    g_autofree char *node = g_strdup(name);
    char *colon = strrchr(node, ':');
    guint64 port = 0;
    Value *value = value_named(graph, name);
    if (colon && g_ascii_string_to_unsigned(g_strchug(colon + 1), 10, 0, G_MAXINT, &port, NULL)) {
        *colon = '\0';
        /* Tensors that came from TensorFlow have such names too. */
        Value *result = node_result(graph, nodes, g_strchomp(node), port, value ? NULL : error);
        value = result ? result : value;
    } else if (!value) {
        refuse_tensor(graph, nodes, name, error);
    }
    if (!value)
        g_prefix_error(error, "%s: ", asker);
    return value;
}

static char *result_name(const GPtrArray *nodes, const Value *value)
{
    while (value->node && g_strcmp0(value->node->origin.op_type, "cast") == 0)
        value = value->node->in[0];
    if (!value_is(value, IR_OPERATOR))
        return NULL;
    int port = 0;
    while (value->node->out[port] != value)
        port++;
    return g_strdup_printf("%s:%d", (const char *)nodes->pdata[value->node->id], port);
}

GPtrArray *output_result_names(const Graph *graph)
{
    g_autoptr(GPtrArray) nodes = node_names(graph);
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < graph->outputs->len; i++)
        g_ptr_array_add(names, result_name(nodes, graph_output(graph, i)));
    return names;
}

static void add_graph_readings(const Graph *graph, GPtrArray *places);

static void add_node_readings(const Node *node, GPtrArray *places)
{
    for (int i = 0; i < node->input_count; i++) {
        if (node->in[i])
            g_ptr_array_add(places, &node->in[i]);
    }
    for (guint i = 0; node->attrs && i < node->attrs->len; i++) {
        const Attr *attr = node->attrs->pdata[i];
        if (attr->kind == ATTR_GRAPH)
            add_graph_readings(attr->graph, places);
    }
}

static void add_graph_readings(const Graph *graph, GPtrArray *places)
{
    for (guint i = 0; i < graph->nodes->len; i++)
        add_node_readings(graph_node(graph, i), places);
    for (guint i = 0; i < graph->outputs->len; i++)
        g_ptr_array_add(places, &graph->outputs->pdata[i]);
}

GPtrArray *node_readings(const Node *node)
{
    GPtrArray *places = g_ptr_array_new();
    add_node_readings(node, places);
    return places;
}

GPtrArray *value_readings(const Graph *graph, const Value *value)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    add_graph_readings(graph, all);
    GPtrArray *places = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++) {
        if (*(Value **)all->pdata[i] == value)
            g_ptr_array_add(places, all->pdata[i]);
    }
    return places;
}

Value *add_cast(Graph *graph, Value *x, Om2Type type, Origin origin)
{
    origin.op_type = "cast";
    Node *node = graph_add_node(graph, IR_OPERATOR, origin, 1, 1);
    node->in[0] = x;
    attrs_add_string(node->attrs, "to", om2_type_name(type));
    return graph_add_result(graph, node, 0, NULL);
}
