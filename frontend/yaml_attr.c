/* A node's attributes in the YAML form, whose kinds follow from how they are written. */
#include "frontend/yaml_number.h"
#include "frontend/yaml_reader.h"

/* A list has the kind that holds all of its items. */
static bool add_scalars(GPtrArray *attrs, const char *name, const Item *item, GError **error)
{
    int count = (int)list_length(item);
    g_autofree int64_t *ints = g_new0(int64_t, count + 1);
    g_autofree double *floats = g_new0(double, count + 1);
    g_autofree const char **strings = g_new0(const char *, count + 1);
    bool are_numbers = true, are_ints = true;
    for (int i = 0; i < count; i++) {
        const Item *scalar = list_at(item, i);
        if (!item_expect(scalar, ITEM_SCALAR,
                         "a number or text; a tensor is {data: ...} with an optional type", error))
            return false;
        Number number = { 0 };
        are_numbers &= scalar->tag != TAG_TEXT && number_parse(scalar->text, &number);
        if (are_numbers && number.is_overflow)
            return item_error(error, scalar, "%s is too large\n  hint: write .inf for infinity",
                              scalar->text);
        are_ints &= number_to_int(&number, &ints[i]);
        floats[i] = number.real;
        strings[i] = scalar->text;
    }

    bool is_list = item->kind == ITEM_LIST;
    if (!are_numbers && is_list)
        attrs_add_strings(attrs, name, count, strings);
    else if (!are_numbers)
        attrs_add_string(attrs, name, strings[0]);
    else if (are_ints && is_list)
        attrs_add_ints(attrs, name, count, ints);
    else if (are_ints)
        attrs_add_int(attrs, name, ints[0]);
    else if (is_list)
        attrs_add_floats(attrs, name, count, floats);
    else
        attrs_add_float(attrs, name, floats[0]);
    return true;
}

static bool add_graph(const YamlScope *scope, GPtrArray *attrs, const char *name, const Item *item,
                      bool is_primitive)
{
    g_autoptr(Graph) graph = yaml_read_subgraph(scope, item, !is_primitive);
    for (guint i = 0; graph && is_primitive && i < graph->nodes->len; i++) {
        const Node *node = graph_node(graph, i);
        if (node->op == IR_OPERATOR)
            return origin_error(scope->error, &node->origin, COMPILE_ERROR_INVALID,
                                "the body of a primitive holds only primitives of known shapes\n"
                                "  hint: use lower-case ops, and give each input a type and shape");
    }
    if (graph)
        attrs_add_graph(attrs, name, graph);
    return graph != NULL;
}

static bool add_tensor(const YamlScope *scope, GPtrArray *attrs, const char *name, const Item *item)
{
    g_autoptr(Tensor) tensor = item_to_tensor(item, scope->files, scope->error);
    if (tensor)
        attrs_add_tensor(attrs, name, tensor);
    return tensor != NULL;
}

/* ONNX's Cast takes a type's number and the primitive its name. People may write any name. */
static bool is_type_name(const Item *node, const char *name, const Item *item)
{
    Number number;
    return strcmp(name, "to") == 0 && g_ascii_strcasecmp(map_find(node, "op")->text, "cast") == 0 &&
           !map_find(node, "domain") && item->kind == ITEM_SCALAR && item->tag != TAG_TEXT &&
           !number_parse(item->text, &number);
}

static bool add_type(GPtrArray *attrs, const char *name, const Item *item, bool is_primitive,
                     GError **error)
{
    Om2Type type = OM2_NO_TYPE;
    if (!item_to_type(item, &type, error))
        return false;
    if (is_primitive)
        attrs_add_string(attrs, name, om2_type_name(type));
    else
        attrs_add_int(attrs, name, type);
    return true;
}

static bool add_attr(const YamlScope *scope, const Item *node, const Item *key, const Item *item,
                     bool is_primitive, GPtrArray *attrs)
{
    const char *name = key->text;
    if (item->kind == ITEM_NULL)
        return item_error(scope->error, key,
                          "attribute \"%s\" has no value\n"
                          "  hint: put a space after each colon, and brackets around lists",
                          escaped_name(name));
    if (item->tag == TAG_OTHER) {
        attrs_add_other(attrs, name);
        return true;
    }
    if (is_type_name(node, name, item))
        return add_type(attrs, name, item, is_primitive, scope->error);
    if (item->kind != ITEM_MAP)
        return add_scalars(attrs, name, item, scope->error);
    if (map_find(item, "outputs") || map_find(item, "nodes") || map_find(item, "inputs"))
        return add_graph(scope, attrs, name, item, is_primitive);
    return add_tensor(scope, attrs, name, item);
}

bool yaml_read_attrs(const YamlScope *scope, const Item *node, bool is_primitive, GPtrArray *attrs)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    bool ok = true;
    for (guint i = 0; ok && i < map_length(node); i++) {
        const Item *key = map_key(node, i);
        if (yaml_is_node_key(key->text))
            continue;
        g_hash_table_add(seen, key->text);
        ok = add_attr(scope, node, key, map_value(node, i), is_primitive, attrs);
    }

    const Item *more = map_find(node, "attrs");
    ok = ok && (!more || item_expect(more, ITEM_MAP, "a mapping of attributes", scope->error));
    for (guint i = 0; ok && i < map_length(more); i++) {
        const Item *key = map_key(more, i);
        if (g_hash_table_contains(seen, key->text))
            return item_error(scope->error, key,
                              "attribute \"%s\" is given twice\n  hint: remove one of them",
                              escaped_name(key->text));
        ok = add_attr(scope, node, key, map_value(more, i), is_primitive, attrs);
    }
    return ok;
}
