/* Moves transposes toward the outputs: f(transpose(x)) becomes transpose(f'(x)).
 *
 * Convolutions and pools are channels-last, and lowering wraps each in transposes. Once the one
 * after a convolution has sunk to the one before the next, the two cancel. Data that comes from a
 * convolution or pool, called an image here, keeps its layout even if other operands must be
 * transposed to match. Elsewhere a transpose sinks only if that costs nothing, and softmax and
 * normalisation go on reducing the last axis.
 */
#include "graph/guards.h"
#include "passes/passes.h"
#include "passes/regroup.h"

typedef struct Layouts {
    GHashTable *images;  /* Value */
    GHashTable *settled; /* Value: its layout is chosen, whatever transposes its operands have */
} Layouts;

static bool is_image(Builder *b, const Value *value)
{
    return g_hash_table_contains(((Layouts *)rewrite_context(b))->images, value);
}

static Value *note_images(Builder *b, const Node *node)
{
    bool found = node->op == IR_CONV || node->op == IR_POOL;
    for (int i = 0; node->op != IR_MATMUL && i < node->input_count; i++)
        found |= is_image(b, node->in[i]);
    if (found)
        g_hash_table_add(((Layouts *)rewrite_context(b))->images, node->out[0]);
    return NULL;
}

/* The transpose that gives `value`, unless it is a constant, whose layout is free. */
static const Node *transpose_of(const Value *value)
{
    return value_is(value, IR_TRANSPOSE) && !value->is_constant ? value->node : NULL;
}

/* The innermost axis that has more than one element, as a set. */
static AxisSet last_axis(const Shape *shape)
{
    int axis = shape->rank - 1;
    while (axis >= 0 && dim_is(shape->dims[axis], 1))
        axis--;
    return axis < 0 ? 0 : AXIS_BIT(axis);
}

static AxisSet axes_before(const Node *transpose, AxisSet axes)
{
    AxisSet before = 0;
    for (int axis = 0; axis < transpose->params.perm.rank; axis++)
        before |= axes & AXIS_BIT(axis) ? AXIS_BIT(transpose->params.perm.axes[axis]) : 0;
    return before;
}

/* Whether `axes` include the last one, but would not before the transpose. */
static bool would_lose_last_axis(const Node *transpose, AxisSet axes)
{
    return (axes & last_axis(&transpose->out[0]->shape)) != 0 &&
           (axes_before(transpose, axes) & last_axis(&transpose->in[0]->shape)) == 0;
}

/* Redoes the node in the layout from before `transpose`, to which all its operands are taken. */
static Value *sink(Builder *b, const Node *node, const Node *transpose, Params params)
{
    const Perm *perm = &transpose->params.perm;
    Perm inverse = perm_inverse(perm);
    g_autofree Value **in = g_new(Value *, node->input_count);
    for (int i = 0; i < node->input_count; i++)
        in[i] = node->in[i]->shape.rank == 0 ? node->in[i] : ir_transpose(b, node->in[i], &inverse);
    Value *result = rebuild(b, node, &params, in);
    g_hash_table_add(((Layouts *)rewrite_context(b))->settled, result);
    return ir_transpose(b, result, perm);
}

static Value *sink_along_axis(Builder *b, const Node *node, const Node *transpose)
{
    Params params = node->params;
    params.axis = transpose->params.perm.axes[params.axis];
    return sink(b, node, transpose, params);
}

static Value *through_slice_or_pad(Builder *b, const Node *node)
{
    const Node *transpose = transpose_of(node->in[0]);
    return transpose ? sink_along_axis(b, node, transpose) : NULL;
}

static Value *sink_with_shape(Builder *b, const Node *node)
{
    const Node *transpose = transpose_of(node->in[0]);
    if (!transpose)
        return NULL;
    Perm inverse = perm_inverse(&transpose->params.perm);
    return sink(b, node, transpose,
                (Params){ .shape = shape_permute(&node->params.shape, &inverse) });
}

/* A reshape that only spells dimensions in another way, which guards make equal. */
static Value *through_respelling(Builder *b, const Node *node)
{
    const Shape *from = &node->in[0]->shape, *to = &node->params.shape;
    bool is_same = from->rank == to->rank && transpose_of(node->in[0]);
    for (int axis = 0; is_same && axis < to->rank; axis++)
        is_same = graph_knows_equal(b->graph, from->dims[axis], to->dims[axis]);
    return is_same ? sink_with_shape(b, node) : NULL;
}

static Value *through_reduce(Builder *b, const Node *node)
{
    const Node *transpose = transpose_of(node->in[0]);
    if (!transpose ||
        (!is_image(b, node->in[0]) && would_lose_last_axis(transpose, node->params.axes)))
        return NULL;
    Params params = node->params;
    params.axes = axes_before(transpose, params.axes);
    return sink(b, node, transpose, params);
}

/* The axes along which an elementwise node repeats its operand. */
static AxisSet repeated_axes(const Node *node, const Value *operand)
{
    const Shape *shape = &node->out[0]->shape;
    AxisSet axes = 0;
    for (int axis = 0; node->op == IR_ELEMENTWISE && axis < shape->rank; axis++) {
        if (operand->shape.rank == 0 || !dim_equal(operand->shape.dims[axis], shape->dims[axis]))
            axes |= AXIS_BIT(axis);
    }
    return axes;
}

