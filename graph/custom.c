#include "graph/custom.h"

Kernels custom_kernels(const CustomOps *ops, const char *domain, const char *type,
                       const NodeUsage *usage, GError **misfit)
{
    Kernels kernels = { 0 };
    for (int backend = OM2_OP_HOST; backend <= OM2_OP_DEVICE; backend++) {
        const CustomOp *op = custom_ops_find(ops, domain, type, backend);
        if (op && prototype_check(&op->prototype, usage, misfit && !*misfit ? misfit : NULL))
            kernels.of[backend] = op;
    }
    return kernels;
}

/* Text cannot tell 2 from 2.0, or the kind of an empty list. */
static void add_as_declared(GPtrArray *attrs, const Attr *attr, Om2OpAttributeKind kind)
{
    g_autofree double *floats = g_new(double, attr->count + 1);
    Attr converted = *attr;
    if (kind == OM2_OP_FLOATS && attr->kind == ATTR_INT) {
        for (int i = 0; i < attr->count; i++)
            floats[i] = (double)attr->ints[i];
        converted.floats = floats;
    }
    converted.kind = declared_kind(kind);
    attrs_add_copy(attrs, attr->name, &converted);
}

CustomCall *custom_call_new(const Kernels *kernels, const CustomOp *op, const NodeUsage *usage)
{
    const CustomOp *host = kernels->of[OM2_OP_HOST];
    const CustomOp *other = kernels->of[op == host ? OM2_OP_DEVICE : OM2_OP_HOST];
    const CustomOp *inferrer = op->def->infer || !other ? op : other;
    CustomCall *call = g_atomic_rc_box_new(CustomCall);
    *call = (CustomCall){ .op = op,
                          .inferrer = inferrer->def->infer ? inferrer : NULL,
                          .host = host && host->def->execute ? host : NULL,
                          .attrs = attrs_new(),
                          .is_given = g_array_new(FALSE, FALSE, sizeof(bool)),
                          .results = g_array_new(FALSE, FALSE, sizeof(CustomResult)) };
    for (guint i = 0; i < usage->attrs->len; i++) {
        const Attr *attr = usage->attrs->pdata[i];
        add_as_declared(call->attrs, attr,
                        declaration_named(op->prototype.attributes, attr->name)->kind);
    }
    for (int i = 0; i < usage->input_count; i++)
        g_array_append_vals(call->is_given, &(bool){ usage->in[i] != NULL }, 1);
    return call;
}

CustomCall *custom_call_ref(CustomCall *call)
{
    return g_atomic_rc_box_acquire(call);
}

static void custom_call_clear(void *pointer)
{
    CustomCall *call = pointer;
    g_ptr_array_unref(call->attrs);
    g_array_unref(call->is_given);
    g_array_unref(call->results);
}

void custom_call_unref(CustomCall *call)
{
    g_atomic_rc_box_release_full(call, custom_call_clear);
}

Node *ir_custom(Builder *b, CustomCall *call, Value *const *in)
{
    g_autofree Value **operands = g_new(Value *, call->is_given->len + 1);
    int count = 0;
    for (guint i = 0; i < call->is_given->len; i++) {
        if (in[i])
            operands[count++] = in[i];
    }
    return ir_node(b, IR_CUSTOM, &(Params){ .custom = call }, count, operands);
}

Value *custom_input(const Node *node, int position)
{
    const bool *is_given = (const bool *)node->params.custom->is_given->data;
    int operand = 0;
    for (int i = 0; i < position; i++)
        operand += is_given[i];
    return is_given[position] ? node->in[operand] : NULL;
}

bool custom_is_pure(const CustomCall *call)
{
    return !((call->op->def->flags | (call->host ? call->host->def->flags : 0)) & OM2_OP_IMPURE);
}

bool custom_is_foldable(const CustomCall *call)
{
    return call->host && custom_is_pure(call) && !call->queried_outputs;
}

bool custom_is_on_device(const CustomCall *call)
{
    return call->op->def->backend == OM2_OP_DEVICE && !call->queried_outputs;
}

static bool same_attr(const Attr *a, const Attr *b)
{
    if (!b || a->count != b->count)
        return false;
    if (a->kind == ATTR_TENSOR)
        return tensor_equal(a->tensor, b->tensor);
    bool same = true;
    for (int i = 0; same && i < a->count; i++) {
        /* Floats are compared by their bits. */
        same = a->kind == ATTR_STRING ? g_str_equal(a->strings[i], b->strings[i])
                                      : memcmp(&a->ints[i], &b->ints[i], sizeof(int64_t)) == 0;
    }
    return same;
}

bool custom_equal(const CustomCall *a, const CustomCall *b)
{
    bool same = a->op == b->op && a->host == b->host && custom_is_pure(a) &&
                a->queried_outputs == b->queried_outputs && a->attrs->len == b->attrs->len &&
                a->is_given->len == b->is_given->len && a->results->len == b->results->len;
    for (guint i = 0; same && i < a->is_given->len; i++)
        same = g_array_index(a->is_given, bool, i) == g_array_index(b->is_given, bool, i);
    for (guint i = 0; same && i < a->results->len; i++)
        same = shape_equal(&g_array_index(a->results, CustomResult, i).shape,
                           &g_array_index(b->results, CustomResult, i).shape);
    for (guint i = 0; same && i < a->attrs->len; i++) {
        const Attr *attr = a->attrs->pdata[i];
        same = same_attr(attr, attrs_find(b->attrs, attr->name));
    }
    return same;
}

bool infer_custom(Inference *it)
{
    const CustomResult *result =
        &g_array_index(it->params->custom->results, CustomResult, it->port);
    it->type = result->type;
    it->shape = result->shape;
    return true;
}
