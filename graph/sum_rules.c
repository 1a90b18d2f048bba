/* The shape rules of the primitives that combine or order many elements. */
#include "graph/shape_checks.h"

#include <inttypes.h>

bool infer_reduce(Inference *it)
{
    if (it->params->axes >> it->shape.rank != 0)
        return refuse(it, "axis %d is out of range for shape %s" CHECK_ATTRIBUTES,
                      g_bit_nth_msf(it->params->axes, -1), shown(it->in[0]));
    for (int axis = 0; axis < it->shape.rank; axis++) {
        if (it->params->axes & AXIS_BIT(axis))
            it->shape.dims[axis] = dim_of(1);
    }
    return check_function(it, FOLDS, "add, mul, max or min");
}

bool infer_scan(Inference *it)
{
    return check_axis(it) &&
           check_function(it, FUNCTION_BIT(FN_ADD) | FUNCTION_BIT(FN_MUL), "add or mul");
}

bool infer_sort(Inference *it)
{
    it->type = OM2_I64;
    return check_axis(it) && check_implemented(it, "sorting", it->in[0]->type, COMPUTABLE);
}

static bool slide_along(Inference *it, int spatial_axis, int64_t fewest_outputs)
{
    const WindowAxis *window = &it->params->window.axes[spatial_axis];
    if (window->size < 1 || window->stride < 1 || window->dilation < 1)
        return refuse(it,
                      "the window has size %" PRId64 ", stride %" PRId64 " and dilation %" PRId64
                      "\n  hint: each must be at least 1",
                      window->size, window->stride, window->dilation);
    if (!check_padding(it, window->pad_before, window->pad_after))
        return false;

    Dim *dim = &it->shape.dims[1 + spatial_axis];
    Dim padded = dim_add(*dim, dim_add(window->pad_before, window->pad_after));
    Dim span = dim_add(dim_mul(dim_of(window->size - 1), dim_of(window->dilation)), dim_of(1));
    if (dim_is(padded, INT64_MAX) || dim_is(span, INT64_MAX))
        return refuse(it, "the window or its padding is too large to address" CHECK_ATTRIBUTES);
    Dim outputs = dim_add(dim_div(dim_sub(padded, span), dim_of(window->stride)), dim_of(1));
    if (!ir_guard_at_least(it->b, outputs, dim_of(fewest_outputs),
                           "the window must fit in the padded input"))
        return refuse(it,
                      "the window spans %s elements of spatial axis %d, which has only %s with its "
                      "padding" CHECK_SHAPES,
                      shown_dim(span), spatial_axis, shown_dim(padded));
    *dim = outputs;
    return true;
}

static bool slide_window(Inference *it, int64_t fewest_outputs)
{
    int rank = it->params->window.rank;
    if (rank < 1 || rank > MAX_WINDOW_RANK || it->shape.rank != rank + 2)
        return refuse(it,
                      "a window of %d axes does not suit input %s\n"
                      "  hint: the input needs a batch, channels, and 1 to %d axes for the window",
                      rank, shown(it->in[0]), MAX_WINDOW_RANK);
    bool ok = true;
    for (int axis = 0; ok && axis < rank; axis++)
        ok = slide_along(it, axis, fewest_outputs);
    return ok;
}

bool infer_pool(Inference *it)
{
    return check_function(it, FUNCTION_BIT(FN_ADD) | FUNCTION_BIT(FN_MAX), "add or max") &&
           slide_window(it, 0);
}

bool infer_matmul(Inference *it)
{
    const Shape *x = &it->in[0]->shape, *y = &it->in[1]->shape;
    int rank = x->rank;
    if (!check_same_types(it, 0) ||
        !check_implemented(it, "a matrix product", it->type, COMPUTABLE))
        return false;
    const char *problem = NULL;
    if (rank < 2 || y->rank != rank)
        problem = "their ranks must be equal and at least 2";
    else if (!ir_guard_equal(it->b, x->dims[rank - 1], y->dims[rank - 2],
                             "the inner sizes of the product must be equal"))
        problem = "the first must have as many columns as the second has rows";
    else if (!broadcast_axes(it, y, rank - 2))
        problem = "their leading dimensions do not broadcast";
    if (problem)
        return refuse(it, "cannot multiply %s by %s: %s" CHECK_SHAPES, shown_shape(x),
                      shown_shape(y), problem);
    it->shape.dims[rank - 1] = y->dims[rank - 1];
    return true;
}

bool infer_conv(Inference *it)
{
    if (!check_same_types(it, 0) || !check_implemented(it, "convolution", it->type, COMPUTABLE) ||
        !slide_window(it, 1))
        return false;
    const Shape *weights = &it->in[1]->shape;
    int last = it->shape.rank - 1;
    bool fits = weights->rank == it->shape.rank;
    for (int axis = 0; fits && axis < it->params->window.rank; axis++)
        fits =
            ir_guard_equal(it->b, weights->dims[axis], dim_of(it->params->window.axes[axis].size),
                           "the weights must have the size of the window");
    if (!fits) {
        Shape window = field_numbers(FIELD_WINDOW, it->params);
        return refuse(
            it, "weights %s (window, channels, filters) do not have the window %s" CHECK_ATTRIBUTES,
            shown_shape(weights), shown_shape(&window));
    }

    Dim groups = dim_of(it->params->groups), filters = weights->dims[last];
    if (it->params->groups < 1 || !ir_guard_equal(it->b, dim_mod(filters, groups), dim_of(0),
                                                  "the filters must divide into the groups"))
        return refuse(it, "%s filters do not divide into %s groups" CHECK_ATTRIBUTES,
                      shown_dim(filters), shown_dim(groups));
    Dim channels = it->shape.dims[last], needed = dim_mul(weights->dims[last - 1], groups);
    it->shape.dims[last] = filters;
    return ir_guard_equal(it->b, channels, needed,
                          "the input must have as many channels as the weights need") ||
           refuse(it, "input has %s channels, but the weights need %s" CHECK_SHAPES,
                  shown_dim(channels), shown_dim(needed));
}
