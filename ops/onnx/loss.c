/* The losses of classification. Scores are [batch, classes, ...] and labels [batch, ...]. */
#include "ops/call.h"
#include "ops/compose.h"

static Value *negative_likelihood(const Call *op, Value *scores)
{
    enum { MEAN, SUM, NONE };
    Builder *b = op->b;
    const Shape *given = &op->in[0]->shape;
    Shape shape = *SHAPE(given->dims[0]);
    append_dims(b, &shape, given, 2, given->rank);
    op_require_shape(op, 1, &shape);
    op_require_shape(op, 2, SHAPE(given->dims[1]));

    Value *labels = ir_cast(b, op->in[1], OM2_I64), *zero = like(b, scores, 0);
    Value *ignored = ir_equal(b, labels, ir_int_scalar(b, OM2_I64, op_int(op, "ignore_index", 0)));
    ignored = op_has(op, "ignore_index") ? ignored : filled(b, OM2_BOOL, 0, &shape);
    labels = checked_index(b, ir_where(b, ignored, like(b, labels, 0), labels), given->dims[1]);
    Value *weights = op->in[2] ? ir_gather(b, op->in[2], labels, 0) : like(b, scores, 1);
    Value *chosen =
        drop_axes(b, gather_elements(b, scores, insert_axis(b, labels, 1), 1), AXIS_BIT(1));
    Value *losses = ir_where(b, ignored, zero, ir_mul(b, ir_unary(b, FN_NEG, chosen), weights));

    int reduction = op_choice(op, "reduction", "mean sum none");
    if (reduction == NONE)
        return losses;
    Value *sum = total(b, losses);
    return reduction == SUM ? sum : ir_div(b, sum, total(b, ir_where(b, ignored, zero, weights)));
}

static Value *lower_likelihood(Builder *b, const Call *op)
{
    (void)b;
    return negative_likelihood(op, op->in[0]);
}

static Value *lower_cross_entropy(Builder *b, const Call *op)
{
    op->out[1] = log_softmax(b, op->in[0], AXIS_BIT(1));
    return negative_likelihood(op, op->out[1]);
}

const OpDef loss_ops[] = {
    { "NegativeLogLikelihoodLoss", 12, FLOATS, "input[2..] target:index weight?", lower_likelihood,
      .attrs = "ignore_index? reduction?" },
    { "SoftmaxCrossEntropyLoss", 12, FLOATS, "scores[2..] labels:index weights?",
      lower_cross_entropy, "ignore_index? reduction?", .outputs = "output log_prob?" },
    { 0 },
};
