#include "backend/index_facts.h"

#include "graph/evaluate.h"

enum { MAX_EVALUATED = 1 << 21, MAX_DEPTH = 64 };

static const Interval ANYTHING = { INT64_MIN, INT64_MAX };

/* Whether, along each axis, every element is as far from the one before as the second is. */
static bool find_spacing(const Tensor *numbers, IndexFacts *facts)
{
    const int64_t *data = numbers->data, count = tensor_elements(numbers);
    facts->first = dim_of(data[0]);
    facts->strides.rank = numbers->rank;
    int64_t pitch = 1;
    for (int axis = numbers->rank - 1; axis >= 0; pitch *= numbers->sizes[axis--]) {
        int64_t span = pitch * numbers->sizes[axis],
                stride = span > pitch ? data[pitch] - data[0] : 0;
        facts->strides.dims[axis] = dim_of(stride);
        for (int64_t start = 0; start < count; start += span) {
            for (int64_t i = start + pitch; i < start + span; i++) {
                if (data[i] - data[i - pitch] != stride)
                    return false;
            }
        }
    }
    return true;
}

static int64_t find_repeats(const Tensor *numbers)
{
    const int64_t *data = numbers->data, count = tensor_elements(numbers);
    int64_t repeats = 1;
    while (repeats < count && data[repeats] == 0)
        repeats++;
    for (int64_t i = 0; i < count; i++) {
        if (data[i] != i / repeats)
            return 0;
    }
    return numbers->rank == 1 && count % repeats == 0 ? repeats : 0;
}

static void study_constant(const Value *value, IndexFacts *facts)
{
    int64_t count = dim_value(shape_elements(&value->shape));
    g_autoptr(Tensor) strided =
        count > 0 && count <= MAX_EVALUATED ? evaluate_constant(value, NULL) : NULL;
    g_autoptr(Tensor) numbers = strided ? tensor_dense(strided, NULL) : NULL;
    if (!numbers)
        return;
    const int64_t *data = numbers->data;
    facts->range = (Interval){ data[0], data[0] };
    for (int64_t i = 1; i < count; i++)
        facts->range =
            (Interval){ MIN(facts->range.low, data[i]), MAX(facts->range.high, data[i]) };
    facts->is_evenly_spaced = facts->range.low >= 0 && find_spacing(numbers, facts);
    facts->repeats = find_repeats(numbers);
}

static bool is_short_and_natural(Interval range)
{
    return range.low >= 0 && range.high <= INT32_MAX;
}

static const IndexFacts *study(Planner *planner, const Value *value, int depth);

/* A chain may be longer than the stack is deep. */
static Interval operand_range(Planner *planner, const Value *operand, int depth)
{
    return depth < MAX_DEPTH ? study(planner, operand, depth + 1)->range : ANYTHING;
}

static Interval elementwise_range(Planner *planner, const Node *node, int depth)
{
    int last = node->input_count - 1;
    if (last == 0)
        return ANYTHING;
    Interval x = operand_range(planner, node->in[last - 1], depth);
    Interval y = operand_range(planner, node->in[last], depth);
    bool cannot_wrap = is_short_and_natural(x) && is_short_and_natural(y);
    switch (node->params.function) {
    case FN_ADD:
        return cannot_wrap ? (Interval){ x.low + y.low, x.high + y.high } : ANYTHING;
    case FN_MUL:
        return cannot_wrap ? (Interval){ x.low * y.low, x.high * y.high } : ANYTHING;
    case FN_MAX:
        return (Interval){ MAX(x.low, y.low), MAX(x.high, y.high) };
    case FN_MIN:
        return (Interval){ MIN(x.low, y.low), MIN(x.high, y.high) };
    case FN_WHERE:
        return (Interval){ MIN(x.low, y.low), MAX(x.high, y.high) };
    case FN_WRAP_INDEX: /* which gives 0 after a fault */
        return (Interval){ 0, MAX(y.high, 1) - 1 };
    default:
        return ANYTHING;
    }
}

/* r, if it is iota / r; otherwise 0. */
static int64_t divisor_of_iota(const Node *node)
{
    double divisor = 0;
    return node->params.function == FN_DIV && value_is(node->in[0], IR_IOTA) &&
                   value_is_uniform(node->in[1], &divisor) && divisor > 0
               ? (int64_t)divisor
               : 0;
}

static const IndexFacts *study(Planner *planner, const Value *value, int depth)
{
    if (plan_of(planner, value)->facts)
        return plan_of(planner, value)->facts;
    IndexFacts *facts = program_alloc(planner->program, sizeof *facts);
    *facts = (IndexFacts){ .range = ANYTHING };
    const Node *node = value->node;
    if (value->is_constant)
        study_constant(value, facts);
    else if (value_is(value, IR_ELEMENTWISE))
        *facts = (IndexFacts){ .range = elementwise_range(planner, node, depth),
                               .repeats = divisor_of_iota(node) };
    else if (node && (op_is_view(node->op) || node->op == IR_GATHER))
        facts->range = operand_range(planner, node->in[0], depth);
    return plan_of(planner, value)->facts = facts;
}

const IndexFacts *index_facts(Planner *planner, const Value *value)
{
    return study(planner, value, 0);
}
