/* Operators that rescale a tensor by its own statistics, or by recorded ones. */
#include "ops/onnx/normalization.h"

#include "ops/compose.h"

#include <inttypes.h>

static const double usual_epsilon = 1e-5F;

static Value *inverse_deviation(const Call *op, Value *variance, double epsilon)
{
    Builder *b = op->b;
    return reciprocal(b, ir_unary(b, FN_SQRT, plus(b, variance, op_float(op, "epsilon", epsilon))));
}

Standardized op_rescale(const Call *op, Value *x, AxisSet axes, double epsilon)
{
    Builder *b = op->b;
    Value *factor = inverse_deviation(op, mean(b, ir_mul(b, x, x), axes), epsilon);
    return (Standardized){ ir_mul(b, x, factor), filled(b, x->type, 0, &factor->shape), factor };
}

/* Two passes, since E[x^2] - E[x]^2 cancels badly. */
Standardized op_standardize(const Call *op, Value *x, AxisSet axes, double epsilon)
{
    Value *center = mean(op->b, x, axes);
    Standardized result = op_rescale(op, ir_sub(op->b, x, center), axes, epsilon);
    result.mean = center;
    return result;
}

static Standardized standardize(const Call *op, Value *x, AxisSet axes)
{
    return op_standardize(op, x, axes, usual_epsilon);
}

static Om2Type stash_type(const Call *op)
{
    return op_element_type(op, "stash_type", OM2_F32, FLOATS);
}

/* The input in at least the precision that the statistics are to have. */
static Value *stashed_input(const Call *op)
{
    return stash_type(op) == OM2_F64 ? ir_cast(op->b, op->in[0], OM2_F64) : op->in[0];
}

/* Inputs 1 and 2 are the scale and the bias of each position along axis 1. */
static Value *scale_channels(const Call *op, Value *x)
{
    Builder *b = op->b;
    op_require_shape(op, 1, SHAPE(size_of(x, 1)));
    op_require_shape(op, 2, SHAPE(size_of(x, 1)));
    Value *scaled = ir_mul(b, x, align_at(b, op->in[1], 1, x->shape.rank));
    return ir_add(b, scaled, align_at(b, op->in[2], 1, x->shape.rank));
}

/* Replaces the recorded mean and variance by the batch's own, and gives out their updates. */
static void train_statistics(const Call *op, Value *x, Value **statistics)
{
    Builder *b = op->b;
    AxisSet axes = AXIS_BIT(0) | axis_range(1 + statistics[0]->shape.rank, x->shape.rank);
    Value *center = mean(b, x, axes), *d = ir_sub(b, x, center);
    Value *own[] = { center, mean(b, ir_mul(b, d, d), axes) };
    double momentum = op_float(op, "momentum", 0.9F);
    for (int i = 0; i < 2; i++) {
        Value *kept = times(b, statistics[i], momentum);
        statistics[i] = op->out[3 + i] = drop_axes(b, own[i], axes);
        op->out[1 + i] = ir_cast(b, ir_add(b, kept, times(b, statistics[i], 1 - momentum)),
                                 op->given[3 + i]->type);
    }
}

static Value *lower_batch_norm(Builder *b, const Call *op)
{
    /* A vector is a batch with one channel. */
    Value *x = op->in[0]->shape.rank == 1 ? insert_axis(b, op->in[0], 1) : op->in[0];
    Value *in[5] = { x };
    bool gives_statistics = false;
    for (int i = 1; i < op->output_count; i++)
        gives_statistics |= op_wants(op, i);
    bool trains = op->opset < 14 ? gives_statistics && !op_flag(op, "is_test", false)
                                 : op_flag(op, "training_mode", false);
    if (gives_statistics && !trains)
        return op_invalid(op, "has outputs for statistics, but is not in training mode");

    Shape shape = { 0 };
    append_dims(b, &shape, &x->shape, 1, op_flag(op, "spatial", true) ? 2 : x->shape.rank);
    for (int i = 1; i < 5; i++) {
        op_require_shape(op, i, &shape);
        in[i] = ir_cast(b, op->in[i], x->type);
    }
    if (trains)
        train_statistics(op, x, &in[3]);
    Value *factor = ir_mul(b, in[1], inverse_deviation(op, in[4], usual_epsilon));
    Value *offset = ir_sub(b, in[2], ir_mul(b, in[3], factor));
    Value *scaled = ir_mul(b, x, align_at(b, factor, 1, x->shape.rank));
    return ir_reshape(b, ir_add(b, scaled, align_at(b, offset, 1, x->shape.rank)),
                      &op->in[0]->shape);
}

