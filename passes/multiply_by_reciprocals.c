/* x / c becomes x * (1 / c), which is several times faster and may differ by one ulp.
 *
 * A step function would magnify that: floor(41 * (1 / 41.0f)) is 0. So a quotient that reaches one
 * through elementwise nodes and moves stays a quotient, unless the reciprocal is exact.
 */
#include "passes/passes.h"

#include <math.h>

static bool is_step_function(const Node *node)
{
    Function function = node->params.function;
    if (node->op != IR_ELEMENTWISE)
        return node->op == IR_SORT || node->op == IR_SUPPRESS || node->op == IR_FOREST ||
               node->op == IR_ELIMINATE || node->op == IR_RECURRENCE || node->op == IR_CUSTOM ||
               op_defines_symbols(node->op);
    return function == FN_FLOOR || function == FN_CEIL || function == FN_ROUND ||
           function == FN_REM || !type_in(node->out[0]->type, FLOATS);
}

/* Sums round anyway, so nothing relies on exactness through them. */
static bool takes_sums(const Node *node)
{
    return node->op == IR_MATMUL || node->op == IR_CONV ||
           ((node->op == IR_POOL || node->op == IR_REDUCE) && node->params.function == FN_ADD);
}

/* The set of values whose last bit may matter, as it may for whatever enters or leaves a body. */
static GHashTable *find_exact_values(const Graph *graph)
{
    GHashTable *exact = g_hash_table_new(NULL, NULL);
    for (guint i = 0; graph->is_body && i < graph->outputs->len; i++)
        g_hash_table_add(exact, graph_output(graph, i));
    for (guint position = graph->nodes->len; position-- > 0;) {
        const Node *node = graph_node(graph, position);
        if (!is_step_function(node) &&
            (takes_sums(node) || !g_hash_table_contains(exact, node->out[0])))
            continue;
        for (int i = 0; i < node->input_count; i++)
            g_hash_table_add(exact, node->in[i]);
    }
    return exact;
}

static bool has_good_reciprocals(const Tensor *divisors, bool must_be_exact)
{
    for (int64_t i = 0; i < tensor_elements(divisors); i++) {
        double divisor = tensor_get_float(divisors, i);
        int exponent = 0;
        bool is_normal =
            divisors->type == OM2_F32 ? isnormal(1 / (float)divisor) : isnormal(1 / divisor);
        if (!is_normal || (must_be_exact && fabs(frexp(divisor, &exponent)) != 0.5))
            return false;
    }
    return true;
}

static Value *multiply_instead(Builder *b, const Node *node)
{
    const Value *quotient = node->out[0];
    if (node->params.function != FN_DIV || !type_in(quotient->type, FLOATS) ||
        quotient->is_constant)
        return NULL;
    g_autoptr(Tensor) divisors = peek_constant(node->in[1]);
    if (!divisors ||
        !has_good_reciprocals(divisors, g_hash_table_contains(rewrite_context(b), quotient)))
        return NULL;
    return ir_mul(b, node->in[0], ir_div(b, ir_scalar(b, quotient->type, 1), node->in[1]));
}

bool multiply_by_reciprocals(Graph *graph, GError **error)
{
    static const Rule rules[] = { { IR_ELEMENTWISE, multiply_instead }, { 0 } };
    g_autoptr(GHashTable) exact = find_exact_values(graph);
    return rewrite(graph, (const Rule *[]){ folding_rules, rules, NULL }, exact, error);
}
