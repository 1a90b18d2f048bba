/* The nodes of the YAML form, which may come in any order.
 *
 * An operator's results are untyped, so operators are made first and given their operands last. A
 * primitive is made from its operands, so in between each waits for the primitives that it reads.
 */
#include "frontend/spelling.h"
#include "frontend/yaml_reader.h"
#include "graph/primitives.h"

typedef struct YamlNode {
    const Item *item, *in, *out;
    Origin origin;
    bool is_primitive;
    bool is_waiting;
    guint operands_ready;
    Node *node; /* once made */
} YamlNode;

/* NULL or an empty text leaves an input or output out. */
static bool is_omitted(const Item *name)
{
    return name->kind == ITEM_NULL || (name->kind == ITEM_SCALAR && !*name->text);
}

static bool check_keys(const Item *item, GError **error)
{
    static const char *const slips[][2] = {
        { "input", "in" },
        { "inputs", "in" },
        { "output", "out" },
        { "outputs", "out" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(slips); i++) {
        const Item *slip = map_find(item, slips[i][0]);
        if (slip)
            return item_error(error, slip, "a node has no key \"%s\"\n  hint: did you mean \"%s\"?",
                              slips[i][0], slips[i][1]);
    }
    if (map_find(item, "op") && map_find(item, "out"))
        return true;

    const char *missing[] = { map_find(item, "op") ? "out" : "op", NULL };
    for (guint i = 0; i < map_length(item); i++) {
        const Item *key = map_key(item, i);
        const char *hint = spelling_hint(key->text, missing, NULL);
        if (hint && !yaml_is_node_key(key->text))
            return item_error(error, key, "unknown key \"%s\"\n  hint: %s", escaped_name(key->text),
                              hint);
    }
    return item_error(error, item,
                      "the node has no \"%s\"\n  hint: write {out: y, op: Relu, in: [x]}",
                      missing[0]);
}

static bool classify(YamlNode *node, GError **error)
{
    const Item *op = map_find(node->item, "op"), *name = map_find(node->item, "name");
    if (!item_expect(op, ITEM_SCALAR, "the name of an operator or a primitive", error) ||
        (name && !item_expect(name, ITEM_SCALAR, "a name", error)))
        return false;
    for (guint i = 0; !name && i < list_length(node->out); i++)
        name = is_omitted(list_at(node->out, i)) ? NULL : list_at(node->out, i);
    node->origin =
        (Origin){ name ? name->text : NULL, op->text, node->item->line, node->item->column };

    node->is_primitive = !g_ascii_isupper(*op->text) && !map_find(node->item, "domain");
    return !node->is_primitive || primitive_exists(op->text) ||
           item_error(error, op,
                      "there is no primitive \"%s\"\n"
                      "  hint: check the spelling; ONNX's operators start with a capital, as Relu",
                      escaped_name(op->text));
}

static void name_results(const YamlScope *scope, const YamlNode *node)
{
    for (int port = 0; port < node->node->output_count; port++) {
        const Item *name = list_at(node->out, port);
        if (is_omitted(name))
            continue;
        Definition *definition = g_hash_table_lookup(scope->definitions, name->text);
        definition->value = node->node->out[port];
        if (!definition->value)
            definition->value = graph_add_result(scope->graph, node->node, port, NULL);
        definition->value->name = intern_text(name->text);
    }
}

static bool make_operator(const YamlScope *scope, YamlNode *node)
{
    const Item *domain = map_find(node->item, "domain"), *opset = map_find(node->item, "opset");
    if (domain && !item_expect(domain, ITEM_SCALAR, "the name of a domain", scope->error))
        return false;
    Node *made = node->node =
        graph_add_node(scope->graph, IR_OPERATOR, node->origin, (int)list_length(node->in),
                       (int)list_length(node->out));
    made->domain = canonical_domain(domain ? domain->text : "");
    made->opset = *made->domain ? 1 : scope->opset;
    made->is_from_pytorch = scope->is_from_pytorch;
    name_results(scope, node);
    return !opset || yaml_read_opset(opset, made->domain, &made->opset, scope->error);
}

static bool declare(const YamlScope *scope, YamlNode *node, const Item *item)
{
    *node = (YamlNode){ .item = item, .in = map_find(item, "in"), .out = map_find(item, "out") };
    if (!item_expect(item, ITEM_MAP, "a node, such as {out: y, op: Relu, in: [x]}", scope->error) ||
        !check_keys(item, scope->error) || !classify(node, scope->error))
        return false;
    for (guint port = 0; port < list_length(node->out); port++) {
        const Item *name = list_at(node->out, port);
        if (is_omitted(name))
            continue;
        Definition *definition = yaml_define(scope, name);
        if (!definition)
            return false;
        definition->producer = node;
    }
    return node->is_primitive || make_operator(scope, node);
}

static bool read_operands(const YamlScope *scope, const YamlNode *node, Value **in)
{
    for (guint i = 0; i < list_length(node->in); i++) {
        if (is_omitted(list_at(node->in, i)))
            continue;
        const Definition *definition = yaml_look_up(scope, list_at(node->in, i));
        if (!definition)
            return false;
        in[i] = definition->value;
    }
    return true;
}

static bool make_primitive(const YamlScope *scope, YamlNode *node)
{
    int count = (int)list_length(node->in);
    g_autofree Value **in = g_new0(Value *, count + 1);
    if (!read_operands(scope, node, in))
        return false;
    /* Lowering makes it, once it knows the plugins, or the operand's type and shape. */
    if (g_str_equal(node->origin.op_type, "custom"))
        return make_operator(scope, node);
    for (int i = 0; i < count; i++) {
        if (in[i] && (in[i]->type == OM2_NO_TYPE || in[i]->shape.rank < 0))
            return make_operator(scope, node);
    }

    g_autoptr(GPtrArray) attrs = attrs_new();
    if (!yaml_read_attrs(scope, node->item, true, attrs))
        return false;
    Builder b = { scope->graph, node->origin, NULL };
    node->node = ir_named_node(&b, node->origin.op_type, attrs, count, in);
    if (node->node && node->node->output_count != (int)list_length(node->out))
        ir_fail(&b, COMPILE_ERROR_INVALID,
                "it has %d result(s), but \"out\" lists %u\n  hint: give each result one name",
                node->node->output_count, list_length(node->out));
    if (!builder_finish(&b, scope->error) || !node->node)
        return false;
    name_results(scope, node);
    return true;
}

/* The next primitive that `node` reads and that is not made yet, or NULL. */
static YamlNode *awaited(const YamlScope *scope, YamlNode *node)
{
    for (; node->operands_ready < list_length(node->in); node->operands_ready++) {
        const Item *name = list_at(node->in, node->operands_ready);
        const Definition *definition =
            is_omitted(name) ? NULL : g_hash_table_lookup(scope->definitions, name->text);
        if (definition && !definition->value)
            return definition->producer;
    }
    return NULL;
}

/* Keeps its own stack, since a chain of nodes may be longer than the call stack is deep. */
static bool make_with_operands(const YamlScope *scope, YamlNode *root)
{
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    g_ptr_array_add(waiting, root);
    while (waiting->len > 0) {
        YamlNode *node = waiting->pdata[waiting->len - 1];
        node->is_waiting = true;
        YamlNode *producer = awaited(scope, node);
        if (producer && producer->is_waiting)
            return origin_error(scope->error, &node->origin, COMPILE_ERROR_INVALID,
                                "the graph has a cycle: \"%s\" depends on this node's own result\n"
                                "  hint: give each result a new name",
                                escaped_name(list_at(node->in, node->operands_ready)->text));
        if (producer)
            g_ptr_array_add(waiting, producer);
        else if (make_primitive(scope, node))
            g_ptr_array_set_size(waiting, (int)waiting->len - 1);
        else
            return false;
    }
    return true;
}

bool yaml_read_nodes(const YamlScope *scope, const Item *list)
{
    guint count = list_length(list), first = scope->graph->nodes->len;
    g_autofree YamlNode *nodes = g_new0(YamlNode, count + 1);
    bool ok = true;
    for (guint i = 0; ok && i < count; i++)
        ok = declare(scope, &nodes[i], list_at(list, i));
    for (guint i = 0; ok && i < count; i++)
        ok = nodes[i].node || make_with_operands(scope, &nodes[i]);
    for (guint i = 0; ok && i < count; i++) {
        Node *node = nodes[i].node;
        /* Back to the order of the text, which sorting keeps where it can. */
        scope->graph->nodes->pdata[first + i] = node;
        ok = node->op != IR_OPERATOR ||
             (read_operands(scope, &nodes[i], node->in) &&
              yaml_read_attrs(scope, nodes[i].item, nodes[i].is_primitive, node->attrs));
    }
    return ok;
}
