#include "graph/shape_rules.h"

#include "graph/custom.h"
#include "graph/dim_prove.h"
#include "graph/guards.h"
#include "graph/shape_checks.h"

#include <inttypes.h>

#define FUNCTION_BIT(function) ((uint64_t)1 << (function))
#define FOLDS \
    (FUNCTION_BIT(FN_ADD) | FUNCTION_BIT(FN_MUL) | FUNCTION_BIT(FN_MAX) | FUNCTION_BIT(FN_MIN))
G_STATIC_ASSERT(FUNCTION_COUNT <= 64);

static bool check_function(Inference *it, uint64_t allowed, const char *names)
{
    const FunctionInfo *info = function_info(it->params->function);
    if (!(allowed & FUNCTION_BIT(it->params->function)))
        return refuse(it, "function %s cannot be used here\n  hint: use %s", info->name, names);
    return check_implemented(it, info->name, it->type, info->types);
}

/* Broadcasts the first `count` axes of `operand` into the result's. */
static bool merge_axes(Inference *it, const Shape *operand, int count)
{
    for (int axis = 0; axis < count; axis++) {
        Dim *dim = &it->shape.dims[axis];
        if (dim_is(*dim, 1))
            *dim = operand->dims[axis];
        else if (!dim_is(operand->dims[axis], 1) && !dim_equal(*dim, operand->dims[axis]))
            return false;
    }
    return true;
}

static bool infer_constant(Inference *it)
{
    it->type = it->params->tensor->type;
    it->shape = tensor_shape(it->params->tensor);
    return true;
}

static bool infer_dims(Inference *it)
{
    it->type = OM2_I64;
    it->shape = (Shape){ 1, { dim_of(it->params->shape.rank) } };
    return true;
}

static bool infer_iota(Inference *it)
{
    it->type = OM2_I64;
    it->shape = it->params->shape;
    return it->shape.rank == 1 ||
           refuse(it, "iota makes a vector, not %s\n  hint: reshape its result",
                  shown_shape(&it->shape));
}

/* Arithmetic on sizes may be done by expressions, which do not fault. */
static void guard_divisors(Inference *it)
{
    const Shape *divisors = it->in[1]->elements;
    Dim is_empty = dim_sub(dim_of(1), dim_min(shape_elements(&it->shape), dim_of(1)));
    for (int i = 0; divisors && i < divisors->rank; i++)
        ir_guard_at_least(it->b, dim_add(dim_abs(divisors->dims[i]), is_empty), dim_of(1),
                          "an integer cannot be divided by zero");
}

static bool infer_elementwise(Inference *it)
{
    Function function = it->params->function;
    const FunctionInfo *info = function_info(function);
    int first = function == FN_WHERE;
    it->type = it->in[first]->type;
    if ((first && !check_type(it, "the condition", it->in[0], OM2_BOOL)) ||
        !check_same_types(it, first) || !check_implemented(it, info->name, it->type, info->types))
        return false;

    for (int i = 1; i < it->input_count; i++) {
        const Shape *operand = &it->in[i]->shape;
        Shape so_far = it->shape;
        if (so_far.rank == 0)
            it->shape = *operand;
        else if (operand->rank != 0 && operand->rank != so_far.rank)
            return refuse(it,
                          "shapes %s and %s have different ranks\n"
                          "  hint: reshape one of them, with dimensions of 1 where it repeats",
                          shown_shape(&so_far), shown_shape(operand));
        else if (!merge_axes(it, operand, operand->rank))
            return refuse(it, "shapes %s and %s do not broadcast" CHECK_SHAPES,
                          shown_shape(&so_far), shown_shape(operand));
    }
    if (function_divides_integers(function, it->type))
        guard_divisors(it);
    if (function_is_comparison(function))
        it->type = OM2_BOOL;
    if (function == FN_CAST && cast_step(it->type, it->params->type) != it->params->type)
        return refuse(it, "there is no cast from %s to %s\n  hint: cast to %s first",
                      om2_type_name(it->type), om2_type_name(it->params->type),
                      om2_type_name(cast_step(it->type, it->params->type)));
    if (function == FN_CAST)
        it->type = it->params->type;
    return check_implemented(it, info->name, it->type, ALL_TYPES);
}

