#include "backend/pools.h"

#include "backend/windows.h"

/* Only vectors of f32 can be loaded from a line and its padding together. */
static bool can_go_along_lines(Om2Type type, const WindowAxis *last)
{
    return type == OM2_F32 || !window_axis_is_padded(last);
}

/* Whatever follows `axis` serves as the channels, so lanes run along memory. */
static Value *pool_along(Planner *planner, Function function, Value *x, int axis, WindowAxis window)
{
    Builder *b = &planner->builder;
    Shape shape = x->shape;
    Dim inner = shape_product(&shape, axis + 1, shape.rank);
    x = ir_reshape(b, x,
                   &(Shape){ 3, { shape_product(&shape, 0, axis), shape.dims[axis], inner } });
    if (dim_is(inner, 1) && !can_go_along_lines(x->type, &window)) {
        x = ir_pad(b, x, ir_identity_of(b, function, x->type), 1, window.pad_before,
                   window.pad_after);
        window.pad_before = window.pad_after = dim_of(0);
    }
    x = ir_pool(b, function, x, &(Window){ 1, { window } });
    plan_of(planner, x)->method.is_planar = dim_is(inner, 1);
    shape.dims[axis] = x->shape.dims[1];
    return ir_reshape(b, x, &shape);
}

/* Whether the passes load and store fewer vectors than whole windows would. */
static bool passes_pay(const Window *window)
{
    enum { PASS_COST = 5 };
    double whole = 1, apart = 0, results = 1;
    for (int i = window->rank; i-- > 0;) {
        const WindowAxis *axis = &window->axes[i];
        whole *= (double)axis->size;
        apart += results * (double)(axis->size + PASS_COST);
        results *= (double)axis->stride;
    }
    return apart < whole;
}

static Value *pool_axis_by_axis(Planner *planner, const Node *node)
{
    const Window *window = &node->params.window;
    Value *picture = node->in[0];
    bool is_view = value_is(picture, IR_TRANSPOSE) && lies_in_planes(picture);
    Value *x = is_view ? picture->node->in[0] : picture;
    for (int i = 0; i < window->rank && !planner->builder.error; i++)
        x = pool_along(planner, node->params.function, x, i + (is_view ? 2 : 1), window->axes[i]);
    return is_view ? ir_transpose(&planner->builder, x, &picture->node->params.perm) : x;
}

Value *legalize_pool(Planner *planner, Node *node)
{
    const Window *window = &node->params.window;
    const WindowAxis *last = &window->axes[window->rank - 1];
    bool has_planes = lies_in_planes(node->in[0]);
    /* Taps along a line take shuffles or unaligned loads, so several are best taken only once. */
    bool has_awkward_lines = last->stride > 2 || (last->size > 2 && window->rank > 1) ||
                             !can_go_along_lines(node->in[0]->type, last);
    if (passes_pay(window) || (has_planes && has_awkward_lines))
        return pool_axis_by_axis(planner, node);
    plan_of(planner, node->out[0])->method.is_planar = has_planes;
    return NULL;
}

int lines_to_unroll(const Machine *machine, const Stage *stage)
{
    enum { FEW_LINES = 16, MOST_TAPS = 3, MOST_CYCLES = 30 };
    const Node *pool = stage->anchor;
    if (!pool || pool->op != IR_POOL || pool->params.window.rank != 1 || stage->goes_along_lines ||
        !stage_steps_by_vectors(stage) || stage->vector_cost > MOST_CYCLES)
        return 0;
    const WindowAxis *axis = &pool->params.window.axes[0];
    Dim planes = pool->out[0]->shape.dims[0], lines = pool->out[0]->shape.dims[1];
    bool is_small = dim_is_static(lines) && dim_value(lines) <= FEW_LINES &&
                    dim_is_static(stage->columns) && dim_value(stage->columns) <= machine->lanes;
    return is_small && axis->size <= MOST_TAPS && window_axis_is_padded(axis) &&
                   dim_equal(stage->rows, dim_mul(planes, lines))
               ? (int)dim_value(lines)
               : 0;
}
