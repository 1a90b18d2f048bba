/* Attention and rotary position embedding. Inside, tensors are [batch, heads, sequence, size]. */
#include "ops/body.h"
#include "ops/compose.h"
#include "ops/onnx/cast.h"
#include "ops/onnx/heads.h"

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
    return op_split_heads(op, x, dim_of(op_count(op, heads_attribute, 0)));
}

static Value *like_first_input(const Call *op, Value *x)
{
    return op->in[0]->shape.rank == 4 ? x : join_heads(op->b, x);
}

static Value *after_past(const Call *op, int past, Value *x)
{
    return op->in[past] ? join(op->b, op->in[past], x, 2) : x;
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

/* With lengths, the keys are a whole cache, and the queries belong to the last of those that count.
 */
static Value *mask_scores(const Call *op, Value *scores)
{
    Builder *b = op->b;
    Value *first = ir_dim(b, op->in[IN_PAST_KEY] ? size_of(op->in[IN_PAST_KEY], 2) : dim_of(0));
    if (op->in[IN_MASK])
        scores = apply_mask(op, scores);
    if (op->in[IN_LENGTHS]) {
        op_require_shape(op, IN_LENGTHS, SHAPE(size_of(scores, 0)));
        Value *lengths =
            align_at(b, checked_length(b, op->in[IN_LENGTHS], size_of(scores, 3)), 0, 4);
        scores = keep_where(b, scores, ir_less(b, positions_along(b, &scores->shape, 3), lengths));
        first = ir_sub(b, lengths, ir_dim(b, size_of(scores, 2)));
    }
    return op_flag(op, "is_causal", false) ? keep_causal(b, scores, first) : scores;
}

/* A query that may see no key, as one of padding, gets zeros. A NaN would reach every token in the
 * next layer. Any other row sums to at least 1. */
static Value *masked_softmax(Builder *b, Value *scores)
{
    Value *top = ir_reduce(b, FN_MAX, scores, AXIS_BIT(3));
    top = ir_max(b, top, like(b, top, -largest_finite(top->type)));
    Value *e = ir_unary(b, FN_EXP, ir_sub(b, scores, top));
    Value *sum = ir_reduce(b, FN_ADD, e, AXIS_BIT(3));
    return ir_mul(b, e, reciprocal(b, ir_max(b, sum, like(b, sum, 1))));
}

static Value *lower_attention(Builder *b, const Call *op)
{
    Value *q = split_heads(op, IN_Q, "q_num_heads");
    Value *k = op->out[1] = after_past(op, IN_PAST_KEY, split_heads(op, IN_K, "kv_num_heads"));
    Value *v = op->out[2] = after_past(op, IN_PAST_VALUE, split_heads(op, IN_V, "kv_num_heads"));
    if (!op->in[IN_PAST_KEY] != !op->in[IN_PAST_VALUE])
        op_invalid(op, "past_key and past_value must be given together");
    if (op_float(op, "scale", 1) == 0)
        op_invalid(op, "attribute scale cannot be 0\n  hint: leave it out to get the default");
    op_check_heads(op, q, k, v);
    int64_t shown = op_int(op, "qk_matmul_output_mode", 0);
    if (shown < 0 || shown > 3)
        return op_invalid(op, "attribute qk_matmul_output_mode must be from 0 to 3");

    Value *stages[4];
    stages[0] = op_scores(op, q, k);
    stages[1] = op_cap_scores(op, stages[0]);
    stages[2] = mask_scores(op, stages[1]);
    bool precise = op_element_type(op, "softmax_precision", OM2_F32, FLOATS) == OM2_F64;
    Value *logits = precise ? ir_cast(b, stages[2], OM2_F64) : stages[2];
    bool may_hide_all = op->in[IN_MASK] || op->in[IN_LENGTHS];
    stages[3] = ir_cast(
        b, may_hide_all ? masked_softmax(b, logits) : softmax(b, logits, AXIS_BIT(3)), q->type);
    op->out[3] = stages[shown];
    return like_first_input(op, op_grouped_product(op, stages[3], v));
}

static Value *modified(const Call *op, const char *name, Value *x)
{
    const Graph *graph = op_has(op, name) ? op_subgraph(op, name, 1, 1) : NULL;
    Value *y = x;
    if (graph)
        op_inline(op, graph, &x, &y);
    bool fits = y->kind == VALUE_TENSOR && y->type == x->type && y->shape.rank == x->shape.rank;
    for (int axis = 0; fits && axis < x->shape.rank; axis++)
        fits = ir_require_equal(op->b, size_of(y, axis), size_of(x, axis));
    return fits ? y : op_mismatch(op, "%s must keep the type and the shape of its input", name);
}

static Value *lower_flex_attention(Builder *b, const Call *op)
{
    Value *q = op->in[IN_Q], *k = op->in[IN_K], *v = op->in[IN_V];
    op_check_heads(op, q, k, v);
    Om2Type type = op_element_type(op, "softmax_precision", q->type, FLOATS);
    Value *scores = modified(op, "score_mod", ir_cast(b, op_scores(op, q, k), type));
    Value *weights = softmax(b, ir_cast(b, scores, type == OM2_F64 ? type : OM2_F32), AXIS_BIT(3));
    weights = modified(op, "prob_mod", ir_cast(b, weights, type));
    return op_grouped_product(op, ir_cast(b, weights, v->type), v);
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
        table = ir_gather(b, table, checked_index(b, positions, size_of(table, 0)), 0);
    op_require_broadcast(op, positions ? 3 : cache, table,
                         SHAPE(size_of(x, 0), size_of(x, 2), pairs));
    return insert_axis(b, table, 1);
}

static Value *lower_rotary_embedding(Builder *b, const Call *op)
{
    (void)b;
    Value *x = split_heads(op, 0, "num_heads");
    Dim turned = op_int(op, "rotary_embedding_dim", 0) == 0
                     ? size_of(x, 3)
                     : dim_of(op_count(op, "rotary_embedding_dim", 0));
    Dim pairs = op_divide(op, turned, dim_of(2), "the rotated size");
    Value *cosines = rotation_table(op, 1, x, pairs), *sines = rotation_table(op, 2, x, pairs);
    return like_first_input(op,
                            op_rotate(op, x, cosines, sines, op_flag(op, "interleaved", false)));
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

const OpDef preview_attention_ops[] = {
    { "FlexAttention", 1, FLOATS, "Q[4] K[4] V[4]", lower_flex_attention,
      .attrs = "prob_mod? scale? score_mod? softmax_precision?" },
    { 0 },
};
