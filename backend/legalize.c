/* Rewrites primitives into the few forms that stages compute. */
#include "backend/index_facts.h"
#include "backend/integers.h"
#include "backend/packing.h"
#include "backend/pools.h"
#include "backend/rounding.h"
#include "backend/small_weights.h"
#include "backend/thin_convs.h"
#include "backend/windows.h"
#include "backend/winograd.h"

/* Below this many rows, packing a run-time matrix costs more than the product. */
enum { MIN_ROWS_TO_PACK = 3 };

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

static Value *transposed_matrices(Builder *b, Value *x)
{
    Perm swap = perm_move_axis(x->shape.rank, x->shape.rank - 1, x->shape.rank - 2);
    return ir_transpose(b, x, &swap);
}

/* x y = (y' x')'. Only the right operand is packed, so that should be the small one, if the terms
 * of the other already lie side by side. */
static Value *exchange_operands(Planner *planner, Node *node)
{
    enum { MANY_TIMES = 8 };
    Builder *b = &planner->builder;
    Value *left = node->in[0], *right = node->in[1];
    int last = right->shape.rank - 1;
    int64_t rows = expected_rows(planner, matmul_period(node));
    if (plan_of(planner, right)->is_weight || right->type != OM2_F32 ||
        !value_is(right, IR_TRANSPOSE) || right->node->params.perm.axes[last - 1] != last ||
        !dim_is_static(matmul_period(node)) ||
        !dim_equal(matmul_period(node), left->shape.dims[last - 1]) || rows < MIN_ROWS_TO_PACK ||
        rows > planner->machine->lanes ||
        expected_size(planner, right->shape.dims[last]) < MANY_TIMES * rows)
        return NULL;
    return transposed_matrices(
        b, ir_matmul(b, transposed_matrices(b, right), transposed_matrices(b, left)));
}

