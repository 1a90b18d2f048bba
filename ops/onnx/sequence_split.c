/* SplitToSequence and ConcatFromSequence: between a tensor and the sequence of its parts. */
#include "ops/compose.h"
#include "ops/container.h"
#include "ops/onnx/split.h"
#include "ops/operands.h"

/* Cutting a tensor [outer, size, inner] into parts of these lengths, and packing them, moves row
 * (i, j) to the row that the result gives: i64[outer * size]. */
static Value *packed_rows(Builder *b, Value *lengths, Dim outer, Dim size)
{
    Value *ends = ir_scan(b, FN_ADD, lengths, 0), *ones = filled(b, OM2_I64, 1, &lengths->shape);
    Value *cuts = scatter_vector(b, FN_ADD, dim_add(size, dim_of(1)), ends, ones);
    Value *parts = slice_of(b, ir_scan(b, FN_ADD, cuts, 0), 0, dim_of(0), size);
    Value *length = ir_gather(b, lengths, parts, 0);
    Value *start = ir_sub(b, ir_gather(b, ends, parts, 0), length);
    Value *within = ir_sub(b, ir_iota(b, size), start);
    Value *first = ir_add(b, ir_mul(b, start, ir_dim(b, outer)), within);
    Value *skipped = ir_mul(b, insert_axis(b, ir_iota(b, outer), 1), length);
    return merge_axes(b, ir_add(b, first, skipped), 0, 2);
}

static Value *split_packed(const Call *op, int axis, Value *lengths, Dim shared_length)
{
    Builder *b = op->b;
    Value *x = op->in[0];
    Dim outer = shape_product(&x->shape, 0, axis);
    Value *rows = merge_axes(b, merge_axes(b, x, axis + 1, x->shape.rank), 0, axis + 1);
    if (!dim_is(outer, 1))
        rows = ir_scatter(b, FN_COPY, rows, packed_rows(b, lengths, outer, size_of(x, axis)), rows);
    Value *is_cut = ir_equal(b, ir_iota(b, dim_of(x->shape.rank)), ir_dim(b, dim_of(axis)));
    Packed packed = { merge_axes(b, rows, 0, 2), .shared = x->shape };
    Value *column = insert_axis(b, lengths, 1);
    packed.table = ir_where(b, is_cut, column, ir_dims(b, &x->shape));
    packed.shared.dims[axis] = shared_length;
    return packed_new(b, &packed);
}

/* Parts of one element each, without that axis. */
static Value *unstack_packed(Builder *b, Value *x, int axis)
{
    x = move_axis(b, x, axis, 0);
    Packed packed = { .data = merge_axes(b, x, 0, x->shape.rank) };
    append_dims(b, &packed.shared, &x->shape, 1, x->shape.rank);
    packed.table = ir_broadcast(b, ir_dims(b, &packed.shared),
                                SHAPE(size_of(x, 0), dim_of(packed.shared.rank)));
    return packed_new(b, &packed);
}

/* More parts than this are packed, so that the graph does not grow with them. */
static bool suits_list(Dim count)
{
    enum { MAX_LIST_LENGTH = 256 };
    return dim_is_static(count) && dim_value(count) <= MAX_LIST_LENGTH;
}

static Value *split_evenly(const Call *op, int axis)
{
    Builder *b = op->b;
    Value *x = op->in[0];
    Dim size = size_of(x, axis), length = op->in[1] ? op_size(op, "split") : dim_of(1);
    if (!ir_guard_at_least(b, length, dim_of(1), "the length of a part must be positive"))
        return op_invalid(op, "split is %s, but must be positive", op_dim_text(op, length));
    Dim count = dim_ceil_div(size, length);
    bool drops_axis = !op->in[1] && !op_flag(op, "keepdims", true);
    if (suits_list(count)) {
        Value **parts = op_new(op, Value *, dim_value(count));
        for (int i = 0; i < dim_value(count); i++) {
            Dim start = dim_mul(length, dim_of(i));
            parts[i] = slice_of(b, x, axis, start, dim_min(length, dim_sub(size, start)));
            parts[i] = drop_axes(b, parts[i], drops_axis ? AXIS_BIT(axis) : 0);
        }
        return list_new(b, x->type, (int)dim_value(count), parts);
    }
    if (drops_axis)
        return unstack_packed(b, x, axis);
    Value *most = ir_dim(b, length), *starts = ir_mul(b, ir_iota(b, count), most);
    Value *lengths = ir_min(b, most, ir_sub(b, ir_dim(b, size), starts));
    return split_packed(op, axis, lengths, dim_is(dim_mod(size, length), 0) ? length : VARYING);
}