static Value *lower_instance_norm(Builder *b, const Call *op)
{
    (void)b;
    Value *x = op->in[0];
    return scale_channels(op, standardize(op, x, axis_range(2, x->shape.rank)).result);
}

static Value *lower_group_norm(Builder *b, const Call *op)
{
    Value *x = stashed_input(op);
    Dim groups = dim_of(op_count(op, "num_groups", 0));
    x = split_axis(b, x, 1, groups, op_divide(op, size_of(x, 1), groups, "the number of channels"));
    x = ir_cast(b, standardize(op, x, axis_range(2, x->shape.rank)).result, op->in[0]->type);
    /* Scale and bias were per group at first, and then per channel. */
    if (op->opset < 21)
        return merge_axes(b, scale_channels(op, x), 1, 3);
    return scale_channels(op, merge_axes(b, x, 1, 3));
}

static AxisSet axes_from_axis(const Call *op, int absent)
{
    int rank = op->in[0]->shape.rank;
    return axis_range(op_axis(op, absent, rank), rank);
}

static Value *scale_and_shift(const Call *op, Value *x)
{
    Builder *b = op->b;
    op_require_broadcast(op, 1, op->in[1], &x->shape);
    x = ir_mul(b, ir_cast(b, x, op->in[1]->type), op->in[1]);
    if (!op->in[2])
        return x;
    op_require_broadcast(op, 2, op->in[2], &x->shape);
    return ir_add(b, x, op->in[2]);
}

static Value *lower_layer_norm(Builder *b, const Call *op)
{
    Standardized x = standardize(op, stashed_input(op), axes_from_axis(op, -1));
    op->out[1] = ir_cast(b, x.mean, stash_type(op));
    op->out[2] = ir_cast(b, x.inverse_deviation, stash_type(op));
    return scale_and_shift(op, x.result);
}

static Value *lower_rms_norm(Builder *b, const Call *op)
{
    Standardized x = op_rescale(op, stashed_input(op), axes_from_axis(op, -1), usual_epsilon);
    op->out[1] = ir_cast(b, x.inverse_deviation, stash_type(op));
    return scale_and_shift(op, x.result);
}

static Value *lower_lp_norm(Builder *b, const Call *op)
{
    Value *x = op->in[0];
    int64_t p = op_int(op, "p", 2);
    if (p != 1 && p != 2)
        return op_invalid(op, "attribute p is %" PRId64 ", but must be 1 or 2", p);
    Value *norm = lp_norm(b, x, AXIS_BIT(op_axis(op, -1, x->shape.rank)), (double)p);
    Value *zero = like(b, x, 0), *quotient = ir_div(b, x, norm);
    return ir_where(b, ir_equal(b, norm, zero), zero, quotient);
}

static Value *lower_mean_variance_norm(Builder *b, const Call *op)
{
    Value *x = op->in[0];
    int rank = x->shape.rank;
    if (!op_has(op, "axes") && rank < 4)
        return op_mismatch(op, "the default axes are [0,2,3], but the input has rank %d", rank);
    AxisSet axes = op_has(op, "axes") ? op_axes_or_first(op, rank, rank).set
                                      : AXIS_BIT(0) | AXIS_BIT(2) | AXIS_BIT(3);
    Value *d = ir_sub(b, x, mean(b, x, axes));
    Value *deviation = ir_unary(b, FN_SQRT, mean(b, ir_mul(b, d, d), axes));
    return ir_div(b, d, plus(b, deviation, 1e-9F));
}

