/* Attention and rotary position embedding. Inside, tensors are [batch, heads, sequence, size]. */
#include "ops/call.h"
#include "ops/compose.h"

#include <math.h>

enum { IN_Q, IN_K, IN_V, IN_MASK, IN_PAST_KEY, IN_PAST_VALUE, IN_LENGTHS };

static Value *split_heads(const Call *op, int position, const char *heads_attribute)
{
    Value *x = op->in[position];
    if (x->shape.rank == 4) {
        if (op_int(op, heads_attribute, 0) != 0 &&
            !ir_require_equal(op->b, size_of(x, 1), op_dim(op, heads_attribute, 0)))
            op_mismatch(op, "%s differs from the number of heads in %s", heads_attribute,
                        op_input_text(op, position));
        return x;
    }
    Dim heads = dim_of(op_count(op, heads_attribute, 0));
    Dim size = op_divide(op, size_of(x, 2), heads, "the hidden size");
    return move_axis(op->b, split_axis(op->b, x, 2, heads, size), 2, 1);
}

/* Back to the form of the first input. */
static Value *join_heads(const Call *op, Value *x)
{
    return op->in[0]->shape.rank == 4 ? x : merge_axes(op->b, move_axis(op->b, x, 1, 2), 2, 4);
}

static Value *after_past(const Call *op, int past, Value *x)
{
    return op->in[past] ? ir_concat(op->b, 2, (Value *[]){ op->in[past], x }, 2) : x;
}

/* The query heads that share a key or value head become rows of one product. */
static Value *grouped_product(const Call *op, Value *x, Value *y)
{
    Builder *b = op->b;
    Dim sharing = op_divide(op, size_of(x, 1), size_of(y, 1), "the number of query heads");
    Dim rows = dim_mul(sharing, size_of(x, 2));
    Value *grouped = ir_reshape(b, x, SHAPE(size_of(x, 0), size_of(y, 1), rows, size_of(x, 3)));
    return ir_reshape(b, ir_matmul(b, grouped, y),
                      SHAPE(size_of(x, 0), size_of(x, 1), size_of(x, 2), size_of(y, 3)));
}

static Value *keep_where(Builder *b, Value *scores, Value *allowed)
{
    return ir_where(b, allowed, scores, like(b, scores, -INFINITY));
}

static Value *apply_mask(const Call *op, Value *scores)
{
    Builder *b = op->b;
    Value *mask = op->in[IN_MASK];
    bool is_bool = mask->type == OM2_BOOL;
    mask = is_bool ? mask : ir_cast(b, mask, scores->type);
    /* From opset 24, keys past the end of a short mask are masked out. */
    Dim missing = dim_sub(size_of(scores, 3), size_of(mask, -1));
    if (op->opset >= 24 && mask->shape.rank > 0 && dim_range(missing).high > 0)
        mask = ir_pad(b, mask, like(b, mask, is_bool ? 0 : -INFINITY), mask->shape.rank - 1,
                      dim_of(0), missing);
    op_require_broadcast(op, IN_MASK, mask, &scores->shape);
    return is_bool ? keep_where(b, scores, mask) : ir_add(b, scores, mask);
}

static Value *mask_scores(const Call *op, Value *scores)
{
    Builder *b = op->b;
    Value *keys = positions_along(b, &scores->shape, 3);
    if (op->in[IN_MASK])
        scores = apply_mask(op, scores);
    if (op_flag(op, "is_causal", false)) {
        Value *past = ir_dim(b, op->in[IN_PAST_KEY] ? size_of(op->in[IN_PAST_KEY], 2) : dim_of(0));
        Value *queries = ir_add(b, positions_along(b, &scores->shape, 2), past);
        scores = keep_where(b, scores, ir_binary(b, FN_LESS_EQUAL, keys, queries));
    }
    if (op->in[IN_LENGTHS]) {
        op_require_shape(op, IN_LENGTHS, SHAPE(size_of(scores, 0)));
        Value *lengths = align_at(b, ir_cast(b, op->in[IN_LENGTHS], OM2_I64), 0, 4);
        scores = keep_where(b, scores, ir_less(b, keys, lengths));
    }
    return scores;
}

static void check_heads(const Call *op, const Value *q, const Value *k, const Value *v)
{
    Builder *b = op->b;
    if (!op->in[IN_PAST_KEY] != !op->in[IN_PAST_VALUE])
        op_invalid(op, "past_key and past_value must be given together");
    if (!ir_require_equal(b, size_of(q, 0), size_of(k, 0)) ||
        !ir_require_equal(b, size_of(q, 3), size_of(k, 3)))
        op_mismatch(op, "the queries and the keys differ in batch size or head size");
    for (int axis = 0; axis < 3; axis++) {
        if (!ir_require_equal(b, size_of(k, axis), size_of(v, axis)))
            op_mismatch(op, "the keys and the values differ in batch size, heads or length");
    }
}

