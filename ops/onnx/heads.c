#include "ops/onnx/heads.h"

#include "ops/compose.h"

#include <math.h>

Value *op_split_heads(const Call *op, Value *x, Dim heads)
{
    Dim size = op_divide(op, size_of(x, 2), heads, "the hidden size");
    return move_axis(op->b, split_axis(op->b, x, 2, heads, size), 2, 1);
}

Value *join_heads(Builder *b, Value *x)
{
    return merge_axes(b, move_axis(b, x, 1, 2), 2, 4);
}

void op_check_heads(const Call *op, const Value *q, const Value *k, const Value *v)
{
    Builder *b = op->b;
    if (!ir_require_equal(b, size_of(q, 0), size_of(k, 0)) ||
        !ir_require_equal(b, size_of(q, 3), size_of(k, 3)))
        op_mismatch(op, "the queries and the keys differ in batch size or head size");
    for (int axis = 0; axis < 3; axis++) {
        if (!ir_require_equal(b, size_of(k, axis), size_of(v, axis)))
            op_mismatch(op, "the keys and the values differ in batch size, heads or length");
    }
}

Value *op_score_scale(const Call *op, const Value *q)
{
    Builder *b = op->b;
    if (op_float(op, "scale", 0) != 0)
        return like(b, q, op_float(op, "scale", 0));
    Value *root = ir_unary(b, FN_SQRT, dim_as(b, size_of(q, -1), OM2_F64));
    return ir_cast(b, reciprocal(b, root), q->type);
}

/* The query heads that share a key or value head become rows of one product. */
Value *op_grouped_product(const Call *op, Value *x, Value *y)
{
    Builder *b = op->b;
    Dim sharing = op_divide(op, size_of(x, 1), size_of(y, 1), "the number of query heads");
    Dim rows = dim_mul(sharing, size_of(x, 2));
    Value *grouped = ir_reshape(b, x, SHAPE(size_of(x, 0), size_of(y, 1), rows, size_of(x, 3)));
    return ir_reshape(b, ir_matmul(b, grouped, y),
                      SHAPE(size_of(x, 0), size_of(x, 1), size_of(x, 2), size_of(y, 3)));
}

Value *keep_where(Builder *b, Value *scores, Value *allowed)
{
    return ir_where(b, allowed, scores, like(b, scores, -INFINITY));
}

Value *keep_causal(Builder *b, Value *scores, Value *first)
{
    Value *keys = positions_along(b, &scores->shape, 3);
    Value *queries = ir_add(b, positions_along(b, &scores->shape, 2), first);
    return keep_where(b, scores, ir_binary(b, FN_LESS_EQUAL, keys, queries));
}

Value *op_scores(const Call *op, Value *q, Value *k)
{
    Value *products = op_grouped_product(op, q, move_axis(op->b, k, 2, 3));
    return ir_mul(op->b, products, op_score_scale(op, q));
}

Value *op_cap_scores(const Call *op, Value *scores)
{
    Builder *b = op->b;
    double cap = op_float(op, "softcap", 0);
    if (!(cap > 0))
        return scores;
    Value *limit = like(b, scores, cap);
    return ir_mul(b, ir_unary(b, FN_TANH, ir_div(b, scores, limit)), limit);
}

/* x is [..., pairs, 2]. */
static Value *rotate_neighbours(Builder *b, Value *x, Value *cosines, Value *sines)
{
    Value *parts[2];
    for (int i = 0; i < 2; i++) {
        Value *own = ir_mul(b, pick(b, x, 4, dim_of(i)), cosines);
        Value *other = ir_mul(b, pick(b, x, 4, dim_of(1 - i)), sines);
        parts[i] = insert_axis(b, ir_binary(b, i == 0 ? FN_SUB : FN_ADD, own, other), 4);
    }
    return ir_concat(b, 2, parts, 4);
}

/* x is [..., 2, pairs], and is read in one pass. */
static Value *rotate_halves(Builder *b, Value *x, Value *cosines, Value *sines)
{
    Value *signs = ir_cast(b, insert_axis(b, ir_ints(b, 2, (int64_t[]){ -1, 1 }), 1), x->type);
    Value *own = ir_mul(b, x, insert_axis(b, cosines, cosines->shape.rank - 1));
    Value *other = ir_mul(b, reverse_axis(b, x, 3), insert_axis(b, sines, sines->shape.rank - 1));
    return ir_add(b, own, ir_mul(b, other, signs));
}

Value *op_rotate(const Call *op, Value *x, Value *cosines, Value *sines, bool interleaved)
{
    Builder *b = op->b;
    Dim two = dim_of(2), pairs = size_of(cosines, -1), turned = dim_mul(pairs, two);
    Dim rest = dim_sub(size_of(x, 3), turned);
    if (dim_range(rest).high < 0)
        return op_mismatch(op, "the rotated size is larger than the head size, %s",
                           op_dim_text(op, size_of(x, 3)));
    Value *front = slice_of(b, x, 3, dim_of(0), turned);
    Value *y = interleaved
                   ? rotate_neighbours(b, split_axis(b, front, 3, pairs, two), cosines, sines)
                   : rotate_halves(b, split_axis(b, front, 3, two, pairs), cosines, sines);
    y = merge_axes(b, y, 3, 5);
    if (!dim_is(rest, 0))
        y = join(b, y, slice_of(b, x, 3, turned, rest), 3);
    return y;
}
