/* Rewrites primitives into the few forms that stages compute. */
#include "backend/integers.h"
#include "backend/packing.h"
#include "backend/rounding.h"
#include "backend/small_weights.h"
#include "backend/winograd.h"

/* Below this many rows, packing a run-time matrix costs more than the product. */
enum { MIN_ROWS_TO_PACK = 3 };

static Value *with_unit_axis(Builder *b, Value *x, int position)
{
    Shape shape = { .rank = x->shape.rank + 1 };
    for (int axis = 0; axis < shape.rank; axis++)
        shape.dims[axis] = axis == position ? dim_of(1) : x->shape.dims[axis - (axis > position)];
    return ir_reshape(b, x, &shape);
}

/* x[m, k] y[k, n] = the sum over k of x[m, k, 1] * y[1, k, n]. */
static Value *matmul_as_reduction(Builder *b, const Node *node)
{
    int rank = node->out[0]->shape.rank;
    Value *terms =
        ir_mul(b, with_unit_axis(b, node->in[0], rank), with_unit_axis(b, node->in[1], rank - 2));
    return ir_reshape(b, ir_reduce(b, FN_ADD, terms, AXIS_BIT(rank - 1)), &node->out[0]->shape);
}

static bool is_narrowed(const Node *product)
{
    return product->in[0]->type != product->out[0]->type;
}

static Value *legalize_matmul(Planner *planner, Node *node)
{
    bool worth_packing = plan_of(planner, node->in[1])->is_weight ||
                         expected_rows(planner, matmul_period(node)) >= MIN_ROWS_TO_PACK;
    if (!is_narrowed(node) && (node->out[0]->type != OM2_F32 || !worth_packing))
        return matmul_as_reduction(&planner->builder, node);
    return pack_matmul(planner, node);
}

/* With one channel per group and several filters each, repeating the channels makes it depthwise.
 */
static void repeat_channels(Builder *b, Node *node)
{
    Value *x = node->in[0];
    int rank = x->shape.rank;
    Dim filters = node->out[0]->shape.dims[rank - 1];
    if (dim_is(filters, node->params.groups))
        return;
    Value *apart = with_unit_axis(b, x, rank);
    Shape repeated = apart->shape, merged = x->shape;
    repeated.dims[rank] = dim_div(filters, dim_of(node->params.groups));
    merged.dims[rank - 1] = filters;
    node->in[0] = ir_reshape(b, ir_broadcast(b, apart, &repeated), &merged);
    node->params.groups = dim_value(filters);
}

static void make_padding_explicit(Builder *b, Node *node)
{
    Window *window = &node->params.window;
    for (int i = window->rank - 1; i >= 0; i--) {
        WindowAxis *axis = &window->axes[i];
        if (window_axis_is_padded(axis))
            node->in[0] = pad_with(b, node->in[0], padding_value(b, node), 1 + i, axis->pad_before,
                                   axis->pad_after);
        axis->pad_before = axis->pad_after = dim_of(0);
    }
}

static Value *legalize_conv(Planner *planner, Node *node)
{
    const Shape *weights = &node->in[1]->shape;
    Dim channels = weights->dims[weights->rank - 2];
    if (node->out[0]->type != OM2_F32 && !is_narrowed(node))
        return NULL;
    if (dim_is(channels, 1) && node->params.groups > 1 && shape_is_static(weights)) {
        repeat_channels(&planner->builder, node);
        plan_of(planner, node->out[0])->method.kind = STAGE_DEPTHWISE;
        return NULL;
    }
    Value *faster = is_narrowed(node) ? NULL : conv_as_winograd(planner, node);
    if (faster)
        return faster;
    /* Testing for padding at every tap would take longer than so short a run of products. */
    if (!dim_is_static(channels) || (dim_value(channels) < MIN_RUN && node->params.groups == 1))
        make_padding_explicit(&planner->builder, node);
    return pack_conv(planner, node);
}

/* As a concat, the producer can write straight into the padded tensor. */
static Value *pad_as_concat(Planner *planner, Node *node)
{
    Builder *b = &planner->builder;
    Dim sizes[] = { node->params.pad.before, dim_of(1), node->params.pad.after };
    Value *parts[G_N_ELEMENTS(sizes)];
    int count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        Shape shape = node->in[0]->shape;
        shape.dims[node->params.axis] = sizes[i];
        if (!dim_is(sizes[i], 0))
            parts[count++] = i == 1 ? node->in[0] : ir_broadcast(b, node->in[1], &shape);
    }
    return ir_concat(b, count, parts, node->params.axis);
}

/* With few results there would be little to share among threads. Rows can be shared, and can be
 * reduced by the kernel that makes them. */
static Value *reduce_rows_first(Planner *planner, Node *node)
{
    enum { FEW_RESULTS = 8, LONG_ROW = 64, MANY_ELEMENTS = 1 << 14 };
    Builder *b = &planner->builder;
    const Shape *shape = &node->in[0]->shape;
    AxisSet last = shape->rank > 0 ? AXIS_BIT(shape->rank - 1) : 0;
    if (!(node->params.axes & last) || node->params.axes == last ||
        expected_size(planner, shape_elements(&node->out[0]->shape)) >= FEW_RESULTS ||
        expected_size(planner, shape->dims[shape->rank - 1]) < LONG_ROW ||
        expected_size(planner, shape_elements(shape)) < MANY_ELEMENTS)
        return NULL;
    Value *rows = ir_reduce(b, node->params.function, node->in[0], last);
    return ir_reduce(b, node->params.function, rows, node->params.axes & ~last);
}

void legalize_graph(Planner *planner)
{
    find_attention(planner);
    rewrite_nodes(planner, IR_MATMUL, narrow_integer_product);
    rewrite_nodes(planner, IR_CONV, narrow_integer_product);
    rewrite_nodes(planner, IR_REDUCE, reduce_rows_first);
    rewrite_nodes(planner, IR_MATMUL, legalize_matmul);
    rewrite_nodes(planner, IR_CONV, legalize_conv);
    rewrite_nodes(planner, IR_GATHER, shrink_table);
    rewrite_nodes(planner, IR_PAD, pad_as_concat);
}
