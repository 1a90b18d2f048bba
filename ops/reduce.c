/* Reductions, running totals and selection by rank. */
#include "ops/call.h"
#include "ops/compose.h"

#include <math.h>

typedef Value *Reduction(Builder *b, Value *x, AxisSet axes);

static AxisSet reduced_axes(const Call *op)
{
    int rank = op->in[0]->shape.rank;
    return op_axes_or_first(op, op_flag(op, "noop_with_empty_axes", false) ? 0 : rank, rank).set;
}

static Value *keep_or_drop(const Call *op, Value *reduced, AxisSet axes)
{
    return op_flag(op, "keepdims", true) ? reduced : drop_axes(op->b, reduced, axes);
}

static Value *reduce_with(const Call *op, Reduction *reduction)
{
    AxisSet axes = reduced_axes(op);
    return keep_or_drop(op, reduction(op->b, op->in[0], axes), axes);
}

/* For formulas with a root or a logarithm: integers go through f64. */
static Value *reduce_as_float(const Call *op, Reduction *reduction)
{
    Builder *b = op->b;
    Om2Type type = op->in[0]->type;
    AxisSet axes = reduced_axes(op);
    Value *x = ir_cast(b, op->in[0], type_in(type, INTEGERS) ? OM2_F64 : type);
    return keep_or_drop(op, ir_cast(b, reduction(b, x, axes), type), axes);
}

static Value *lower_reduce(Builder *b, const Call *op)
{
    AxisSet axes = reduced_axes(op);
    return keep_or_drop(op, ir_reduce(b, op->def->function, op->in[0], axes), axes);
}

static Value *sum_of_magnitudes(Builder *b, Value *x, AxisSet axes)
{
    return lp_norm(b, x, axes, 1);
}

static Value *euclidean_norm(Builder *b, Value *x, AxisSet axes)
{
    return lp_norm(b, x, axes, 2);
}

static Value *sum_of_squares(Builder *b, Value *x, AxisSet axes)
{
    return ir_reduce(b, FN_ADD, ir_mul(b, x, x), axes);
}

static Value *log_sum(Builder *b, Value *x, AxisSet axes)
{
    return ir_unary(b, FN_LOG, ir_reduce(b, FN_ADD, x, axes));
}

/* Shifting by the maximum keeps exp in range, but an infinite shift would give NaN. */
static Value *log_sum_exp(Builder *b, Value *x, AxisSet axes)
{
    Value *top = ir_reduce(b, FN_MAX, x, axes);
    Value *magnitude = ir_unary(b, FN_ABS, top);
    Value *is_finite = ir_less(b, magnitude, like(b, x, INFINITY));
    Value *shift = ir_where(b, is_finite, top, like(b, x, 0));
    return ir_add(b, log_sum(b, ir_unary(b, FN_EXP, ir_sub(b, x, shift)), axes), shift);
}

#define REDUCTION(name, driver, reduction)                 \
    static Value *lower_##name(Builder *b, const Call *op) \
    {                                                      \
        (void)b;                                           \
        return driver(op, reduction);                      \
    }
REDUCTION(l1, reduce_with, sum_of_magnitudes)
REDUCTION(l2, reduce_as_float, euclidean_norm)
REDUCTION(log_sum, reduce_as_float, log_sum)
REDUCTION(log_sum_exp, reduce_as_float, log_sum_exp)
REDUCTION(mean, reduce_with, mean)
REDUCTION(sum_square, reduce_with, sum_of_squares)

static Value *lower_arg_extreme(Builder *b, const Call *op)
{
    Value *x = op->in[0];
    int axis = op_axis(op, 0, x->shape.rank);
    if (dim_is(size_of(x, axis), 0))
        return op_mismatch(op, "axis %d is empty, so there is no element to choose", axis);
    bool last = op_flag(op, "select_last_index", false);
    return keep_or_drop(op, arg_extreme(b, op->def->function, x, axis, last), AXIS_BIT(axis));
}

