/* The attributes and subgraphs of an AIR node, in the kinds that the IR has.
 *
 * A bool becomes an integer, an element type our name for it, bytes a u8 tensor, and a list of
 * lists a tensor of rank 2.
 */
#include "frontend/air_reader.h"

static const char *type_name(int64_t number)
{
    return om2_type_name(air_type_of_attr(number));
}

/* Built-in operators that hold an element type in a plain integer. */
static bool is_type_number(const Node *node, const char *name)
{
    static const char *const with_dtype[] = { "ArgMaxD", "ArgMaxV2", "Shape", NULL };
    const char *type = node->origin.op_type;
    return node_is_air(node) && (g_str_equal(type, "Cast") ? g_str_equal(name, "dst_type")
                                                           : g_str_equal(name, "dtype") &&
                                                                 g_strv_contains(with_dtype, type));
}

/* Writers do not always set val_type, so the items say what kind of list it is. */
static void add_list(GPtrArray *attrs, const char *name, const Air__List *list)
{
    size_t count = list->n_s + list->n_i + list->n_f + list->n_b + list->n_dt;
    g_autofree const char **texts = g_new(const char *, list->n_s + list->n_dt + 1);
    g_autofree double *floats = g_new(double, list->n_f + 1);
    g_autofree int64_t *flags = g_new(int64_t, list->n_b + 1);
    for (size_t i = 0; i < list->n_s; i++)
        texts[i] = air_text(list->s[i]);
    for (size_t i = 0; i < list->n_dt; i++)
        texts[i] = type_name(list->dt[i]);
    for (size_t i = 0; i < list->n_f; i++)
        floats[i] = list->f[i];
    for (size_t i = 0; i < list->n_b; i++)
        flags[i] = list->b[i] != 0;

    bool is_plain = list->n_bt + list->n_td + list->n_t + list->n_g + list->n_na == 0;
    if (is_plain && (count == list->n_i || count == list->n_b))
        attrs_add_ints(attrs, name, (int)count, list->n_i ? list->i : flags);
    else if (is_plain && count == list->n_f)
        attrs_add_floats(attrs, name, (int)count, floats);
    else if (is_plain && (count == list->n_s || count == list->n_dt))
        attrs_add_strings(attrs, name, (int)count, texts);
    else
        attrs_add_other(attrs, name);
}

static void add_array(GPtrArray *attrs, const char *name, Om2Type type, int rank,
                      const int64_t *sizes, const void *data, size_t size)
{
    g_autoptr(GBytes) storage = g_bytes_new(data, size);
    g_autoptr(Tensor) tensor = tensor_from_bytes(type, rank, sizes, storage);
    attrs_add_tensor(attrs, name, tensor);
}

static void add_rows(GPtrArray *attrs, const char *name, const Air__Attr *attr)
{
    bool has_ints = attr->kind_case == AIR__ATTR__KIND_INT_ROWS;
    Om2Type type = has_ints ? OM2_I64 : OM2_F32;
    int64_t sizes[2] = { (int64_t)(has_ints ? attr->int_rows->n_row : attr->float_rows->n_row), 0 };
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    for (int64_t i = 0; i < sizes[0]; i++) {
        size_t length =
            has_ints ? attr->int_rows->row[i]->n_value : attr->float_rows->row[i]->n_value;
        const void *row = has_ints ? (void *)attr->int_rows->row[i]->value
                                   : (void *)attr->float_rows->row[i]->value;
        if ((i > 0 && (int64_t)length != sizes[1]) ||
            length * om2_type_size(type) > INT_MAX - bytes->len) {
            attrs_add_other(attrs, name);
            return;
        }
        sizes[1] = (int64_t)length;
        g_byte_array_append(bytes, row, length * om2_type_size(type));
    }
    add_array(attrs, name, type, 2, sizes, bytes->data, bytes->len);
}

static bool add_tensor(AirReader *reader, Node *node, const char *name, const Air__Tensor *proto)
{
    g_autoptr(Tensor) tensor = air_read_tensor(reader->model, proto, reader->error);
    if (tensor)
        attrs_add_tensor(node->attrs, name, tensor);
    else
        g_prefix_error(reader->error, "attribute %s: ", escaped_name(name));
    return tensor != NULL;
}

static bool add_graph(AirReader *reader, const AirScope *scope, Node *node, const char *name,
                      const Air__Graph *proto, const AirParent *parent)
{
    g_autoptr(Graph) graph = air_read_graph(reader, scope, proto, parent);
    if (graph)
        attrs_add_graph(node->attrs, name, graph);
    return graph != NULL;
}

