/* Writing a graph in the YAML form, a node to a line. */
#include "frontend/common.h"
#include "frontend/files.h"
#include "frontend/yaml.h"
#include "frontend/yaml_form.h"
#include "frontend/yaml_names.h"
#include "frontend/yaml_number.h"
#include "frontend/yaml_tree.h"
#include "frontend/yaml_write_tensor.h"
#include "graph/primitives.h"
#include "graph/symbol_source.h"
#include "graph/symbols.h"

#include <signal.h>

typedef struct Writer {
    YamlOut *out;
    ValueNames *names;
    TensorStore *store; /* NULL when writing to a string */
    int opset;
} Writer;

static void write_graph(const Writer *writer, const Graph *graph);

static void write_entry(const Writer *writer, const char *key, const char *text)
{
    out_text(writer->out, key);
    out_text(writer->out, text);
}

static void write_int_entry(const Writer *writer, const char *key, int64_t value)
{
    out_text(writer->out, key);
    out_int(writer->out, value);
}

/* Whether strings would be taken for something else, unless they are tagged as text. */
static bool need_tags(const Node *node, const Attr *attr)
{
    Number number;
    bool are_numbers = true;
    for (int i = 0; are_numbers && i < attr->count; i++)
        are_numbers = number_parse(attr->strings[i], &number);
    return are_numbers || (node->op == IR_OPERATOR && strcmp(node->origin.op_type, "Cast") == 0);
}

static void write_scalars(const Writer *writer, const Node *node, const Attr *attr)
{
    const char *tag = attr->kind == ATTR_STRING && need_tags(node, attr) ? TEXT_TAG : NULL;
    if (attr->is_list)
        out_begin_list(writer->out, OUT_FLOW);
    for (int i = 0; i < attr->count; i++) {
        if (attr->kind == ATTR_INT)
            out_int(writer->out, attr->ints[i]);
        else if (attr->kind == ATTR_FLOAT)
            out_text(writer->out, number_format(attr->floats[i], false).text);
        else
            out_tagged(writer->out, tag, attr->strings[i]);
    }
    if (attr->is_list)
        out_end_list(writer->out);
}

static void write_attr(const Writer *writer, const Node *node, const Attr *attr)
{
    out_text(writer->out, attr->name);
    if (attr->kind == ATTR_TENSOR) {
        out_tensor(writer->out, attr->tensor, writer->store);
    } else if (attr->kind == ATTR_OTHER) {
        out_tagged(writer->out, OTHER_TAG, "");
    } else if (attr->kind == ATTR_GRAPH) {
        out_begin_map(writer->out, OUT_BLOCK);
        write_graph(writer, attr->graph);
        out_end_map(writer->out);
    } else {
        write_scalars(writer, node, attr);
    }
}

static void write_attrs(const Writer *writer, const Node *node, const GPtrArray *attrs)
{
    g_autoptr(GPtrArray) clashing = g_ptr_array_new();
    for (guint i = 0; i < attrs->len; i++) {
        Attr *attr = attrs->pdata[i];
        if (yaml_is_node_key(attr->name))
            g_ptr_array_add(clashing, attr);
        else
            write_attr(writer, node, attr);
    }
    if (clashing->len == 0)
        return;
    out_text(writer->out, "attrs");
    out_begin_map(writer->out, OUT_BLOCK);
    for (guint i = 0; i < clashing->len; i++)
        write_attr(writer, node, clashing->pdata[i]);
    out_end_map(writer->out);
}

static void write_values(const Writer *writer, const char *key, int count, Value *const *values)
{
    out_text(writer->out, key);
    out_begin_list(writer->out, OUT_FLOW);
    for (int i = 0; i < count; i++)
        out_text(writer->out, value_name(writer->names, values[i]));
    out_end_list(writer->out);
}

/* Not a primitive that waits for its operands' types, which is an IR_OPERATOR too. */
static bool is_true_operator(const Node *node)
{
    return node->op == IR_OPERATOR && (*node->domain || !primitive_exists(node->origin.op_type));
}

static void write_domain(const Writer *writer, const Node *node)
{
    if (*node->domain || !g_ascii_isupper(*node->origin.op_type))
        write_entry(writer, "domain", node->domain);
    if (*node->domain || node->opset != writer->opset)
        write_int_entry(writer, "opset", node->opset);
}

