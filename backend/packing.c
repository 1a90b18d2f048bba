#include "backend/packing.h"

#include "backend/integers.h"
#include "backend/paired.h"
#include "backend/small_weights.h"
#include "backend/windows.h"
#include "kernels/product.h"

Value *with_unit_axis(Builder *b, Value *x, int position)
{
    Shape shape = { .rank = x->shape.rank + 1 };
    for (int axis = 0; axis < shape.rank; axis++)
        shape.dims[axis] = axis == position ? dim_of(1) : x->shape.dims[axis - (axis > position)];
    return ir_reshape(b, x, &shape);
}

Value *in_blocks(Builder *b, Value *x, int axis, Dim count, Dim size)
{
    Shape blocks = with_unit_axis(b, x, axis)->shape;
    blocks.dims[axis] = count;
    blocks.dims[axis + 1] = size;
    return ir_reshape(b, x, &blocks);
}

Value *pad_with(Builder *b, Value *x, Value *fill, int axis, Dim before, Dim after)
{
    if (!value_is(x, IR_TRANSPOSE))
        return ir_pad(b, x, fill ? fill : ir_scalar(b, x->type, 0), axis, before, after);
    const Perm *perm = &x->node->params.perm;
    return ir_transpose(b, pad_with(b, x->node->in[0], fill, perm->axes[axis], before, after),
                        perm);
}

/* Puts the terms that share a lane next to each other. The shape no longer says where they are. */
static Value *fill_lanes(Builder *b, Value *panels)
{
    int last = panels->shape.rank - 1;
    Dim group = dim_of(terms_per_lane(panels));
    Shape split = panels->shape;
    split.dims[split.rank++] = split.dims[last];
    split.dims[last] = group;
    split.dims[last - 1] = dim_div(split.dims[last - 1], group);
    Perm group_inside = perm_move_axis(split.rank, last, last + 1);
    Value *lanes = ir_transpose(b, ir_reshape(b, panels, &split), &group_inside);
    return ir_reshape(b, lanes, &panels->shape);
}

Value *pack_panels(Planner *planner, Value *matrices, int vectors)
{
    Builder *b = &planner->builder;
    int last = matrices->shape.rank - 1;
    Dim columns = matrices->shape.dims[last];
    Dim width = dim_of((int64_t)vectors * planner->machine->lanes);
    Dim panels = dim_ceil_div(columns, width);

    Dim missing = dim_sub(dim_round_up(columns, width), columns);
    if (!dim_is(missing, 0))
        matrices = pad_with(b, matrices, NULL, last, dim_of(0), missing);
    Shape split = matrices->shape;
    split.dims[last] = panels;
    split.dims[split.rank++] = width;
    Perm panels_outside = perm_move_axis(split.rank, last, last - 1);
    Value *packed = ir_transpose(b, ir_reshape(b, matrices, &split), &panels_outside);
    return terms_per_lane(matrices) > 1 ? fill_lanes(b, packed) : packed;
}

/* Each of the matrices meets `rows` rows. */
static Value *choose_panels(Planner *planner, Node *node, Value *matrices, Dim rows, int64_t taps,
                            bool is_unpacked)
{
    enum { FEW_ROWS = 3 };
    const Dim *sizes = &matrices->shape.dims[matrices->shape.rank - 2];
    ProductSize size = { expected_count(planner, rows),
                         expected_size(planner, sizes[1]),
                         ceil_div(expected_size(planner, sizes[0]), terms_per_lane(matrices)),
                         taps,
                         0,
                         expected_size(planner, uneven_line(node)) };
    bool is_one_run = node->op == IR_MATMUL ||
                      dim_is(shape_product(&node->in[1]->shape, 0, node->params.window.rank), 1);
    WeightFormat format = choose_weight_format(planner, matrices, is_one_run);
    Value *paired = format == WEIGHTS_F32 ? product_in_pairs(planner, node, matrices, &size) : NULL;
    if (paired)
        return paired;
    Method *method = &plan_of(planner, node->out[0])->method;
    method->kind = STAGE_PRODUCT;
    method->format = format;
    method->is_unpacked = is_unpacked;
    method->depth = sizes[0];
    method->vectors = agree_on_choice(planner, matrices, CHOICE_PANEL_WIDTH,
                                      choose_panel_vectors(planner->machine, &size));
    /* Open columns may be few, and the rest of a wide panel would be padding. */
    if (!dim_is_static(sizes[1]))
        method->vectors = MIN(method->vectors, 2);
    /* Its vectors may straddle cache lines, and a taller tile loads fewer of them. */
    if (method->is_unpacked && size.rows > FEW_ROWS)
        method->vectors = MIN(method->vectors, MAX_PANEL_VECTORS / 2);
    if (matrices->type == OM2_F64)
        method->vectors = MAX(method->vectors / 2, 1);
    if (!method->is_unpacked)
        node->in[1] =
            shrink_panels(planner, node, pack_panels(planner, matrices, method->vectors), format);
    return NULL;
}

bool fits_one_register(const Machine *machine, const Value *matrices)
{
    return matrices->type == OM2_F64 &&
           dim_range(matrices->shape.dims[matrices->shape.rank - 1]).high <= machine->lanes / 2;
}

Dim matmul_period(const Node *node)
{
    const Shape *result = &node->out[0]->shape, *right = &node->in[1]->shape;
    int first = result->rank - 2;
    while (first > 0 && dim_is(right->dims[first - 1], 1))
        first--;
    return shape_product(result, first, result->rank - 1);
}

Value *tile_matmul(Planner *planner, Node *node, bool is_unpacked)
{
    if (node->out[0]->shape.rank == MAX_RANK) {
        ir_fail(&planner->builder, COMPILE_ERROR_UNSUPPORTED,
                "a product may have at most %d axes\n  hint: merge its leading axes", MAX_RANK - 1);
        return NULL;
    }
    return choose_panels(planner, node, node->in[1], matmul_period(node), 1, is_unpacked);
}

Value *tile_conv(Planner *planner, Node *node)
{
    Builder *b = &planner->builder;
    Method *method = &plan_of(planner, node->out[0])->method;
    const Window *window = &node->params.window;
    Value *weights = node->in[1];
    int last = weights->shape.rank - 1;
    Dim channels = weights->shape.dims[last - 1], groups = dim_of(node->params.groups);
    int64_t taps = expected_size(planner, shape_product(&weights->shape, 0, last - 1));

    /* A picture's planes are read where they lie, with the longest run along its lines. */
    method->is_planar = weights->type == OM2_F32 && value_is(node->in[0], IR_TRANSPOSE) &&
                        !window_is_padded(window) &&
                        expected_size(planner, channels) <= window->axes[window->rank - 1].size;
    if (method->is_planar) {
        Perm channels_first = perm_move_axis(last + 1, last - 1, 0);
        weights = ir_transpose(b, weights, &channels_first);
    }
    method->is_padded = window_is_padded(window);
    if (method->is_padded) {
        Value *pixel = ir_broadcast(b, padding_value(b, node), &(Shape){ 1, { channels } });
        node->in = g_renew(Value *, node->in, node->input_count = 3);
        node->in[2] = ir_unary(b, FN_COPY, pixel);
    }

    Shape grouped = { 3,
                      { shape_product(&weights->shape, 0, last), groups,
                        dim_div(weights->shape.dims[last], groups) } };
    Perm groups_first = perm_move_axis(3, 1, 0);
    return choose_panels(
        planner, node, ir_transpose(b, ir_reshape(b, weights, &grouped), &groups_first),
        shape_product(&node->out[0]->shape, 0, last), method->is_padded ? taps : 1, false);
}