static bool add_attr(AirReader *reader, const AirScope *scope, Node *node, const char *name,
                     const Air__Attr *attr)
{
    GPtrArray *attrs = node->attrs;
    switch (attr->kind_case) {
    case AIR__ATTR__KIND_I:
        if (is_type_number(node, name))
            attrs_add_string(attrs, name, type_name(attr->i));
        else
            attrs_add_int(attrs, name, attr->i);
        return true;
    case AIR__ATTR__KIND_B:
        attrs_add_int(attrs, name, attr->b != 0);
        return true;
    case AIR__ATTR__KIND_F:
        attrs_add_float(attrs, name, attr->f);
        return true;
    case AIR__ATTR__KIND_S:
        attrs_add_string(attrs, name, air_text(attr->s));
        return true;
    case AIR__ATTR__KIND_DT:
        attrs_add_string(attrs, name, type_name(attr->dt));
        return true;
    case AIR__ATTR__KIND_BT:
        add_array(attrs, name, OM2_U8, 1, &(int64_t){ (int64_t)attr->bt.len }, attr->bt.data,
                  attr->bt.len);
        return true;
    case AIR__ATTR__KIND_LIST:
        add_list(attrs, name, attr->list);
        return true;
    case AIR__ATTR__KIND_INT_ROWS:
    case AIR__ATTR__KIND_FLOAT_ROWS:
        add_rows(attrs, name, attr);
        return true;
    case AIR__ATTR__KIND_T:
        return add_tensor(reader, node, name, attr->t);
    case AIR__ATTR__KIND_G:
        return add_graph(reader, scope, node, name, attr->g, NULL);
    default:
        attrs_add_other(attrs, name);
        return true;
    }
}

typedef struct Holder {
    const char *type, *roles[2];
    bool is_conditional;
} Holder;

static const Holder *find_holder(const Node *node)
{
    static const Holder holders[] = {
        { "If", { "then_branch", "else_branch" }, true },
        { "StatelessIf", { "then_branch", "else_branch" }, true },
        { "While", { "cond", "body" }, false },
        { "StatelessWhile", { "cond", "body" }, false },
        { "PartitionedCall", { "f" }, false },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(holders); i++) {
        if (g_str_equal(holders[i].type, node->origin.op_type))
            return &holders[i];
    }
    return NULL;
}

static bool add_subgraph(AirReader *reader, const AirScope *scope, Node *node, size_t position,
                         const char *name)
{
    const Air__Graph *proto = g_hash_table_lookup(reader->subgraphs, name);
    if (!g_hash_table_remove(reader->subgraphs, name))
        return compile_error(reader->error, COMPILE_ERROR_INVALID,
                             "there is no subgraph \"%s\", or another node has it\n"
                             "  hint: give each node subgraphs of its own",
                             escaped_name(name));
    const Holder *holder = find_holder(node);
    bool has_role = holder && position < G_N_ELEMENTS(holder->roles) && holder->roles[position];
    g_autofree char *numbered = g_strdup_printf("subgraph%zu", position);
    bool is_conditional = holder && holder->is_conditional;
    AirParent parent = { node, is_conditional, is_conditional };
    return add_graph(reader, scope, node, has_role ? holder->roles[position] : numbered, proto,
                     holder ? &parent : NULL);
}

/* A slot's name is in its descriptor, or in a pair of lists on the node. */
static void note_names(const AirNode *node, bool of_inputs)
{
    const Air__Op *op = node->proto;
    int count = of_inputs ? node->node->input_count : node->node->output_count;
    g_autofree const char **names = g_new(const char *, count + 1);
    for (int slot = 0; slot < count; slot++) {
        const Air__Desc *desc = of_inputs ? air_input_desc(op, slot) : air_output_desc(op, slot);
        names[slot] = desc ? desc->name : "";
    }
    const Air__List *keys =
        air_find_list(AIR_ATTRS(op), of_inputs ? "_input_name_key" : "_output_name_key");
    const Air__List *slots =
        air_find_list(AIR_ATTRS(op), of_inputs ? "_input_name_value" : "_output_name_value");
    for (size_t i = 0; i < MIN(keys->n_s, slots->n_i); i++) {
        if (slots->i[i] >= 0 && slots->i[i] < count)
            names[slots->i[i]] = air_text(keys->s[i]);
    }
    bool has_any = false;
    for (int slot = 0; slot < count; slot++)
        has_any |= *names[slot] != '\0';
    if (has_any)
        attrs_add_strings(node->node->attrs, of_inputs ? AIR_INPUT_NAMES : AIR_OUTPUT_NAMES, count,
                          names);
}

/* These say how the file was made or is wired, and not what the node computes. */
static bool is_bookkeeping(const Node *node, const char *name)
{
    return (node_is_air(node) && name[0] == '_') || g_str_equal(name, "retval_index") ||
           g_str_equal(name, AIR_FROM_PYTORCH);
}

bool air_read_attrs(AirReader *reader, const AirScope *scope, const AirNode *node)
{
    const Air__Op *op = node->proto;
    g_autoptr(GHashTable) last = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < op->n_attr; i++)
        g_hash_table_insert(last, op->attr[i]->key, op->attr[i]);
    for (size_t i = 0; i < op->n_attr; i++) {
        const Air__Entry *entry = op->attr[i];
        if (entry->value && g_hash_table_lookup(last, entry->key) == entry &&
            !is_bookkeeping(node->node, entry->key) &&
            !add_attr(reader, scope, node->node, entry->key, entry->value))
            return false;
    }
    for (size_t i = 0; i < op->n_subgraph_name; i++) {
        if (*op->subgraph_name[i] &&
            !add_subgraph(reader, scope, node->node, i, op->subgraph_name[i]))
            return false;
    }
    if (node_is_air(node->node)) {
        note_names(node, true);
        note_names(node, false);
    }
    return true;
}
