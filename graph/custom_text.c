/* A custom node as a dump spells it:
 *
 *     {op: custom, operator: Scale, of: com.example, backend: host, given: [1, 0], queries: 0,
 *      types: [f32], ranks: [2], sizes: [n, 3], with.alpha: 0.5}
 */
#include "graph/custom.h"
#include "graph/symbol_source.h"

#define OWN_PREFIX "with."

static void add_results(const CustomCall *call, GPtrArray *attrs)
{
    guint count = call->results->len;
    g_autofree const char **types = g_new(const char *, count);
    g_autofree int64_t *ranks = g_new(int64_t, count);
    g_autoptr(GPtrArray) sizes = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < count; i++) {
        const CustomResult *result = &g_array_index(call->results, CustomResult, i);
        types[i] = om2_type_name(result->type);
        ranks[i] = result->shape.rank;
        for (int axis = 0; axis < result->shape.rank; axis++)
            g_ptr_array_add(sizes, dim_to_string(result->shape.dims[axis]));
    }
    attrs_add_strings(attrs, "types", (int)count, types);
    attrs_add_ints(attrs, "ranks", (int)count, ranks);
    attrs_add_strings(attrs, "sizes", (int)sizes->len, (const char *const *)sizes->pdata);
}

void custom_to_attrs(const CustomCall *call, GPtrArray *attrs)
{
    attrs_add_string(attrs, "operator", call->op->def->type);
    attrs_add_string(attrs, "of", call->op->def->domain);
    attrs_add_string(attrs, "backend", backend_name(call->op->def->backend));
    g_autofree int64_t *given = g_new(int64_t, call->is_given->len + 1);
    for (guint i = 0; i < call->is_given->len; i++)
        given[i] = g_array_index(call->is_given, bool, i);
    attrs_add_ints(attrs, "given", (int)call->is_given->len, given);
    attrs_add_int(attrs, "queries", call->queried_outputs);
    add_results(call, attrs);
    for (guint i = 0; i < call->attrs->len; i++) {
        const Attr *attr = call->attrs->pdata[i];
        g_autofree char *name = g_strconcat(OWN_PREFIX, attr->name, NULL);
        attrs_add_copy(attrs, name, attr);
    }
}

/* After a failure, an empty list. */
static const Attr *field(Builder *b, const GPtrArray *attrs, const char *name, AttrKind kind,
                         bool is_list)
{
    static const Attr empty;
    const Attr *attr = attrs_find(attrs, name);
    if (attr && attr->is_list == is_list && (attr->kind == kind || attr->count == 0))
        return attr;
    ir_fail(b, COMPILE_ERROR_INVALID,
            "attribute \"%s\" is missing or not valid\n"
            "  hint: only dumps use this primitive; name the operator itself",
            name);
    return &empty;
}

static bool read_results(Builder *b, const GPtrArray *attrs, GArray *results)
{
    const Attr *types = field(b, attrs, "types", ATTR_STRING, true);
    const Attr *ranks = field(b, attrs, "ranks", ATTR_INT, true);
    const Attr *sizes = field(b, attrs, "sizes", ATTR_STRING, true);
    bool valid = types->count > 0 && types->count == ranks->count;
    for (int i = 0, next = 0; valid && i < types->count; i++) {
        CustomResult result = { om2_type_from_name(types->strings[i]),
                                { .rank = (int)ranks->ints[i] } };
        valid = type_in(result.type, ALL_TYPES) && ranks->ints[i] >= 0 &&
                ranks->ints[i] <= MIN(MAX_RANK, sizes->count - next);
        for (int axis = 0; valid && axis < result.shape.rank; axis++)
            valid = symbol_source_parse(b->graph->symbol_source, sizes->strings[next++],
                                        &result.shape.dims[axis], NULL);
        g_array_append_val(results, result);
    }
    return valid;
}

static GPtrArray *own_attrs(const GPtrArray *attrs)
{
    GPtrArray *own = attrs_new();
    for (guint i = 0; i < attrs->len; i++) {
        const Attr *attr = attrs->pdata[i];
        if (g_str_has_prefix(attr->name, OWN_PREFIX))
            attrs_add_copy(own, attr->name + strlen(OWN_PREFIX), attr);
    }
    return own;
}

Node *custom_from_attrs(Builder *b, const GPtrArray *attrs, int input_count, Value *const *in)
{
    const Attr *type = field(b, attrs, "operator", ATTR_STRING, false);
    const Attr *domain = field(b, attrs, "of", ATTR_STRING, false);
    const Attr *backend = field(b, attrs, "backend", ATTR_STRING, false);
    const Attr *given = field(b, attrs, "given", ATTR_INT, true);
    const Attr *queries = field(b, attrs, "queries", ATTR_INT, false);
    g_autoptr(GArray) results = g_array_new(FALSE, FALSE, sizeof(CustomResult));
    bool valid = read_results(b, attrs, results);
    if (b->error)
        return NULL;

    g_autofree Value **inputs = g_new0(Value *, given->count + 1);
    int used = 0;
    for (int i = 0; i < given->count; i++)
        inputs[i] = given->ints[i] && used++ < input_count ? in[used - 1] : NULL;
    g_autoptr(GPtrArray) own = own_attrs(attrs);
    int queried = (int)CLAMP(queries->ints[0], 0, G_MAXINT16);
    NodeUsage usage = { given->count, queried ? queried : (int)results->len, inputs, own };
    Kernels kernels =
        custom_kernels(b->graph->custom_ops, domain->strings[0], type->strings[0], &usage, NULL);
    const CustomOp *op = kernels.of[g_str_equal(backend->strings[0], "device")];
    if (!valid || used != input_count || !op ||
        !(queried ? op->def->infer != NULL : operator_can_run(op->def))) {
        ir_fail(b, COMPILE_ERROR_UNSUPPORTED,
                "no plugin has a %s that fits it\n  hint: pass the dump's own --custom_op",
                escaped_name(type->strings[0]));
        return NULL;
    }
    g_autoptr(CustomCall) call = custom_call_new(&kernels, op, &usage);
    call->queried_outputs = queried;
    g_array_append_vals(call->results, results->data, results->len);
    return ir_custom(b, call, inputs);
}
