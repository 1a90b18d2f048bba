#include "graph/evaluate_dims.h"

#include "graph/compute.h"
#include "graph/evaluate.h"

/* -1 unless the value is a few integers or booleans. */
static int element_count(const Value *value)
{
    if (!type_in(value->type, INTEGER_OR_BOOL) || !shape_is_static(&value->shape))
        return -1;
    int64_t count = dim_value(shape_elements(&value->shape));
    return count <= MAX_RANK ? (int)count : -1;
}

bool evaluate_dims(const Value *value, Shape *elements)
{
    if (value->elements) {
        *elements = *value->elements;
        return true;
    }
    int count = element_count(value);
    g_autoptr(Tensor) tensor =
        count >= 0 && value->is_constant ? evaluate_constant(value, NULL) : NULL;
    if (!tensor)
        return false;
    *elements = (Shape){ .rank = count };
    for (int i = 0; i < count; i++) {
        elements->dims[i] = dim_of(tensor_get_int(tensor, i));
        if (value->type == OM2_U64 && elements->dims[i].constant < 0)
            return false;
    }
    return true;
}

/* A tensor with the value's shape, holding first, first + 1, ... */
static Tensor *numbered(const Value *value, int64_t first)
{
    int64_t sizes[MAX_RANK];
    for (int axis = 0; axis < value->shape.rank; axis++)
        sizes[axis] = dim_value(value->shape.dims[axis]);
    Tensor *tensor = tensor_new(OM2_I64, value->shape.rank, sizes, NULL);
    for (int64_t i = 0; i < tensor_elements(tensor); i++)
        tensor_set_int(tensor, i, first + i);
    return tensor;
}

/* Which element of `small` is at `position` once it has been broadcast to the shape of `large`. */
static int64_t broadcast_source(const Value *small, const Value *large, int64_t position)
{
    int64_t source = 0, stride = 1;
    for (int axis = small->shape.rank - 1; axis >= 0; axis--) {
        int64_t size = dim_value(small->shape.dims[axis]),
                full = dim_value(large->shape.dims[axis]);
        source += position % full % size * stride;
        stride *= size;
        position /= full;
    }
    return source;
}

/* Has the evaluator move the elements' numbers, to see where each one goes. */
static bool derive_moved(const Node *node, const Shape *operands, Shape *elements)
{
    if (node->op == IR_GATHER && !shape_is_static(&operands[1]))
        return false;
    g_autoptr(GPtrArray) in = g_ptr_array_new_with_free_func((GDestroyNotify)tensor_unref);
    for (int i = 0; i < node->input_count; i++)
        g_ptr_array_add(in, numbered(node->in[i], (int64_t)i * MAX_RANK));
    for (int i = 0; node->op == IR_GATHER && i < operands[1].rank; i++)
        tensor_set_int(in->pdata[1], i, dim_value(operands[1].dims[i]));

    Value numbers = { .type = OM2_I64, .shape = node->out[0]->shape };
    Node on_numbers = *node;
    on_numbers.out = (Value *[]){ &numbers };
    g_autoptr(Tensor) moved = NULL;
    if (!compute_node(&on_numbers, (const Tensor *const *)in->pdata, &moved, NULL))
        return false;
    for (int i = 0; i < elements->rank; i++) {
        int64_t number = tensor_get_int(moved, i);
        elements->dims[i] = operands[number / MAX_RANK].dims[number % MAX_RANK];
    }
    return true;
}

static bool decide(bool surely, bool surely_not, Dim *result)
{
    *result = dim_of(surely);
    return surely || surely_not;
}

static bool apply_to_bools(Function function, const Dim *x, Dim *result)
{
    switch (function) {
    case FN_NOT:
        return decide(dim_is(x[0], 0), dim_is(x[0], 1), result);
    case FN_AND:
        return decide(dim_is(x[0], 1) && dim_is(x[1], 1), dim_is(x[0], 0) || dim_is(x[1], 0),
                      result);
    case FN_OR:
        return decide(dim_is(x[0], 1) || dim_is(x[1], 1), dim_is(x[0], 0) && dim_is(x[1], 0),
                      result);
    case FN_CAST:
        return decide(dim_range(x[0]).low > 0 || dim_range(x[0]).high < 0, dim_is(x[0], 0), result);
    default:
        break;
    }
    Interval gap = dim_range(dim_sub(x[0], x[1]));
    switch (function) {
    case FN_EQUAL:
        return decide(dim_equal(x[0], x[1]), gap.low > 0 || gap.high < 0, result);
    case FN_LESS:
        return decide(gap.high < 0, gap.low >= 0, result);
    case FN_LESS_EQUAL:
        return decide(gap.high <= 0, gap.low > 0, result);
    default:
        return false;
    }
}

