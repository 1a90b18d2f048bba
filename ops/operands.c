#include "ops/operands.h"

#include "graph/evaluate.h"
#include "graph/evaluate_dims.h"
#include "ops/compose.h"
#include "ops/container.h"

static int64_t fixed_length(const Value *x)
{
    return shape_is_static(&x->shape) ? dim_value(shape_elements(&x->shape)) : -1;
}

static Value *named_input(const Call *op, const char *name)
{
    int position = signature_find(&op->inputs, name);
    return position < 0 ? NULL : op->in[position];
}

static ScalarList attribute_scalars(const Call *op, const char *name, Om2Type type)
{
    FloatList floats = type_in(type, FLOATS) ? op_floats(op, name) : (FloatList){ 0 };
    DimList dims = type_in(type, FLOATS) ? (DimList){ 0 } : op_dims(op, name);
    ScalarList list = { floats.count + dims.count, op_new(op, Value *, floats.count + dims.count) };
    for (int i = 0; i < floats.count; i++)
        list.items[i] = ir_scalar(op->b, type, floats.items[i]);
    for (int i = 0; i < dims.count; i++)
        list.items[i] = dim_as(op->b, dims.items[i], type);
    return list;
}

static ScalarList read_scalars(const Call *op, const char *name, Om2Type type, int limit)
{
    Value *input = named_input(op, name);
    if (!input)
        return attribute_scalars(op, name, type);
    int64_t count = fixed_length(input);
    if (count < 0 || count > limit) {
        op_unsupported(op,
                       "%s has shape %s, but needs a fixed length of at most %d\n"
                       "  hint: fix the model's input dimensions with --input_shape",
                       name, op_shape_text(op, &input->shape), limit);
        count = 0;
    }
    ScalarList list = { (int)count, op_new(op, Value *, count) };
    Value *flat = merge_axes(op->b, input, 0, input->shape.rank);
    for (int i = 0; i < list.count; i++)
        list.items[i] = ir_cast(op->b, pick(op->b, flat, 0, dim_of(i)), type);
    return list;
}

/* These lists have an item or two for each axis. A long one would be slow to find wrong. */
ScalarList op_scalars(const Call *op, const char *name, Om2Type type)
{
    return read_scalars(op, name, type, 4 * MAX_RANK);
}

bool scalar_is_dim(Builder *b, Value *x, Dim *dim)
{
    x = ir_cast(b, x, OM2_I64);
    return !b->error && derive_size(b, x, dim);
}

bool scalar_is(Builder *b, Value *x, int64_t number)
{
    Dim known;
    return scalar_is_dim(b, x, &known) && dim_is(known, number);
}

void op_require(const Call *op, Value *condition, const char *reason)
{
    Dim holds = ir_measure(op->b, ir_cast(op->b, condition, OM2_I64), (Interval){ 0, 1 });
    if (!ir_guard_equal(op->b, holds, dim_of(1), reason))
        op_mismatch(op, "%s", reason);
}

Value *op_optional_content(const Call *op, Value *x)
{
    Value *content = optional_content(x);
    if (!content)
        return op_mismatch(op, "the optional is always empty");
    op_require(op, optional_flag(op->b, x), "the optional must not be empty");
    return content;
}

bool op_is_known(const Call *op, const char *name)
{
    const Value *input = named_input(op, name);
    return !input || input->is_constant || input->elements || fixed_length(input) == 0;
}

DimList op_measure(const Call *op, const char *name, Interval range)
{
    if (op_is_known(op, name))
        return op_dims(op, name);
    enum { MAX_LENGTH = 1 << 12 };
    ScalarList list = read_scalars(op, name, OM2_I64, MAX_LENGTH);
    Dim *items = op_new(op, Dim, list.count);
    /* Each becomes a symbol, and the time to reason about those grows faster than their count. */
    enum { MAX_MEASURED = 256 };
    for (int i = 0, measured = 0; i < list.count; i++) {
        if (scalar_is_dim(op->b, list.items[i], &items[i]))
            continue;
        if (measured++ == MAX_MEASURED)
            op_unsupported(op, "%s has more than %d sizes that depend on data", name, MAX_MEASURED);
        items[i] = ir_measure(op->b, list.items[i], range);
    }
    return (DimList){ list.count, items };
}

