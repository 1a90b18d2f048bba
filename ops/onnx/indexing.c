/* Gathers and scatters. Each index is checked against its own axis before it joins a linear one. */
#include "ops/call.h"
#include "ops/compose.h"

#include <inttypes.h>

static Value *lower_gather(Builder *b, const Call *op)
{
    int axis = op_axis(op, 0, op->in[0]->shape.rank);
    return ir_gather(b, op->in[0], ir_cast(b, op->in[1], OM2_I64), axis);
}

/* The axis of GatherElements and ScatterElements, once the indices are known to fit the data. */
static int elements_axis(const Call *op)
{
    const Shape *data = &op->in[0]->shape, *indices = &op->in[1]->shape;
    int axis = op_axis(op, 0, data->rank);
    if (indices->rank != data->rank)
        op_mismatch(op, "the indices have rank %d, but the data has rank %d", indices->rank,
                    data->rank);
    for (int i = 0; i < data->rank && !op->b->error; i++) {
        if (i != axis && !ir_guard_at_least(op->b, data->dims[i], indices->dims[i],
                                            "the indices must not be larger than the data"))
            op_mismatch(op, "the indices are larger than the data along axis %d", i);
    }
    return axis;
}

static Value *lower_gather_elements(Builder *b, const Call *op)
{
    return gather_elements(b, op->in[0], op->in[1], elements_axis(op));
}

/* How many axes of the data each tuple of indices addresses, batch axes included. */
static int addressed_axes(const Call *op, int batch_axes)
{
    int64_t length = op_static(op, size_of(op->in[1], -1));
    int available = op->in[0]->shape.rank - batch_axes;
    if (length <= available)
        return batch_axes + (int)length;
    op_mismatch(op,
                "each index has %" PRId64 " coordinates, but the data has only %d axes for them",
                length, available);
    return 0;
}

/* The row that each tuple selects, when the data's first `addressed` axes are merged. */
static Value *tuple_rows(const Call *op, int batch_axes, int addressed)
{
    Builder *b = op->b;
    Value *indices = ir_cast(b, op->in[1], OM2_I64);
    int last = indices->shape.rank - 1;
    Shape tuples = { 0 };
    append_dims(b, &tuples, &indices->shape, 0, last);
    Value *row = NULL;
    for (int axis = 0; axis < addressed; axis++) {
        Value *size = ir_dim(b, size_of(op->in[0], axis));
        Value *index = axis < batch_axes
                           ? positions_along(b, &tuples, axis)
                           : ir_binary(b, FN_WRAP_INDEX,
                                       pick(b, indices, last, dim_of(axis - batch_axes)), size);
        row = row ? ir_add(b, ir_mul(b, row, size), index) : index;
    }
    return ir_broadcast(b, row ? row : like(b, indices, 0), &tuples);
}

static Value *lower_gather_nd(Builder *b, const Call *op)
{
    Value *x = op->in[0], *indices = op->in[1];
    int64_t batch_axes = op_int(op, "batch_dims", 0);
    if (batch_axes < 0 || batch_axes >= MIN(x->shape.rank, indices->shape.rank))
        return op_invalid(op, "batch_dims is %" PRId64 ", but must be below both inputs' ranks",
                          batch_axes);
    for (int i = 0; i < batch_axes; i++) {
        if (!ir_require_equal(b, size_of(x, i), size_of(indices, i)))
            return op_mismatch(op, "the data and the indices differ along batch axis %d", i);
    }
    int addressed = addressed_axes(op, (int)batch_axes);
    Value *rows = tuple_rows(op, (int)batch_axes, addressed);
    return ir_gather(b, merge_axes(b, x, 0, addressed), rows, 0);
}

/* Applies the updates to `rows` of input 0, seen as a matrix whose rows end at axis `addressed`.
 * Each position along the first `batch_axes` of both is a matrix of its own. */
static Value *scatter_rows(const Call *op, Value *rows, int updates_position, int batch_axes,
                           int addressed)
{
    static const Function reductions[] = { FN_COPY, FN_ADD, FN_MUL, FN_MAX, FN_MIN };
    Builder *b = op->b;
    const Shape *shape = &op->in[0]->shape;
    Function function = reductions[op_choice(op, "reduction", "none add mul max min")];
    /* The sum of booleans is their "or", and their product their "and". */
    if (op->type == OM2_BOOL)
        function = function == FN_ADD ? FN_MAX : function == FN_MUL ? FN_MIN : function;
    Dim batch = shape_product(shape, 0, batch_axes),
        count = shape_product(&rows->shape, batch_axes, rows->shape.rank);
    Dim height = shape_product(shape, batch_axes, addressed),
        width = shape_product(shape, addressed, shape->rank);
    /* Halves that are only moved need not be widened. */
    Value *const *in = function == FN_COPY ? op->given : op->in;
    Value *operands[] = { ir_reshape(b, in[0], SHAPE(batch, height, width)),
                          ir_reshape(b, rows, SHAPE(batch, count)),
                          ir_reshape(b, in[updates_position], SHAPE(batch, count, width)) };
    for (size_t i = 0; dim_is(batch, 1) && i < G_N_ELEMENTS(operands); i++)
        operands[i] = merge_axes(b, operands[i], 0, 2);
    return ir_reshape(b, ir_scatter(b, function, operands[0], operands[1], operands[2]), shape);
}

