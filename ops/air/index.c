/* AIR's slices and gathers. */
#include "ops/air/air.h"

#include <inttypes.h>

static Value *slice_axis(const Call *op, Value *x, int axis, Value *start, Value *end, Value *step)
{
    Builder *b = op->b;
    return AS_ONNX(op, "Slice", NULL, x, insert_axis(b, start, 0), insert_axis(b, end, 0),
                   ir_ints(b, 1, &(int64_t){ axis }), insert_axis(b, step, 0));
}

/* A size of -1 means the rest. ONNX's Slice would clamp what must be an error here. */
static Value *lower_slice(Builder *b, const Call *op)
{
    Value *x = op->in[0];
    DimList offsets = op_measure(op, "offsets", ANY_SIZE);
    DimList sizes = op_measure(op, "size", (Interval){ -1, INT64_MAX });
    op_require_count(op, "offsets", offsets.count, x->shape.rank);
    op_require_count(op, "size", sizes.count, x->shape.rank);
    for (int axis = 0; axis < offsets.count && !b->error; axis++) {
        Dim start = offsets.items[axis], size = sizes.items[axis];
        Dim rest = dim_sub(size_of(x, axis), start);
        Dim takes_rest = dim_max(dim_sub(dim_of(0), size), dim_of(0));
        Dim count = dim_add(size, dim_mul(takes_rest, dim_add(rest, dim_of(1))));
        if (!ir_require_at_least(b, start, dim_of(0)) ||
            !ir_require_at_least(b, size, dim_of(-1)) ||
            !ir_require_at_least(b, count, dim_of(0)) || !ir_require_at_least(b, rest, count))
            return op_mismatch(op, "offset %s and size %s do not fit axis %d, of %s elements",
                               op_dim_text(op, start), op_dim_text(op, size), axis,
                               op_dim_text(op, size_of(x, axis)));
        x = slice_of(b, x, axis, start, count);
    }
    return x;
}

static bool mask_has(const Call *op, const char *name, int entry)
{
    return (uint64_t)op_int(op, name, 0) >> entry & 1;
}

/* Going backward is going forward through the reversed axis, where index i is -1 - i. That clamps
 * a start before the axis as TensorFlow does, to nothing; ONNX would keep one element. */
static Value *slice_entry(const Call *op, Value *x, int axis, int entry, Value *start, Value *end,
                          Value *step)
{
    Builder *b = op->b;
    Dim stride;
    if (!scalar_is_dim(b, step, &stride) || !dim_is_static(stride))
        return op_unsupported(op, "its strides are known only when the model runs\n"
                                  "  hint: make them a constant");
    if (dim_value(stride) < 0) {
        x = reverse_axis(b, x, axis);
        start = ir_sub(b, like(b, start, -1), start);
        end = ir_sub(b, like(b, end, -1), end);
        step = ir_dim(b, dim_sub(dim_of(0), stride));
    }
    start = mask_has(op, "begin_mask", entry) ? ir_dim(b, dim_of(0)) : start;
    end = mask_has(op, "end_mask", entry) ? ir_dim(b, dim_of(INT64_MAX)) : end;
    return slice_axis(op, x, axis, start, end, step);
}

static Value *take_one(const Call *op, Value *x, int axis, Value *index)
{
    Dim known;
    if (!scalar_is_dim(op->b, index, &known) || !dim_is_static(known))
        return AS_ONNX(op, "Gather", with_int(NULL, "axis", axis), x, index);
    return pick(op->b, x, axis, dim_value(known) < 0 ? dim_add(known, size_of(x, axis)) : known);
}

/* Each entry is one item of a NumPy index: an ellipsis, a new axis, a number or a range. */
static Value *lower_strided_slice(Builder *b, const Call *op)
{
    enum { MAX_ENTRIES = 32 };
    Value *x = op->in[0];
    ScalarList begin = op_scalars(op, "begin", OM2_I64), end = op_scalars(op, "end", OM2_I64);
    ScalarList strides = op_scalars(op, "strides", OM2_I64);
    int count = MIN(begin.count, MAX_ENTRIES), ellipses = 0, skipped = x->shape.rank;
    op_require_count(op, "begin", begin.count, count);
    op_require_count(op, "end", end.count, count);
    op_require_count(op, "strides", strides.count, count);
    for (int entry = 0; entry < count; entry++) {
        ellipses += mask_has(op, "ellipsis_mask", entry);
        skipped -= !mask_has(op, "ellipsis_mask", entry) && !mask_has(op, "new_axis_mask", entry);
    }
    if (ellipses > 1 || skipped < 0)
        return op_invalid(op, ellipses > 1 ? "ellipsis_mask has more than one bit set"
                                           : "it indexes more axes than the input has");
    for (int entry = 0, axis = 0; entry < count && !b->error; entry++) {
        if (mask_has(op, "ellipsis_mask", entry))
            axis += skipped;
        else if (mask_has(op, "new_axis_mask", entry))
            x = insert_axis(b, x, axis++);
        else if (mask_has(op, "shrink_axis_mask", entry))
            x = take_one(op, x, axis, begin.items[entry]);
        else
            x = slice_entry(op, x, axis++, entry, begin.items[entry], end.items[entry],
                            strides.items[entry]);
    }
    return x;
}

/* With batch axes it is GatherND, along an axis that is first brought next to them. */
static Value *lower_gather(Builder *b, const Call *op)
{
    Value *x = op->in[0], *indices = op->in[1];
    int axis = air_axis(op, "axis", x->shape.rank), rank = indices->shape.rank;
    int64_t stated = op_int(op, "batch_dims", 0), batch = stated < 0 ? stated + rank : stated;
    if (batch < 0 || batch > MIN(axis, rank))
        return op_invalid(op, "batch_dims is %" PRId64 ", but may be at most %d", stated,
                          MIN(axis, rank));
    if (batch == 0)
        return AS_ONNX(op, "Gather", with_int(NULL, "axis", axis), x, indices);
    Value *y = AS_ONNX(op, "GatherND", with_int(NULL, "batch_dims", batch),
                       move_axis(b, x, axis, (int)batch), insert_axis(b, indices, rank));
    for (int passed = 0; passed < axis - batch; passed++)
        y = move_axis(b, y, rank + passed, (int)batch + passed);
    return y;
}

#define MASKS "begin_mask? end_mask? ellipsis_mask? new_axis_mask? shrink_axis_mask?"

const OpDef air_index_ops[] = {
    { "GatherV2", 1, ALL_TYPES, "x indices:index axis:index", lower_gather,
      "batch_dims? negative_index_support?", .keeps_halves = true },
    { "GatherV2D", 1, ALL_TYPES, "x indices:index", lower_gather, "axis", .keeps_halves = true },
    { "Slice", 1, ALL_TYPES, "x offsets:index size:index", lower_slice, .keeps_halves = true },
    { "SliceD", 1, ALL_TYPES, "x", lower_slice, "offsets size", .keeps_halves = true },
    { "StridedSlice", 1, ALL_TYPES, "x begin:index end:index strides:index", lower_strided_slice,
      MASKS, .keeps_halves = true },
    { "StridedSliceD", 1, ALL_TYPES, "x", lower_strided_slice, "begin end strides " MASKS,
      .keeps_halves = true },
    { 0 },
};
