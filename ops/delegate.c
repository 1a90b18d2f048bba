#include "ops/delegate.h"

void as_onnx_into(const Call *op, const char *type, GPtrArray *attrs, int input_count,
                  Value *const *in, int output_count, Value **out)
{
    g_autoptr(GPtrArray) owned = attrs ? attrs : attrs_new();
    Value wanted = { 0 }, **results = op_new(op, Value *, output_count);
    for (int i = 0; i < output_count; i++)
        results[i] = &wanted;
    /* Errors keep the builder's origin, which is the outer node. */
    Node node = { .origin = { "", type, 0, 0 },
                  .input_count = input_count,
                  .output_count = output_count,
                  .in = (Value **)in,
                  .out = results,
                  .domain = "",
                  .opset = NEWEST_OPSET,
                  .attrs = owned };
    if (!op->b->error)
        operator_lower(op->b, &node, in, out, op->inliner);
    for (int i = 0; i < output_count && op->b->error; i++)
        out[i] = ir_scalar(op->b, OM2_F32, 0);
}

Value *as_onnx(const Call *op, const char *type, GPtrArray *attrs, int input_count,
               Value *const *in)
{
    Value *result = NULL;
    as_onnx_into(op, type, attrs, input_count, in, 1, &result);
    return result;
}

GPtrArray *own_attrs_without(const Call *op, const char *prefix)
{
    GPtrArray *borrowed = g_ptr_array_new();
    for (guint i = 0; i < op->node->attrs->len; i++) {
        Attr *attr = op->node->attrs->pdata[i];
        if (!prefix || !g_str_has_prefix(attr->name, prefix))
            g_ptr_array_add(borrowed, attr);
    }
    return borrowed;
}

GPtrArray *with_int(GPtrArray *attrs, const char *name, int64_t value)
{
    attrs = attrs ? attrs : attrs_new();
    attrs_add_int(attrs, name, value);
    return attrs;
}

GPtrArray *with_ints(GPtrArray *attrs, const char *name, int count, const int64_t *values)
{
    attrs = attrs ? attrs : attrs_new();
    attrs_add_ints(attrs, name, count, values);
    return attrs;
}

GPtrArray *with_float(GPtrArray *attrs, const char *name, double value)
{
    attrs = attrs ? attrs : attrs_new();
    attrs_add_float(attrs, name, value);
    return attrs;
}

GPtrArray *with_string(GPtrArray *attrs, const char *name, const char *value)
{
    attrs = attrs ? attrs : attrs_new();
    attrs_add_string(attrs, name, value);
    return attrs;
}
