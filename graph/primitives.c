/* Primitives by name and attributes, and their comparison. */
#include "graph/primitives.h"

#include "graph/custom.h"

/* Larger constants are told apart by address, so that comparing never reads the weights. */
enum { MAX_COMPARED_ELEMENTS = 4096 };

static Primitive primitive_for(const Node *node)
{
    return primitive_of(node->op, node->params.function);
}

const char *primitive_name(const Node *node)
{
    return primitive_for(node).name;
}

/* IR_OPERATOR if there is none. */
static Op find_primitive(const char *name, Function *function)
{
    if (function_from_name(name, function))
        return IR_ELEMENTWISE;
    *function = FN_COPY;
    for (Op op = IR_OPERATOR + 1; op < OP_COUNT; op++) {
        if (strcmp(name, primitive_of(op, *function).name) == 0)
            return op;
    }
    return IR_OPERATOR;
}

bool primitive_exists(const char *name)
{
    Function function = FN_COPY;
    return find_primitive(name, &function) != IR_OPERATOR;
}

GPtrArray *primitive_attrs(const Node *node)
{
    GPtrArray *attrs = attrs_new();
    Primitive primitive = primitive_for(node);
    for (const Field *field = primitive.fields; *field; field++)
        field_to_attr(*field, &node->params, attrs);
    if (node->op == IR_CUSTOM)
        custom_to_attrs(node->params.custom, attrs);
    return attrs;
}

static void refuse_unknown_attr(Builder *b, const Primitive *primitive, const Attr *attr)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (const Field *field = primitive->fields; *field; field++) {
        if (strcmp(attr->name, field_name(*field)) == 0)
            return;
        g_string_append_printf(known, "%s%s", known->len ? ", " : "", field_name(*field));
    }
    g_autofree char *name = g_strescape(attr->name, NULL);
    ir_fail(b, COMPILE_ERROR_INVALID, "%s has no attribute \"%s\"\n  hint: it takes %s",
            primitive->name, name, known->len ? known->str : "none");
}

Node *ir_named_node(Builder *b, const char *name, const GPtrArray *attrs, int input_count,
                    Value *const *in)
{
    Params params;
    memset(&params, 0, sizeof params);
    Op op = find_primitive(name, &params.function);
    if (op == IR_OPERATOR) {
        ir_fail(b, COMPILE_ERROR_INVALID,
                "there is no such primitive\n"
                "  hint: check the spelling; the names of operators start with a capital");
        return NULL;
    }
    if (op == IR_CUSTOM)
        return custom_from_attrs(b, attrs, input_count, in);
    Primitive primitive = primitive_of(op, params.function);
    for (guint i = 0; attrs && i < attrs->len; i++)
        refuse_unknown_attr(b, &primitive, attrs->pdata[i]);
    for (const Field *field = primitive.fields; *field; field++)
        field_from_attr(b, *field, attrs_find(attrs, field_name(*field)), &params);
    return ir_node(b, op, &params, input_count, in);
}

static bool is_compared(const Tensor *tensor)
{
    return tensor->data && tensor_elements(tensor) <= MAX_COMPARED_ELEMENTS;
}

static bool same_constant(const Tensor *a, const Tensor *b)
{
    if (is_compared(a))
        return tensor_equal(a, b);
    size_t size = a->rank * sizeof(int64_t);
    return a->data == b->data && a->type == b->type && a->rank == b->rank &&
           memcmp(a->sizes, b->sizes, size) == 0 && memcmp(a->strides, b->strides, size) == 0;
}

bool primitive_equal(const Node *a, const Node *b)
{
    if (a->op != b->op || a->params.function != b->params.function ||
        a->input_count != b->input_count)
        return false;
    if (a->op == IR_CONSTANT)
        return same_constant(a->params.tensor, b->params.tensor);
    if (a->op == IR_CUSTOM && !custom_equal(a->params.custom, b->params.custom))
        return false;
    Graph *a_bodies[MAX_BODIES] = { NULL }, *b_bodies[MAX_BODIES] = { NULL };
    node_bodies(a, a_bodies);
    node_bodies(b, b_bodies);
    bool equal = a_bodies[0] == b_bodies[0] && a_bodies[1] == b_bodies[1];
    for (int i = 0; equal && i < a->input_count; i++)
        equal = a->in[i] == b->in[i];
    Primitive primitive = primitive_for(a);
    for (const Field *field = primitive.fields; equal && *field; field++) {
        Shape x = field_numbers(*field, &a->params), y = field_numbers(*field, &b->params);
        equal = shape_equal(&x, &y);
    }
    return equal;
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ (hash >> 32);
}

static uint64_t mix_dims(uint64_t hash, const Shape *list)
{
    for (int i = 0; i < list->rank; i++)
        hash = mix(mix(hash, list->dims[i].constant), (uintptr_t)list->dims[i].sum);
    return hash;
}

static uint64_t mix_constant(uint64_t hash, const Tensor *tensor)
{
    g_autoptr(Tensor) dense = is_compared(tensor) ? tensor_dense(tensor, NULL) : NULL;
    if (!dense)
        return mix(hash, (uintptr_t)tensor->data);
    g_autoptr(GBytes) bytes =
        g_bytes_new_static(dense->data, tensor_elements(dense) * om2_type_size(dense->type));
    return mix(hash, g_bytes_hash(bytes));
}

guint primitive_hash(const Node *node)
{
    uint64_t hash = mix(mix(1, node->op), node->params.function);
    if (node->op == IR_CONSTANT)
        return (guint)mix_constant(mix_dims(hash, &node->out[0]->shape), node->params.tensor);
    for (int i = 0; i < node->input_count; i++)
        hash = mix(hash, node->in[i]->id);
    Primitive primitive = primitive_for(node);
    for (const Field *field = primitive.fields; *field; field++) {
        Shape numbers = field_numbers(*field, &node->params);
        hash = mix_dims(hash, &numbers);
    }
    return (guint)hash;
}
