/* ONNX Runtime's GroupQueryAttention and RotaryEmbedding (com.microsoft).
 *
 * Each sequence of a batch has its own length, and the past may have room to spare. Usually none
 * has, and the present is the past with the new tokens joined on, which needs no copy. The first
 * variant of a model assumes that.
 */
#include "graph/guards.h"
#include "ops/compose.h"
#include "ops/onnx/heads.h"
#include "ops/operands.h"

enum {
    IN_Q,
    IN_K,
    IN_V,
    IN_PAST_KEY,
    IN_PAST_VALUE,
    IN_LAST,
    IN_TOTAL,
    IN_COSINES,
    IN_SINES,
    IN_POSITIONS,
    IN_BIAS,
    IN_SINK
};

/* The caches are inputs `cosines` and the next. `positions` broadcasts to [batch, sequence]. */
static Value *rotate_at(const Call *op, Value *x, int cosines, Value *positions, bool interleaved)
{
    Builder *b = op->b;
    op_require_shape(op, cosines + 1, &op->in[cosines]->shape);
    Value *tables[2];
    for (int i = 0; i < 2; i++)
        tables[i] = insert_axis(b, ir_gather(b, op->in[cosines + i], positions, 0), 1);
    return op_rotate(op, x, tables[0], tables[1], interleaved);
}

static Value *count_from(Builder *b, Value *first, Dim count)
{
    return ir_add(b, first, insert_axis(b, ir_iota(b, count), 0));
}

static Value *lower_rotary_embedding(Builder *b, const Call *op)
{
    Value *x = op->in[0], *positions = ir_cast(b, op->in[1], OM2_I64);
    Dim turned = dim_mul(size_of(op->in[2], 1), dim_of(2));
    if (op_flag(op, "is_packed_batching", false) || op_float(op, "scale", 1) != 1)
        return op_unsupported(op, "is_packed_batching and scale are not supported");
    if (op_int(op, "rotary_embedding_dim", 0) != 0 &&
        !ir_require_equal(b, op_dim(op, "rotary_embedding_dim", 0), turned))
        return op_mismatch(op, "rotary_embedding_dim must be twice the width of the caches");
    if (x->shape.rank == 3)
        x = op_split_heads(op, x,
                           op_int(op, "num_heads", 0) != 0
                               ? dim_of(op_count(op, "num_heads", 0))
                               : op_divide(op, size_of(x, 2), turned, "the hidden size"));
    if (positions->shape.rank < 2)
        positions = count_from(b, ir_cast(b, op_scalar_input(op, 1), OM2_I64), size_of(x, 2));
    else
        op_require_broadcast(op, 1, positions, SHAPE(size_of(x, 0), size_of(x, 2)));
    positions = checked_index(b, positions, size_of(op->in[2], 0));
    x = rotate_at(op, x, 2, positions, op_flag(op, "interleaved", false));
    return op->in[0]->shape.rank == 3 ? join_heads(b, x) : x;
}

typedef struct Lengths {
    Dim tokens, room, total; /* new ones; in the past tensors; of the longest sequence */
    Value *is_prompt;
    Value *past, *ends; /* [batch, 1] or a scalar: what counts of the past, and of the present */
    bool is_plain;      /* all of the past counts */
} Lengths;

static Lengths read_lengths(const Call *op)
{
    Builder *b = op->b;
    const Value *q = op->in[IN_Q], *keys = op->in[IN_PAST_KEY];
    Lengths it = { size_of(q, 1), keys ? size_of(keys, 2) : dim_of(0),
                   .total = op_size(op, "total_sequence_length") };
    Value *last = ir_cast(b, op->in[IN_LAST], OM2_I64), *tokens = ir_dim(b, it.tokens);
    it.ends = plus(b, ir_reshape(b, last, SHAPE(size_of(q, 0), dim_of(1))), 1);
    it.is_prompt = ir_equal(b, tokens, ir_dim(b, it.total));
    it.past = ir_where(b, it.is_prompt, like(b, last, 0), ir_sub(b, it.ends, tokens));

    Dim whole = dim_add(it.room, it.tokens);
    Value *room = ir_dim(b, it.room);
    if (!b->graph->broadcasts_either_way && ir_assume_equal(b, it.total, whole)) {
        Value *is_plain = ir_cast(b, all_true(b, ir_equal(b, it.past, room)), OM2_I64);
        it.is_plain = ir_assume_equal(b, ir_measure(b, is_plain, (Interval){ 0, 1 }), dim_of(1));
    }
    if (it.is_plain) {
        it.total = whole;
        it.past = room;
        return it;
    }
    Value *fits = is_within(b, it.past, like(b, last, 0), plus(b, room, 1));
    fits = ir_binary(b, FN_AND, fits, ir_binary(b, FN_LESS_EQUAL, it.ends, ir_dim(b, it.total)));
    op_require(op, all_true(b, fits), "seqlens_k must fit the past and total_sequence_length");
    return it;
}

