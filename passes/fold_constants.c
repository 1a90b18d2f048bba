/* Computes what is small and known at compile time.
 *
 * A large constant stays a recipe over the model's own tensors, which the backend evaluates while
 * it writes the package, so that the weights are never all in memory twice.
 */
#include "graph/evaluate.h"
#include "graph/views.h"
#include "passes/passes.h"

enum { MAX_FOLDED_BYTES = 4096 };

static bool is_worth_folding(const Value *value)
{
    int64_t all = dim_value(shape_elements(&value->shape)), distinct = all;
    if (value->contents) {
        Tensor compact = view_compact(value->contents);
        distinct = tensor_elements(&compact);
    }
    bool is_folded =
        value_is(value, IR_BROADCAST) || (value_is(value, IR_CONSTANT) && distinct == all);
    return !is_folded && distinct * om2_type_size(value->type) <= MAX_FOLDED_BYTES;
}

/* What only repeats is kept once, under a broadcast. */
static Value *fold(Builder *b, const Node *node)
{
    const Value *value = node->out[0];
    if (!value->is_constant || !is_worth_folding(value))
        return NULL;
    g_autoptr(Tensor) contents = evaluate_constant(value, &b->error);
    if (!contents)
        return node->out[0];
    Tensor distinct = view_compact(contents);
    g_autoptr(Tensor) dense = tensor_dense(&distinct, &b->error);
    return ir_broadcast(b, ir_constant(b, dense), &value->shape);
}

static bool is_spelled_as_dims(const Value *value)
{
    if (value_is_function(value, FN_CAST) && value->type != OM2_I64)
        value = value->node->in[0];
    if (value_is(value, IR_RESHAPE))
        value = value->node->in[0];
    return value_is(value, IR_DIMS);
}

/* Arithmetic on shapes becomes the list of its results. */
static Value *spell_as_dims(Builder *b, const Node *node)
{
    const Value *value = node->out[0];
    if (value->is_constant || !value->elements || is_spelled_as_dims(value))
        return NULL;
    return ir_cast(b, ir_reshape(b, ir_dims(b, value->elements), &value->shape), value->type);
}

const Rule folding_rules[] = {
    { ANY_OP, fold },
    { ANY_OP, spell_as_dims },
    { 0 },
};

bool fold_constants(Graph *graph, GError **error)
{
    return rewrite(graph, (const Rule *[]){ folding_rules, NULL }, NULL, error);
}