static bool infer_reshape(Inference *it)
{
    it->shape = it->params->shape;
    Dim have = shape_elements(&it->in[0]->shape), want = shape_elements(&it->shape);
    bool only_respells = !dim_equal(have, want) && it->shape.rank == it->in[0]->shape.rank;
    for (int axis = 0; only_respells && axis < it->shape.rank; axis++)
        only_respells =
            graph_knows_equal(it->b->graph, it->in[0]->shape.dims[axis], it->shape.dims[axis]);
    return only_respells ||
           ir_guard_equal(it->b, have, want, "a reshape must keep the number of elements") ||
           refuse(it, "cannot reshape %s (%s elements) to %s (%s elements)" CHECK_SHAPES,
                  shown(it->in[0]), shown_dim(have), shown_shape(&it->shape), shown_dim(want));
}

static bool infer_transpose(Inference *it)
{
    const Perm *perm = &it->params->perm;
    AxisSet seen = 0;
    for (int i = 0; i < perm->rank; i++)
        seen |= perm->axes[i] >= 0 && perm->axes[i] < MAX_RANK ? AXIS_BIT(perm->axes[i]) : 0;
    if (perm->rank != it->shape.rank || seen != AXIS_BIT(perm->rank) - 1) {
        Shape axes = field_numbers(FIELD_PERM, it->params);
        return refuse(it,
                      "perm %s is no permutation of the axes of %s\n  hint: list each axis once",
                      shown_shape(&axes), shown(it->in[0]));
    }
    it->shape = shape_permute(&it->shape, perm);
    return true;
}

/* Requires `margin` to be at least 0, unless the slice is empty. */
static bool guard_slice(Inference *it, Dim margin)
{
    Dim size = it->params->slice.size, zero = dim_of(0);
    if (dim_surely_at_least(margin, zero))
        return true;
    if (dim_range(size).low <= 0)
        margin = dim_max(margin, dim_sub(zero, size));
    return ir_guard_at_least(it->b, margin, zero, "the slice must lie within its axis");
}

static bool infer_slice(Inference *it)
{
    if (!check_axis(it))
        return false;
    Dim start = it->params->slice.start, size = it->params->slice.size;
    int64_t step = it->params->slice.step;
    Dim last = dim_add(start, dim_mul(dim_sub(size, dim_of(1)), dim_of(step)));
    Dim *dim = &it->shape.dims[it->params->axis];
    if (step == 0 || !guard_slice(it, step > 0 ? start : last) ||
        !guard_slice(it, dim_sub(dim_sub(*dim, dim_of(1)), step > 0 ? last : start)))
        return refuse(it,
                      "%s elements from %s in steps of %" PRId64
                      " are no slice of axis %d of %s" CHECK_ATTRIBUTES,
                      shown_dim(size), shown_dim(start), step, it->params->axis, shown(it->in[0]));
    *dim = size;
    return true;
}

static bool infer_broadcast(Inference *it)
{
    const Shape *from = &it->in[0]->shape;
    it->shape = it->params->shape;
    bool fits = from->rank == it->shape.rank;
    for (int axis = 0; fits && axis < from->rank; axis++)
        fits = ir_guard_repeats(it->b, from->dims[axis], it->shape.dims[axis]);
    return fits || refuse(it, "cannot broadcast %s to %s" CHECK_SHAPES, shown_shape(from),
                          shown_shape(&it->shape));
}

static bool check_padding(Inference *it, Dim before, Dim after)
{
    const char *reason = "padding cannot be negative";
    return (ir_guard_at_least(it->b, before, dim_of(0), reason) &&
            ir_guard_at_least(it->b, after, dim_of(0), reason)) ||
           refuse(it, "padding of %s and %s is negative\n  hint: slice the input instead",
                  shown_dim(before), shown_dim(after));
}