static Value *lower_scatter_elements(Builder *b, const Call *op)
{
    const Shape *shape = &op->in[0]->shape;
    int axis = elements_axis(op);
    op_require_shape(op, 2, &op->in[1]->shape);
    /* Threads can share the leading axes that the indices cover whole. */
    int batch_axes = 0;
    while (batch_axes < axis && !b->error &&
           dim_equal(shape->dims[batch_axes], size_of(op->in[1], batch_axes)))
        batch_axes++;
    Value *rows = batch_axes == shape->rank - 1
                      ? ir_cast(b, op->in[1], OM2_I64)
                      : positions_within(b, shape, op->in[1], axis, batch_axes);
    return scatter_rows(op, rows, 2, batch_axes, shape->rank);
}

static Value *lower_scatter_nd(Builder *b, const Call *op)
{
    const Shape *shape = &op->in[0]->shape;
    int addressed = addressed_axes(op, 0);
    Value *rows = tuple_rows(op, 0, addressed);
    Shape updates = rows->shape;
    append_dims(b, &updates, shape, addressed, shape->rank);
    op_require_shape(op, 2, &updates);
    return scatter_rows(op, rows, 2, 0, addressed);
}

static Value *lower_reverse_sequence(Builder *b, const Call *op)
{
    Value *x = op->in[0];
    int batch_axis = op_flag(op, "batch_axis", true), time_axis = op_flag(op, "time_axis", false);
    if (batch_axis == time_axis)
        return op_invalid(op, "batch_axis and time_axis are both %d", time_axis);
    op_require_shape(op, 1, SHAPE(size_of(x, batch_axis)));
    Shape steps = *SHAPE(size_of(x, 0), size_of(x, 1));
    Value *lengths = checked_length(b, op->in[1], size_of(x, time_axis));
    lengths = align_at(b, lengths, batch_axis, 2);
    Value *time = positions_along(b, &steps, time_axis);
    Value *mirrored = ir_sub(b, ir_sub(b, lengths, like(b, time, 1)), time);
    Value *source = ir_where(b, ir_less(b, time, lengths), mirrored, time);
    return ir_gather(b, merge_axes(b, x, 0, 2), element_positions(b, &steps, source, time_axis), 0);
}

static Value *lower_tensor_scatter(Builder *b, const Call *op)
{
    Value *cache = op->in[0], *update = op->in[1];
    int axis = op_axis(op, -2, cache->shape.rank);
    if (axis == 0)
        return op_invalid(op, "axis cannot be 0, which is the batch");
    Shape shape = cache->shape;
    shape.dims[axis] = size_of(update, axis);
    op_require_shape(op, 1, &shape);
    op_require_shape(op, 2, SHAPE(shape.dims[0]));
    shape.rank = axis + 1;
    Value *places = positions_along(b, &shape, axis);
    if (op->in[2])
        places = ir_add(b, places, align_at(b, ir_cast(b, op->in[2], OM2_I64), 0, shape.rank));
    places = op_choice(op, "mode", "linear circular")
                 ? floor_mod(b, places, ir_dim(b, size_of(cache, axis)))
                 : checked_index(b, places, size_of(cache, axis));
    Shape leading = cache->shape;
    leading.rank = shape.rank;
    Value *rows = element_positions(b, &leading, ir_broadcast(b, places, &shape), axis);
    return scatter_rows(op, rows, 1, 0, shape.rank);
}

const OpDef indexing_ops[] = {
    { "Gather", 1, ALL_TYPES, "data indices:index", lower_gather, "axis?", .keeps_halves = true },
    { "GatherElements", 11, ALL_TYPES, "data indices:index", lower_gather_elements, "axis?",
      .keeps_halves = true },
    { "GatherND", 11, ALL_TYPES, "data[1..] indices:index[1..]", lower_gather_nd,
      "batch_dims?@12..", .keeps_halves = true },
    { "ReverseSequence", 10, ALL_TYPES, "input[2..] sequence_lens:index", lower_reverse_sequence,
      "batch_axis? time_axis?", .keeps_halves = true },
    { "Scatter", 9, ALL_TYPES, "data indices:index updates", lower_scatter_elements, "axis?",
      .keeps_halves = true },
    { "ScatterElements", 11, ALL_TYPES, "data indices:index updates", lower_scatter_elements,
      .attrs = "axis? reduction?@16.." },
    { "ScatterND", 11, ALL_TYPES, "data[1..] indices:index[1..] updates", lower_scatter_nd,
      .attrs = "reduction?@16.." },
    { "TensorScatter", 24, ALL_TYPES, "past_cache[2..] update write_indices?:index",
      lower_tensor_scatter, "axis? mode?", .keeps_halves = true },
    { 0 },
};
