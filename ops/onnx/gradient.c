/* Gradient, by going backward over the primitives that are already built. So it covers every
 * operator that lowers to those which have a rule here. */
#include "ops/call.h"
#include "ops/compose.h"

#include <math.h>

/* Undoes a broadcast of `x`. */
static Value *summed_like(Builder *b, Value *g, const Value *x)
{
    AxisSet axes = 0;
    for (int i = 0; i < g->shape.rank; i++)
        axes |= dim_is(size_of(x, i), 1) ? AXIS_BIT(i) : 0;
    return ir_reshape(b, ir_reduce(b, FN_ADD, g, axes), &x->shape);
}

static Value *one_minus(Builder *b, Value *x)
{
    return ir_sub(b, like(b, x, 1), x);
}

/* The derivative of an elementwise node by operand `i`, or NULL if there is no rule. */
static Value *slope(Builder *b, const Node *node, int i)
{
    Value *x = node->in[i], *y = node->out[0],
          *other = node->in[i == 0 ? node->input_count - 1 : 0];
    switch (node->params.function) {
    case FN_COPY:
    case FN_CAST:
    case FN_ADD:
        return like(b, y, 1);
    case FN_NEG:
    case FN_SUB:
        return like(b, y, i == node->input_count - 1 ? -1 : 1);
    case FN_MUL:
        return other;
    case FN_DIV:
        return i == 0 ? reciprocal(b, other) : ir_div(b, times(b, y, -1), x);
    case FN_POW:
        return i == 0 ? ir_mul(b, other, ir_binary(b, FN_POW, x, plus(b, other, -1)))
                      : ir_mul(b, y, ir_unary(b, FN_LOG, other));
    case FN_SQRT:
        return ir_div(b, like(b, y, 0.5), y);
    case FN_EXP:
        return y;
    case FN_LOG:
        return reciprocal(b, x);
    case FN_LOG1P:
        return reciprocal(b, plus(b, x, 1));
    case FN_SIGMOID:
        return ir_mul(b, y, one_minus(b, y));
    case FN_TANH:
        return one_minus(b, ir_mul(b, y, y));
    case FN_ERF:
        return times(b, ir_unary(b, FN_EXP, times(b, ir_mul(b, x, x), -1)), 2 / sqrt(G_PI));
    case FN_SIN:
        return ir_unary(b, FN_COS, x);
    case FN_COS:
        return times(b, ir_unary(b, FN_SIN, x), -1);
    case FN_ABS:
        return ir_where(b, is_negative(b, x), like(b, x, -1),
                        ir_cast(b, ir_cast(b, x, OM2_BOOL), x->type));
    case FN_MAX:
    case FN_MIN: {
        /* A tie goes to the second, so that Relu is flat at 0. */
        Value *is_second = ir_cast(b, ir_equal(b, y, node->in[1]), y->type);
        return i == 1 ? is_second : one_minus(b, is_second);
    }
    case FN_WHERE:
        return i == 1 ? ir_cast(b, other, y->type) : one_minus(b, ir_cast(b, other, y->type));
    default:
        return NULL;
    }
}

static Value *through_reduction(Builder *b, const Node *node, Value *g)
{
    Value *x = node->in[0];
    if (node->params.function == FN_ADD)
        return ir_broadcast(b, g, &x->shape);
    if (node->params.function == FN_MUL)
        return NULL;
    Value *hits = ir_cast(b, attains(b, x, node->out[0]), x->type);
    return ir_mul(b, hits, ir_div(b, g, ir_reduce(b, FN_ADD, hits, node->params.axes)));
}

static Value *through_gather(Builder *b, const Node *node, Value *g)
{
    int axis = node->params.axis, rank = node->in[0]->shape.rank, named = node->in[1]->shape.rank;
    g = move_axis(b, merge_axes(b, g, axis, axis + named), axis, 0);
    Shape shape = move_axis(b, node->in[0], axis, 0)->shape;
    Value *zeros = merge_axes(b, filled(b, g->type, 0, &shape), 1, rank);
    g = ir_scatter(b, FN_ADD, zeros, merge_axes(b, node->in[1], 0, named),
                   merge_axes(b, g, 1, rank));
    return move_axis(b, ir_reshape(b, g, &shape), 0, axis);
}

