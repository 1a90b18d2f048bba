/* Finds every operator that cannot be lowered, so that one error can list them all. */
#include "graph/primitives.h"
#include "ops/custom.h"
#include "passes/lower.h"

typedef struct Unsupported {
    const Node *example;
    int count;
} Unsupported;

bool names_primitive(const Node *node)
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

static void find_unsupported(GTree *found, const CustomOps *custom_ops, const Graph *graph)
{
    for (guint i = 0; i < graph->nodes->len; i++) {
        const Node *node = graph_node(graph, i);
        Graph *bodies[MAX_BODIES];
        for (int j = node_bodies(node, bodies); j > 0; j--)
            find_unsupported(found, custom_ops, bodies[j - 1]);
        if (node->op != IR_OPERATOR)
            continue;
        if (!operator_find(node->domain, node->origin.op_type) && !names_primitive(node) &&
            !custom_ops_know(custom_ops, node))
            count_unsupported(found, node);
        for (guint j = 0; j < node->attrs->len; j++) {
            const Attr *attr = node->attrs->pdata[j];
            if (attr->kind == ATTR_GRAPH)
                find_unsupported(found, custom_ops, attr->graph);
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
    g_autoptr(GPtrArray) operators = operator_list(domain_find(node->domain) ? node->domain : "");
    for (guint i = 0; i < operators->len; i++) {
        const char *known = ((const OpDef *)operators->pdata[i])->name;
        if (g_ascii_strcasecmp(known, node->origin.op_type) == 0 &&
            !g_str_equal(known, node->origin.op_type))
            g_string_append_printf(text, "; did you mean \"%s\"?", known);
    }
    return false;
}

static int compare_names(const void *a, const void *b, void *unused)
{
    (void)unused;
    return strcmp(a, b);
}

bool check_supported(const Graph *source, GError **error)
{
    g_autoptr(GTree) found = g_tree_new_full(compare_names, NULL, g_free, g_free);
    find_unsupported(found, source->custom_ops, source);
    int count = g_tree_nnodes(found);
    if (count == 0)
        return true;
    g_autoptr(GString) list = g_string_new(NULL);
    g_tree_foreach(found, describe_unsupported, list);
    return compile_error(error, COMPILE_ERROR_UNSUPPORTED,
                         "%d operator%s not supported:%s\n"
                         "  hint: export the model with other standard ONNX operators in their "
                         "place, cut it before these nodes, or add them with --custom_op",
                         count, count == 1 ? " is" : "s are", list->str);
}
