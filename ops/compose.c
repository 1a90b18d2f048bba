#include "ops/compose.h"

#include <math.h>

Dim size_of(const Value *x, int axis)
{
    axis += axis < 0 ? x->shape.rank : 0;
    return axis >= 0 && axis < x->shape.rank ? x->shape.dims[axis] : dim_of(1);
}

void append_dim(Builder *b, Shape *shape, Dim dim)
{
    if (shape->rank < MAX_RANK)
        shape->dims[shape->rank++] = dim;
    else
        ir_fail(b, COMPILE_ERROR_UNSUPPORTED,
                "needs a tensor of more than %d dimensions\n"
                "  hint: merge some dimensions with a Reshape first",
                MAX_RANK);
}

void append_dims(Builder *b, Shape *shape, const Shape *source, int begin, int end)
{
    for (int i = MAX(begin, 0); i < MIN(end, source->rank); i++)
        append_dim(b, shape, source->dims[i]);
}

Value *like(Builder *b, const Value *x, double value)
{
    return ir_scalar(b, x->type, value);
}

Value *dim_as(Builder *b, Dim dim, Om2Type type)
{
    return dim_is_static(dim) ? ir_int_scalar(b, type, dim_value(dim))
                              : ir_cast(b, ir_dim(b, dim), type);
}

Value *constant_vector(Builder *b, Om2Type type, const void *items, int64_t count)
{
    g_autoptr(GBytes) bytes = g_bytes_new(items, count * om2_type_size(type));
    g_autoptr(Tensor) tensor = tensor_from_bytes(type, 1, &count, bytes);
    return ir_constant(b, tensor);
}

Value *filled(Builder *b, Om2Type type, double value, const Shape *shape)
{
    return ir_broadcast(b, ir_scalar(b, type, value), shape);
}

/* Reshapes the axes [begin, end) to `middle`. */
static Value *replace_axes(Builder *b, Value *x, int begin, int end, const Shape *middle)
{
    Shape shape = { 0 };
    append_dims(b, &shape, &x->shape, 0, begin);
    append_dims(b, &shape, middle, 0, middle->rank);
    append_dims(b, &shape, &x->shape, end, x->shape.rank);
    return ir_reshape(b, x, &shape);
}

Value *insert_axis(Builder *b, Value *x, int axis)
{
    return replace_axes(b, x, axis, axis, SHAPE(dim_of(1)));
}

Value *drop_axes(Builder *b, Value *x, AxisSet axes)
{
    Shape shape = { 0 };
    for (int i = 0; i < x->shape.rank; i++) {
        if (!(axes & AXIS_BIT(i)))
            append_dim(b, &shape, x->shape.dims[i]);
    }
    return ir_reshape(b, x, &shape);
}

Value *merge_axes(Builder *b, Value *x, int begin, int end)
{
    if (b->error)
        return x;
    Dim size = shape_product(&x->shape, begin, end);
    return replace_axes(b, x, begin, end, SHAPE(size));
}

Value *split_axis(Builder *b, Value *x, int axis, Dim outer, Dim inner)
{
    return replace_axes(b, x, axis, axis + 1, SHAPE(outer, inner));
}

Value *with_size(Builder *b, Value *x, int axis, Dim size)
{
    return replace_axes(b, x, axis, axis + 1, SHAPE(size));
}

Value *move_axis(Builder *b, Value *x, int from, int to)
{
    if (b->error)
        return x;
    Perm perm = perm_move_axis(x->shape.rank, from, to);
    return ir_transpose(b, x, &perm);
}

Value *reverse_axis(Builder *b, Value *x, int axis)
{
    Dim size = size_of(x, axis);
    if (dim_range(size).high <= 1)
        return x;
    return ir_slice(b, x, axis, dim_sub(size, dim_of(1)), size, -1);
}

Value *slice_of(Builder *b, Value *x, int axis, Dim start, Dim size)
{
    return ir_slice(b, x, axis, start, size, 1);
}

Value *fit_axis(Builder *b, Value *x, int axis, Dim size)
{
    Dim kept = dim_min(size_of(x, axis), size), added = dim_sub(size, kept);
    x = slice_of(b, x, axis, dim_of(0), kept);
    return dim_is(added, 0) ? x : ir_pad(b, x, like(b, x, 0), axis, dim_of(0), added);
}