static bool has_subgraph(const GPtrArray *attrs)
{
    for (guint i = 0; i < attrs->len; i++) {
        if (((const Attr *)attrs->pdata[i])->kind == ATTR_GRAPH)
            return true;
    }
    return false;
}

static void write_node(const Writer *writer, const Node *node)
{
    bool is_operator = node->op == IR_OPERATOR;
    g_autoptr(GPtrArray) attrs = is_operator ? g_ptr_array_ref(node->attrs) : primitive_attrs(node);
    const char *result = node->output_count ? value_name(writer->names, node->out[0]) : NULL;

    out_begin_map(writer->out, has_subgraph(attrs) ? OUT_BLOCK : OUT_FLOW);
    if (node->output_count == 1 && result)
        write_entry(writer, "out", result);
    else
        write_values(writer, "out", node->output_count, node->out);
    write_entry(writer, "op", is_operator ? node->origin.op_type : primitive_name(node));
    if (node->input_count > 0)
        write_values(writer, "in", node->input_count, node->in);
    /* A dump leads back to the model's nodes. Tests, which compare strings, are spared that. */
    if (writer->store && node->origin.name && g_strcmp0(node->origin.name, result) != 0)
        write_entry(writer, "name", node->origin.name);
    if (is_true_operator(node))
        write_domain(writer, node);
    write_attrs(writer, node, attrs);
    out_end_map(writer->out);
}

static void write_nodes(const Writer *writer, const Graph *graph)
{
    out_text(writer->out, "nodes");
    out_begin_list(writer->out, OUT_BLOCK);
    for (guint i = 0; i < graph->nodes->len; i++) {
        if (graph_node(graph, i)->op != IR_CONSTANT)
            write_node(writer, graph_node(graph, i));
    }
    out_end_list(writer->out);
}

static void write_inputs(const Writer *writer, const Graph *graph)
{
    if (graph->inputs->len == 0)
        return;
    out_text(writer->out, "inputs");
    out_begin_map(writer->out, OUT_BLOCK);
    for (guint i = 0; i < graph->inputs->len; i++) {
        const Value *input = graph_input(graph, i);
        out_text(writer->out, value_name(writer->names, input));
        out_begin_map(writer->out, OUT_FLOW);
        if (input->kind != VALUE_TENSOR)
            write_entry(writer, "kind", yaml_kind_names[input->kind]);
        if (input->type != OM2_NO_TYPE)
            write_entry(writer, "type", om2_type_name(input->type));
        if (input->shape.rank >= 0) {
            out_text(writer->out, "shape");
            out_shape(writer->out, &input->shape);
        }
        out_end_map(writer->out);
    }
    out_end_map(writer->out);
}

static void write_constants(const Writer *writer, const Graph *graph)
{
    int count = 0;
    for (guint i = 0; i < graph->nodes->len; i++) {
        const Node *node = graph_node(graph, i);
        if (node->op != IR_CONSTANT)
            continue;
        if (count++ == 0) {
            out_text(writer->out, "constants");
            out_begin_map(writer->out, OUT_BLOCK);
        }
        out_text(writer->out, value_name(writer->names, node->out[0]));
        out_tensor(writer->out, node->params.tensor, writer->store);
    }
    if (count > 0)
        out_end_map(writer->out);
}

static void write_outputs(const Writer *writer, const Graph *graph)
{
    out_text(writer->out, "outputs");
    out_begin_list(writer->out, OUT_FLOW);
    for (guint i = 0; i < graph->outputs->len; i++) {
        const char *name = graph->output_names->pdata[i];
        const char *value = value_name(writer->names, graph_output(graph, i));
        if (!name || strcmp(name, value) == 0) {
            out_text(writer->out, value);
            continue;
        }
        out_begin_map(writer->out, OUT_FLOW);
        write_entry(writer, name, value);
        out_end_map(writer->out);
    }
    out_end_list(writer->out);
}

static void write_guard(const Writer *writer, const Guard *guard)
{
    bool has_origin = writer->store && guard->origin.name && guard->origin.op_type;
    if (!has_origin && !guard->is_assumption && strcmp(guard->reason, YAML_DEFAULT_REASON) == 0) {
        out_dim(writer->out, guard->zero);
        return;
    }
    out_begin_map(writer->out, OUT_FLOW);
    out_text(writer->out, "zero");
    out_dim(writer->out, guard->zero);
    write_entry(writer, "reason", guard->reason);
    if (guard->is_assumption)
        write_entry(writer, "assumed", "true");
    if (has_origin) {
        write_entry(writer, "name", guard->origin.name);
        write_entry(writer, "op", guard->origin.op_type);
    }
    out_end_map(writer->out);
}

