#include "ops/call.h"

#include "graph/broadcasting.h"
#include "graph/evaluate.h"

#include <inttypes.h>

/* Lists are sizes and axes; this only keeps a malformed one from costing time. */
enum { MAX_LIST = 1 << 20 };

void *op_keep(const Call *op, void *memory)
{
    g_ptr_array_add(op->scratch, memory);
    return memory;
}

const char *op_dim_text(const Call *op, Dim dim)
{
    return op_keep(op, dim_to_string(dim));
}

const char *op_shape_text(const Call *op, const Shape *shape)
{
    return op_keep(op, shape_to_string(shape));
}

const char *op_quote(const Call *op, const char *text)
{
    return op_keep(op, g_strdup_printf("\"%s\"", escaped_name(text ? text : "")));
}

const char *op_input_text(const Call *op, int position)
{
    const char *role = signature_at(&op->inputs, position)->name;
    const char *name = op->node->in[position]->name;
    return op_keep(op,
                   name ? g_strdup_printf("%s (%s)", role, op_quote(op, name)) : g_strdup(role));
}

bool op_wants(const Call *op, int output)
{
    return output < op->output_count && op->node->out[output];
}

/* The position of an input that is present, or -1. */
static int find_input(const Call *op, const char *name)
{
    int position = signature_find(&op->inputs, name);
    return position >= 0 && op->in[position] ? position : -1;
}

bool op_has(const Call *op, const char *name)
{
    return attrs_find(op->node->attrs, name) || find_input(op, name) >= 0;
}

bool op_follows_onnx_tests(const Call *op, int since)
{
    return op->opset >= since && !op->node->is_from_pytorch;
}

const Attr *op_attr(const Call *op, const char *name, AttrKind kind, bool is_list)
{
    static const char *const kinds[][2] = {
        [ATTR_INT] = { "an integer", "a list of integers" },
        [ATTR_FLOAT] = { "a number", "a list of numbers" },
        [ATTR_STRING] = { "a string", "a list of strings" },
        [ATTR_TENSOR] = { "a tensor", "a list of tensors" },
        [ATTR_GRAPH] = { "a graph", "a list of graphs" },
        [ATTR_OTHER] = { "of another kind", "of another kind" },
    };
    const Attr *attr = attrs_find(op->node->attrs, name);
    if (!attr)
        return NULL;
    bool fits = attr->kind == kind || (kind == ATTR_FLOAT && attr->kind == ATTR_INT) ||
                (attr->is_list && attr->count == 0);
    if (fits && attr->is_list == is_list)
        return attr;
    op_invalid(op, "attribute %s is %s, but must be %s", name, kinds[attr->kind][attr->is_list],
               kinds[kind][is_list]);
    return NULL;
}

int64_t op_int(const Call *op, const char *name, int64_t absent)
{
    const Attr *attr = op_attr(op, name, ATTR_INT, false);
    return attr ? attr->ints[0] : absent;
}

bool op_flag(const Call *op, const char *name, bool absent)
{
    int64_t value = op_int(op, name, absent);
    if (value != 0 && value != 1)
        op_invalid(op, "attribute %s is %" PRId64 ", but must be 0 or 1", name, value);
    return value != 0;
}

int64_t op_count(const Call *op, const char *name, int64_t absent)
{
    int64_t value = op_int(op, name, absent);
    if (value >= 1 && value <= INT32_MAX)
        return value;
    if (op_has(op, name))
        op_invalid(op, "attribute %s is %" PRId64 ", but must be from 1 to 2^31 - 1", name, value);
    else
        op_invalid(op, "attribute %s is missing", name);
    return 1;
}

Value *op_int_vector(const Call *op, const char *name)
{
    const Attr *list = op_attr(op, name, ATTR_INT, true);
    return ir_ints(op->b, list ? list->count : 0, list ? list->ints : NULL);
}

Value *numbers_constant(Builder *b, FloatList numbers, Om2Type type)
{
    g_autoptr(Tensor) tensor =
        b->error ? NULL : tensor_new(type, 1, (int64_t[]){ numbers.count }, &b->error);
    for (int i = 0; tensor && i < numbers.count; i++)
        tensor_set_float(tensor, i, numbers.items[i]);
    return tensor ? ir_constant(b, tensor) : ir_scalar(b, type, 0);
}

static double float_item(const Attr *attr, int position)
{
    return attr->kind == ATTR_INT ? (double)attr->ints[position] : attr->floats[position];
}