Value *join(Builder *b, Value *x, Value *y, int axis)
{
    return ir_concat(b, 2, (Value *[]){ x, y }, axis);
}

Value *pick(Builder *b, Value *x, int axis, Dim index)
{
    return replace_axes(b, ir_slice(b, x, axis, index, dim_of(1), 1), axis, axis + 1,
                        &(Shape){ 0 });
}

Value *align_at(Builder *b, Value *x, int axis, int rank)
{
    Shape shape = { 0 };
    for (int i = 0; i < rank; i++)
        append_dim(b, &shape, i < axis ? dim_of(1) : size_of(x, i - axis));
    return ir_reshape(b, x, &shape);
}

Value *positions_along(Builder *b, const Shape *shape, int axis)
{
    Dim size = axis >= 0 && axis < shape->rank ? shape->dims[axis] : dim_of(1);
    return align_at(b, ir_iota(b, size), axis, shape->rank);
}

Value *to_channels_last(Builder *b, Value *x)
{
    return move_axis(b, x, 1, x->shape.rank - 1);
}

Value *to_channels_first(Builder *b, Value *x)
{
    return move_axis(b, x, x->shape.rank - 1, 1);
}

Value *plus(Builder *b, Value *x, double term)
{
    return ir_add(b, x, like(b, x, term));
}

Value *times(Builder *b, Value *x, double factor)
{
    return factor == 1 ? x : ir_mul(b, x, like(b, x, factor));
}

Value *is_negative(Builder *b, Value *x)
{
    return ir_less(b, x, like(b, x, 0));
}

Value *is_nan(Builder *b, Value *x)
{
    return ir_unary(b, FN_NOT, ir_equal(b, x, x));
}

Value *is_finite(Builder *b, Value *x)
{
    Value *magnitude = ir_unary(b, FN_ABS, x);
    return ir_less(b, magnitude, like(b, x, INFINITY));
}

Value *clamp(Builder *b, Value *x, Value *low, Value *high)
{
    return ir_min(b, ir_max(b, x, low), high);
}

Value *reciprocal(Builder *b, Value *x)
{
    return ir_div(b, like(b, x, 1), x);
}

Value *power(Builder *b, Value *x, double exponent)
{
    return exponent == 1 ? x : ir_binary(b, FN_POW, x, like(b, x, exponent));
}

Value *floor_mod(Builder *b, Value *x, Value *y)
{
    Value *rest = ir_binary(b, FN_REM, x, y);
    if (!type_in(x->type, SIGNED))
        return rest;
    Value *zero = like(b, x, 0);
    Value *rest_is_negative = ir_less(b, rest, zero);
    Value *signs_differ = ir_binary(b, FN_XOR, rest_is_negative, ir_less(b, y, zero));
    Value *moved = ir_where(b, signs_differ, ir_add(b, rest, y), rest);
    return ir_where(b, ir_equal(b, rest, zero), rest, moved);
}

Value *is_within(Builder *b, Value *x, Value *low, Value *high)
{
    Value *above = ir_binary(b, FN_LESS_EQUAL, low, x);
    return ir_binary(b, FN_AND, above, ir_less(b, x, high));
}

Value *clamped_index(Builder *b, Value *position, Dim size)
{
    Value *index = ir_cast(b, position, OM2_I64), *first = like(b, index, 0);
    return clamp(b, index, first, ir_dim(b, dim_sub(size, dim_of(1))));
}

static Value *reduce_all(Builder *b, Function function, Value *x)
{
    AxisSet all = axis_range(0, x->shape.rank);
    return drop_axes(b, ir_reduce(b, function, x, all), all);
}

Value *checked_index(Builder *b, Value *index, Dim size)
{
    index = ir_cast(b, index, OM2_I64);
    Value *end = ir_dim(b, size);
    return ir_binary(b, FN_WRAP_INDEX, ir_where(b, is_negative(b, index), end, index), end);
}

Value *checked_length(Builder *b, Value *length, Dim size)
{
    return checked_index(b, length, dim_add(size, dim_of(1)));
}

Value *total(Builder *b, Value *x)
{
    return reduce_all(b, FN_ADD, x);
}

Value *largest_of(Builder *b, Value *x)
{
    return reduce_all(b, FN_MAX, x);
}

Value *all_true(Builder *b, Value *x)
{
    return reduce_all(b, FN_MIN, x);
}

