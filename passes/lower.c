/* One walk over the source, in order. ops/ says what each operator becomes. */
#include "passes/lower.h"

#include "graph/primitives.h"
#include "ops/operators.h"
#include "ops/signature.h"

typedef struct Walk {
    Inliner inliner; /* first, so that it converts back */
    Builder builder;
    GHashTable *lowered; /* source Value to new Value; ids would clash among subgraphs */
} Walk;

typedef struct Unsupported {
    const Node *example;
    int count;
} Unsupported;

static bool names_primitive(const Node *node)
{
    return !(node->domain && *node->domain) && primitive_exists(node->origin.op_type);
}

static void count_unsupported(GTree *found, const Node *node)
{
    const char *type = node->origin.op_type;
    char *name =
        node->domain && *node->domain ? g_strconcat(node->domain, ".", type, NULL) : g_strdup(type);
    Unsupported *entry = g_tree_lookup(found, name);
    if (entry) {
        g_free(name);
    } else {
        entry = g_new0(Unsupported, 1);
        entry->example = node;
        g_tree_insert(found, name, entry);
    }
    entry->count++;
}

static void find_unsupported(GTree *found, const Graph *graph)
{
    for (guint i = 0; i < graph->nodes->len; i++) {
        const Node *node = graph_node(graph, i);
        if (node->op != IR_OPERATOR)
            continue;
        if (!operator_find(node->domain, node->origin.op_type) && !names_primitive(node))
            count_unsupported(found, node);
        for (guint j = 0; j < node->attrs->len; j++) {
            const Attr *attr = node->attrs->pdata[j];
            if (attr->kind == ATTR_GRAPH)
                find_unsupported(found, attr->graph);
        }
    }
}

static gboolean describe_unsupported(void *name, void *value, void *text)
{
    const Unsupported *entry = value;
    const Node *node = entry->example;
    const char *escaped = escaped_name(name);
    g_autofree char *example = origin_to_string(&node->origin);
    if (entry->count == 1)
        g_string_append_printf(text, "\n  %s: 1 use, at %s", escaped, example);
    else
        g_string_append_printf(text, "\n  %s: %d uses, such as %s", escaped, entry->count, example);
    const char *obstacle = operator_obstacle(node->domain, node->origin.op_type);
    if (obstacle)
        g_string_append_printf(text, "; it needs %s", obstacle);
    return false;
}

static int compare_names(const void *a, const void *b, void *unused)
{
    (void)unused;
    return strcmp(a, b);
}

static bool check_supported(const Graph *source, GError **error)
{
    g_autoptr(GTree) found = g_tree_new_full(compare_names, NULL, g_free, g_free);
    find_unsupported(found, source);
    int count = g_tree_nnodes(found);
    if (count == 0)
        return true;
    g_autoptr(GString) list = g_string_new(NULL);
    g_tree_foreach(found, describe_unsupported, list);
    return compile_error(error, COMPILE_ERROR_UNSUPPORTED,
                         "%d operator%s not supported:%s\n"
                         "  hint: export the model with other standard ONNX operators in their "
                         "place, or cut it before these nodes",
                         count, count == 1 ? " is" : "s are", list->str);
}

/* Whether a value can be an input or output of a compiled model. */
static bool check_interface(const char *role, const char *name, const Value *value, GError **error)
{
    name = escaped_name(name ? name : "");
    if (value->kind != VALUE_TENSOR)
        return compile_error(error, COMPILE_ERROR_UNSUPPORTED,
                             "%s \"%s\" is %s, which is not supported\n"
                             "  hint: export the model with plain tensors as its %ss",
                             role, name,
                             value->kind == VALUE_SEQUENCE ? "a sequence" : "an optional", role);
    if (value->type == OM2_NO_TYPE)
        return compile_error(error, COMPILE_ERROR_INVALID,
                             "%s \"%s\" has no element type\n  hint: declare one in the model",
                             role, name);
    if (!type_in(value->type, ALL_TYPES))
        return compile_error(error, COMPILE_ERROR_UNSUPPORTED,
                             "%s \"%s\" has type %s, which is not supported\n  hint: use one of %s",
                             role, name, om2_type_name(value->type), type_set_text(ALL_TYPES));
    if (value->shape.rank < 0)
        return compile_error(error, COMPILE_ERROR_SHAPE,
                             "%s \"%s\" has no shape\n  hint: give it one with --input_shape", role,
                             name);
    return true;
}