/* From the gradient of a node's result to that of operand `i`. NULL if there is no rule. */
static Value *through(Builder *b, const Node *node, int i, Value *g)
{
    const Params *params = &node->params;
    Value *x = node->in[i];
    int axis = params->axis, last = x->shape.rank - 1;
    Dim start = dim_of(0);
    switch (node->op) {
    case IR_ELEMENTWISE: {
        if (!type_in(g->type, FULL_FLOATS) || !type_in(x->type, FULL_FLOATS))
            return params->function == FN_CAST ? ir_cast(b, g, x->type) : NULL;
        Value *factor = slope(b, node, i);
        return factor ? ir_cast(b, summed_like(b, ir_mul(b, g, factor), x), x->type) : NULL;
    }
    case IR_RESHAPE:
        return ir_reshape(b, g, &x->shape);
    case IR_TRANSPOSE: {
        Perm back = perm_inverse(&params->perm);
        return ir_transpose(b, g, &back);
    }
    case IR_BROADCAST:
        return summed_like(b, g, x);
    case IR_SLICE:
        if (params->slice.step != 1)
            return NULL;
        g = ir_pad(b, g, like(b, g, 0), axis, params->slice.start, dim_of(0));
        return fit_axis(b, g, axis, size_of(x, axis));
    case IR_CONCAT:
        for (int j = 0; j < i; j++)
            start = dim_add(start, size_of(node->in[j], axis));
        return slice_of(b, g, axis, start, size_of(x, axis));
    case IR_GATHER:
        return through_gather(b, node, g);
    case IR_REDUCE:
        return through_reduction(b, node, g);
    case IR_MATMUL: {
        Value *turned = move_axis(b, node->in[1 - i], last, last - 1);
        return summed_like(b, i == 0 ? ir_matmul(b, g, turned) : ir_matmul(b, turned, g), x);
    }
    default:
        return NULL;
    }
}

/* By value id: whether it is a float that varies with the first `count` inputs. */
static bool *find_varying(const Call *op, int count)
{
    const Graph *graph = op->b->graph;
    bool *varies = op_new(op, bool, graph->value_count);
    for (int i = 0; i < count; i++)
        varies[op->in[i]->id] = true;
    for (guint i = 0; i < graph->nodes->len; i++) {
        const Node *node = graph_node(graph, i);
        for (int j = 0; j < node->input_count; j++) {
            for (int port = 0; varies[node->in[j]->id] && port < node->output_count; port++)
                varies[node->out[port]->id] |= type_in(node->out[port]->type, FLOATS);
        }
    }
    return varies;
}

/* By value id: the gradient of the sum of `y`, or NULL for zeros. */
static Value **propagate(const Call *op, Value *y, const bool *varies)
{
    Builder *b = op->b;
    Value **gradients = op_new(op, Value *, b->graph->value_count);
    guint built = b->graph->nodes->len;
    gradients[y->id] = filled(b, y->type, 1, &y->shape);
    while (built-- > 0 && !b->error) {
        const Node *node = graph_node(b->graph, built);
        Value *g = NULL;
        for (int port = 0; !g && port < node->output_count; port++)
            g = gradients[node->out[port]->id];
        for (int i = 0; g && i < node->input_count && !b->error; i++) {
            if (!varies[node->in[i]->id])
                continue;
            Value *own = through(b, node, i, g), **sum = &gradients[node->in[i]->id];
            if (!own)
                op_unsupported(op, "cannot differentiate %s",
                               (char *)op_keep(op, origin_to_string(&node->origin)));
            else
                *sum = *sum ? ir_add(b, *sum, own) : own;
        }
    }
    return gradients;
}

/* The lowered tensor that has this name in the model, or NULL. */
static Value *find_named(const Call *op, const char *name)
{
    GHashTableIter iterator;
    void *source = NULL, *lowered = NULL;
    g_hash_table_iter_init(&iterator, op->inliner->lowered);
    while (g_hash_table_iter_next(&iterator, &source, &lowered)) {
        const Value *value = lowered;
        if (g_strcmp0(((const Value *)source)->name, name) == 0 && value->kind == VALUE_TENSOR &&
            graph_owns(op->b->graph, value))
            return lowered;
    }
    return NULL;
}

/* Other values would need the graph to be built again, from another starting point. */
static void require_named_inputs(const Call *op, const Attr *names, int first)
{
    for (int i = 0; names && i < names->count; i++) {
        const Value *source = op->node->in[first + i];
        if (g_strcmp0(source->name, names->strings[i]) != 0 ||
            (source->node && !value_is(source, IR_CONSTANT)))
            op_unsupported(op, "input %d must be the model's input or initializer %s", first + i,
                           op_quote(op, names->strings[i]));
    }
}

static Value *lower_gradient(Builder *b, const Call *op)
{
    const Attr *xs = op_attr(op, "xs", ATTR_STRING, true),
               *zs = op_attr(op, "zs", ATTR_STRING, true);
    if (!xs ||
        !op_require_count(op, "the list of inputs", op->input_count,
                          xs->count + (zs ? zs->count : 0)) ||
        !op_require_count(op, "the list of outputs", op->output_count, xs->count))
        return NULL;
    require_named_inputs(op, xs, 0);
    require_named_inputs(op, zs, xs->count);
    Value *y = b->graph->is_body ? NULL : find_named(op, op_string(op, "y", ""));
    if (!y || !type_in(y->type, FLOATS))
        return op_unsupported(
            op, "y must name a float tensor that the model has computed by then\n"
                "  hint: make it an output, and put this node last in the main graph");
    Value **gradients = propagate(op, y, find_varying(op, xs->count));
    for (int i = 0; i < xs->count; i++) {
        Value *x = op->in[i];
        op->out[i] = gradients[x->id] ? gradients[x->id] : filled(b, x->type, 0, &x->shape);
    }
    return op->out[0];
}

const OpDef gradient_ops[] = {
    { "Gradient", 1, ALL_TYPES, "Inputs*:any", lower_gradient, "xs y zs?", "Outputs*",
      .keeps_halves = true },
    { 0 },
};