static bool infer_pad(Inference *it)
{
    Dim before = it->params->pad.before, after = it->params->pad.after;
    if (!check_axis(it) || !check_scalar(it, "the fill value", it->in[1], it->type) ||
        !check_padding(it, before, after))
        return false;
    Dim *dim = &it->shape.dims[it->params->axis];
    *dim = dim_add(*dim, dim_add(before, after));
    return true;
}

static bool infer_concat(Inference *it)
{
    if (!check_axis(it) || !check_same_types(it, 0))
        return false;
    int joined = it->params->axis;
    for (int i = 1; i < it->input_count; i++) {
        const Shape *part = &it->in[i]->shape;
        bool fits = part->rank == it->shape.rank;
        for (int axis = 0; fits && axis < part->rank; axis++)
            fits = axis == joined ||
                   ir_guard_equal(it->b, it->shape.dims[axis], part->dims[axis],
                                  "parts that are joined must agree in their other dimensions");
        if (!fits)
            return refuse(
                it, "cannot join %s and %s along axis %d: the other dimensions differ" CHECK_SHAPES,
                shown(it->in[0]), shown_shape(part), joined);
        it->shape.dims[joined] = dim_add(it->shape.dims[joined], part->dims[joined]);
    }
    return true;
}

static bool infer_gather(Inference *it)
{
    const Shape *x = &it->in[0]->shape, *indices = &it->in[1]->shape;
    if (!check_axis(it) || !check_type(it, "the index", it->in[1], OM2_I64) ||
        !check_rank(it, x->rank - 1 + indices->rank))
        return false;
    it->shape.rank = it->params->axis;
    for (int axis = 0; axis < indices->rank; axis++)
        it->shape.dims[it->shape.rank++] = indices->dims[axis];
    for (int axis = it->params->axis + 1; axis < x->rank; axis++)
        it->shape.dims[it->shape.rank++] = x->dims[axis];
    return true;
}

static bool infer_scatter(Inference *it)
{
    const Shape *indices = &it->in[1]->shape, *updates = &it->in[2]->shape;
    if (!check_function(it, FOLDS | FUNCTION_BIT(FN_COPY), "copy, add, mul, max or min") ||
        !check_type(it, "the index", it->in[1], OM2_I64) ||
        !check_type(it, "the update", it->in[2], it->type))
        return false;
    int last = it->shape.rank - 1;
    const char *reason = "there must be one update for each index";
    return ((last == 1 || last == 2) && indices->rank == last && updates->rank == last + 1 &&
            (last == 1 || (ir_guard_equal(it->b, it->shape.dims[0], indices->dims[0], reason) &&
                           ir_guard_equal(it->b, indices->dims[1], updates->dims[1], reason))) &&
            ir_guard_equal(it->b, indices->dims[0], updates->dims[0], reason) &&
            ir_guard_equal(it->b, it->shape.dims[last], updates->dims[last],
                           "an update must have the size of what it replaces")) ||
           refuse(it,
                  "data %s, indices %s and updates %s are not [n,m], [k] and [k,m]" CHECK_SHAPES,
                  shown(it->in[0]), shown_shape(indices), shown_shape(updates));
}

static bool infer_reduce(Inference *it)
{
    if (it->params->axes >> it->shape.rank != 0)
        return refuse(it, "axis %d is out of range for shape %s" CHECK_ATTRIBUTES,
                      g_bit_nth_msf(it->params->axes, -1), shown(it->in[0]));
    for (int axis = 0; axis < it->shape.rank; axis++) {
        if (it->params->axes & AXIS_BIT(axis))
            it->shape.dims[axis] = dim_of(1);
    }
    return check_function(it, FOLDS, "add, mul, max or min");
}

static bool infer_scan(Inference *it)
{
    return check_axis(it) &&
           check_function(it, FUNCTION_BIT(FN_ADD) | FUNCTION_BIT(FN_MUL), "add or mul");
}

static bool infer_sort(Inference *it)
{
    it->type = OM2_I64;
    return check_axis(it) && check_implemented(it, "sorting", it->in[0]->type, COMPUTABLE);
}