/* Each sequence's past, its new tokens, and then zeros. */
static Value *present(const Call *op, const Lengths *lengths, Value *past, Value *fresh)
{
    Builder *b = op->b;
    Value *all = past ? join(b, past, fresh, 2) : fresh;
    if (lengths->is_plain || b->error)
        return all;
    all = ir_pad(b, all, like(b, all, 0), 2, dim_of(0), dim_of(1));
    Shape rows = *SHAPE(size_of(all, 0), size_of(all, 1), size_of(all, 2)), shape = rows;
    shape.dims[2] = larger_dim(lengths->total, lengths->room);
    Value *places = positions_along(b, &shape, 2), *kept = insert_axis(b, lengths->past, 1);
    Value *token = ir_min(b, ir_sub(b, places, kept), ir_dim(b, lengths->tokens));
    places = ir_where(b, is_negative(b, token), places, ir_add(b, token, ir_dim(b, lengths->room)));
    places = element_positions(b, &rows, ir_broadcast(b, places, &shape), 2);
    return ir_gather(b, merge_axes(b, all, 0, 3), places, 0);
}

/* Without inputs of their own, the keys and values follow the queries' heads. */
static void read_heads(const Call *op, Value **parts)
{
    Dim shared = dim_of(op_count(op, "kv_num_heads", 0)), start = dim_of(0);
    Dim heads[] = { dim_of(op_count(op, "num_heads", 0)), shared, shared };
    Value *packed =
        op->in[IN_K] ? NULL
                     : op_split_heads(op, op->in[IN_Q], dim_add(heads[0], dim_add(shared, shared)));
    for (int i = 0; i < 3; i++) {
        parts[i] = packed ? slice_of(op->b, packed, 1, start, heads[i])
                          : op_split_heads(op, op->in[i], heads[i]);
        start = dim_add(start, heads[i]);
    }
    if (!ir_require_equal(op->b, size_of(parts[IN_Q], 2), size_of(parts[IN_K], 2)))
        op_mismatch(op, "there must be as many new keys as queries");
}

static Value *token_positions(const Call *op, const Lengths *lengths)
{
    Builder *b = op->b;
    if (!op->in[IN_POSITIONS])
        return count_from(b, lengths->past, lengths->tokens);
    Value *given = checked_index(b, op->in[IN_POSITIONS], size_of(op->in[IN_COSINES], 0));
    op_require_broadcast(op, IN_POSITIONS, given, SHAPE(size_of(op->in[IN_Q], 0), lengths->tokens));
    Value *first = pick(b, merge_axes(b, given, 0, 2), 0, dim_of(0));
    return ir_where(b, lengths->is_prompt, count_from(b, first, lengths->tokens), given);
}

static Value *mask_scores(const Call *op, const Lengths *lengths, Value *scores)
{
    Builder *b = op->b;
    if (op->in[IN_BIAS]) {
        op_require_broadcast(op, IN_BIAS, op->in[IN_BIAS], &scores->shape);
        scores = ir_add(b, scores, op->in[IN_BIAS]);
    }
    Value *keys = positions_along(b, &scores->shape, 3), *end = align_at(b, lengths->ends, 0, 4);
    if (op_flag(op, "causal", true)) {
        Value *own =
            ir_add(b, align_at(b, lengths->past, 0, 4), positions_along(b, &scores->shape, 2));
        end = ir_min(b, end, plus(b, own, 1));
    }
    if (op_int(op, "local_window_size", -1) == -1)
        return keep_where(b, scores, ir_less(b, keys, end));
    Value *first = plus(b, end, -(double)op_count(op, "local_window_size", 0));
    return keep_where(b, scores, is_within(b, keys, first, end));
}