static bool apply_to_integers(Function function, const Dim *x, Dim *result)
{
    static Dim (*const binary[FUNCTION_COUNT])(Dim, Dim) = {
        [FN_ADD] = dim_add, [FN_SUB] = dim_sub, [FN_MUL] = dim_mul, [FN_DIV] = dim_div,
        [FN_REM] = dim_mod, [FN_MAX] = dim_max, [FN_MIN] = dim_min,
    };
    /* Truncating and rounding down agree only on natural numbers. */
    if ((function == FN_DIV || function == FN_REM) &&
        (dim_range(x[0]).low < 0 || dim_range(x[1]).low < 0 || dim_is(x[1], 0)))
        return false;
    if (binary[function])
        *result = binary[function](x[0], x[1]);
    else if (function == FN_COPY || function == FN_CAST)
        *result = x[0];
    else if (function == FN_NEG)
        *result = dim_sub(dim_of(0), x[0]);
    else if (function == FN_ABS)
        *result = dim_max(x[0], dim_sub(dim_of(0), x[0]));
    else if (function == FN_WHERE && dim_is_static(x[0]))
        *result = x[dim_is(x[0], 0) ? 2 : 1];
    else
        return false;
    return true;
}

/* Expressions neither wrap nor saturate, so they stand only for results that do not. A symbolic
 * size is taken to fit in 32 bits, as a model that casts it so must assume. */
static bool fits(Om2Type type, Dim dim)
{
    int bits = 8 * (int)om2_type_size(type);
    int64_t limit = bits < 64 ? (int64_t)1 << (bits - type_in(type, SIGNED)) : INT64_MAX;
    Interval range = dim_range(dim);
    if (type_in(type, SIGNED) && bits >= 32)
        range = (Interval){ dim.constant, dim.constant };
    return range.high < limit && range.low > (type_in(type, SIGNED) ? -limit : -1);
}

static bool apply(const Node *node, const Dim *x, Dim *result)
{
    Om2Type type = node->out[0]->type;
    if (type == OM2_BOOL)
        return apply_to_bools(node->params.function, x, result);
    return apply_to_integers(node->params.function, x, result) && fits(type, *result);
}

static bool derive_elementwise(const Node *node, const Shape *operands, Shape *elements)
{
    for (int position = 0; position < elements->rank; position++) {
        Dim x[3] = { { 0 } };
        for (int i = 0; i < node->input_count; i++)
            x[i] = operands[i].dims[broadcast_source(node->in[i], node->out[0], position)];
        if (!apply(node, x, &elements->dims[position]))
            return false;
    }
    return true;
}

static bool derive_reduced(const Node *node, const Shape *operand, Shape *elements)
{
    bool started[MAX_RANK] = { false };
    for (int position = 0; position < operand->rank; position++) {
        int64_t target = broadcast_source(node->out[0], node->in[0], position);
        Dim x[3] = { elements->dims[target], operand->dims[position] };
        elements->dims[target] = x[1];
        if (started[target] && !apply(node, x, &elements->dims[target]))
            return false;
        started[target] = true;
    }
    return operand->rank > 0;
}

bool derive_elements(const Node *node, Shape *elements)
{
    if (node->op == IR_DIMS) {
        *elements = node->params.shape;
        return true;
    }
    *elements = (Shape){ .rank = element_count(node->out[0]) };
    bool ok = elements->rank >= 0;
    for (int i = 0; ok && i < node->input_count; i++)
        ok = node->in[i]->elements || node->in[i]->contents;
    g_autofree Shape *operands = ok ? g_new0(Shape, node->input_count + 1) : NULL;
    for (int i = 0; ok && i < node->input_count; i++)
        ok = evaluate_dims(node->in[i], &operands[i]);
    if (!ok)
        return false;

    if (node->op == IR_ELEMENTWISE)
        return derive_elementwise(node, operands, elements);
    if (node->op == IR_REDUCE)
        return derive_reduced(node, operands, elements);
    bool only_moves = op_is_view(node->op) || node->op == IR_CONCAT || node->op == IR_PAD ||
                      node->op == IR_GATHER;
    return only_moves && derive_moved(node, operands, elements);
}
