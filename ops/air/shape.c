/* AIR's operators that reshape, join, split, repeat and pad. */
#include "ops/air/air.h"

#include <inttypes.h>

static Value *lower_shape(Builder *b, const Call *op)
{
    return ir_cast(b, AS_ONNX(op, "Shape", NULL, op->in[0]),
                   op_element_type(op, "dtype", OM2_I32, INTEGERS));
}

static Value *sizes_between(Builder *b, const Value *x, int begin, int end)
{
    Shape part = { 0 };
    append_dims(b, &part, &x->shape, begin, end);
    return ir_dims(b, &part);
}

/* The shape replaces `num_axes` axes from `axis` on. A 0 in it keeps the input's size, since it
 * could only be meant as a size if the input were empty. */
static Value *lower_reshape(Builder *b, const Call *op)
{
    Value *x = op->in[0], *shape = air_vector(op, "shape");
    int rank = x->shape.rank, first = air_axis(op, "axis", rank + 1);
    int64_t count = op_int(op, "num_axes", -1);
    if (count < -1 || count > rank - first)
        return op_invalid(op, "num_axes is %" PRId64 ", but there are %d axes from axis %d on",
                          count, rank - first, first);
    int end = count < 0 ? rank : first + (int)count;
    if (first > 0 || end < rank) {
        Value *parts[] = { sizes_between(b, x, 0, first), shape, sizes_between(b, x, end, rank) };
        shape = ir_concat(b, G_N_ELEMENTS(parts), parts, 0);
    }
    bool is_literal = op_flag(op, "allowzero", false) || dim_is(shape_elements(&x->shape), 0);
    return AS_ONNX(op, "Reshape", with_int(NULL, "allowzero", is_literal), x, shape);
}

static Value *lower_flatten(Builder *b, const Call *op)
{
    (void)b;
    return AS_ONNX(op, "Flatten", with_int(NULL, "axis", op_int(op, "axis", 1)), op->in[0]);
}

static Value *lower_squeeze(Builder *b, const Call *op)
{
    (void)b;
    Value *axes = air_vector(op, "axis");
    return AS_ONNX(op, "Squeeze", NULL, op->in[0], dim_is(size_of(axes, 0), 0) ? NULL : axes);
}

static Value *lower_unsqueeze(Builder *b, const Call *op)
{
    (void)b;
    return AS_ONNX(op, "Unsqueeze", NULL, op->in[0], air_vector(op, op->in[1] ? "axis" : "axes"));
}

static Value *lower_transpose(Builder *b, const Call *op)
{
    (void)b;
    int rank = op->in[0]->shape.rank;
    AxisList axes = op_axes(op, "perm", rank);
    int64_t perm[MAX_RANK] = { 0 };
    for (int i = 0; op_require_count(op, "perm", axes.count, rank) && i < rank; i++)
        perm[i] = axes.items[i];
    return AS_ONNX(op, "Transpose", with_ints(NULL, "perm", rank, perm), op->in[0]);
}

static Value *concatenate(const Call *op, int count, Value *const *parts, int axis)
{
    return as_onnx(op, "Concat", with_int(NULL, "axis", axis), count, parts);
}

static Value *lower_concat(Builder *b, const Call *op)
{
    (void)b;
    int first = signature_find(&op->inputs, "x");
    return concatenate(op, op->input_count - first, op->in + first,
                       air_axis(op, "concat_dim", op->in[first]->shape.rank));
}

/* Its axis comes after the list, where a row cannot name it. */
static Value *lower_concat_v2(Builder *b, const Call *op)
{
    int count = op->input_count - 1;
    Value *last = op->in[count];
    Dim axis;
    if (count == 0 || !type_in(last->type, INTEGERS) || !dim_is(shape_elements(&last->shape), 1))
        return op_invalid(op, "its last input must be the axis: one integer, after the tensors");
    if (!scalar_is_dim(b, ir_reshape(b, last, &(Shape){ 0 }), &axis))
        return op_unsupported(op, "its axis is known only when the model runs\n"
                                  "  hint: make it a constant");
    return concatenate(op, count, op->in,
                       op_wrap_axis(op, op_static(op, axis), op->in[0]->shape.rank));
}

static Value *lower_pack(Builder *b, const Call *op)
{
    int axis = air_axis(op, "axis", op->in[0]->shape.rank + 1);
    Value **parts = op_new(op, Value *, op->input_count);
    for (int i = 0; i < op->input_count; i++)
        parts[i] = insert_axis(b, op->in[i], axis);
    return concatenate(op, op->input_count, parts, axis);
}

/* One of size_splits may be -1, for the rest. */
static Value *stated_sizes(const Call *op, Dim whole, int count)
{
    Builder *b = op->b;
    Value *sizes = air_vector(op, "size_splits");
    op_require_count(op, "size_splits", (int)op_static(op, size_of(sizes, 0)), count);
    Value *is_rest = ir_equal(b, sizes, like(b, sizes, -1));
    Value *stated =
        ir_reduce(b, FN_ADD, ir_where(b, is_rest, like(b, sizes, 0), sizes), AXIS_BIT(0));
    return ir_where(b, is_rest, ir_sub(b, ir_dim(b, whole), stated), sizes);
}