static Value *lower_split(Builder *b, const Call *op)
{
    Value *x = op->in[0], *split = op->in[1];
    int axis = op_axis(op, 0, x->shape.rank);
    if (b->error)
        return NULL;
    if (!split || split->shape.rank == 0)
        return split_evenly(op, axis);
    if (suits_list(size_of(split, 0))) {
        DimList lengths = op_measure(op, "split", ANY_SIZE);
        Value **parts = op_new(op, Value *, lengths.count);
        op_split(op, x, axis, lengths, parts);
        return list_new(b, x->type, lengths.count, parts);
    }
    Value *lengths = ir_cast(b, split, OM2_I64), *size = ir_dim(b, size_of(x, axis));
    Value *is_whole = ir_equal(b, total(b, lengths), size);
    Value *fit = ir_equal(b, clamp(b, lengths, like(b, size, 0), size), lengths);
    op_require(op, ir_binary(b, FN_AND, is_whole, all_true(b, fit)),
               "the parts must add up to the size of the axis");
    return split_packed(op, axis, lengths, VARYING);
}

/* The size along `axis` that all the elements must have. */
static Dim common_size(const Call *op, const Packed *packed, int axis)
{
    Builder *b = op->b;
    if (!dim_equal(packed->shared.dims[axis], VARYING))
        return packed->shared.dims[axis];
    Value *sizes = pick(b, packed->table, 1, dim_of(axis)), *first = pick(b, sizes, 0, dim_of(0));
    op_require(op, all_true(b, ir_equal(b, sizes, first)),
               "the elements may differ only along the axis that joins them");
    return ir_measure(b, first, ANY_SIZE);
}

static Value *stack_packed(const Call *op, const Packed *packed, int axis)
{
    Shape shape = *SHAPE(size_of(packed->table, 0));
    for (int i = 0; i < packed->shared.rank; i++)
        append_dim(op->b, &shape, common_size(op, packed, i));
    return move_axis(op->b, ir_reshape(op->b, packed->data, &shape), 0, axis);
}

static Value *join_packed(const Call *op, const Packed *packed, int axis)
{
    Builder *b = op->b;
    Shape shape = packed->shared;
    if (!dim_equal(shape.dims[axis], VARYING))
        return merge_axes(b, stack_packed(op, packed, axis), axis, axis + 2);
    Value *lengths = pick(b, packed->table, 1, dim_of(axis));
    for (int i = 0; i < shape.rank; i++)
        shape.dims[i] =
            i == axis ? ir_measure(b, total(b, lengths), ANY_SIZE) : common_size(op, packed, i);
    Dim outer = shape_product(&shape, 0, axis), size = shape.dims[axis];
    Value *rows = split_axis(b, packed->data, 0, dim_mul(outer, size),
                             shape_product(&shape, axis + 1, shape.rank));
    if (!dim_is(outer, 1))
        rows = ir_gather(b, rows, packed_rows(b, lengths, outer, size), 0);
    return ir_reshape(b, rows, &shape);
}

static Value *lower_concat(Builder *b, const Call *op)
{
    const Value *sequence = op->in[0];
    const Node *list = is_list(sequence) ? sequence->node : NULL;
    if (!ir_guard_at_least(b, sequence_length(sequence), dim_of(1), "the sequence is empty"))
        return op_mismatch(op, "the sequence is empty");
    bool stacks = op_flag(op, "new_axis", false);
    int axis = op_axis(op, 0, (list ? list->in[0] : sequence)->shape.rank + stacks);
    if (b->error)
        return NULL;
    if (!list) {
        Packed packed = sequence_pack(b, sequence, &(Shape){ 0 });
        packed_require_one_rank(b, &packed);
        if (b->error)
            return NULL;
        return stacks ? stack_packed(op, &packed, axis) : join_packed(op, &packed, axis);
    }
    Value **parts = op_new(op, Value *, list->input_count);
    for (int i = 0; i < list->input_count; i++)
        parts[i] = stacks ? insert_axis(b, list->in[i], axis) : list->in[i];
    return ir_concat(b, list->input_count, parts, axis);
}

const OpDef sequence_split_ops[] = {
    { "ConcatFromSequence", 11, ALL_TYPES, "input_sequence:sequence", lower_concat,
      "axis new_axis?", .keeps_halves = true },
    { "SplitToSequence", 11, ALL_TYPES, "input split?:index[0..1]", lower_split, "axis? keepdims?",
      .keeps_halves = true },
    { 0 },
};