static Value *lowered(const Walk *walk, const Value *source)
{
    Value *value = g_hash_table_lookup(walk->lowered, source);
    g_assert(value);
    return value;
}

static void copy_primitive(Builder *b, const Node *node, Value *const *in, Value **out)
{
    for (int i = 0; i < node->input_count; i++) {
        if (!in[i])
            ir_fail(b, COMPILE_ERROR_INVALID,
                    "input %d is missing\n  hint: a primitive has no optional inputs", i);
    }
    /* Passes change a body in place, so it cannot be the source's. */
    Params params = node->params;
    g_autoptr(Graph) body = NULL;
    if (node->op == IR_RECURRENCE && !b->error) {
        body = lower_operators(params.recurrence.body, &b->error);
        params.recurrence.body = body;
    }
    if (b->error)
        return;
    const Node *copy =
        node->op == IR_OPERATOR
            ? ir_named_node(b, node->origin.op_type, node->attrs, node->input_count, in)
            : ir_node(b, node->op, &params, node->input_count, in);
    if (!copy)
        return;
    if (node->output_count > copy->output_count)
        ir_fail(b, COMPILE_ERROR_INVALID, "has %d outputs, but gives %d\n  hint: remove the rest",
                node->output_count, copy->output_count);
    for (int i = 0; i < MIN(node->output_count, copy->output_count); i++)
        out[i] = copy->out[i];
}

static void lower_node(Walk *walk, const Node *node)
{
    Builder *b = &walk->builder;
    g_autofree Value **in = g_new0(Value *, node->input_count + 1);
    g_autofree Value **out = g_new0(Value *, node->output_count + 1);
    for (int i = 0; i < node->input_count; i++)
        in[i] = node->in[i] ? lowered(walk, node->in[i]) : NULL;

    b->origin = node->origin;
    /* Not through the builder, so that a constant of a reserved type is refused where it is used.
     */
    if (node->op == IR_CONSTANT)
        out[0] = graph_add_constant(b->graph, node->out[0]->name, node->params.tensor);
    else if (node->op != IR_OPERATOR || names_primitive(node))
        copy_primitive(b, node, in, out);
    else
        operator_lower(b, node, in, out, &walk->inliner);

    for (int i = 0; i < node->output_count && !b->error; i++) {
        if (!node->out[i])
            continue;
        /* An operator that changes nothing gives back its input, which keeps its own name. */
        if (!out[i]->name)
            out[i]->name = node->out[i]->name;
        g_hash_table_insert(walk->lowered, node->out[i], out[i]);
    }
}

static void inline_graph(Inliner *self, const Graph *graph, Value **outputs)
{
    Walk *walk = (Walk *)self;
    for (guint i = 0; i < graph->nodes->len && !walk->builder.error; i++)
        lower_node(walk, graph_node(graph, i));
    for (guint i = 0; i < graph->outputs->len && !walk->builder.error; i++)
        outputs[i] = lowered(walk, graph_output(graph, i));
}

Graph *lower_operators(const Graph *source, GError **error)
{
    if (!check_supported(source, error))
        return NULL;

    g_autoptr(Graph) graph = graph_new(source->name);
    g_autoptr(GHashTable) values = g_hash_table_new(NULL, NULL);
    g_array_append_vals(graph->guards, source->guards->data, source->guards->len);
    for (guint i = 0; i < source->inputs->len; i++) {
        Value *input = graph_input(source, i);
        if (!check_interface("input", input->name, input, error))
            return NULL;
        g_hash_table_insert(values, input,
                            graph_add_input(graph, input->name, input->type, &input->shape));
    }

    Walk walk = { { inline_graph }, { .graph = graph }, values };
    g_autofree Value **outputs = g_new0(Value *, source->outputs->len + 1);
    inline_graph(&walk.inliner, source, outputs);
    if (!builder_finish(&walk.builder, error))
        return NULL;

    for (guint i = 0; i < source->outputs->len; i++) {
        const char *name = source->output_names->pdata[i];
        if (!check_interface("output", name, outputs[i], error))
            return NULL;
        graph_add_output(graph, name, outputs[i]);
    }
    return graph_sort(graph, error) ? g_steal_pointer(&graph) : NULL;
}
