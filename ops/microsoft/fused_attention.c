/* ONNX Runtime's attention for encoders and for decoders whose cache grows (com.microsoft). */
#include "ops/compose.h"
#include "ops/onnx/heads.h"
#include "ops/onnx/products.h"

typedef struct Attention {
    Value *q, *k, *v; /* split into heads */
    Value *past_keys, *past_values;
    int mask, bias; /* positions of inputs; the bias may be -1 */
} Attention;

/* A vector holds where each sequence ends and then, perhaps, where each starts. */
static Value *visible_keys(const Call *op, int position, const Shape *scores)
{
    Builder *b = op->b;
    Value *mask = ir_cast(b, op->in[position], OM2_I64), *first = like(b, mask, 0);
    Dim batch = scores->dims[0];
    if (mask->shape.rank > 1) {
        mask = insert_axis(b, mask->shape.rank == 2 ? insert_axis(b, mask, 1) : mask, 1);
        op_require_broadcast(op, position, mask, scores);
        return ir_less(b, first, mask);
    }
    if (dim_equal(size_of(mask, 0), dim_add(batch, batch)))
        first = align_at(b, slice_of(b, mask, 0, batch, batch), 0, 4);
    else
        op_require_shape(op, position, SHAPE(batch));
    Value *end = align_at(b, slice_of(b, mask, 0, dim_of(0), batch), 0, 4);
    return is_within(b, positions_along(b, scores, 3), first, end);
}

/* Leaves the past and the new keys and values joined in `it`. */
static Value *attend(const Call *op, Attention *it)
{
    Builder *b = op->b;
    Dim past = dim_of(0), queries = size_of(it->q, 2);
    if (it->past_keys) {
        past = size_of(it->past_keys, 2);
        it->k = join(b, it->past_keys, it->k, 2);
        it->v = join(b, it->past_values, it->v, 2);
    }
    op_check_heads(op, it->q, it->k, it->v);
    Value *scores = op_scores(op, it->q, it->k);
    if (b->error)
        return scores;
    if (it->bias >= 0 && op->in[it->bias]) {
        op_require_broadcast(op, it->bias, op->in[it->bias], &scores->shape);
        scores = ir_add(b, scores, op->in[it->bias]);
    }
    if (op->in[it->mask]) {
        Value *penalty = like(b, scores, op_float(op, "mask_filter_value", -10000));
        Value *visible = visible_keys(op, it->mask, &scores->shape);
        scores = ir_add(b, scores, ir_where(b, visible, like(b, scores, 0), penalty));
    }
    if (op_flag(op, "unidirectional", false) && !dim_is(queries, 1)) {
        Dim earlier = dim_sub(size_of(it->k, 2), queries);
        Dim foreign = dim_mul(dim_sub(earlier, past), dim_sub(queries, dim_of(1)));
        const char *reason = "unidirectional needs one query, or as many as there are new keys";
        if (!ir_guard_equal(b, foreign, dim_of(0), reason))
            return op_mismatch(op, "%s", reason);
        scores = keep_causal(b, scores, ir_dim(b, earlier));
    }
    return join_heads(b, op_grouped_product(op, softmax(b, scores, AXIS_BIT(3)), it->v));
}

static Dim head_count(const Call *op)
{
    return dim_of(op_count(op, "num_heads", 0));
}

/* The widths of the queries, keys and values, which share the columns of input 1. */
static DimList projection_widths(const Call *op)
{
    DimList widths = op_dims(op, "qkv_hidden_sizes");
    Dim all = size_of(op->in[1], 1), *thirds = op_new(op, Dim, 3);
    if (widths.count == 0) {
        thirds[0] = thirds[1] = thirds[2] = op_divide(op, all, dim_of(3), "the weights' width");
    } else if (op_require_count(op, "qkv_hidden_sizes", widths.count, 3)) {
        memcpy(thirds, widths.items, 3 * sizeof(Dim));
        if (!ir_require_equal(op->b, dim_add(dim_add(thirds[0], thirds[1]), thirds[2]), all))
            op_mismatch(op, "qkv_hidden_sizes must add up to the weights' width");
    }
    return (DimList){ 3, thirds };
}