static void write_guards(const Writer *writer, const Graph *graph)
{
    if (graph->guards->len == 0)
        return;
    out_text(writer->out, "guards");
    out_begin_list(writer->out, OUT_BLOCK);
    for (guint i = 0; i < graph->guards->len; i++)
        write_guard(writer, &g_array_index(graph->guards, Guard, i));
    out_end_list(writer->out);
}

/* Only inputs and measures bring symbols with ranges of their own. */
static void collect_ranges(const Graph *graph, DimSet *symbols)
{
    graph_input_symbols(graph, symbols);
    dim_set_add_all(symbols, graph->late_symbols->dims);
    for (guint i = 0; i < graph->nodes->len; i++) {
        Graph *bodies[MAX_BODIES];
        for (int j = node_bodies(graph_node(graph, i), bodies); j-- > 0;)
            collect_ranges(bodies[j], symbols);
    }
}

static void write_bound(const Writer *writer, int64_t bound)
{
    if (bound == INT64_MIN || bound == INT64_MAX)
        out_text(writer->out, NULL);
    else
        out_int(writer->out, bound);
}

static void write_symbols(const Writer *writer, const Graph *graph)
{
    g_autoptr(DimSet) symbols = dim_set_new();
    collect_ranges(graph, symbols);
    dim_set_add_all(symbols, symbol_source_declared(graph->symbol_source));
    g_autoptr(GHashTable) written = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < dim_set_count(symbols); i++) {
        Dim symbol = dim_set_at(symbols, i);
        const char *name = dim_symbol_name(symbol);
        if (dim_equal(symbol, dim_symbol(name)) || !g_hash_table_add(written, (void *)name))
            continue;
        if (g_hash_table_size(written) == 1) {
            out_text(writer->out, "symbols");
            out_begin_map(writer->out, OUT_BLOCK);
        }
        out_text(writer->out, name);
        out_begin_list(writer->out, OUT_FLOW);
        write_bound(writer, dim_range(symbol).low);
        write_bound(writer, dim_range(symbol).high);
        out_end_list(writer->out);
    }
    if (g_hash_table_size(written) > 0)
        out_end_map(writer->out);
}

static void write_graph(const Writer *writer, const Graph *graph)
{
    value_names_reserve(writer->names, graph);
    if (graph->name && *graph->name)
        write_entry(writer, "name", graph->name);
    write_inputs(writer, graph);
    write_constants(writer, graph);
    write_nodes(writer, graph);
    write_outputs(writer, graph);
    write_guards(writer, graph);
}

/* That of the first operator of the default domain, or 0. */
static int usual_opset(const Graph *graph)
{
    for (guint i = 0; i < graph->nodes->len; i++) {
        const Node *node = graph_node(graph, i);
        if (is_true_operator(node) && !*node->domain)
            return node->opset;
    }
    return 0;
}

static bool is_from_pytorch(const Graph *graph)
{
    for (guint i = 0; i < graph->nodes->len; i++) {
        if (graph_node(graph, i)->is_from_pytorch)
            return true;
    }
    return false;
}

static char *to_text(const Graph *graph, TensorStore *store)
{
    g_autoptr(ValueNames) names = value_names_new();
    Writer writer = { out_new(), names, store, usual_opset(graph) };
    out_begin_map(writer.out, OUT_BLOCK);
    write_int_entry(&writer, "version", YAML_FORM_VERSION);
    if (writer.opset)
        write_int_entry(&writer, "opset", writer.opset);
    if (is_from_pytorch(graph))
        write_entry(&writer, "producer", PYTORCH_PRODUCER);
    write_symbols(&writer, graph);
    write_graph(&writer, graph);
    out_end_map(writer.out);
    return out_finish(writer.out);
}

char *yaml_to_string(const Graph *graph)
{
    return to_text(graph, NULL);
}

bool yaml_write(const Graph *graph, const char *path, GError **error)
{
    sigset_t endings, before;
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    sigaddset(&endings, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &endings, &before);
    g_autofree char *side_path = g_strconcat(path, ".bin", NULL);
    TensorStore *store = tensor_store_new(side_path);
    g_autofree char *text = to_text(graph, store);
    bool ok = tensor_store_finish(store, error) && replace_text_file(path, text, error);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return ok;
}
