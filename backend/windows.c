#include "backend/windows.h"

Dim window_position(const WindowAxis *axis, Dim position, Dim tap)
{
    Dim start = dim_sub(dim_mul(position, dim_of(axis->stride)), axis->pad_before);
    return dim_add(start, dim_mul(tap, dim_of(axis->dilation)));
}

Value *padding_value(Builder *b, const Node *conv)
{
    return conv->input_count > 2 ? conv->in[2] : ir_scalar(b, conv->in[0]->type, 0);
}

Dim uneven_line(const Node *product)
{
    const Window *window = &product->params.window;
    for (int i = 0; product->op == IR_CONV && i < window->rank; i++) {
        const WindowAxis *axis = &window->axes[i];
        if (axis->size > 1 || axis->stride > 1 || window_axis_is_padded(axis))
            return product->out[0]->shape.dims[window->rank];
    }
    return dim_of(0);
}

bool lies_in_planes(const Value *picture)
{
    int last = picture->shape.rank - 1;
    if (!value_is(picture, IR_TRANSPOSE))
        return dim_is(picture->shape.dims[last], 1);
    Perm back = perm_move_axis(picture->shape.rank, last, 1);
    back = perm_compose(&picture->node->params.perm, &back);
    return perm_is_identity(&back);
}
