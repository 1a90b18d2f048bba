/* Operators that make a tensor from attributes, shapes or a few numbers. */
#include "ops/compose.h"
#include "ops/operands.h"
#include "ops/text/strings.h"

static Value *tensor_attribute(const Call *op, const char *name)
{
    const Attr *attr = op_attr(op, name, ATTR_TENSOR, false);
    if (attr && !type_in(attr->tensor->type, ALL_TYPES))
        return op_unsupported(op, "attribute %s has type %s, which is not supported", name,
                              om2_type_name(attr->tensor->type));
    return attr ? ir_constant(op->b, attr->tensor) : ir_scalar(op->b, OM2_F32, 0);
}

static Value *lower_constant(Builder *b, const Call *op)
{
    const GPtrArray *attrs = op->node->attrs;
    if (attrs->len != 1)
        return op_invalid(op, "has %u attributes, but needs exactly one: its value", attrs->len);
    const Attr *attr = attrs->pdata[0];
    const char *name = attr->name;
    if (g_str_has_prefix(name, "value_string"))
        return op_strings(op, name, g_str_equal(name, "value_strings"));
    if (attr->kind == ATTR_TENSOR && attr->tensor->type == OM2_STRING)
        return strings_constant(b, attr->tensor);
    if (g_str_equal(name, "value_float"))
        return ir_scalar(b, OM2_F32, op_float(op, name, 0));
    if (g_str_equal(name, "value_floats"))
        return numbers_constant(b, op_floats(op, name), OM2_F32);
    if (g_str_equal(name, "value_int"))
        return ir_int_scalar(b, OM2_I64, op_int(op, name, 0));
    if (g_str_equal(name, "value_ints"))
        return op_int_vector(op, name);
    return tensor_attribute(op, name);
}

static Value *lower_constant_of_shape(Builder *b, const Call *op)
{
    Shape shape = op_shape(op, "shape");
    Value *value = tensor_attribute(op, "value");
    if (!dim_is(shape_elements(&value->shape), 1))
        return op_invalid(op, "attribute value must have exactly one element");
    return ir_broadcast(b, ir_reshape(b, value, &(Shape){ 0 }), &shape);
}

static Value *lower_shape(Builder *b, const Call *op)
{
    const Shape *shape = &op->in[0]->shape;
    int64_t start = op_int(op, "start", 0), end = op_int(op, "end", shape->rank);
    start = CLAMP(start < 0 ? start + shape->rank : start, 0, shape->rank);
    end = CLAMP(end < 0 ? end + shape->rank : end, 0, shape->rank);
    Shape part = { 0 };
    append_dims(b, &part, shape, (int)start, (int)end);
    return ir_dims(b, &part);
}

static Value *lower_size(Builder *b, const Call *op)
{
    return ir_dim(b, shape_elements(&op->in[0]->shape));
}

/* max(x, 0) of an i64 scalar. */
static Dim measure_excess(Builder *b, Value *x)
{
    Dim known;
    if (scalar_is_dim(b, x, &known))
        return assume_at_least(b, known, dim_of(0)) ? known : dim_max(known, dim_of(0));
    return ir_measure(b, ir_max(b, x, like(b, x, 0)), ANY_SIZE);
}

static Dim range_length(const Call *op)
{
    Builder *b = op->b;
    Om2Type type = type_in(op->type, INTEGERS) ? OM2_I64 : op->in[0]->type;
    Value *start = ir_cast(b, op_scalar_input(op, 0), type);
    Value *span = ir_sub(b, ir_cast(b, op_scalar_input(op, 1), type), start);
    Value *delta = ir_cast(b, op_scalar_input(op, 2), type);
    if (type == OM2_I64) {
        op_require(op, ir_cast(b, delta, OM2_BOOL), "if delta is 0, the range never ends");
        span = ir_where(b, is_negative(b, delta), ir_unary(b, FN_NEG, span), span);
        Dim stride = ir_measure(b, ir_unary(b, FN_ABS, delta), (Interval){ 1, INT64_MAX });
        return dim_ceil_div(measure_excess(b, span), stride);
    }
    Value *steps = ir_div(b, ir_cast(b, span, OM2_F64), ir_cast(b, delta, OM2_F64));
    op_require(op, is_finite(b, steps),
               "the range must be finite, and if delta is 0 it never ends");
    return measure_excess(b, ir_cast(b, ir_unary(b, FN_CEIL, steps), OM2_I64));
}

