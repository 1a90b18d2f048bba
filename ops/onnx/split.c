/* Split and Concat. */
#include "ops/onnx/split.h"

#include "ops/compose.h"
#include "ops/operands.h"

void op_split(const Call *op, Value *x, int axis, DimList lengths, Value **parts)
{
    Dim size = size_of(x, axis), sum = dim_of(0), start = dim_of(0);
    for (int i = 0; i < lengths.count; i++) {
        if (dim_range(lengths.items[i]).high < 0)
            op_invalid(op, "split holds the negative size %s", op_dim_text(op, lengths.items[i]));
        sum = dim_add(sum, lengths.items[i]);
    }
    if (!ir_guard_equal(op->b, sum, size, "the parts must add up to the size of the axis"))
        op_mismatch(op, "the parts add up to %s, but axis %d has size %s", op_dim_text(op, sum),
                    axis, op_dim_text(op, size));
    for (int i = 0; i < lengths.count; i++) {
        parts[i] = slice_of(op->b, x, axis, start, lengths.items[i]);
        start = dim_add(start, lengths.items[i]);
    }
}

/* Equal parts, except that with num_outputs the last may be smaller. */
static DimList even_parts(const Call *op, Dim size)
{
    int count = op->output_count;
    bool is_ragged = op_has(op, "num_outputs");
    if (is_ragged)
        op_require_count(op, "the list of outputs", count, (int)op_count(op, "num_outputs", 0));
    Dim part = is_ragged ? dim_ceil_div(size, dim_of(count))
                         : op_divide(op, size, dim_of(count), "the size of the axis");
    Dim *parts = op_new(op, Dim, count);
    for (int i = 0; i < count; i++) {
        parts[i] = !is_ragged ? part : i == count - 1 ? size : smaller_dim(part, size);
        size = dim_sub(size, parts[i]);
    }
    return (DimList){ count, parts };
}

static Value *lower_split(Builder *b, const Call *op)
{
    (void)b;
    Value *x = op->in[0];
    int axis = op_axis(op, 0, x->shape.rank);
    DimList lengths = op_measure(op, "split", ANY_SIZE);
    if (lengths.count > 0 && op_has(op, "num_outputs"))
        return op_invalid(op, "has both split and num_outputs, but takes only one");
    if (lengths.count == 0)
        lengths = even_parts(op, size_of(x, axis));
    if (op_require_count(op, "split", lengths.count, op->output_count))
        op_split(op, x, axis, lengths, op->out);
    return op->out[0];
}

static Value *lower_concat(Builder *b, const Call *op)
{
    return ir_concat(b, op->input_count, op->in, op_axis(op, 1, op->in[0]->shape.rank));
}

const OpDef split_ops[] = {
    { "Concat", 1, ALL_TYPES, "inputs*", lower_concat, "axis?@..3 axis@4..", .keeps_halves = true },
    { "Split", 1, ALL_TYPES, "input split?:number@..1 split?:index@13..", lower_split,
      "axis? split?@..12 num_outputs?@18..", "outputs*", .keeps_halves = true },
    { 0 },
};