static bool slide_along(Inference *it, int spatial_axis, int64_t fewest_outputs)
{
    const WindowAxis *window = &it->params->window.axes[spatial_axis];
    if (window->size < 1 || window->stride < 1 || window->dilation < 1)
        return refuse(it,
                      "the window has size %" PRId64 ", stride %" PRId64 " and dilation %" PRId64
                      "\n  hint: each must be at least 1",
                      window->size, window->stride, window->dilation);
    if (!check_padding(it, window->pad_before, window->pad_after))
        return false;

    Dim *dim = &it->shape.dims[1 + spatial_axis];
    Dim padded = dim_add(*dim, dim_add(window->pad_before, window->pad_after));
    Dim span = dim_add(dim_mul(dim_of(window->size - 1), dim_of(window->dilation)), dim_of(1));
    if (dim_is(padded, INT64_MAX) || dim_is(span, INT64_MAX))
        return refuse(it, "the window or its padding is too large to address" CHECK_ATTRIBUTES);
    Dim outputs = dim_add(dim_div(dim_sub(padded, span), dim_of(window->stride)), dim_of(1));
    if (!ir_guard_at_least(it->b, outputs, dim_of(fewest_outputs),
                           "the window must fit in the padded input"))
        return refuse(it,
                      "the window spans %s elements of spatial axis %d, which has only %s with its "
                      "padding" CHECK_SHAPES,
                      shown_dim(span), spatial_axis, shown_dim(padded));
    *dim = outputs;
    return true;
}

static bool slide_window(Inference *it, int64_t fewest_outputs)
{
    int rank = it->params->window.rank;
    if (rank < 1 || rank > MAX_WINDOW_RANK || it->shape.rank != rank + 2)
        return refuse(it,
                      "a window of %d axes does not suit input %s\n"
                      "  hint: the input needs a batch, channels, and 1 to %d axes for the window",
                      rank, shown(it->in[0]), MAX_WINDOW_RANK);
    bool ok = true;
    for (int axis = 0; ok && axis < rank; axis++)
        ok = slide_along(it, axis, fewest_outputs);
    return ok;
}

static bool infer_pool(Inference *it)
{
    return check_function(it, FUNCTION_BIT(FN_ADD) | FUNCTION_BIT(FN_MAX), "add or max") &&
           slide_window(it, 0);
}

static bool infer_matmul(Inference *it)
{
    const Shape *x = &it->in[0]->shape, *y = &it->in[1]->shape;
    int rank = x->rank;
    if (!check_same_types(it, 0) ||
        !check_implemented(it, "a matrix product", it->type, COMPUTABLE))
        return false;
    const char *problem = NULL;
    if (rank < 2 || y->rank != rank)
        problem = "their ranks must be equal and at least 2";
    else if (!ir_guard_equal(it->b, x->dims[rank - 1], y->dims[rank - 2],
                             "the inner sizes of the product must be equal"))
        problem = "the first must have as many columns as the second has rows";
    else if (!merge_axes(it, y, rank - 2))
        problem = "their leading dimensions do not broadcast";
    if (problem)
        return refuse(it, "cannot multiply %s by %s: %s" CHECK_SHAPES, shown_shape(x),
                      shown_shape(y), problem);
    it->shape.dims[rank - 1] = y->dims[rank - 1];
    return true;
}

