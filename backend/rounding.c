#include "backend/rounding.h"

#include <math.h>

enum { SAMPLED_WEIGHTS = 61, MAX_SOFTMAX_NODES = 12 };

/* The product whose softmax `value` is, or NULL. */
static const Value *attention_scores(const Value *value)
{
    bool has_exp = false;
    for (int i = 0; i < MAX_SOFTMAX_NODES && value->node; i++) {
        if (value_is(value, IR_MATMUL))
            return has_exp ? value : NULL;
        if (!value_is(value, IR_ELEMENTWISE) && !value_is(value, IR_RESHAPE))
            break;
        has_exp |= value_is_function(value, FN_EXP);
        value = largest_operand(value->node);
    }
    return NULL;
}

void find_attention(Planner *planner)
{
    for (guint i = 0; i < planner->graph->nodes->len; i++) {
        const Node *node = graph_node(planner->graph, i);
        const Value *scores = node->op == IR_MATMUL ? attention_scores(node->in[0]) : NULL;
        if (!scores)
            continue;
        plan_of(planner, scores)->is_attention = true;
        plan_of(planner, node->out[0])->is_attention = true;
    }
}

static const Tensor *source_numbers(const Value *weights)
{
    while (!weights->contents && weights->node->input_count > 0)
        weights = largest_operand(weights->node);
    return weights->contents;
}

bool is_learnt(const Value *weights)
{
    const Tensor *numbers = source_numbers(weights);
    if (!numbers || !type_in(numbers->type, FLOATS))
        return false;
    int64_t count = tensor_elements(numbers), round_numbers = 0;
    for (int64_t i = 0; i < SAMPLED_WEIGHTS && count > 0; i++) {
        int exponent = 0;
        double number = tensor_get_float(numbers, (count / SAMPLED_WEIGHTS * i + i * i) % count);
        double digits = frexp(number, &exponent) * 16;
        round_numbers += number == floor(number) || digits == floor(digits);
    }
    return count > 0 && round_numbers < SAMPLED_WEIGHTS / 2;
}

/* Scaling rows and columns cannot change the ratio of the two diagonals of a 2 x 2 minor, so many
 * extreme ratios mean that it will leave many weights negligible. */
bool can_be_balanced(const Value *weights)
{
    enum { SAMPLED_MINORS = 512, EXTREME_RATIO = 1 << 14 };
    if (!is_learnt(weights))
        return false;
    const Tensor *numbers = source_numbers(weights);
    int64_t rows = 1, extremes = 0;
    for (int axis = 0; axis < numbers->rank && rows == 1; axis++)
        rows = numbers->sizes[axis];
    int64_t columns = tensor_elements(numbers) / rows;
    g_autoptr(GRand) dice = g_rand_new_with_seed(1);
    for (int i = 0; i < SAMPLED_MINORS; i++) {
        int64_t top = g_rand_int(dice) % rows * columns, bottom = g_rand_int(dice) % rows * columns;
        int64_t left = g_rand_int(dice) % columns, right = g_rand_int(dice) % columns;
        double falling =
            fabs(tensor_get_float(numbers, top + left) * tensor_get_float(numbers, bottom + right));
        double rising =
            fabs(tensor_get_float(numbers, top + right) * tensor_get_float(numbers, bottom + left));
        extremes += fmax(falling, rising) > fmin(falling, rising) * EXTREME_RATIO;
    }
    return extremes < SAMPLED_MINORS / 16;
}