static Value *lower_cumulative(Builder *b, const Call *op)
{
    Value *x = op->in[0];
    Function function = op->def->function;
    int axis = op_axis(op, 0, x->shape.rank);
    Dim size = size_of(x, axis);
    bool backward = op_flag(op, "reverse", false);
    Value *totals = ir_scan(b, function, backward ? reverse_axis(b, x, axis) : x, axis);
    if (op_flag(op, "exclusive", false)) {
        Value *start = ir_identity_of(b, function, x->type);
        Value *shifted = ir_pad(b, totals, start, axis, dim_of(1), dim_of(0));
        totals = ir_slice(b, shifted, axis, dim_of(0), size, 1);
    }
    return backward ? reverse_axis(b, totals, axis) : totals;
}

static Value *lower_top_k(Builder *b, const Call *op)
{
    Value *x = op->in[0];
    int axis = op_axis(op, -1, x->shape.rank);
    Dim k = op_dim(op, op->opset < 10 ? "k" : "K", 0), size = size_of(x, axis);
    if (dim_range(k).high < 0 || dim_range(dim_sub(size, k)).high < 0)
        return op_mismatch(op, "k is %s, but axis %d has %s elements", op_dim_text(op, k), axis,
                           op_dim_text(op, size));
    op_flag(op, "sorted", true); /* 0 allows any order, this one included */
    Value *order = ir_sort(b, x, axis, op_flag(op, "largest", true));
    op->out[1] = ir_slice(b, order, axis, dim_of(0), k, 1);
    return gather_elements(b, x, op->out[1], axis);
}

#define REDUCE_INPUTS "data axes?:index@18.."
#define REDUCE_ATTRS "axes?@..17 keepdims? noop_with_empty_axes?@18.."
#define ARG_ATTRS "axis? keepdims? select_last_index?@12.."

const OpDef reduce_ops[] = {
    { "ReduceL1", 1, WIDE_NUMBERS, REDUCE_INPUTS, lower_l1, .attrs = REDUCE_ATTRS },
    { "ReduceL2", 1, WIDE_NUMBERS, REDUCE_INPUTS, lower_l2, .attrs = REDUCE_ATTRS },
    { "ReduceLogSum", 1, WIDE_NUMBERS, REDUCE_INPUTS, lower_log_sum, .attrs = REDUCE_ATTRS },
    { "ReduceLogSumExp", 1, WIDE_NUMBERS, REDUCE_INPUTS, lower_log_sum_exp, .attrs = REDUCE_ATTRS },
    { "ReduceMax", 1, ALL_TYPES, REDUCE_INPUTS, lower_reduce, REDUCE_ATTRS, .function = FN_MAX },
    { "ReduceMean", 1, WIDE_NUMBERS, REDUCE_INPUTS, lower_mean, .attrs = REDUCE_ATTRS },
    { "ReduceMin", 1, ALL_TYPES, REDUCE_INPUTS, lower_reduce, REDUCE_ATTRS, .function = FN_MIN },
    { "ReduceProd", 1, WIDE_NUMBERS, REDUCE_INPUTS, lower_reduce, REDUCE_ATTRS,
      .function = FN_MUL },
    { "ReduceSum", 1, WIDE_NUMBERS, "data axes?:index@13..", lower_reduce,
      "axes?@..12 keepdims? noop_with_empty_axes?@13..", .function = FN_ADD },
    { "ReduceSumSquare", 1, WIDE_NUMBERS, REDUCE_INPUTS, lower_sum_square, .attrs = REDUCE_ATTRS },
    { "ArgMax", 1, NUMBERS, "data", lower_arg_extreme, ARG_ATTRS, .function = FN_MAX },
    { "ArgMin", 1, NUMBERS, "data", lower_arg_extreme, ARG_ATTRS, .function = FN_MIN },
    { "CumProd", 26, WIDE_NUMBERS, "x axis:index", lower_cumulative, "exclusive? reverse?",
      .function = FN_MUL },
    { "CumSum", 11, WIDE_NUMBERS, "x axis:index", lower_cumulative, "exclusive? reverse?",
      .function = FN_ADD },
    { "TopK", 1, NUMBERS, "X K:index@10..", lower_top_k, "axis? k@..9 largest?@11.. sorted?@11..",
      .outputs = "Values Indices" },
    { 0 },
};