static bool infer_conv(Inference *it)
{
    if (!check_same_types(it, 0) || !check_implemented(it, "convolution", it->type, COMPUTABLE) ||
        !slide_window(it, 1))
        return false;
    const Shape *weights = &it->in[1]->shape;
    int last = it->shape.rank - 1;
    bool fits = weights->rank == it->shape.rank;
    for (int axis = 0; fits && axis < it->params->window.rank; axis++)
        fits =
            ir_guard_equal(it->b, weights->dims[axis], dim_of(it->params->window.axes[axis].size),
                           "the weights must have the size of the window");
    if (!fits) {
        Shape window = field_numbers(FIELD_WINDOW, it->params);
        return refuse(
            it, "weights %s (window, channels, filters) do not have the window %s" CHECK_ATTRIBUTES,
            shown_shape(weights), shown_shape(&window));
    }

    Dim groups = dim_of(it->params->groups), filters = weights->dims[last];
    if (it->params->groups < 1 || !ir_guard_equal(it->b, dim_mod(filters, groups), dim_of(0),
                                                  "the filters must divide into the groups"))
        return refuse(it, "%s filters do not divide into %s groups" CHECK_ATTRIBUTES,
                      shown_dim(filters), shown_dim(groups));
    Dim channels = it->shape.dims[last], needed = dim_mul(weights->dims[last - 1], groups);
    it->shape.dims[last] = filters;
    return ir_guard_equal(it->b, channels, needed,
                          "the input must have as many channels as the weights need") ||
           refuse(it, "input has %s channels, but the weights need %s" CHECK_SHAPES,
                  shown_dim(channels), shown_dim(needed));
}

#define WINDOW_FIELDS \
    FIELD_WINDOW, FIELD_STRIDES, FIELD_DILATIONS, FIELD_PADS_BEFORE, FIELD_PADS_AFTER

static const Primitive primitives[OP_COUNT] = {
    [IR_CONSTANT] = { "constant", 0, infer_constant, { FIELD_VALUE } },
    [IR_DIMS] = { "dims", 0, infer_dims, { FIELD_VALUES } },
    [IR_IOTA] = { "iota", 0, infer_iota, { FIELD_SHAPE } },
    [IR_RESHAPE] = { "reshape", 1, infer_reshape, { FIELD_SHAPE } },
    [IR_TRANSPOSE] = { "transpose", 1, infer_transpose, { FIELD_PERM } },
    [IR_SLICE] = { "slice", 1, infer_slice, { FIELD_AXIS, FIELD_START, FIELD_SIZE, FIELD_STEP } },
    [IR_BROADCAST] = { "broadcast", 1, infer_broadcast, { FIELD_SHAPE } },
    [IR_PAD] = { "pad", 2, infer_pad, { FIELD_AXIS, FIELD_BEFORE, FIELD_AFTER } },
    [IR_CONCAT] = { "concat", ANY_INPUTS, infer_concat, { FIELD_AXIS } },
    [IR_GATHER] = { "gather", 2, infer_gather, { FIELD_AXIS } },
    [IR_SCATTER] = { "scatter", 3, infer_scatter, { FIELD_FUNCTION } },
    [IR_REDUCE] = { "reduce", 1, infer_reduce, { FIELD_FUNCTION, FIELD_AXES } },
    [IR_SCAN] = { "scan", 1, infer_scan, { FIELD_FUNCTION, FIELD_AXIS } },
    [IR_SORT] = { "sort", 1, infer_sort, { FIELD_AXIS, FIELD_DESCENDING } },
    [IR_POOL] = { "pool", 1, infer_pool, { FIELD_FUNCTION, WINDOW_FIELDS } },
    [IR_MATMUL] = { "matmul", 2, infer_matmul, { FIELD_NONE } },
    [IR_CONV] = { "conv", 2, infer_conv, { WINDOW_FIELDS, FIELD_GROUPS } },
    [IR_RECURRENCE] = { "recurrence",
                        ANY_INPUTS,
                        infer_recurrence,
                        { FIELD_STATES, FIELD_SEQUENCES, FIELD_BODY } },
    [IR_SUPPRESS] = { "suppress", 5, infer_suppress, { FIELD_NONE } },
    [IR_FOURIER] = { "fourier", 2, infer_fourier, { FIELD_NONE } },
    [IR_FIND] = { "find", 1, infer_find, { FIELD_SHAPE } },
    [IR_ELIMINATE] = { "eliminate", 1, infer_eliminate, { FIELD_NONE } },
    [IR_CUSTOM] = { "custom", ANY_OR_NO_INPUTS, infer_custom, { FIELD_NONE } },
    [IR_BITCAST] = { "bitcast", 1, infer_bitcast, { FIELD_TO } },
    [IR_TEXT] = { "text", ANY_INPUTS, infer_text, { FIELD_ROUTINE, FIELD_WIDTH } },
    [IR_FOREST] = { "forest", 5, infer_forest, { FIELD_FUNCTION } },
    [IR_MEASURE] = { "measure", 1, infer_measure, { FIELD_SYMBOL } },
    [IR_IF] = { "if", ANY_INPUTS, infer_if, { FIELD_SYMBOL, FIELD_THEN, FIELD_ELSE } },
    [IR_WHILE] = { "while",
                   ANY_INPUTS,
                   infer_while,
                   { FIELD_SYMBOL, FIELD_CARRIED, FIELD_LOOP_BODY } },
};

