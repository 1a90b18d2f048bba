#include "graph/shape_rules.h"

#include "graph/custom.h"
#include "graph/dim_prove.h"
#include "graph/guards.h"
#include "graph/shape_checks.h"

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
        else if (!broadcast_axes(it, operand, operand->rank))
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
    [IR_SUPPRESS] = { "suppress", 5, infer_suppress, { FIELD_CENTRED } },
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