/* `past` and the present hold the keys and then the values. */
static Value *attend_to_self(const Call *op, Value *projected, Attention it, Value *past)
{
    Builder *b = op->b;
    if (op_flag(op, "do_rotary", false) || op_flag(op, "past_present_share_buffer", false))
        return op_unsupported(op, "do_rotary and past_present_share_buffer are not supported\n"
                                  "  hint: optimise the model for the CPU");
    DimList widths = projection_widths(op);
    Value **parts[] = { &it.q, &it.k, &it.v };
    Dim start = dim_of(0);
    for (int i = 0; i < 3; i++) {
        Value *part = slice_of(b, projected, 2, start, widths.items[i]);
        *parts[i] = op_split_heads(op, part, head_count(op));
        start = dim_add(start, widths.items[i]);
    }
    if (past) {
        if (!ir_require_equal(b, size_of(past, 0), dim_of(2)))
            return op_mismatch(op, "the first dimension of the past must be 2");
        it.past_keys = pick(b, past, 0, dim_of(0));
        it.past_values = pick(b, past, 0, dim_of(1));
    }
    Value *y = attend(op, &it);
    if (op_wants(op, 1))
        op->out[1] = join(b, insert_axis(b, it.k, 0), insert_axis(b, it.v, 0), 0);
    return y;
}

static Value *lower_attention(Builder *b, const Call *op)
{
    (void)b;
    Value *projected = op_add_bias(op, op_matmul(op, op->in[0], op->in[1]), 2);
    return attend_to_self(op, projected, (Attention){ .mask = 3, .bias = 5 }, op->in[4]);
}

static Value *lower_quantized_attention(Builder *b, const Call *op)
{
    (void)b;
    Quantized x = { op->in[0], op->in[3], op->in[6] }, y = { op->in[1], op->in[4], op->in[7] };
    Value *projected = op_add_bias(op, op_scaled_matmul(op, x, y), 2);
    return attend_to_self(op, projected, (Attention){ .mask = 5, .bias = -1 }, op->in[8]);
}

/* Keys and values that are already split into heads have their bias in them. */
static Value *lower_multi_head_attention(Builder *b, const Call *op)
{
    enum { IN_BIAS = 3, IN_MASK, IN_SCORE_BIAS, IN_PAST_KEY, IN_PAST_VALUE };
    if (!op->in[IN_PAST_KEY] != !op->in[IN_PAST_VALUE])
        return op_invalid(op, "past_key and past_value must be given together");
    Value *parts[3];
    Dim start = dim_of(0);
    for (int i = 0; i < 3; i++) {
        Value *x = parts[i] = op->in[i];
        bool is_split = x->shape.rank == 4;
        Dim width = is_split ? dim_mul(size_of(x, 1), size_of(x, 3)) : size_of(x, 2);
        if (!is_split && op->in[IN_BIAS])
            x = ir_add(b, x, slice_of(b, op->in[IN_BIAS], 0, start, width));
        parts[i] = is_split ? x : op_split_heads(op, x, head_count(op));
        start = dim_add(start, width);
    }
    op_require_shape(op, IN_BIAS, SHAPE(start));
    Attention it = { parts[0], parts[1],     parts[2], op->in[IN_PAST_KEY], op->in[IN_PAST_VALUE],
                     IN_MASK,  IN_SCORE_BIAS };
    Value *y = attend(op, &it);
    op->out[1] = it.k;
    op->out[2] = it.v;
    return y;
}

#define ATTENTION_ATTRS "mask_filter_value? num_heads scale? unidirectional?"
#define SELF_ATTENTION_ATTRS ATTENTION_ATTRS " do_rotary? past_present_share_buffer?"

const OpDef fused_attention_ops[] = {
    { "Attention", 1, FLOATS,
      "input[3] weights[2] bias? mask_index?:index[1..3] past?[5] attention_bias?[4]",
      lower_attention, SELF_ATTENTION_ATTRS " qkv_hidden_sizes? rotary_embedding_dim?",
      .outputs = "output present?" },
    { "QAttention", 1, TYPE_BIT(OM2_F32),
      "input:byte[3] weight:byte[2] bias input_scale weight_scale mask_index?:index[1..3] "
      "input_zero_point?:byte weight_zero_point?:byte past?[5]",
      lower_quantized_attention, SELF_ATTENTION_ATTRS, .outputs = "output present?" },
    { "MultiHeadAttention", 1, FLOATS,
      "query[3] key[3..4] value[3..4] bias?[1] key_padding_mask?:index[1..3] attention_bias?[4] "
      "past_key?[4] past_value?[4]",
      lower_multi_head_attention, ATTENTION_ATTRS,
      .outputs = "output present_key? present_value?" },
    { 0 },
};
