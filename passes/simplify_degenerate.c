/* Nodes with nothing to do, because an axis has one element or none.
 *
 * After these rules the backend meets no empty loop of fixed size.
 */
#include "passes/passes.h"

static bool is_empty(const Value *value)
{
    return dim_is(shape_elements(&value->shape), 0);
}

static Value *empty_result(Builder *b, const Node *node)
{
    const Value *value = node->out[0];
    if (node->op == IR_CONSTANT || !shape_is_static(&value->shape) || !is_empty(value))
        return NULL;
    int64_t sizes[MAX_RANK];
    shape_sizes(&value->shape, sizes);
    g_autoptr(Tensor) empty = tensor_new(value->type, value->shape.rank, sizes, &b->error);
    return ir_constant(b, empty);
}

static Value *fold_of_nothing(Builder *b, const Node *node)
{
    if (!is_empty(node->in[0]))
        return NULL;
    Function function = node->input_count == 2 ? FN_ADD : node->params.function;
    return ir_broadcast(b, ir_identity_of(b, function, node->out[0]->type), &node->out[0]->shape);
}

static Value *pad_of_nothing(Builder *b, const Node *node)
{
    return is_empty(node->in[0]) ? ir_broadcast(b, node->in[1], &node->out[0]->shape) : NULL;
}

static Value *pad_by_nothing(Builder *b G_GNUC_UNUSED, const Node *node)
{
    return dim_is(node->params.pad.before, 0) && dim_is(node->params.pad.after, 0) ? node->in[0]
                                                                                   : NULL;
}

static Value *scatter_of_nothing(Builder *b G_GNUC_UNUSED, const Node *node)
{
    return is_empty(node->in[1]) ? node->in[0] : NULL;
}

static Value *reduce_of_one(Builder *b G_GNUC_UNUSED, const Node *node)
{
    return shape_equal(&node->in[0]->shape, &node->out[0]->shape) ? node->in[0] : NULL;
}

static Value *scan_of_one(Builder *b G_GNUC_UNUSED, const Node *node)
{
    return dim_is(node->in[0]->shape.dims[node->params.axis], 1) ? node->in[0] : NULL;
}

const Rule degenerate_rules[] = {
    { ANY_OP, empty_result },
    { IR_REDUCE, fold_of_nothing },
    { IR_POOL, fold_of_nothing },
    { IR_MATMUL, fold_of_nothing },
    { IR_CONV, fold_of_nothing },
    { IR_PAD, pad_of_nothing },
    { IR_PAD, pad_by_nothing },
    { IR_SCATTER, scatter_of_nothing },
    { IR_REDUCE, reduce_of_one },
    { IR_SCAN, scan_of_one },
    { 0 },
};
