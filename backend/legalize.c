/* Rewrites primitives into the few forms that stages compute. */
#include "backend/index_facts.h"
#include "backend/integers.h"
#include "backend/matmuls.h"
#include "backend/narrow_inputs.h"
#include "backend/packing.h"
#include "backend/planar_convs.h"
#include "backend/pools.h"
#include "backend/reductions.h"
#include "backend/rounding.h"
#include "backend/small_weights.h"
#include "backend/thin_convs.h"
#include "backend/windows.h"
#include "backend/winograd.h"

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
    bool is_dense_f64 = node->out[0]->type == OM2_F64 && node->params.groups == 1;
    if (node->out[0]->type != OM2_F32 && !is_narrowed(node) && !is_dense_f64)
        return NULL;
    if (make_planar(planner, node) || make_depthwise(planner, node))
        return NULL;
    Value *faster = node->out[0]->type != OM2_F32 ? NULL : conv_as_winograd(planner, node);
    if (faster)
        return faster;
    /* Testing for padding at every tap would take longer than so short a run of products. */
    if (!dim_is_static(channels) || (dim_value(channels) < MIN_RUN && node->params.groups == 1))
        make_padding_explicit(&planner->builder, node);
    return tile_conv(planner, node);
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

/* As views, the axes of an enlarged picture are done in one pass, and by whoever reads it. */
static Value *gather_as_repetition(Planner *planner, Node *node)
{
    Builder *b = &planner->builder;
    Value *x = node->in[0], *indices = node->in[1];
    int axis = node->params.axis;
    int64_t repeats = index_facts(planner, indices)->repeats;
    int64_t lanes = planner->machine->lanes,
            run = expected_size(planner, shape_product(&x->shape, axis + 1, x->shape.rank));
    bool suits_lanes = repeats > 1 && (run == 1 ? lanes % repeats == 0 : run >= lanes / 2);
    if (x->shape.rank == MAX_RANK ||
        !dim_equal(dim_mul(x->shape.dims[axis], dim_of(repeats)), indices->shape.dims[0]) ||
        !suits_lanes)
        return NULL;
    x = with_unit_axis(b, x, axis + 1);
    Shape repeated = x->shape;
    repeated.dims[axis + 1] = dim_of(repeats);
    return ir_reshape(b, ir_broadcast(b, x, &repeated), &node->out[0]->shape);
}

/* A scatter fills its result by itself, if its operand is one number. */
static Value *scatter_onto_number(Planner *planner, Node *node)
{
    Value *source = node->in[0];
    while (source->node && op_is_view(source->node->op))
        source = source->node->in[0];
    if (dim_is(shape_elements(&source->shape), 1))
        node->in[0] = ir_reshape(&planner->builder, source, &(Shape){ 0 });
    return NULL;
}

/* concat(a, b, c) = concat(concat(a, b), c) if that is there already. The longer then holds the
 * shorter, and nothing is copied. */
static void extend_earlier_concats(Graph *graph)
{
    g_autoptr(GHashTable) longer = g_hash_table_new(NULL, NULL); /* by its first part */
    for (guint i = graph->nodes->len; i-- > 0;) {
        Node *node = graph_node(graph, i);
        if (node->op != IR_CONCAT || node->out[0]->is_constant || !node->in[0]->node)
            continue;
        Node *later = g_hash_table_lookup(longer, node->in[0]);
        g_hash_table_insert(longer, node->in[0], node);
        int shared = node->input_count;
        if (!later || later->params.axis != node->params.axis || later->input_count <= shared ||
            memcmp(later->in, node->in, shared * sizeof(Value *)) != 0)
            continue;
        later->in[0] = node->out[0];
        later->input_count -= shared - 1;
        memmove(later->in + 1, later->in + shared, (later->input_count - 1) * sizeof(Value *));
    }
}

/* The top k need only be found, not all the others sorted. */
static void limit_sorts(Planner *planner)
{
    for (guint i = 0; i < planner->graph->nodes->len; i++) {
        const Node *node = graph_node(planner->graph, i);
        const Params *params = &node->params;
        if (node->op == IR_SORT)
            plan_of(planner, node->out[0])->method.wanted = node->out[0]->shape.dims[params->axis];
        if (node->op == IR_SLICE && value_is(node->in[0], IR_SORT) && node->in[0]->uses == 1 &&
            node->in[0]->node->params.axis == params->axis && dim_is(params->slice.start, 0) &&
            params->slice.step == 1)
            plan_of(planner, node->in[0])->method.wanted = params->slice.size;
    }
}

void legalize_graph(Planner *planner)
{
    rewrite_nodes(planner, IR_SLICE, slice_before_widening);
    extend_earlier_concats(planner->graph);
    find_attention(planner);
    rewrite_nodes(planner, IR_MATMUL, narrow_integer_product);
    rewrite_nodes(planner, IR_CONV, narrow_integer_product);
    rewrite_nodes(planner, IR_REDUCE, reduce_rows_first);
    rewrite_nodes(planner, IR_TRANSPOSE, note_planar_result);
    rewrite_nodes(planner, IR_CONV, multiply_planes);
    rewrite_nodes(planner, IR_MATMUL, multiply_in_blocks);
    rewrite_nodes(planner, IR_MATMUL, exchange_operands);
    rewrite_nodes(planner, IR_MATMUL, legalize_matmul);
    rewrite_nodes(planner, IR_REDUCE, reduce_in_blocks);
    rewrite_nodes(planner, IR_CONV, sum_filters_apart);
    rewrite_nodes(planner, IR_CONV, legalize_conv);
    rewrite_nodes(planner, IR_POOL, legalize_pool);
    rewrite_nodes(planner, IR_GATHER, shrink_table);
    rewrite_nodes(planner, IR_GATHER, gather_as_repetition);
    rewrite_nodes(planner, IR_PAD, pad_as_concat);
    rewrite_nodes(planner, IR_SCATTER, scatter_onto_number);
    limit_sorts(planner);
}