/* The window runs along the channels, so they are the spatial axis of this pool. */
static Value *lower_lrn(Builder *b, const Call *op)
{
    Value *x = op->in[0];
    int64_t size = op_count(op, "size", 0);
    Window window = { 1, { { size, 1, 1, dim_of((size - 1) / 2), dim_of(size / 2) } } };
    Value *squares = merge_axes(b, ir_mul(b, x, x), 2, x->shape.rank);
    Value *sum = ir_reshape(b, ir_pool(b, FN_ADD, squares, &window), &x->shape);
    Value *scaled = ir_mul(b, sum, like(b, x, op_float(op, "alpha", 1e-4F) / (double)size));
    Value *base = plus(b, scaled, op_float(op, "bias", 1));
    double beta = op_float(op, "beta", 0.75);
    if (beta != 0.75)
        return ir_div(b, x, power(b, base, beta));
    Value *root = ir_unary(b, FN_SQRT, base);
    return ir_div(b, x, ir_mul(b, root, ir_unary(b, FN_SQRT, root)));
}

/* Before opset 13 the input counts as a matrix whose rows begin at the axis. */
static AxisSet softmax_axes(const Call *op)
{
    return op->opset < 13 ? axes_from_axis(op, 1)
                          : AXIS_BIT(op_axis(op, -1, op->in[0]->shape.rank));
}

static Value *lower_softmax(Builder *b, const Call *op)
{
    return softmax(b, op->in[0], softmax_axes(op));
}

static Value *lower_log_softmax(Builder *b, const Call *op)
{
    return log_softmax(b, op->in[0], softmax_axes(op));
}

static Value *lower_hardmax(Builder *b, const Call *op)
{
    AxisSet axes = softmax_axes(op);
    if (b->error)
        return NULL;
    int axis = g_bit_nth_lsf(axes, -1);
    Value *x = merge_axes(b, op->in[0], axis, g_bit_nth_msf(axes, -1) + 1);
    Value *best = arg_extreme(b, FN_MAX, x, axis, false);
    Value *is_best = ir_equal(b, positions_along(b, &x->shape, axis), best);
    return ir_reshape(b, ir_cast(b, is_best, x->type), &op->in[0]->shape);
}

const OpDef normalization_ops[] = {
    { "BatchNormalization", 1, FLOATS, "X[1..] scale:float B:float mean:float var:float",
      lower_batch_norm, "epsilon? momentum? is_test?@..6 spatial?@..8 training_mode?@14..",
      .outputs = "Y mean?:float var?:float saved_mean?@..13 saved_var?@..13" },
    { "GroupNormalization", 18, FLOATS, "X[2..] scale bias", lower_group_norm,
      .attrs = "epsilon? num_groups stash_type?@21.." },
    { "InstanceNormalization", 1, FLOATS, "input[3..] scale B", lower_instance_norm,
      .attrs = "epsilon?" },
    /* ONNX has it from opset 17, but ONNX Runtime's optimiser writes it in any. */
    { "LayerNormalization", 1, FLOATS, "X Scale B?", lower_layer_norm, "axis? epsilon? stash_type?",
      .outputs = "Y Mean?:float InvStdDev?:float" },
    { "LpNormalization", 1, FLOATS, "input", lower_lp_norm, .attrs = "axis? p?" },
    { "LRN", 1, FLOATS, "X[2..]", lower_lrn, .attrs = "alpha? beta? bias? size" },
    { "MeanVarianceNormalization", 9, FLOATS, "X", lower_mean_variance_norm, .attrs = "axes?" },
    { "RMSNormalization", 23, FLOATS, "X:float scale", lower_rms_norm,
      .attrs = "axis? epsilon? stash_type?" },
    /* ONNX Runtime's, which it writes without a domain. */
    { "SimplifiedLayerNormalization", 1, FLOATS, "X:float scale", lower_rms_norm,
      "axis? epsilon? stash_type?", .outputs = "Y inv_std_var?:float" },
    { "Hardmax", 1, FLOATS, "input", lower_hardmax, .attrs = "axis?" },
    { "LogSoftmax", 1, FLOATS, "input", lower_log_softmax, .attrs = "axis?" },
    { "Softmax", 1, FLOATS, "input", lower_softmax, .attrs = "axis?" },
    { 0 },
};
