/* The operators of ai.onnx.ml that map each element through a table. */
#include "ops/compose.h"
#include "ops/lookup.h"
#include "ops/text/strings.h"

/* Any attribute that holds elements, as a constant. NULL if it is absent. */
static Value *constant_attribute(const Call *op, const char *name, bool is_list)
{
    Builder *b = op->b;
    if (!op_has(op, name))
        return NULL;
    if (strstr(name, "_string"))
        return op_strings(op, name, is_list);
    if (strstr(name, "_int64")) {
        const Attr *attr = op_attr(op, name, ATTR_INT, is_list);
        return ir_ints(b, attr ? attr->count : 0, attr ? attr->ints : NULL);
    }
    if (strstr(name, "_float")) {
        FloatList list =
            is_list ? op_floats(op, name) : (FloatList){ 1, &(double){ op_float(op, name, 0) } };
        g_autoptr(Tensor) tensor = tensor_new(OM2_F32, 1, &(int64_t){ list.count }, NULL);
        for (int i = 0; i < list.count; i++)
            tensor_set_float(tensor, i, list.items[i]);
        return ir_constant(b, tensor);
    }
    const Attr *attr = op_attr(op, name, ATTR_TENSOR, false);
    if (!attr || attr->tensor->rank > 1 || (is_list && attr->tensor->rank != 1))
        return op_invalid(op, "attribute %s must be a vector", name);
    return attr->tensor->type == OM2_STRING ? strings_constant(b, attr->tensor)
                                            : ir_constant(b, attr->tensor);
}

static Value *one_list(const Call *op, const char *role)
{
    static const char *const kinds[] = { "floats", "int64s", "strings", "tensor" };
    Value *found = NULL;
    int count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        Value *list =
            constant_attribute(op, op_keep(op, g_strjoin("_", role, kinds[i], NULL)), true);
        found = list ? list : found;
        count += list != NULL;
    }
    return count == 1 ? found : op_invalid(op, "has %d lists of %s, but needs one", count, role);
}

static Value *default_of(const Call *op, Om2Type type)
{
    const char *name = op_has(op, "default_tensor") ? "default_tensor"
                       : type == OM2_STRING         ? "default_string"
                       : type_in(type, FLOATS)      ? "default_float"
                                                    : "default_int64";
    Value *given = constant_attribute(op, name, false);
    if (given && holds_strings(given) != (type == OM2_STRING))
        return op_invalid(op, "%s is %s, but the values are %s", name, om2_type_name(given->type),
                          om2_type_name(type));
    if (type != OM2_STRING)
        return given ? ir_cast(op->b, given, type)
                     : ir_scalar(op->b, type, type_in(type, FLOATS) ? -0.0 : -1);
    return given ? given : one_string(op->b, "_Unused");
}

static Value *translate(const Call *op, Value *keys, Value *values)
{
    Builder *b = op->b;
    if (keys->type != op->in[0]->type)
        return op_mismatch(op, "the keys are %s, but the input is %s", om2_type_name(keys->type),
                           om2_type_name(op->in[0]->type));
    if (!dim_equal(size_of(keys, 0), size_of(values, 0)))
        return op_invalid(op, "there must be as many values as keys");
    Value *table = any_append(b, values, default_of(op, values->type));
    return any_gather(b, table, find_keys(b, keys, op->in[0]));
}

static Value *translate_either_way(const Call *op, Value *strings, Value *numbers)
{
    return holds_strings(op->in[0]) ? translate(op, strings, numbers)
                                    : translate(op, numbers, strings);
}

static Value *lower_label_encoder(Builder *b, const Call *op)
{
    if (op->opset >= 2) {
        Value *keys = one_list(op, "keys");
        return translate(op, keys, one_list(op, "values"));
    }
    Value *classes = op_strings(op, "classes_strings", true);
    return translate_either_way(op, classes, ir_iota(b, size_of(classes, 0)));
}

static Value *lower_category_mapper(Builder *b, const Call *op)
{
    (void)b;
    Value *strings = op_strings(op, "cats_strings", true);
    return translate_either_way(op, strings, constant_attribute(op, "cats_int64s", true));
}

const OpDef label_ops[] = {
    { "CategoryMapper", 1, STRINGS | TYPE_BIT(OM2_I64), "X", lower_category_mapper,
      .attrs = "cats_int64s cats_strings default_int64? default_string?" },
    { "LabelEncoder", 1, STRINGS | FULL_FLOATS | SIGNED, "X", lower_label_encoder,
      .attrs = "classes_strings@..1 default_float?@2.. default_int64? default_string? "
               "default_tensor?@4.. keys_floats?@2.. keys_int64s?@2.. keys_strings?@2.. "
               "keys_tensor?@4.. values_floats?@2.. values_int64s?@2.. values_strings?@2.. "
               "values_tensor?@4.." },
    { 0 },
};