double op_float(const Call *op, const char *name, double absent)
{
    const Attr *attr = op_attr(op, name, ATTR_FLOAT, false);
    return attr ? float_item(attr, 0) : absent;
}

const char *op_string(const Call *op, const char *name, const char *absent)
{
    const Attr *attr = op_attr(op, name, ATTR_STRING, false);
    return attr ? attr->strings[0] : absent;
}

int op_choice(const Call *op, const char *name, const char *choices)
{
    /* Some exporters write an empty string for the default. */
    const char *value = op_string(op, name, "");
    if (!*value)
        return 0;
    g_auto(GStrv) words = g_strsplit(choices, " ", -1);
    for (int i = 0; words[i]; i++) {
        if (strcmp(words[i], value) == 0)
            return i;
    }
    op_unsupported(op, "attribute %s is %s, which is not supported\n  hint: use one of %s", name,
                   op_quote(op, value), (char *)op_keep(op, g_strjoinv(", ", words)));
    return 0;
}

Om2Type op_element_type(const Call *op, const char *name, Om2Type absent, TypeSet allowed)
{
    const Attr *attr = attrs_find(op->node->attrs, name);
    bool is_name = attr && attr->kind == ATTR_STRING;
    int64_t number = is_name ? om2_type_from_name(op_string(op, name, "")) : op_int(op, name, 0);
    if (number == 0 && !is_name && absent != OM2_NO_TYPE)
        return absent;
    Om2Type type = number > 0 && number < OM2_TYPE_COUNT ? (Om2Type)number : OM2_NO_TYPE;
    if (type_in(type, allowed))
        return type;
    const char *choices = type_set_text(allowed);
    if (type == OM2_NO_TYPE)
        op_invalid(op, "attribute %s names no element type\n  hint: use one of %s", name, choices);
    else
        op_unsupported(op,
                       "attribute %s asks for %s, which is not supported\n  hint: use one of %s",
                       name, om2_type_name(type), choices);
    return OM2_F32;
}

/* The contents of an input that decides shapes. NULL on failure. */
static Tensor *fold_input(const Call *op, int position)
{
    const Value *value = op->in[position];
    if (op->b->error)
        return NULL;
    if (!value->is_constant) {
        op_unsupported(op,
                       "input %s is known only when the model runs, which is not supported here\n"
                       "  hint: make it a constant, or compute it from shapes alone",
                       op_input_text(op, position));
        return NULL;
    }
    if (dim_value(shape_elements(&value->shape)) > MAX_LIST) {
        op_invalid(op, "input %s has far too many elements", op_input_text(op, position));
        return NULL;
    }
    return evaluate_constant(value, &op->b->error);
}

static DimList dims_of_input(const Call *op, int position)
{
    const Value *value = op->in[position];
    Shape *symbolic = op_new(op, Shape, 0);
    if (dim_is(shape_elements(&value->shape), 0) ||
        (!value->is_constant && evaluate_dims(value, symbolic)))
        return (DimList){ symbolic->rank, symbolic->dims };

    g_autoptr(Tensor) tensor = fold_input(op, position);
    int count = tensor ? (int)tensor_elements(tensor) : 0;
    Dim *items = op_new(op, Dim, count);
    for (int i = 0; i < count; i++)
        items[i] = dim_of(tensor_get_int(tensor, i));
    return (DimList){ count, items };
}

static DimList read_dims(const Call *op, const char *name, bool is_list)
{
    int position = find_input(op, name);
    if (position >= 0)
        return dims_of_input(op, position);
    const Attr *attr = op_attr(op, name, ATTR_INT, is_list);
    int count = attr ? attr->count : 0;
    Dim *items = op_new(op, Dim, count);
    for (int i = 0; i < count; i++)
        items[i] = dim_of(attr->ints[i]);
    return (DimList){ count, items };
}

DimList op_dims(const Call *op, const char *name)
{
    return read_dims(op, name, true);
}

FloatList op_floats(const Call *op, const char *name)
{
    int position = find_input(op, name);
    g_autoptr(Tensor) tensor = position >= 0 ? fold_input(op, position) : NULL;
    const Attr *attr = op_attr(op, name, ATTR_FLOAT, true);
    int count = tensor ? (int)tensor_elements(tensor) : attr ? attr->count : 0;
    double *items = op_new(op, double, count);
    for (int i = 0; i < count; i++)
        items[i] = tensor ? tensor_get_float(tensor, i) : float_item(attr, i);
    return (FloatList){ count, items };
}

