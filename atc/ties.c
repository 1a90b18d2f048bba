#include "atc/ties.h"

#include "ops/compose.h"

/* The rounding behind integer(round(x) + zero point), or NULL. */
static Value *rounding_of(const Value *levels)
{
    if (!value_is_function(levels, FN_CAST) || !type_in(levels->type, INTEGERS) ||
        levels->is_constant)
        return NULL;
    Value *x = levels->node->in[0];
    x = value_is_function(x, FN_ADD) ? x->node->in[0] : x;
    return value_is_function(x, FN_ROUND) ? x : NULL;
}

guint expose_quantised(Graph *graph)
{
    guint own = graph->outputs->len;
    for (guint i = 0; i < graph->nodes->len; i++) {
        const Node *node = graph_node(graph, i);
        if (node->op != IR_ELEMENTWISE || !rounding_of(node->out[0]))
            continue;
        g_autofree char *name = g_strdup_printf("quantised %u", i);
        graph_add_output(graph, name, node->out[0]);
    }
    return graph->outputs->len - own;
}

/* `levels`, but with the elements of `choice` where those are about as near. */
static Value *with_ties_as(Builder *b, Value *levels, const Tensor *choice)
{
    /* In levels. The second term is for 16 bits, where a float has few digits to spare. */
    const double nearness = 0.01, relative_error = 1e-6;
    Value *rounded = rounding_of(levels), *x = rounded->node->in[0];
    Value *chosen = ir_reshape(b, ir_constant(b, choice), &levels->shape);
    Value *step = ir_sub(b, ir_cast(b, chosen, x->type), levels->node->in[0]);
    Value *distance = ir_unary(b, FN_ABS, ir_sub(b, ir_add(b, rounded, step), x));
    Value *limit = plus(b, times(b, ir_unary(b, FN_ABS, x), relative_error), 0.5 + nearness);
    return ir_where(b, ir_less(b, distance, limit), chosen, levels);
}

static void replace_among(Value **values, guint count, const Value *old, Value *replacement)
{
    for (guint i = 0; i < count; i++)
        values[i] = values[i] == old ? replacement : values[i];
}

bool follow_ties(Graph *graph, const GPtrArray *choices, GError **error)
{
    guint own = graph->outputs->len - choices->len;
    for (guint i = 0; i < choices->len; i++) {
        Value *levels = graph_output(graph, own + i);
        Builder builder = { graph, levels->node->origin, NULL };
        guint earlier = graph->nodes->len;
        Value *settled = with_ties_as(&builder, levels, choices->pdata[i]);
        if (!builder_finish(&builder, error))
            return false;
        for (guint j = 0; j < earlier; j++)
            replace_among(graph_node(graph, j)->in, graph_node(graph, j)->input_count, levels,
                          settled);
        replace_among((Value **)graph->outputs->pdata, own, levels, settled);
    }
    g_ptr_array_set_size(graph->outputs, (int)own);
    g_ptr_array_set_size(graph->output_names, (int)own);
    return graph_sort(graph, error);
}
