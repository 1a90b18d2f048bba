#include "backend/thin_convs.h"

#include "backend/packing.h"
#include "kernels/product.h"

Value *sum_filters_apart(Planner *planner, Node *node)
{
    enum { MAX_FILTERS = 8, CYCLES_PER_SUM = 16 };
    Builder *b = &planner->builder;
    Value *weights = node->in[1];
    int last = weights->shape.rank - 1, lanes = planner->machine->lanes;
    if (weights->type != OM2_F32 || !weights->is_constant || node->params.groups > 1)
        return NULL;
    int64_t taps = dim_value(shape_product(&weights->shape, 0, last - 1));
    int64_t channels = dim_value(weights->shape.dims[last - 1]),
            filters = dim_value(weights->shape.dims[last]);
    /* A depthwise tile is about half as fast as a product's. */
    int64_t vectors = (channels + lanes - 1) / lanes;
    if (filters == 0 || filters > MAX_FILTERS ||
        filters * (vectors * (2 * taps + 4) + CYCLES_PER_SUM) >= taps * channels)
        return NULL;

    Value *sums[MAX_FILTERS];
    Perm channels_last = perm_move_axis(last + 1, last - 1, last);
    for (int i = 0; i < filters; i++) {
        Value *filter =
            ir_transpose(b, ir_slice(b, weights, last, dim_of(i), dim_of(1), 1), &channels_last);
        sums[i] =
            ir_reduce(b, FN_ADD, ir_conv(b, node->in[0], filter, &node->params.window, channels),
                      AXIS_BIT(last));
    }
    return ir_concat(b, (int)filters, sums, last);
}

/* With one channel per group and several filters each, the channels are repeated. */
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

/* In pass p, input channel c meets its weight for filter c ^ p. See tile_exchange(). */
static void order_by_pass(Builder *b, Node *node, int64_t passes, int64_t channels)
{
    g_autoptr(Tensor) positions =
        tensor_new(OM2_I64, 2, (int64_t[]){ passes, channels }, &b->error);
    for (int64_t i = 0; positions && i < passes * channels; i++) {
        int64_t pass = passes - 1 - i / channels, channel = i % channels;
        tensor_set_int(positions, i, channel % passes * channels + (channel ^ pass));
    }
    Shape flat = node->in[1]->shape;
    flat.dims[--flat.rank - 1] = dim_of(passes * channels);
    if (positions)
        node->in[1] = ir_gather(b, ir_reshape(b, node->in[1], &flat), ir_constant(b, positions),
                                flat.rank - 1);
}

bool make_depthwise(Planner *planner, Node *node)
{
    const Shape *weights = &node->in[1]->shape;
    if (node->in[0]->type != OM2_F32 || node->params.groups == 1 || !shape_is_static(weights))
        return false;
    int64_t size = dim_value(weights->dims[weights->rank - 2]),
            filters = dim_value(weights->dims[weights->rank - 1]);
    int lanes = planner->machine->lanes;
    /* Only a product's tile sums in blocks. */
    bool is_short = dim_value(shape_product(weights, 0, weights->rank - 1)) <= LONGEST_PLAIN_SUM;
    if (size == 1)
        repeat_channels(&planner->builder, node);
    else if (is_short && size > 0 && size < lanes && lanes % size == 0 &&
             filters == size * node->params.groups)
        order_by_pass(&planner->builder, node, size, filters);
    else
        return false;
    plan_of(planner, node->out[0])->method.kind = STAGE_DEPTHWISE;
    return true;
}