/* The transposed operand whose layout the node should take: a whole one, and an image if any. */
static const Node *choose_leader(Builder *b, const Node *node)
{
    if (g_hash_table_contains(((Layouts *)rewrite_context(b))->settled, node->out[0]))
        return NULL;
    const Node *leader = NULL;
    int best = 0;
    for (int i = 0; i < node->input_count; i++) {
        const Node *transpose = transpose_of(node->in[i]);
        if (!transpose)
            continue;
        int merit = 4 * (repeated_axes(node, node->in[i]) == 0) + 2 * is_image(b, node->in[i]);
        if (merit > 0 && !transpose_keeps_order(&transpose->in[0]->shape, &transpose->params.perm))
            merit++;
        if (merit > best) {
            best = merit;
            leader = transpose;
        }
    }
    return leader;
}

static bool can_follow(Builder *b, const Node *node, const Node *leader, const Value *operand)
{
    if (operand->is_constant || operand->shape.rank == 0 || transpose_of(operand))
        return true;
    AxisSet repeated = repeated_axes(node, operand);
    if (is_image(b, leader->out[0]))
        return repeated != 0 || repeated_axes(node, leader->out[0]) == 0;
    /* One number for each row, such as its mean, ties the node to a reduction that stays put. */
    return repeated != 0 && !would_lose_last_axis(leader, repeated);
}

static Value *through_elementwise_or_concat(Builder *b, const Node *node)
{
    const Node *leader = choose_leader(b, node);
    for (int i = 0; leader && i < node->input_count; i++) {
        if (!can_follow(b, node, leader, node->in[i]))
            return NULL;
    }
    if (!leader)
        return NULL;
    return node->op == IR_CONCAT ? sink_along_axis(b, node, leader)
                                 : sink(b, node, leader, node->params);
}

static Value *through_gather(Builder *b, const Node *node)
{
    const Node *transpose = transpose_of(node->in[0]);
    if (!transpose)
        return NULL;
    const Perm *old = &transpose->params.perm;
    int gathered = old->axes[node->params.axis], index_rank = node->in[1]->shape.rank;
    /* Sampling whole pixels is far quicker than sampling each channel by itself. */
    enum { MANY_CHANNELS = 16 };
    int last = old->rank - 1;
    if (index_rank > 1 && gathered == last && node->params.axis != last &&
        dim_range(node->in[0]->shape.dims[last]).low >= MANY_CHANNELS)
        return NULL;
    Perm perm = { 0 };
    for (int axis = 0; axis < old->rank; axis++) {
        int source = old->axes[axis];
        for (int i = 0; i < (source == gathered ? index_rank : 1); i++)
            perm.axes[perm.rank++] = source + i + (source > gathered ? index_rank - 1 : 0);
    }
    return ir_transpose(b, ir_gather(b, transpose->in[0], node->in[1], gathered), &perm);
}

/* A reshape that merges axes from far apart keeps a transpose before it. That is worth splitting
 * only if the result is an image again, as after a pixel or channel shuffle. */
static Value *through_reshape(Builder *b, const Node *node)
{
    enum { IMAGE_RANK = 4 };
    const Node *transpose = transpose_of(node->in[0]);
    const Shape *target = &node->params.shape;
    Regrouping plan;
    if (!transpose || !regroup(&transpose->in[0]->shape, &transpose->params.perm, target, &plan))
        return NULL;
    bool is_shuffle = is_image(b, node->in[0]) && target->rank >= IMAGE_RANK &&
                      target->rank < node->in[0]->shape.rank && !perm_is_identity(&plan.after);
    if (!perm_is_identity(&plan.before) && !is_shuffle)
        return NULL;
    Value *x = ir_transpose(b, transpose->in[0], &plan.before);
    return ir_transpose(b, ir_reshape(b, x, &plan.shape), &plan.after);
}

static Value *transpose_as_reshape(Builder *b, const Node *node)
{
    if (!transpose_keeps_order(&node->in[0]->shape, &node->params.perm))
        return NULL;
    return ir_reshape(b, node->in[0], &node->out[0]->shape);
}

bool sink_transposes(Graph *graph, GError **error)
{
    static const Rule noting[] = { { ANY_OP, note_images }, { 0 } };
    static const Rule sinking[] = {
        { IR_ELEMENTWISE, through_elementwise_or_concat },
        { IR_CONCAT, through_elementwise_or_concat },
        { IR_SLICE, through_slice_or_pad },
        { IR_PAD, through_slice_or_pad },
        { IR_BROADCAST, sink_with_shape },
        { IR_REDUCE, through_reduce },
        { IR_GATHER, through_gather },
        { IR_RESHAPE, through_respelling },
        { IR_RESHAPE, through_reshape },
        { 0 },
    };
    /* Only afterwards: a transpose that moves nothing yet may mark an image that will grow. */
    static const Rule tidying[] = { { IR_TRANSPOSE, transpose_as_reshape }, { 0 } };

    g_autoptr(GHashTable) images = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) settled = g_hash_table_new(NULL, NULL);
    Layouts layouts = { images, settled };
    return rewrite(graph, (const Rule *[]){ noting, SIMPLIFYING_RULES, sinking, NULL }, &layouts,
                   error) &&
           rewrite(graph, (const Rule *[]){ SIMPLIFYING_RULES, tidying, NULL }, NULL, error);
}