Value *fold_axis(Builder *b, Function function, Value *x, int axis)
{
    return drop_axes(b, ir_reduce(b, function, x, AXIS_BIT(axis)), AXIS_BIT(axis));
}

Value *mean(Builder *b, Value *x, AxisSet axes)
{
    Dim count = dim_of(1);
    for (int i = 0; i < x->shape.rank; i++)
        count = axes & AXIS_BIT(i) ? dim_mul(count, x->shape.dims[i]) : count;
    Value *sum = ir_reduce(b, FN_ADD, x, axes);
    return ir_div(b, sum, dim_as(b, count, x->type));
}

Value *lp_norm(Builder *b, Value *x, AxisSet axes, double p)
{
    if (p == 2)
        return ir_unary(b, FN_SQRT, ir_reduce(b, FN_ADD, ir_mul(b, x, x), axes));
    return power(b, ir_reduce(b, FN_ADD, power(b, ir_unary(b, FN_ABS, x), p), axes), 1 / p);
}

/* Not as a product, in which near points would cancel. */
Value *squared_distances(Builder *b, Value *rows, Value *columns)
{
    Value *d = ir_sub(b, insert_axis(b, rows, 2), columns);
    return fold_axis(b, FN_ADD, ir_mul(b, d, d), 1);
}

Value *softmax(Builder *b, Value *x, AxisSet axes)
{
    Value *e = ir_unary(b, FN_EXP, ir_sub(b, x, ir_reduce(b, FN_MAX, x, axes)));
    return ir_mul(b, e, reciprocal(b, ir_reduce(b, FN_ADD, e, axes)));
}

Value *log_softmax(Builder *b, Value *x, AxisSet axes)
{
    Value *shifted = ir_sub(b, x, ir_reduce(b, FN_MAX, x, axes));
    Value *sum = ir_reduce(b, FN_ADD, ir_unary(b, FN_EXP, shifted), axes);
    return ir_sub(b, shifted, ir_unary(b, FN_LOG, sum));
}

Value *attains(Builder *b, Value *x, Value *extreme)
{
    Value *equal = ir_equal(b, x, extreme);
    return type_in(x->type, FLOATS) ? ir_binary(b, FN_OR, equal, is_nan(b, x)) : equal;
}

Value *arg_extreme(Builder *b, Function function, Value *x, int axis, bool last)
{
    Value *hits = attains(b, x, ir_reduce(b, function, x, AXIS_BIT(axis)));
    Value *miss = ir_dim(b, last ? dim_of(0) : size_of(x, axis));
    Value *candidates = ir_where(b, hits, positions_along(b, &x->shape, axis), miss);
    return ir_reduce(b, last ? FN_MAX : FN_MIN, candidates, AXIS_BIT(axis));
}

static Value *times_dim(Builder *b, Value *x, Dim factor)
{
    return dim_is(factor, 1) ? x : ir_mul(b, x, ir_dim(b, factor));
}

Value *positions_within(Builder *b, const Shape *shape, Value *indices, int axis, int first)
{
    Shape strides = shape_dense_strides(shape);
    Value *wide = ir_cast(b, indices, OM2_I64);
    Value *wrapped = ir_binary(b, FN_WRAP_INDEX, wide, ir_dim(b, shape->dims[axis]));
    Value *position = times_dim(b, wrapped, strides.dims[axis]);
    /* One term at a time, or their sum would fold to a constant as large as the indices. */
    for (int i = first; i < shape->rank; i++) {
        if (i != axis && !dim_is(size_of(indices, i), 1))
            position = ir_add(
                b, position, times_dim(b, positions_along(b, &indices->shape, i), strides.dims[i]));
    }
    return position;
}

Value *element_positions(Builder *b, const Shape *shape, Value *indices, int axis)
{
    return positions_within(b, shape, indices, axis, 0);
}

Value *gather_elements(Builder *b, Value *x, Value *indices, int axis)
{
    Value *positions = element_positions(b, &x->shape, indices, axis);
    return ir_gather(b, merge_axes(b, x, 0, x->shape.rank), positions, 0);
}

Value *scatter_vector(Builder *b, Function function, Dim size, Value *indices, Value *updates)
{
    Value *zeros = filled(b, updates->type, 0, SHAPE(size, dim_of(1)));
    return merge_axes(b, ir_scatter(b, function, zeros, indices, insert_axis(b, updates, 1)), 0, 2);
}
