/* Reductions, running totals and selection by rank. */
#include "ops/compose.h"
#include "ops/operands.h"

typedef Value *Reduction(Builder *b, Value *x, AxisSet axes);

static Value *keep_or_drop(const Call *op, Value *reduced, AxisSet axes)
{
    return op_flag(op, "keepdims", true) ? reduced : drop_axes(op->b, reduced, axes);
}

/* For axes that only the run knows. Each axis becomes two, a kept one and a reduced one, of which
 * one has size 1. */
static Value *reduce_by_mask(const Call *op, Value *x, Reduction *reduction)
{
    Builder *b = op->b;
    int rank = x->shape.rank;
    Value *mask = op_axis_mask(op, rank), *sizes = ir_dims(b, &x->shape), *one = like(b, sizes, 1);
    Shape kept = measure_shape(b, ir_where(b, mask, one, sizes));
    Shape folded = measure_shape(b, ir_where(b, mask, sizes, one)), pairs = { 0 };
    Shape result = op_flag(op, "keepdims", true)
                       ? kept
                       : shape_without(b, &x->shape, mask, op_scalars(op, "axes", OM2_I64).count);
    AxisSet axes = 0;
    for (int i = 0; i < rank && !b->error; i++) {
        append_dim(b, &pairs, kept.dims[i]);
        append_dim(b, &pairs, folded.dims[i]);
        axes |= AXIS_BIT(pairs.rank - 1);
    }
    return ir_reshape(b, reduction(b, ir_reshape(b, x, &pairs), axes), &result);
}

static Value *reduce_value(const Call *op, Value *x, Reduction *reduction)
{
    if (!op_is_known(op, "axes"))
        return reduce_by_mask(op, x, reduction);
    int rank = x->shape.rank, unlisted = op_flag(op, "noop_with_empty_axes", false) ? 0 : rank;
    AxisSet axes = op_axes_or_first(op, unlisted, rank).set;
    return keep_or_drop(op, reduction(op->b, x, axes), axes);
}

static Value *reduce_with(const Call *op, Reduction *reduction)
{
    return reduce_value(op, op->in[0], reduction);
}

/* For formulas with a root or a logarithm: integers go through f64. */
static Value *reduce_as_float(const Call *op, Reduction *reduction)
{
    Om2Type type = op->in[0]->type;
    Value *x = ir_cast(op->b, op->in[0], type_in(type, INTEGERS) ? OM2_F64 : type);
    return ir_cast(op->b, reduce_value(op, x, reduction), type);
}

#define FOLD(name, function)                               \
    static Value *name(Builder *b, Value *x, AxisSet axes) \
    {                                                      \
        return ir_reduce(b, function, x, axes);            \
    }
FOLD(sum, FN_ADD)
FOLD(product, FN_MUL)
FOLD(largest, FN_MAX)
FOLD(smallest, FN_MIN)

/* A mean fits its type even where the sum does not. */
static Value *wide_mean(Builder *b, Value *x, AxisSet axes)
{
    Om2Type wide = x->type == OM2_I32 || x->type == OM2_U32 ? OM2_I64 : x->type;
    return ir_cast(b, mean(b, ir_cast(b, x, wide), axes), x->type);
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
    Value *can_shift = is_finite(b, top);
    Value *shift = ir_where(b, can_shift, top, like(b, x, 0));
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
REDUCTION(max, reduce_with, largest)
REDUCTION(min, reduce_with, smallest)
REDUCTION(product, reduce_with, product)
REDUCTION(sum, reduce_with, sum)
REDUCTION(mean, reduce_with, wide_mean)
REDUCTION(sum_square, reduce_with, sum_of_squares)

static Value *lower_arg_extreme(Builder *b, const Call *op)
{
    Value *x = op->in[0];
    int axis = op_axis(op, 0, x->shape.rank);
    if (!ir_guard_at_least(b, size_of(x, axis), dim_of(1), "the axis must not be empty"))
        return op_mismatch(op, "axis %d is empty, so there is no element to choose", axis);
    bool last = op_flag(op, "select_last_index", false);
    return keep_or_drop(op, arg_extreme(b, op->def->function, x, axis, last), AXIS_BIT(axis));
}

static Value *accumulate(const Call *op, Value *x, int axis)
{
    Builder *b = op->b;
    Function function = op->def->function;
    Dim size = size_of(x, axis);
    bool backward = op_flag(op, "reverse", false);
    Value *totals = ir_scan(b, function, backward ? reverse_axis(b, x, axis) : x, axis);
    if (op_flag(op, "exclusive", false)) {
        Value *start = ir_identity_of(b, function, x->type);
        Value *shifted = ir_pad(b, totals, start, axis, dim_of(1), dim_of(0));
        totals = slice_of(b, shifted, axis, dim_of(0), size);
    }
    return backward ? reverse_axis(b, totals, axis) : totals;
}

static Value *lower_cumulative(Builder *b, const Call *op)
{
    Value *x = op->in[0];
    int rank = x->shape.rank;
    if (op_is_known(op, "axis"))
        return accumulate(op, x, op_axis(op, 0, rank));
    Value *axis = wrap_axis(b, ir_cast(b, op_scalar_input(op, 1), OM2_I64), rank);
    Shape three = shape_around(b, &x->shape, axis);
    return ir_reshape(b, accumulate(op, ir_reshape(b, x, &three), 1), &x->shape);
}

static Value *lower_top_k(Builder *b, const Call *op)
{
    Value *x = op->in[0];
    int axis = op_axis(op, -1, x->shape.rank);
    Dim k = op_size(op, op->opset < 10 ? "k" : "K"), size = size_of(x, axis);
    if (dim_range(k).high < 0 ||
        !ir_guard_at_least(b, size, k, "k must not exceed the size of the axis"))
        return op_mismatch(op, "k is %s, but axis %d has %s elements", op_dim_text(op, k), axis,
                           op_dim_text(op, size));
    op_flag(op, "sorted", true); /* 0 allows any order, this one included */
    Value *order = ir_sort(b, x, axis, op_flag(op, "largest", true));
    op->out[1] = slice_of(b, order, axis, dim_of(0), k);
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
    { "ReduceMax", 1, ALL_TYPES, REDUCE_INPUTS, lower_max, .attrs = REDUCE_ATTRS },
    { "ReduceMean", 1, WIDE_NUMBERS, REDUCE_INPUTS, lower_mean, .attrs = REDUCE_ATTRS },
    { "ReduceMin", 1, ALL_TYPES, REDUCE_INPUTS, lower_min, .attrs = REDUCE_ATTRS },
    { "ReduceProd", 1, WIDE_NUMBERS, REDUCE_INPUTS, lower_product, .attrs = REDUCE_ATTRS },
    { "ReduceSum", 1, WIDE_NUMBERS, "data axes?:index@13..", lower_sum,
      .attrs = "axes?@..12 keepdims? noop_with_empty_axes?@13.." },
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
