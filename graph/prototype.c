#include "graph/prototype.h"

static const struct {
    const char *name;
    Om2OpAttributeKind kind;
    bool is_list;
} attribute_kinds[] = {
    { "int", OM2_OP_INTS, false },       { "ints", OM2_OP_INTS, true },
    { "float", OM2_OP_FLOATS, false },   { "floats", OM2_OP_FLOATS, true },
    { "string", OM2_OP_STRINGS, false }, { "strings", OM2_OP_STRINGS, true },
    { "tensor", OM2_OP_TENSORS, false },
};

#define refuse(error, ...) compile_error(error, COMPILE_ERROR_INVALID, __VA_ARGS__)

static bool parse_types(const char *text, TypeSet *types, GError **error)
{
    g_auto(GStrv) names = g_strsplit_set(text, " ,|", -1);
    for (char **name = names; *name; name++) {
        Om2Type type = om2_type_from_name(*name);
        if (g_str_equal(*name, "any"))
            *types |= ALL_TYPES;
        else if (type_in(type, ALL_TYPES))
            *types |= TYPE_BIT(type);
        else if (**name)
            return refuse(error, "\"%s\" is not a type\n  hint: use any, or some of %s",
                          escaped_name(*name), type_set_text(ALL_TYPES));
    }
    return true;
}

static bool parse_kind(const char *text, Declaration *attribute, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(attribute_kinds); i++) {
        if (!attribute->is_list && g_str_equal(text, attribute_kinds[i].name)) {
            attribute->kind = attribute_kinds[i].kind;
            attribute->is_list = attribute_kinds[i].is_list;
            return true;
        }
    }
    return refuse(
        error,
        "attribute \"%s\" has no valid kind\n"
        "  hint: write NAME:KIND, with int, float, string, ints, floats, strings or tensor",
        escaped_name(attribute->name));
}

static bool parse_word(char *word, GArray *list, bool is_port, GError **error)
{
    char *last = word + strlen(word) - 1;
    Declaration item = { .is_optional = *last == '?', .is_list = *last == '*' };
    if (item.is_optional || item.is_list)
        *last = '\0';
    char *detail = strchr(word, ':');
    if (detail)
        *detail++ = '\0';
    item.name = intern_text(word);
    bool follows_list =
        is_port && list->len > 0 && g_array_index(list, Declaration, list->len - 1).is_list;
    if (!*word || strpbrk(word, "?*") || follows_list || declaration_named(list, word))
        return refuse(error,
                      "\"%s\" is out of place\n"
                      "  hint: give each name once, end the word with ? or *, and put a * last",
                      escaped_name(word));
    if (!(is_port ? parse_types(detail ? detail : "", &item.types, error)
                  : parse_kind(detail ? detail : "", &item, error)))
        return false;
    g_array_append_val(list, item);
    return true;
}

static bool parse_list(const char *text, GArray *list, bool is_port, GError **error)
{
    g_auto(GStrv) words = g_strsplit_set(text ? text : "", " ,\t\n", -1);
    for (char **word = words; *word; word++) {
        if (**word && !parse_word(*word, list, is_port, error))
            return false;
    }
    return true;
}

bool prototype_parse(Prototype *prototype, const Om2Operator *op, GError **error)
{
    *prototype = (Prototype){ g_array_new(FALSE, FALSE, sizeof(Declaration)),
                              g_array_new(FALSE, FALSE, sizeof(Declaration)),
                              g_array_new(FALSE, FALSE, sizeof(Declaration)), 0 };
    return parse_list(op->inputs, prototype->inputs, true, error) &&
           parse_list(op->outputs, prototype->outputs, true, error) &&
           parse_list(op->attributes, prototype->attributes, false, error) &&
           parse_types(op->types && *op->types ? op->types : "any", &prototype->shared_types,
                       error) &&
           (prototype->outputs->len > 0 ||
            refuse(error, "it has no outputs\n  hint: name them, as in .outputs = \"y\""));
}

void prototype_clear(Prototype *prototype)
{
    g_array_unref(prototype->inputs);
    g_array_unref(prototype->outputs);
    g_array_unref(prototype->attributes);
}

const Declaration *declaration_at(const GArray *ports, int position)
{
    if (ports->len == 0 || !ports->data)
        return NULL;
    const Declaration *port =
        &g_array_index(ports, Declaration, MIN((guint)position, ports->len - 1));
    return (guint)position < ports->len || port->is_list ? port : NULL;
}

const Declaration *declaration_named(const GArray *list, const char *name)
{
    for (guint i = 0; i < list->len; i++) {
        if (g_str_equal(g_array_index(list, Declaration, i).name, name))
            return &g_array_index(list, Declaration, i);
    }
    return NULL;
}

