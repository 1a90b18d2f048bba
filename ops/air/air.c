/* What the lowerings of AIR's operators share. */
#include "ops/air/air.h"

bool air_attr_is_inert(const Node *node, const Attr *attr)
{
    /* What exporters copy from the framework's own node: types that the inputs show anyway, and
     * notes for other devices. */
    static const char *const inert[] = {
        "T",           "Tidx",         "Tindices",       "Tparams",
        "Taxis",       "Tperm",        "Tshape",         "Tpaddings",
        "Tmultiples",  "Tdim",         "Tlen",           "Index",
        "input_names", "output_names", "is_input_const", "use_cudnn_on_gpu",
        NULL,
    };
    return attr_is_air_note(node, attr) ||
           (node_is_air(node) && g_strv_contains(inert, attr->name));
}

/* The position that a slot's name asks for, among `count`; -1 if the row does not know the name. */
static int named_position(const Signature *row, const char *name, int count)
{
    for (int i = 0; i < row->count; i++) {
        const Parameter *parameter = &row->items[i];
        guint64 number = 0;
        if (!g_str_has_prefix(name, parameter->name))
            continue;
        const char *rest = name + strlen(parameter->name);
        if (!*rest && !parameter->variadic)
            return i;
        if (parameter->variadic &&
            g_ascii_string_to_unsigned(rest, 10, 0, count - 1, &number, NULL))
            return i + (int)number;
    }
    /* ConcatV2 has it after the list, which a row cannot say. */
    return g_str_equal(name, "concat_dim") ? count - 1 : -1;
}

typedef struct Order {
    int *positions; /* in the row, for each slot */
    int length;
    bool differs;
} Order;

static void order_clear(Order *order)
{
    g_free(order->positions);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Order, order_clear)

static Order order_slots(Builder *b, const Attr *names, const char *row_text, int count)
{
    Signature row = signature_parse(row_text);
    Order order = { g_new(int, count + 1), count, false };
    g_autofree bool *taken = g_new0(bool, count + MAX_PARAMETERS);
    bool is_named = names && names->kind == ATTR_STRING && names->count == count;
    for (int slot = 0; slot < count; slot++) {
        int position = is_named ? named_position(&row, names->strings[slot], count) : -1;
        position = order.positions[slot] = position < 0 ? slot : position;
        if (taken[position])
            ir_fail(b, COMPILE_ERROR_INVALID,
                    "the names of its slots put two in position %d\n"
                    "  hint: name them all as the operator does, or none",
                    position);
        taken[position] = true;
        order.length = MAX(order.length, position + 1);
        order.differs |= position != slot;
    }
    return order;
}

static Value **scatter(const Order *order, int count, Value *const *values)
{
    Value **ordered = g_new0(Value *, order->length + 1);
    for (int slot = 0; slot < count; slot++)
        ordered[order->positions[slot]] = values[slot];
    return ordered;
}

/* The node's attributes, borrowed, for slots that are in order. `formats` holds the new list. */
static GPtrArray *ordered_attrs(const Node *node, const Order *inputs, GPtrArray *formats)
{
    GPtrArray *attrs = g_ptr_array_new();
    for (guint i = 0; i < node->attrs->len; i++) {
        if (!attr_is_air_note(node, node->attrs->pdata[i]))
            g_ptr_array_add(attrs, node->attrs->pdata[i]);
    }
    const Attr *before = attrs_find(node->attrs, AIR_FORMATS);
    if (!before || before->kind != ATTR_STRING || before->count != node->input_count)
        return attrs;
    g_autofree const char **after = g_new(const char *, inputs->length);
    for (int position = 0; position < inputs->length; position++)
        after[position] = "";
    for (int slot = 0; slot < node->input_count; slot++)
        after[inputs->positions[slot]] = before->strings[slot];
    attrs_add_strings(formats, AIR_FORMATS, inputs->length, after);
    g_ptr_array_add(attrs, formats->pdata[0]);
    return attrs;
}

bool air_lower_by_names(Builder *b, const Node *node, Value *const *in, Value **out,
                        Inliner *inliner)
{
    const OpDef *def = operator_find(node->domain, node->origin.op_type);
    /* Subgraphs are tied to slots by number. */
    for (const OpDef *holder = air_control_ops; holder->name; holder++) {
        if (holder == def)
            return false;
    }
    g_auto(Order) inputs =
        order_slots(b, attrs_find(node->attrs, AIR_INPUT_NAMES), def->inputs, node->input_count);
    g_auto(Order) outputs =
        order_slots(b, attrs_find(node->attrs, AIR_OUTPUT_NAMES), def->outputs, node->output_count);
    if (b->error || (!inputs.differs && !outputs.differs))
        return b->error != NULL;

    g_autoptr(GPtrArray) formats = attrs_new();
    g_autoptr(GPtrArray) attrs = ordered_attrs(node, &inputs, formats);
    g_autofree Value **sources = scatter(&inputs, node->input_count, node->in);
    g_autofree Value **results = scatter(&outputs, node->output_count, node->out);
    g_autofree Value **ordered_in = scatter(&inputs, node->input_count, in);
    g_autofree Value **ordered_out = g_new0(Value *, outputs.length + 1);
    Node ordered = *node;
    ordered.attrs = attrs;
    ordered.in = sources;
    ordered.input_count = inputs.length;
    ordered.out = results;
    ordered.output_count = outputs.length;
    operator_lower(b, &ordered, ordered_in, ordered_out, inliner);
    for (int slot = 0; slot < node->output_count; slot++)
        out[slot] = ordered_out[outputs.positions[slot]];
    return true;
}

Value *air_vector(const Call *op, const char *name)
{
    Builder *b = op->b;
    int position = signature_find(&op->inputs, name);
    Value *value = position >= 0 ? op->in[position] : NULL;
    const Attr *attr = attrs_find(op->node->attrs, name);
    if (attr && attr->kind == ATTR_TENSOR && type_in(attr->tensor->type, INTEGERS))
        value = ir_constant(b, attr->tensor);
    if (value)
        return ir_reshape(b, ir_cast(b, value, OM2_I64), SHAPE(shape_elements(&value->shape)));
    attr = attr ? op_attr(op, name, ATTR_INT, attr->is_list) : NULL;
    return ir_ints(b, attr ? attr->count : 0, attr ? attr->ints : NULL);
}

int air_axis(const Call *op, const char *name, int rank)
{
    return op_wrap_axis(op, op_static(op, op_dim(op, name, 0)), rank);
}

void air_refuse_offsets(const Call *op)
{
    if (op_has(op, "offset_w") || op_int(op, "offset_x", 0) != 0)
        op_unsupported(op, "has a zero point (offset_w or offset_x), which is not supported\n"
                           "  hint: export the model before it is quantised, or to ONNX");
}
