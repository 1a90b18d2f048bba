/* The layers that carry a state of fixed size from token to token, in place of a growing cache. */
#include "ops/compose.h"
#include "ops/loop.h"
#include "ops/onnx/heads.h"
#include "ops/onnx/products.h"

enum { IN_QUERY, IN_KEY, IN_VALUE, IN_STATE, IN_DECAY, IN_BETA, INPUT_COUNT };

/* The state is [batch, heads, key size, value size]. The others are one token's, as rows of
 * [batch, heads, rows, size]; only the query has more than one. Returns the output. */
static Value *absorb_token(Builder *b, Value *const *in, Value **state)
{
    Value *value = in[IN_VALUE];
    if (in[IN_DECAY])
        *state = ir_mul(b, *state, move_axis(b, in[IN_DECAY], 3, 2));
    if (in[IN_BETA])
        value = ir_mul(b, in[IN_BETA], ir_sub(b, value, ir_matmul(b, in[IN_KEY], *state)));
    *state = ir_add(b, *state, ir_mul(b, move_axis(b, in[IN_KEY], 3, 2), value));
    return ir_matmul(b, in[IN_QUERY], *state);
}

static void token_turn(Body *body, Turn *turn, const void *context)
{
    Value *const *sequences = context, *in[INPUT_COUNT] = { 0 };
    for (int i = 0; i < INPUT_COUNT; i++) {
        if (sequences[i])
            in[i] = ir_gather(body->op.b, body_pass(body, sequences[i]), turn->number, 1);
    }
    turn->results[0] = turn->carried[0];
    turn->results[1] = absorb_token(body->op.b, in, &turn->results[0]);
}

/* As [batch, tokens, heads, rows, size]. */
static Value *by_heads(const Call *op, int position, Dim heads, Dim rows)
{
    Value *x = op->in[position];
    Dim batch = size_of(op->in[0], 0), tokens = size_of(op->in[0], 1);
    op_require_shape(op, position, SHAPE(batch, tokens, size_of(x, 2)));
    Dim size = op_divide(op, size_of(x, 2), dim_mul(heads, rows), "the hidden size");
    return ir_reshape(op->b, x, SHAPE(batch, tokens, heads, rows, size));
}

static void read_sequences(const Call *op, Value **in)
{
    enum { GATED_DELTA, GATED, DELTA };
    int rule = op_choice(op, "update_rule", "gated_delta gated delta linear");
    if (!op->in[IN_DECAY] == (rule == GATED_DELTA || rule == GATED))
        op_invalid(op, "decay must be given for the gated rules, and only for them");
    if (!op->in[IN_BETA] == (rule == GATED_DELTA || rule == DELTA))
        op_invalid(op, "beta must be given for the delta rules, and only for them");
    Dim one = dim_of(1), heads = dim_of(op_count(op, "kv_num_heads", 0));
    Dim sharing = op_divide(op, dim_of(op_count(op, "q_num_heads", 0)), heads, "q_num_heads");
    in[IN_QUERY] = by_heads(op, IN_QUERY, heads, sharing);
    in[IN_KEY] = by_heads(op, IN_KEY, heads, one);
    in[IN_VALUE] = by_heads(op, IN_VALUE, heads, one);
    if (op->in[IN_DECAY]) {
        in[IN_DECAY] = ir_unary(op->b, FN_EXP, by_heads(op, IN_DECAY, heads, one));
        op_require_broadcast(op, IN_DECAY, in[IN_DECAY], &in[IN_KEY]->shape);
    }
    if (op->in[IN_BETA]) {
        Dim rates = size_of(op->in[IN_BETA], 2);
        in[IN_BETA] = by_heads(op, IN_BETA, rates, one);
        op_require_broadcast(op, IN_BETA, in[IN_BETA], &in[IN_KEY]->shape);
    }
}

static Value *lower_linear_attention(Builder *b, const Call *op)
{
    Value *in[INPUT_COUNT] = { 0 }, *results[2];
    read_sequences(op, in);
    const Value *keys = in[IN_KEY];
    Shape shape =
        *SHAPE(size_of(keys, 0), size_of(keys, 2), size_of(keys, 4), size_of(in[IN_VALUE], 4));
    if (!op_require_shape(op, IN_STATE, &shape))
        return NULL;
    Value *state = op->in[IN_STATE] ? ir_cast(b, op->in[IN_STATE], keys->type)
                                    : filled(b, keys->type, 0, &shape);
    Loop loop = { ir_dim(b, size_of(keys, 1)), NULL, 1, 1, &state, token_turn, in };
    if (!op_loop(op, &loop, results))
        return NULL;
    op->out[1] = ir_cast(b, results[0], op->in[IN_STATE] ? op->given[IN_STATE]->type : op->type);
    Value *y = merge_axes(b, move_axis(b, results[1], 0, 1), 2, 5);
    return ir_mul(b, y, op_score_scale(op, keys));
}

static Value *lower_causal_conv(Builder *b, const Call *op)
{
    Value *x = op->in[0], *weights = op->in[1];
    Dim channels = size_of(weights, 0), length = size_of(x, 2), taps = size_of(weights, 2);
    Shape history = *SHAPE(size_of(x, 0), channels, dim_sub(taps, dim_of(1)));
    op_require_shape(op, 0, SHAPE(size_of(x, 0), channels, length));
    op_require_shape(op, 1, SHAPE(channels, dim_of(1), taps));
    op_require_at_least(op, taps, dim_of(1), "the kernel cannot be empty");
    op_require_shape(op, 3, &history);
    x = join(b, op->in[3] ? op->in[3] : filled(b, x->type, 0, &history), x, 2);
    op->out[1] = slice_of(b, x, 2, length, history.dims[2]);
    Window window = { 1, { { op_static(op, taps), 1, .dilation = 1 } } };
    weights = ir_transpose(b, weights, PERM(2, 1, 0));
    Value *y = ir_conv(b, to_channels_last(b, x), weights, &window, op_static(op, channels));
    y = op_add_bias(op, y, 2);
    if (op_choice(op, "activation", "none silu swish"))
        y = ir_mul(b, y, ir_unary(b, FN_SIGMOID, y));
    return to_channels_first(b, y);
}

const OpDef linear_attention_ops[] = {
    { "CausalConvWithState", 27, FLOATS, "input[3] weight[3] bias? past_state?", lower_causal_conv,
      "activation?", .outputs = "output present_state?" },
    { "LinearAttention", 27, FLOATS,
      "query[3] key[3] value[3] past_state?:float decay?[3] beta?[3]", lower_linear_attention,
      "chunk_size? kv_num_heads q_num_heads scale? update_rule?",
      .outputs = "output present_state?:float" },
    { 0 },
};
