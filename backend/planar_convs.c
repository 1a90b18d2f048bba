#include "backend/planar_convs.h"

#include "backend/windows.h"

enum { MAX_UNFOLDED_TAPS = 16 };

Value *note_planar_result(Planner *planner, Node *transpose)
{
    enum { LONGEST_EPILOGUE = 8 };
    const Value *x = transpose->in[0];
    for (int i = 0; i < LONGEST_EPILOGUE && value_is(x, IR_ELEMENTWISE); i++)
        x = largest_operand(x->node);
    const Perm *perm = &transpose->params.perm;
    if (value_is(x, IR_CONV) && perm->axes[perm->rank - 1] == perm->rank - 2)
        plan_of(planner, x)->is_wanted_in_planes = true;
    return NULL;
}

bool make_planar(Planner *planner, Node *node)
{
    enum { FEW_TAPS = 9 };
    const Value *picture = node->in[0], *result = node->out[0];
    int last = result->shape.rank - 1, enough = planner->machine->lanes / 2;
    int64_t groups = node->params.groups;
    bool is_depthwise =
        dim_is(picture->shape.dims[last], groups) && dim_is(result->shape.dims[last], groups);
    /* Channels-last, they would fill at most a quarter of the lanes. */
    bool has_few_filters = dim_range(result->shape.dims[last]).high <= enough / 2;
    if (picture->type != OM2_F32 || !lies_in_planes(picture) ||
        !(is_depthwise || has_few_filters) ||
        expected_size(planner, result->shape.dims[last - 1]) < 2L * enough)
        return false;
    ValuePlan *plan = plan_of(planner, result);
    int64_t taps = expected_size(planner, shape_product(&node->in[1]->shape, 0, last));
    plan->method.is_planar = groups < enough || (plan->is_wanted_in_planes && taps <= FEW_TAPS);
    return plan->method.is_planar;
}

/* Takes x[batch, planes, ...], and gives each tap along `axis` its own copy of the planes. */
static Value *unfold(Builder *b, Value *x, int axis, const WindowAxis *window, Dim size)
{
    Value *taps[MAX_UNFOLDED_TAPS];
    if (window_axis_is_padded(window))
        x = ir_pad(b, x, ir_scalar(b, x->type, 0), axis, window->pad_before, window->pad_after);
    for (int i = 0; i < window->size; i++)
        taps[i] = ir_slice(b, x, axis, dim_of(i * window->dilation), size, window->stride);
    return window->size == 1 ? taps[0] : ir_concat(b, (int)window->size, taps, 1);
}

/* Open planes count as large: a recording is far longer than a typical size. */
static bool unfolding_pays(const Planner *planner, const Node *conv)
{
    enum { LINE_VECTORS = 2, PLANE_VECTORS = 16 };
    const Shape *weights = &conv->in[1]->shape, *result = &conv->out[0]->shape;
    int last = result->rank - 1;
    int64_t lanes = planner->machine->lanes;
    if (dim_range(shape_product(result, 1, last)).high < PLANE_VECTORS * lanes)
        return false;
    if (dim_is(uneven_line(conv), 0))
        return dim_range(dim_sub(result->dims[last], weights->dims[last - 1])).low >= 0;
    for (int i = 0; i < conv->params.window.rank; i++) {
        if (conv->params.window.axes[i].size > MAX_UNFOLDED_TAPS)
            return false;
    }
    return dim_range(result->dims[last - 1]).high >= LINE_VECTORS * lanes &&
           2 * expected_size(planner, shape_product(weights, 0, last)) <=
               expected_size(planner, result->dims[last]);
}

Value *multiply_planes(Planner *planner, Node *node)
{
    Builder *b = &planner->builder;
    Value *x = node->in[0], *weights = node->in[1], *result = node->out[0];
    if (x->type != OM2_F32 || node->params.groups > 1 || !lies_in_planes(x) ||
        !plan_of(planner, result)->is_wanted_in_planes || !unfolding_pays(planner, node))
        return NULL;
    int last = result->shape.rank - 1;
    Perm to_planes = perm_move_axis(last + 1, last, 1), to_pixels = perm_inverse(&to_planes),
         swap = perm_move_axis(3, 2, 1);
    Shape planes = shape_permute(&result->shape, &to_planes);
    x = value_is(x, IR_TRANSPOSE) ? x->node->in[0] : ir_transpose(b, x, &to_planes);
    for (int axis = last; axis > 1 && !b->error; axis--)
        x = unfold(b, x, axis, &node->params.window.axes[axis - 2], planes.dims[axis]);

    Dim terms = shape_product(&weights->shape, 0, last);
    x = ir_reshape(b, x,
                   &(Shape){ 3, { planes.dims[0], terms, shape_product(&planes, 2, last + 1) } });
    weights = ir_reshape(b, weights, &(Shape){ 3, { dim_of(1), terms, planes.dims[1] } });
    Value *product = ir_matmul(b, ir_transpose(b, weights, &swap), x);
    plan_of(planner, product)->method.is_planar = true;
    return ir_transpose(b, ir_reshape(b, product, &planes), &to_pixels);
}