Primitive primitive_of(Op op, Function function)
{
    g_assert(op != IR_OPERATOR);
    if (op != IR_ELEMENTWISE)
        return primitives[op];
    const FunctionInfo *info = function_info(function);
    return (Primitive){
        info->name, info->arity, infer_elementwise, { function == FN_CAST ? FIELD_TO : FIELD_NONE }
    };
}

int primitive_output_count(Op op, const Params *params)
{
    if (op == IR_CUSTOM)
        return (int)params->custom->results->len;
    if (op == IR_IF)
        return (int)params->branches[0]->outputs->len;
    if (op == IR_WHILE)
        return (int)params->loop.body->outputs->len - 1;
    return op == IR_RECURRENCE ? params->recurrence.states : 1;
}

static bool check_operands(Inference *it, const Primitive *primitive)
{
    int wanted =
        primitive->input_count == ANY_INPUTS ? MAX(it->input_count, 1) : primitive->input_count;
    if (it->input_count != wanted && wanted != ANY_OR_NO_INPUTS)
        return refuse(it, "%s takes %d operand%s, but has %d\n  hint: check the node's inputs",
                      primitive->name, wanted, wanted == 1 ? "" : "s", it->input_count);
    for (int i = 0; i < it->input_count; i++) {
        const Value *operand = it->in[i];
        if (!operand || operand->kind != VALUE_TENSOR || operand->shape.rank < 0)
            return refuse(
                it,
                "operand %d of %s is not a tensor of known shape\n  hint: check the node's inputs",
                i, primitive->name);
        if (!check_implemented(it, primitive->name, operand->type, ALL_TYPES))
            return false;
    }
    return true;
}

/* An operand's dimensions have been checked already. */
static bool guard_dimension(Inference *it, Dim dim)
{
    for (int i = 0; !dim_is_static(dim) && i < it->input_count; i++) {
        for (int axis = 0; axis < it->in[i]->shape.rank; axis++) {
            if (dim_equal(dim, it->in[i]->shape.dims[axis]))
                return true;
        }
    }
    return ir_guard_at_least(it->b, dim, dim_of(0), "a size cannot be negative");
}

static bool check_result_size(Inference *it)
{
    int64_t sizes[MAX_RANK];
    for (int axis = 0; axis < it->shape.rank; axis++) {
        Dim dim = it->shape.dims[axis];
        if (!guard_dimension(it, dim))
            return refuse(it, "the result's shape %s has a negative dimension" CHECK_SHAPES,
                          shown_shape(&it->shape));
        sizes[axis] = dim_is_static(dim) ? dim.constant : 1;
    }
    size_t bytes = 0;
    return tensor_byte_size(it->type, it->shape.rank, sizes, &bytes) ||
           refuse(it, "the result, of shape %s, is too large to address" CHECK_SHAPES,
                  shown_shape(&it->shape));
}

bool primitive_infer(Op op, Inference *it)
{
    Primitive primitive = primitive_of(op, it->params->function);
    if (!check_operands(it, &primitive))
        return false;
    if (it->input_count > 0) {
        it->type = it->in[0]->type;
        it->shape = it->in[0]->shape;
    }
    return primitive.rule(it) && check_result_size(it);
}