Dim op_size(const Call *op, const char *name)
{
    if (op_is_known(op, name))
        return op_dim(op, name, 0);
    DimList list = op_measure(op, name, ANY_SIZE);
    return op_require_count(op, name, list.count, 1) ? list.items[0] : dim_of(1);
}

Shape op_shape(const Call *op, const char *name)
{
    const Value *input = named_input(op, name);
    int64_t count = input ? fixed_length(input) : op_dims(op, name).count;
    Shape shape = { 0 };
    if (count > MAX_RANK) {
        op_unsupported(op, "%s has %" G_GINT64_FORMAT " dimensions, but the limit is %d", name,
                       count, MAX_RANK);
        return shape;
    }
    DimList list = op_measure(op, name, ANY_SIZE);
    for (; shape.rank < list.count; shape.rank++) {
        Dim size = list.items[shape.rank];
        if (!ir_guard_at_least(op->b, size, dim_of(0), "a size cannot be negative")) {
            op_invalid(op, "%s holds %s, but cannot be negative", name, op_dim_text(op, size));
            size = dim_of(1);
        }
        shape.dims[shape.rank] = size;
    }
    return shape;
}

Shape measure_shape(Builder *b, Value *sizes)
{
    Shape shape = { 0 };
    for (int i = 0; i < fixed_length(sizes) && !b->error; i++)
        append_dim(b, &shape, ir_measure(b, pick(b, sizes, 0, dim_of(i)), ANY_SIZE));
    return shape;
}

Value *wrap_axis(Builder *b, Value *axis, int rank)
{
    return ir_binary(b, FN_WRAP_INDEX, axis, ir_dim(b, dim_of(rank)));
}

Shape shape_around(Builder *b, const Shape *shape, Value *axis)
{
    Value *sides = ir_sub(b, ir_iota(b, dim_of(shape->rank)), axis), *one = like(b, sides, 1);
    sides = plus(b, clamp(b, sides, like(b, sides, -1), one), 1);
    Value *belongs = ir_equal(b, insert_axis(b, ir_iota(b, dim_of(3)), 1), sides);
    return measure_shape(b, fold_axis(b, FN_MUL, ir_where(b, belongs, ir_dims(b, shape), one), 1));
}

Value *op_axis_mask(const Call *op, int rank)
{
    Builder *b = op->b;
    ScalarList axes = op_scalars(op, "axes", OM2_I64);
    Value *all = ir_iota(b, dim_of(rank)), *mask = filled(b, OM2_BOOL, 0, &all->shape);
    for (int i = 0; i < axes.count; i++)
        mask = ir_binary(b, FN_OR, mask, ir_equal(b, all, wrap_axis(b, axes.items[i], rank)));
    if (axes.count > rank)
        op_invalid(op, "axes has %d values, but there are only %d axes", axes.count, rank);
    Value *distinct = total(b, ir_cast(b, mask, OM2_I64));
    op_require(op, ir_equal(b, distinct, like(b, distinct, axes.count)),
               "an axis may be listed only once");
    return mask;
}

int op_axis_count(const Call *op, int count, int rank)
{
    if (op_is_known(op, "axes"))
        return op_axes_or_first(op, count, rank).count;
    op_axis_mask(op, rank); /* for its check */
    return op_scalars(op, "axes", OM2_I64).count;
}

Value *op_item_for_axis(const Call *op, ScalarList items, int axis, int rank, Value *absent)
{
    Builder *b = op->b;
    if (op_is_known(op, "axes")) {
        AxisList axes = op_axes_or_first(op, items.count, rank);
        for (int i = 0; i < MIN(axes.count, items.count); i++) {
            if (axes.items[i] == axis)
                return items.items[i];
        }
        return absent;
    }
    ScalarList axes = op_scalars(op, "axes", OM2_I64);
    Value *item = absent, *wanted = ir_dim(b, dim_of(axis));
    for (int i = 0; i < MIN(axes.count, items.count); i++)
        item = ir_where(b, ir_equal(b, wrap_axis(b, axes.items[i], rank), wanted), items.items[i],
                        item);
    return item;
}

Shape shape_without(Builder *b, const Shape *shape, Value *mask, int count)
{
    Value *others_first = ir_sort(b, ir_cast(b, mask, OM2_I64), 0, false);
    Value *others = slice_of(b, others_first, 0, dim_of(0), dim_of(shape->rank - count));
    return measure_shape(b, ir_gather(b, ir_dims(b, shape), others, 0));
}