bool op_require_count(const Call *op, const char *name, int count, int wanted)
{
    if (count != wanted)
        op_invalid(op, "%s has %d value%s, but needs %d", name, count, count == 1 ? "" : "s",
                   wanted);
    return !op->b->error;
}

Dim op_dim(const Call *op, const char *name, int64_t absent)
{
    DimList list = read_dims(op, name, false);
    return op_has(op, name) && op_require_count(op, name, list.count, 1) ? list.items[0]
                                                                         : dim_of(absent);
}

int op_wrap_axis(const Call *op, int64_t axis, int rank)
{
    if (axis >= -rank && axis < rank)
        return (int)(axis < 0 ? axis + rank : axis);
    if (rank == 0)
        op_invalid(op, "axis %" PRId64 " is out of range, since a scalar has no axes", axis);
    else
        op_invalid(op,
                   "axis %" PRId64 " is out of range for rank %d\n"
                   "  hint: use an axis from %d to %d, or check the input's shape",
                   axis, rank, -rank, rank - 1);
    return 0;
}

int op_axis(const Call *op, int64_t absent, int rank)
{
    return op_wrap_axis(op, op_static(op, op_dim(op, "axis", absent)), rank);
}

AxisList op_axes(const Call *op, const char *name, int rank)
{
    DimList list = op_dims(op, name);
    AxisList axes = { 0 };
    for (int i = 0; i < list.count; i++) {
        int axis = op_wrap_axis(op, op_static(op, list.items[i]), rank);
        if (axes.set & AXIS_BIT(axis))
            op_invalid(op, "%s lists axis %d twice", name, axis);
        if (op->b->error)
            break;
        axes.items[axes.count++] = axis;
        axes.set |= AXIS_BIT(axis);
    }
    return axes;
}

AxisList op_axes_or_first(const Call *op, int count, int rank)
{
    AxisList axes = op_axes(op, "axes", rank);
    if (axes.count > 0)
        return axes;
    for (; axes.count < MIN(count, rank); axes.count++) {
        axes.items[axes.count] = axes.count;
        axes.set |= AXIS_BIT(axes.count);
    }
    return axes;
}

int64_t op_static(const Call *op, Dim dim)
{
    if (dim_is_static(dim))
        return dim_value(dim);
    op_unsupported(op,
                   "needs a fixed number where it has %s\n"
                   "  hint: fix the model's input dimensions with --input_shape",
                   op_dim_text(op, dim));
    return 1;
}

Dim op_divide(const Call *op, Dim dim, Dim divisor, const char *what)
{
    if (dim_is(divisor, 0) || !ir_require_equal(op->b, dim_mod(dim, divisor), dim_of(0)))
        op_mismatch(op, "%s (%s) is not a multiple of %s", what, op_dim_text(op, dim),
                    op_dim_text(op, divisor));
    return dim_div(dim, divisor);
}

bool op_require_at_least(const Call *op, Dim x, Dim least, const char *reason)
{
    if (!ir_guard_at_least(op->b, x, least, reason))
        op_mismatch(op, "%s", reason);
    return !op->b->error;
}

Value *op_scalar_input(const Call *op, int position)
{
    Value *value = op->in[position];
    if (!value)
        return NULL;
    if (!ir_guard_equal(op->b, shape_elements(&value->shape), dim_of(1),
                        "an input must have exactly one element"))
        return op_mismatch(op, "input %s must have exactly one element",
                           op_input_text(op, position));
    return ir_reshape(op->b, value, &(Shape){ 0 });
}

bool op_require_shape(const Call *op, int position, const Shape *shape)
{
    if (!op->in[position])
        return !op->b->error;
    const Shape *given = &op->in[position]->shape;
    bool fits = given->rank == shape->rank;
    for (int i = 0; fits && i < shape->rank; i++)
        fits = ir_require_equal(op->b, given->dims[i], shape->dims[i]);
    if (!fits)
        op_mismatch(op, "input %s has shape %s, but must be %s", op_input_text(op, position),
                    op_shape_text(op, given), op_shape_text(op, shape));
    return !op->b->error;
}

bool op_require_broadcast(const Call *op, int position, Value *value, const Shape *shape)
{
    if (!align_to(op->b, value, shape))
        op_mismatch(op, "input %s has shape %s, which does not broadcast to %s",
                    op_input_text(op, position), op_shape_text(op, &op->in[position]->shape),
                    op_shape_text(op, shape));
    return !op->b->error;
}