/* A sink is one more score, whose share of the attention goes nowhere. */
static Value *attention_weights(const Call *op, Value *scores)
{
    Builder *b = op->b;
    Value *sink = op->in[IN_SINK];
    if (!sink && op_int(op, "smooth_softmax", 0) != 1)
        return softmax(b, scores, AXIS_BIT(3));
    op_require_shape(op, IN_SINK, SHAPE(size_of(scores, 1)));
    sink = sink ? align_at(b, sink, 1, 4) : like(b, scores, 0);
    Value *top = ir_max(b, ir_reduce(b, FN_MAX, scores, AXIS_BIT(3)), sink);
    Value *e = ir_unary(b, FN_EXP, ir_sub(b, scores, top));
    Value *sum = ir_reduce(b, FN_ADD, e, AXIS_BIT(3));
    return ir_mul(b, e, reciprocal(b, ir_add(b, sum, ir_unary(b, FN_EXP, ir_sub(b, sink, top)))));
}

static bool check_form(const Call *op)
{
    if (!op->in[IN_K] != !op->in[IN_V] || !op->in[IN_PAST_KEY] != !op->in[IN_PAST_VALUE])
        op_invalid(op, "keys and values must be given together");
    if (op_flag(op, "do_rotary", false) && !(op->in[IN_COSINES] && op->in[IN_SINES]))
        op_invalid(op, "do_rotary needs cos_cache and sin_cache");
    if (op_int(op, "qk_output", 0) != 0 || op_flag(op, "sliding_window_cache", false))
        op_unsupported(op, "qk_output and sliding_window_cache are not supported");
    op_choice(op, "k_quant_type", "NONE");
    op_choice(op, "v_quant_type", "NONE");
    return !op->b->error;
}

static Value *lower_group_query_attention(Builder *b, const Call *op)
{
    if (!check_form(op))
        return NULL;
    Value *parts[3];
    read_heads(op, parts);
    Lengths lengths = read_lengths(op);
    if (op_flag(op, "do_rotary", false)) {
        Value *positions = token_positions(op, &lengths);
        for (int i = IN_Q; i <= IN_K; i++)
            parts[i] = rotate_at(op, parts[i], IN_COSINES, positions,
                                 op_flag(op, "rotary_interleaved", false));
    }
    for (int i = IN_K; i <= IN_V; i++) {
        op->out[i] = present(op, &lengths, op->in[IN_PAST_KEY + i - IN_K], parts[i]);
        parts[i] = slice_of(b, op->out[i], 2, dim_of(0), lengths.total);
    }
    op_check_heads(op, parts[IN_Q], parts[IN_K], parts[IN_V]);
    Value *scores = op_cap_scores(op, op_scores(op, parts[IN_Q], parts[IN_K]));
    Value *weights = attention_weights(op, mask_scores(op, &lengths, scores));
    return join_heads(b, op_grouped_product(op, weights, parts[IN_V]));
}

const OpDef grouped_attention_ops[] = {
    { "GroupQueryAttention", 1, FLOATS,
      "query[3] key?[3] value?[3] past_key?[4] past_value?[4] seqlens_k:index "
      "total_sequence_length:index cos_cache?[2] sin_cache? position_ids?:index[2] "
      "attention_bias?[4] head_sink?",
      lower_group_query_attention,
      "causal? do_rotary? k_quant_type? kv_num_heads local_window_size? num_heads qk_output? "
      "rotary_interleaved? scale? sliding_window_cache? smooth_softmax? softcap? v_quant_type?",
      .outputs = "output present_key? present_value?" },
    { "RotaryEmbedding", 1, FLOATS, "input[3..4] position_ids:index[0..2] cos_cache[2] sin_cache",
      lower_rotary_embedding,
      .attrs = "interleaved? is_packed_batching? num_heads? rotary_embedding_dim? scale?" },
    { 0 },
};
