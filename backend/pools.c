#include "backend/pools.h"

#include "backend/windows.h"

/* Whatever follows `axis` serves as the channels, so lanes run along memory. */
static Value *pool_along(Builder *b, Function function, Value *x, int axis, WindowAxis window)
{
    Shape shape = x->shape;
    Dim inner = shape_product(&shape, axis + 1, shape.rank);
    x = ir_reshape(b, x,
                   &(Shape){ 3, { shape_product(&shape, 0, axis), shape.dims[axis], inner } });
    /* Without channels the lanes are windows, which must all have the same bounds. */
    if (dim_is(inner, 1) && window_axis_is_padded(&window)) {
        x = ir_pad(b, x, ir_identity_of(b, function, x->type), 1, window.pad_before,
                   window.pad_after);
        window.pad_before = window.pad_after = dim_of(0);
    }
    x = ir_pool(b, function, x, &(Window){ 1, { window } });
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

static bool was_channels_first(const Value *x)
{
    if (!value_is(x, IR_TRANSPOSE))
        return false;
    Perm back = perm_move_axis(x->shape.rank, x->shape.rank - 1, 1);
    back = perm_compose(&x->node->params.perm, &back);
    return perm_is_identity(&back);
}

Value *pool_axis_by_axis(Planner *planner, Node *node)
{
    Builder *b = &planner->builder;
    const Window *window = &node->params.window;
    const WindowAxis *last = &window->axes[window->rank - 1];
    Value *picture = node->in[0];
    bool has_planes = was_channels_first(picture);
    bool has_awkward_lines = (has_planes || dim_is(picture->shape.dims[window->rank + 1], 1)) &&
                             (window_axis_is_padded(last) || last->stride > 2);
    if (!has_awkward_lines && !passes_pay(window))
        return NULL;
    Value *x = has_planes ? picture->node->in[0] : picture;
    for (int i = 0; i < window->rank; i++)
        x = pool_along(b, node->params.function, x, i + (has_planes ? 2 : 1), window->axes[i]);
    return has_planes ? ir_transpose(b, x, &picture->node->params.perm) : x;
}