static Value *lower_range(Builder *b, const Call *op)
{
    Om2Type type = op->in[0]->type;
    bool precise = op_element_type(op, "stash_type", OM2_F32, FLOATS) == OM2_F64;
    Om2Type working = precise && type_in(op->type, HALF_FLOATS) ? OM2_F64 : type;
    Value *start = ir_cast(b, op_scalar_input(op, 0), working);
    Value *delta = ir_cast(b, op_scalar_input(op, 2), working);
    Value *steps = ir_cast(b, ir_iota(b, range_length(op)), working);
    return ir_cast(b, ir_add(b, ir_mul(b, steps, delta), start), type);
}

/* Column minus row, over the last two axes of `shape`. */
static Value *diagonal_numbers(Builder *b, const Shape *shape)
{
    Value *columns = positions_along(b, shape, shape->rank - 1);
    return ir_sub(b, columns, positions_along(b, shape, shape->rank - 2));
}

static Value *lower_eye_like(Builder *b, const Call *op)
{
    Value *diagonals = diagonal_numbers(b, &op->in[0]->shape);
    Value *ones = ir_equal(b, diagonals, ir_int_scalar(b, OM2_I64, op_int(op, "k", 0)));
    return ir_cast(b, ones, op_element_type(op, "dtype", op->type, ALL_TYPES));
}

static Value *lower_trilu(Builder *b, const Call *op)
{
    Value *x = op->in[0], *diagonals = diagonal_numbers(b, &x->shape);
    Value *k = op->in[1] ? ir_cast(b, op_scalar_input(op, 1), OM2_I64) : like(b, diagonals, 0);
    Value *kept = op_flag(op, "upper", true) ? ir_binary(b, FN_LESS_EQUAL, k, diagonals)
                                             : ir_binary(b, FN_LESS_EQUAL, diagonals, k);
    return ir_where(b, kept, x, like(b, x, 0));
}

static Value *lower_one_hot(Builder *b, const Call *op)
{
    int axis = op_axis(op, -1, op->in[0]->shape.rank + 1);
    Dim depth = op_size(op, "depth");
    if (!ir_guard_at_least(b, depth, dim_of(1), "depth must be positive"))
        return op_invalid(op, "depth is %s, but must be positive", op_dim_text(op, depth));
    op_require_shape(op, 2, SHAPE(dim_of(2)));

    Value *indices = insert_axis(b, ir_cast(b, op->in[0], OM2_I64), axis);
    Value *from_end = ir_add(b, indices, ir_dim(b, depth));
    indices = ir_where(b, is_negative(b, indices), from_end, indices);
    Value *hot = ir_equal(b, indices, align_at(b, ir_iota(b, depth), axis, indices->shape.rank));
    Value *off = pick(b, op->in[2], 0, dim_of(0));
    return ir_where(b, hot, pick(b, op->in[2], 0, dim_of(1)), off);
}

const OpDef constant_ops[] = {
    { "Constant", 1, ALL_TYPES, "", lower_constant,
      .attrs = "value? sparse_value?@11.. value_float?@12.. value_floats?@12.. value_int?@12.. "
               "value_ints?@12.. value_string?@12.. value_strings?@12.." },
    { "ConstantOfShape", 9, ALL_TYPES, "shape:index", lower_constant_of_shape, .attrs = "value?" },
    { "EyeLike", 9, ALL_TYPES, "input[2]", lower_eye_like, "dtype? k?", .keeps_halves = true },
    { "OneHot", 9, ALL_TYPES, "indices:number depth:number values", lower_one_hot, "axis?",
      .keeps_halves = true },
    { "Range", 11, FLOATS | SIGNED, "start limit delta", lower_range, .attrs = "stash_type?@27.." },
    { "Shape", 1, ALL_TYPES, "data", lower_shape, "start?@15.. end?@15..", .keeps_halves = true },
    { "Size", 1, ALL_TYPES, "data", lower_size, .keeps_halves = true },
    { "Trilu", 14, ALL_TYPES, "input[2..] k?:index", lower_trilu, "upper?", .keeps_halves = true },
    { 0 },
};