static Value *lower_attention(Builder *b, const Call *op)
{
    Value *q = split_heads(op, IN_Q, "q_num_heads");
    Value *k = op->out[1] = after_past(op, IN_PAST_KEY, split_heads(op, IN_K, "kv_num_heads"));
    Value *v = op->out[2] = after_past(op, IN_PAST_VALUE, split_heads(op, IN_V, "kv_num_heads"));
    check_heads(op, q, k, v);
    Value *root = ir_unary(b, FN_SQRT, dim_as(b, size_of(q, 3), OM2_F64));
    Value *scale = op_has(op, "scale") ? like(b, q, op_float(op, "scale", 1))
                                       : ir_cast(b, reciprocal(b, root), q->type);
    double cap = op_float(op, "softcap", 0);
    int64_t shown = op_int(op, "qk_matmul_output_mode", 0);
    if (shown < 0 || shown > 3)
        return op_invalid(op, "attribute qk_matmul_output_mode must be from 0 to 3");

    Value *stages[4];
    stages[0] = grouped_product(op, q, move_axis(b, k, 2, 3));
    stages[0] = stages[1] = ir_mul(b, stages[0], scale);
    if (cap > 0) {
        Value *limit = like(b, q, cap);
        stages[1] = ir_mul(b, ir_unary(b, FN_TANH, ir_div(b, stages[0], limit)), limit);
    }
    stages[2] = mask_scores(op, stages[1]);
    bool precise = op_element_type(op, "softmax_precision", OM2_F32, FLOATS) == OM2_F64;
    Value *logits = precise ? ir_cast(b, stages[2], OM2_F64) : stages[2];
    stages[3] = ir_cast(b, softmax(b, logits, AXIS_BIT(3)), q->type);
    op->out[3] = stages[shown];
    return join_heads(op, grouped_product(op, stages[3], v));
}

/* A cache's entries for each position of `x`, as [batch, 1, sequence, pairs]. */
static Value *rotation_table(const Call *op, int cache, const Value *x, Dim pairs)
{
    Builder *b = op->b;
    Value *table = op->in[cache], *positions = op->in[3];
    if (table->shape.rank != (positions ? 2 : 3) || !ir_require_equal(b, size_of(table, -1), pairs))
        return op_mismatch(op, "input %s must have rank %d and a last dimension of %s",
                           op_input_text(op, cache), positions ? 2 : 3, op_dim_text(op, pairs));
    if (positions)
        table = ir_gather(b, table, ir_cast(b, positions, OM2_I64), 0);
    op_require_broadcast(op, positions ? 3 : cache, table,
                         SHAPE(size_of(x, 0), size_of(x, 2), pairs));
    return insert_axis(b, table, 1);
}

static Value *lower_rotary_embedding(Builder *b, const Call *op)
{
    Value *x = split_heads(op, 0, "num_heads");
    Dim size = size_of(x, 3), two = dim_of(2);
    Dim turned = op_int(op, "rotary_embedding_dim", 0) == 0
                     ? size
                     : dim_of(op_count(op, "rotary_embedding_dim", 0));
    Dim rest = dim_sub(size, turned), pairs = op_divide(op, turned, two, "the rotated size");
    if (dim_range(rest).high < 0)
        return op_mismatch(op, "rotary_embedding_dim is larger than the head size, %s",
                           op_dim_text(op, size));
    Value *cosines = rotation_table(op, 1, x, pairs), *sines = rotation_table(op, 2, x, pairs);

    int pair_axis = op_flag(op, "interleaved", false) ? 4 : 3;
    Value *front = ir_slice(b, x, 3, dim_of(0), turned, 1);
    front = split_axis(b, front, 3, pair_axis == 4 ? pairs : two, pair_axis == 4 ? two : pairs);
    Value *halves[2];
    for (int i = 0; i < 2; i++) {
        Value *own = ir_mul(b, pick(b, front, pair_axis, dim_of(i)), cosines);
        Value *other = ir_mul(b, pick(b, front, pair_axis, dim_of(1 - i)), sines);
        halves[i] = insert_axis(b, ir_binary(b, i == 0 ? FN_SUB : FN_ADD, own, other), pair_axis);
    }
    Value *y = merge_axes(b, ir_concat(b, 2, halves, pair_axis), 3, 5);
    if (!dim_is(rest, 0))
        y = ir_concat(b, 2, (Value *[]){ y, ir_slice(b, x, 3, turned, rest, 1) }, 3);
    return join_heads(op, y);
}

const OpDef attention_ops[] = {
    { "Attention", 23, FLOATS,
      "Q[3..4] K[3..4] V[3..4] attn_mask?:any past_key?[4] past_value?[4] "
      "nonpad_kv_seqlen?:index@24..",
      lower_attention,
      "is_causal? kv_num_heads? q_num_heads? qk_matmul_output_mode? scale? softcap? "
      "softmax_precision?",
      .outputs = "Y present_key? present_value? qk_matmul_output?" },
    { "RotaryEmbedding", 23, FLOATS, "X[3..4] cos_cache sin_cache position_ids?:index[2]",
      lower_rotary_embedding, .attrs = "interleaved? num_heads? rotary_embedding_dim?" },
    { 0 },
};