static Value *legalize_matmul(Planner *planner, Node *node)
{
    bool worth_packing = plan_of(planner, node->in[1])->is_weight ||
                         expected_rows(planner, matmul_period(node)) >= MIN_ROWS_TO_PACK;
    if (!is_narrowed(node) && (!type_in(node->out[0]->type, FULL_FLOATS) || !worth_packing))
        return matmul_as_reduction(&planner->builder, node);
    return pack_matmul(planner, node);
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

/* If `value` is a view of an f16 input that has been widened, the same view of that input. */
static Value *view_before_widening(Builder *b, const Value *value)
{
    const Node *node = value->node;
    if (value_is_function(value, FN_CAST))
        return !node->in[0]->node && node->in[0]->type == OM2_F16 ? node->in[0] : NULL;
    Value *narrow = node && op_is_view(node->op) ? view_before_widening(b, node->in[0]) : NULL;
    const Node *view = narrow ? ir_node(b, node->op, &node->params, 1, &narrow) : NULL;
    return view ? view->out[0] : NULL;
}

/* Each slice widens its own elements, which is cheaper than a wide copy for them to share. */
static Value *slice_before_widening(Planner *planner, Node *node)
{
    Value *narrow = view_before_widening(&planner->builder, node->out[0]);
    return narrow ? ir_cast(&planner->builder, narrow, node->out[0]->type) : NULL;
}

/* As views, the axes of an enlarged picture are done in one pass, and by whoever reads it. */
static Value *gather_as_repetition(Planner *planner, Node *node)
{
    Builder *b = &planner->builder;
    Value *x = node->in[0], *indices = node->in[1];
    int axis = node->params.axis;
    int64_t repeats = indices->is_constant ? index_facts(planner, indices)->repeats : 0;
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

/* If `value` is an input's bytes as floats, scaled or not, another that is the same. */
static Value *widened_again(Builder *b, const Value *value)
{
    const Node *node = value->node;
    if (value_is_function(value, FN_MUL) && value_is_function(node->in[0], FN_CAST) &&
        node->in[1]->is_constant && node->in[1]->shape.rank == 0) {
        Value *widened = widened_again(b, node->in[0]);
        return widened ? ir_mul(b, widened, node->in[1]) : NULL;
    }
    if (!value_is_function(value, FN_CAST) || value->type != OM2_F32)
        return NULL;
    const Value *source = node->in[0];
    while (source->node && op_is_view(source->node->op) && source->node->op != IR_TRANSPOSE)
        source = source->node->in[0];
    return !source->node && source->type == OM2_U8 ? ir_cast(b, node->in[0], OM2_F32) : NULL;
}

/* For the same reason, each colour that is mixed from a picture's channels widens them itself. */
static Value *widen_for_each_reader(Planner *planner, Node *node)
{
    for (int i = 0; i < node->input_count; i++) {
        const Value *operand = node->in[i];
        Value *own = operand->uses > 1 && shape_equal(&operand->shape, &node->out[0]->shape)
                         ? widened_again(&planner->builder, operand)
                         : NULL;
        node->in[i] = own ? own : node->in[i];
    }
    return NULL;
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

/* The largest in [most / 8, most], or 0. */
static int64_t divisor_near(Dim size, int64_t most)
{
    for (int64_t divisor = most; divisor >= most / 8; divisor--) {
        if (dim_is(dim_mod(size, dim_of(divisor)), 0))
            return divisor;
    }
    return 0;
}

/* A long axis is reduced a block at a time. If it is the last, threads can then share a single
 * result. If it is not, they walk a few rows side by side, rather than down whole columns. */
static Value *reduce_in_blocks(Planner *planner, Node *node)
{
    enum { FEW_RESULTS = 4, LONG_ROW = 1 << 17, ROW_BLOCK = 4096 };
    enum { LONG_COLUMN = 256, WIDE_ROW = 256, COLUMN_BLOCK = 16 };
    Builder *b = &planner->builder;
    Value *x = node->in[0];
    AxisSet axes = node->params.axes;
    if (__builtin_popcount(axes) != 1 || x->shape.rank == MAX_RANK)
        return NULL;
    int axis = __builtin_ctz(axes);
    Dim size = x->shape.dims[axis];
    int64_t length = expected_size(planner, size),
            inner = expected_size(planner, shape_product(&x->shape, axis + 1, x->shape.rank)),
            results = expected_size(planner, shape_elements(&node->out[0]->shape)), block = 0;
    if (inner == 1 && results < FEW_RESULTS && length >= LONG_ROW)
        block = divisor_near(size, ROW_BLOCK);
    else if (inner >= WIDE_ROW && length >= LONG_COLUMN &&
             length * inner > planner->machine->l2_bytes / (int64_t)om2_type_size(x->type))
        block = divisor_near(size, COLUMN_BLOCK);
    if (block == 0)
        return NULL;
    Shape blocks = with_unit_axis(b, x, axis)->shape;
    blocks.dims[axis] = dim_div(size, dim_of(block));
    blocks.dims[axis + 1] = dim_of(block);
    x = ir_reduce(b, node->params.function, ir_reshape(b, x, &blocks), AXIS_BIT(axis + 1));
    return ir_reshape(b, ir_reduce(b, node->params.function, x, axes), &node->out[0]->shape);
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
    rewrite_nodes(planner, IR_MATMUL, exchange_operands);
    rewrite_nodes(planner, IR_MATMUL, legalize_matmul);
    rewrite_nodes(planner, IR_REDUCE, reduce_in_blocks);
    rewrite_nodes(planner, IR_TRANSPOSE, note_planar_result);
    rewrite_nodes(planner, IR_CONV, sum_filters_apart);
    rewrite_nodes(planner, IR_CONV, legalize_conv);
    rewrite_nodes(planner, IR_POOL, legalize_pool);
    rewrite_nodes(planner, IR_ELEMENTWISE, widen_for_each_reader);
    rewrite_nodes(planner, IR_GATHER, shrink_table);
    rewrite_nodes(planner, IR_GATHER, gather_as_repetition);
    rewrite_nodes(planner, IR_PAD, pad_as_concat);
    rewrite_nodes(planner, IR_SCATTER, scatter_onto_number);
    limit_sorts(planner);
}