static Value *lower_split(Builder *b, const Call *op)
{
    enum { MAX_PARTS = 1 << 16 };
    (void)b;
    Value *x = op->in[signature_find(&op->inputs, "x")];
    int axis = air_axis(op, "split_dim", x->shape.rank);
    int count = (int)op_count(op, "num_split", 0);
    /* A file need not describe the last outputs, if nothing uses them. */
    if (count < op->output_count || count > MAX_PARTS)
        return op_invalid(op, "num_split is %d, but it has %d outputs", count, op->output_count);
    GPtrArray *attrs = with_int(NULL, "axis", axis);
    Value *in[2] = { x }, **parts = op_new(op, Value *, count);
    if (op_has(op, "size_splits")) {
        in[1] = stated_sizes(op, size_of(x, axis), count);
    } else {
        op_divide(op, size_of(x, axis), dim_of(count), "the size of the axis");
        with_int(attrs, "num_outputs", count);
    }
    as_onnx_into(op, "Split", attrs, 2, in, count, parts);
    for (int i = 0; i < op->output_count; i++)
        op->out[i] = parts[i];
    return parts[0];
}

/* With more multiples than axes, the input gains leading ones. */
static Value *lower_tile(Builder *b, const Call *op)
{
    Value *x = op->in[0], *multiples = air_vector(op, "multiples");
    while (x->shape.rank < op_static(op, size_of(multiples, 0)) && !b->error)
        x = insert_axis(b, x, 0);
    return AS_ONNX(op, "Tile", NULL, x, multiples);
}

static Value *lower_broadcast_to(Builder *b, const Call *op)
{
    Shape shape = op_shape(op, "shape");
    op_require_broadcast(op, 0, op->in[0], &shape);
    return AS_ONNX(op, "Expand", NULL, op->in[0], ir_dims(b, &shape));
}

static Value *lower_fill(Builder *b, const Call *op)
{
    (void)b;
    return AS_ONNX(op, "Expand", NULL, op_scalar_input(op, 1), air_vector(op, "dims"));
}

/* ONNX lists all that goes before, and then all that goes after. */
static Value *lower_pad(Builder *b, const Call *op)
{
    static const char *const modes[] = { "constant", "reflect", "edge" };
    Value *x = op->in[0], *pads = air_vector(op, "paddings");
    int rank = x->shape.rank;
    op_require_count(op, "paddings", (int)op_static(op, size_of(pads, 0)), 2 * rank);
    if (op_flag(op, "paddings_contiguous", true)) {
        Value *pairs = ir_reshape(b, pads, SHAPE(dim_of(rank), dim_of(2)));
        pads = merge_axes(b, ir_transpose(b, pairs, PERM(1, 0)), 0, 2);
    }
    const char *mode = modes[op_choice(op, "mode", "constant reflect edge")];
    return AS_ONNX(op, "Pad", with_string(NULL, "mode", mode), x, pads, op_scalar_input(op, 2));
}

const OpDef air_shape_ops[] = {
    { "ExpandDims", 1, ALL_TYPES, "x axis:index", lower_unsqueeze, .keeps_halves = true },
    { "Flatten", 1, ALL_TYPES, "x", lower_flatten, "axis?", .keeps_halves = true },
    { "Reshape", 1, ALL_TYPES, "x shape:index", lower_reshape, "axis? num_axes? allowzero?",
      .keeps_halves = true },
    { "Shape", 1, ALL_TYPES, "x", lower_shape, "dtype?", .keeps_halves = true },
    { "Squeeze", 1, ALL_TYPES, "x", lower_squeeze, "axis?", .keeps_halves = true },
    { "Transpose", 1, ALL_TYPES, "x perm:index", lower_transpose, .keeps_halves = true },
    { "TransposeD", 1, ALL_TYPES, "x", lower_transpose, "perm", .keeps_halves = true },
    { "Unsqueeze", 1, ALL_TYPES, "x", lower_unsqueeze, "axes?", .keeps_halves = true },

    { "Concat", 1, ALL_TYPES, "concat_dim:index x*", lower_concat, "N?", .keeps_halves = true },
    { "ConcatD", 1, ALL_TYPES, "x*", lower_concat, "concat_dim N?", .keeps_halves = true },
    { "ConcatV2", 1, ALL_TYPES, "x*:any", lower_concat_v2, "N?", .keeps_halves = true },
    { "ConcatV2D", 1, ALL_TYPES, "x*", lower_concat, "concat_dim N?", .keeps_halves = true },
    { "Pack", 1, ALL_TYPES, "x*", lower_pack, "axis? N?", .keeps_halves = true },
    { "Split", 1, ALL_TYPES, "split_dim:index x", lower_split, "num_split", "y*",
      .keeps_halves = true },
    { "SplitD", 1, ALL_TYPES, "x", lower_split, "split_dim num_split", "y*", .keeps_halves = true },
    { "SplitV", 1, ALL_TYPES, "x size_splits:index split_dim:index", lower_split, "num_split", "y*",
      .keeps_halves = true },
    { "SplitVD", 1, ALL_TYPES, "x", lower_split, "size_splits split_dim num_split", "y*",
      .keeps_halves = true },

    { "BroadcastTo", 1, ALL_TYPES, "x shape:index", lower_broadcast_to, .keeps_halves = true },
    { "BroadcastToD", 1, ALL_TYPES, "x", lower_broadcast_to, "shape", .keeps_halves = true },
    { "Fill", 1, ALL_TYPES, "dims:index value", lower_fill, .keeps_halves = true },
    { "Pad", 1, ALL_TYPES, "x paddings:index", lower_pad, .keeps_halves = true },
    { "PadD", 1, ALL_TYPES, "x", lower_pad, "paddings", .keeps_halves = true },
    { "PadV3", 1, ALL_TYPES, "x paddings:index constant_values?", lower_pad,
      "mode? paddings_contiguous?", .keeps_halves = true },
    { "Tile", 1, ALL_TYPES, "x multiples:index", lower_tile, .keeps_halves = true },
    { "TileD", 1, ALL_TYPES, "x", lower_tile, "multiples", .keeps_halves = true },
    { 0 },
};
