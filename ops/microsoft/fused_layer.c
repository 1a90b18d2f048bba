/* ONNX Runtime's fused activations and normalisations (com.microsoft). */
#include "ops/delegate.h"
#include "ops/onnx/activation.h"
#include "ops/onnx/normalization.h"
#include "ops/onnx/products.h"

static const double fused_epsilon = 1e-12F;

static Value *lower_gelu(Builder *b, const Call *op)
{
    return gelu(b, op_add_bias(op, op->in[0], 1), false);
}

static Value *lower_fast_gelu(Builder *b, const Call *op)
{
    return gelu(b, op_add_bias(op, op->in[0], 1), true);
}

static Value *lower_quick_gelu(Builder *b, const Call *op)
{
    (void)b;
    return AS_ONNX(op, "Swish", with_float(NULL, "alpha", op_float(op, "alpha", 1.702F)),
                   op->in[0]);
}

enum { IN_SKIP = 1, IN_GAMMA };

static Value *skip_and_normalize(const Call *op, bool is_centred)
{
    Builder *b = op->b;
    Value *x = op->in[0];
    op_require_broadcast(op, IN_SKIP, op->in[IN_SKIP], &x->shape);
    op_require_shape(op, IN_GAMMA, SHAPE(size_of(x, -1)));
    Value *sum = op->out[3] =
        op_add_bias(op, ir_add(b, x, op->in[IN_SKIP]), signature_find(&op->inputs, "bias"));
    AxisSet last = AXIS_BIT(x->shape.rank - 1);
    Standardized y = (is_centred ? op_standardize : op_rescale)(op, sum, last, fused_epsilon);
    op->out[1] = y.mean;
    op->out[2] = y.inverse_deviation;
    return op_add_bias(op, ir_mul(b, y.result, op->in[IN_GAMMA]),
                       signature_find(&op->inputs, "beta"));
}

static Value *lower_skip_layer_norm(Builder *b, const Call *op)
{
    (void)b;
    return skip_and_normalize(op, true);
}

static Value *lower_skip_rms_norm(Builder *b, const Call *op)
{
    (void)b;
    return skip_and_normalize(op, false);
}

/* The quantised form has a scale for each of the five weights, and then a zero point for each. */
enum { IN_IDS, IN_SEGMENT_IDS, IN_WORDS, IN_POSITIONS, IN_SEGMENTS, IN_SCALE, IN_SHIFT, IN_MASK };
enum { WEIGHT_COUNT = IN_MASK - IN_WORDS };

/* `part` is taken from the weights at `position`. */
static Value *as_real(const Call *op, int position, Value *part)
{
    if (type_in(op->type, FLOATS))
        return part;
    int scale = IN_MASK + 1 + position - IN_WORDS;
    return AS_ONNX(op, "DequantizeLinear", NULL, part, op_scalar_input(op, scale),
                   op_scalar_input(op, scale + WEIGHT_COUNT));
}

static Value *embed(const Call *op, int table, Value *ids)
{
    op_require_shape(op, table, SHAPE(size_of(op->in[table], 0), size_of(op->in[IN_WORDS], 1)));
    ids = checked_index(op->b, ids, size_of(op->in[table], 0));
    return as_real(op, table, ir_gather(op->b, op->in[table], ids, 0));
}

static Value *lower_embed_layer_norm(Builder *b, const Call *op)
{
    Value *ids = op->in[IN_IDS], *mask = op->in[IN_MASK];
    Value *positions = positions_along(b, &ids->shape, 1);
    if (op_has(op, "position_ids")) {
        positions = op->in[IN_MASK + 1];
        op_require_broadcast(op, IN_MASK + 1, positions, &ids->shape);
    }
    if (!op->in[IN_SEGMENT_IDS] != !op->in[IN_SEGMENTS])
        return op_invalid(op, "segment_ids and segment_embedding must be given together");
    op_require_shape(op, IN_SEGMENT_IDS, &ids->shape);
    op_require_shape(op, IN_MASK, &ids->shape);
    op_require_shape(op, IN_SCALE, SHAPE(size_of(op->in[IN_WORDS], 1)));
    op_require_shape(op, IN_SHIFT, SHAPE(size_of(op->in[IN_WORDS], 1)));

    Value *sum = embed(op, IN_WORDS, ids);
    sum = ir_add(b, sum, embed(op, IN_POSITIONS, positions));
    if (op->in[IN_SEGMENTS])
        sum = ir_add(b, sum, embed(op, IN_SEGMENTS, op->in[IN_SEGMENT_IDS]));
    op->out[1] =
        mask ? fold_axis(b, FN_ADD, ir_cast(b, ir_equal(b, mask, like(b, mask, 1)), OM2_I32), 1)
             : filled(b, OM2_I32, 0, SHAPE(size_of(ids, 0)));
    op->out[2] = sum;
    Value *y = op_standardize(op, sum, AXIS_BIT(2), fused_epsilon).result;
    y = ir_mul(b, y, as_real(op, IN_SCALE, op->in[IN_SCALE]));
    return ir_add(b, y, as_real(op, IN_SHIFT, op->in[IN_SHIFT]));
}

#define SKIP_OUTPUTS "output mean?:float inv_std_var?:float input_skip_bias_sum?"
#define EMBED_INPUTS                                                              \
    "input_ids:index[2] segment_ids?:index word_embedding[2] position_embedding " \
    "segment_embedding? gamma beta mask?:index "

const OpDef fused_layer_ops[] = {
    { "BiasGelu", 1, FLOATS, "A[1..] B", .lower = lower_gelu },
    { "FastGelu", 1, FLOATS, "X bias?", .lower = lower_fast_gelu },
    { "Gelu", 1, FLOATS, "X", .lower = lower_gelu },
    { "QuickGelu", 1, FLOATS, "X", lower_quick_gelu, .attrs = "alpha?" },
    { "SkipLayerNormalization", 1, FLOATS, "input[1..] skip gamma beta? bias?",
      lower_skip_layer_norm, "epsilon?", .outputs = SKIP_OUTPUTS },
    { "SkipSimplifiedLayerNormalization", 1, FLOATS, "input[1..] skip gamma bias?",
      lower_skip_rms_norm, "epsilon?", .outputs = SKIP_OUTPUTS },
    { "EmbedLayerNormalization", 1, FLOATS, EMBED_INPUTS "position_ids?:index",
      lower_embed_layer_norm, "epsilon? mask_index_type?",
      .outputs = "output mask_index? embedding_sum?" },
    { "QEmbedLayerNormalization", 1, BYTES,
      EMBED_INPUTS "word_scale:float position_scale:float segment_scale?:float gamma_scale:float "
                   "beta_scale:float word_zero_point position_zero_point segment_zero_point? "
                   "gamma_zero_point beta_zero_point",
      lower_embed_layer_norm, "epsilon?", .outputs = "output mask_index?" },
    { 0 },
};