/* `values` is NULL for outputs, which are computed even if they have no name. */
static bool check_ports(const char *noun, const GArray *ports, int count, Value *const *values,
                        GError **error)
{
    for (int i = 0; i < MAX(count, (int)ports->len); i++) {
        const Declaration *port = declaration_at(ports, i);
        bool is_present = i < count && (!values || values[i]);
        if (is_present && !port)
            return refuse(error, "has %d %ss, but its operator takes at most %u", count, noun,
                          ports->len);
        if (!is_present && port && !port->is_optional)
            return refuse(error, "%s %d (%s) is missing", noun, i, escaped_name(port->name));
    }
    return true;
}

/* The first input that has the shared type, or -1. */
static int first_shared(const Prototype *prototype, const NodeUsage *usage)
{
    for (int i = 0; i < usage->input_count; i++) {
        if (usage->in[i] && !declaration_at(prototype->inputs, i)->types)
            return i;
    }
    return -1;
}

static bool check_types(const Prototype *prototype, const NodeUsage *usage, GError **error)
{
    int shared = first_shared(prototype, usage);
    for (int i = 0; i < usage->input_count; i++) {
        const Value *value = usage->in[i];
        if (!value)
            continue;
        const Declaration *port = declaration_at(prototype->inputs, i);
        const char *name = escaped_name(port->name);
        TypeSet allowed = port->types ? port->types : prototype->shared_types;
        if (value->kind != VALUE_TENSOR)
            return refuse(error, "input %d (%s) is not a tensor", i, name);
        if (!type_in(value->type, allowed))
            return refuse(error, "input %d (%s) has type %s\n  hint: its operator takes %s", i,
                          name, om2_type_name(value->type), type_set_text(allowed));
        if (!port->types && value->type != usage->in[shared]->type)
            return refuse(error,
                          "input %d (%s) is %s, but input %d is %s\n"
                          "  hint: insert a Cast, so that they agree",
                          i, name, om2_type_name(value->type), shared,
                          om2_type_name(usage->in[shared]->type));
    }
    return true;
}

AttrKind declared_kind(Om2OpAttributeKind kind)
{
    static const AttrKind kinds[] = { [OM2_OP_INTS] = ATTR_INT,
                                      [OM2_OP_FLOATS] = ATTR_FLOAT,
                                      [OM2_OP_STRINGS] = ATTR_STRING,
                                      [OM2_OP_TENSORS] = ATTR_TENSOR };
    return kinds[kind];
}

static bool has_kind(const Attr *attr, const Declaration *declared)
{
    if (attr->is_list != declared->is_list || attr->kind == ATTR_OTHER ||
        (attr->kind == ATTR_TENSOR && !type_in(attr->tensor->type, ALL_TYPES)))
        return false;
    return attr->kind == declared_kind(declared->kind) || attr->count == 0 ||
           (attr->kind == ATTR_INT && declared->kind == OM2_OP_FLOATS);
}

static const char *kind_name(const Declaration *declared)
{
    size_t i = 0;
    while (attribute_kinds[i].kind != declared->kind ||
           attribute_kinds[i].is_list != declared->is_list)
        i++;
    return attribute_kinds[i].name;
}

static bool check_attributes(const GArray *declarations, const GPtrArray *attrs, GError **error)
{
    for (guint i = 0; i < attrs->len; i++) {
        const Attr *attr = attrs->pdata[i];
        const Declaration *declared = declaration_named(declarations, attr->name);
        const char *name = escaped_name(attr->name);
        if (!declared)
            return refuse(error, "its operator has no attribute \"%s\"", name);
        if (attrs_find(attrs, attr->name) != attr)
            return refuse(error, "attribute \"%s\" is given twice", name);
        if (!has_kind(attr, declared))
            return refuse(error, "attribute \"%s\" is not of the kind %s", name,
                          kind_name(declared));
    }
    for (guint i = 0; i < declarations->len; i++) {
        const Declaration *declared = &g_array_index(declarations, Declaration, i);
        if (!declared->is_optional && !attrs_find(attrs, declared->name))
            return refuse(error, "attribute \"%s\" is missing", escaped_name(declared->name));
    }
    return true;
}

bool prototype_check(const Prototype *prototype, const NodeUsage *usage, GError **error)
{
    return check_ports("input", prototype->inputs, usage->input_count, usage->in, error) &&
           check_ports("output", prototype->outputs, usage->output_count, NULL, error) &&
           check_types(prototype, usage, error) &&
           check_attributes(prototype->attributes, usage->attrs, error);
}

TypeSet prototype_output_types(const Prototype *prototype, const NodeUsage *usage, int port)
{
    TypeSet own = declaration_at(prototype->outputs, port)->types;
    int shared = first_shared(prototype, usage);
    return own ? own : shared < 0 ? prototype->shared_types : TYPE_BIT(usage->in[shared]->type);
}
