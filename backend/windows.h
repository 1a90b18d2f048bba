/* Where the window of a convolution or pool lies on its input. */
#ifndef BACKEND_WINDOWS_H
#define BACKEND_WINDOWS_H

#include "graph/builder.h"

/* The position that tap `tap` of output `position` reads, which may be padding. */
Dim window_position(const WindowAxis *axis, Dim position, Dim tap);
/* What a convolution reads outside its input: a third operand, if it has one, or else 0. */
Value *padding_value(Builder *b, const Node *conv);
/* The rows in a line of a convolution's output, or 0 if its input has no gaps between lines. */
Dim uneven_line(const Node *product);

static inline bool window_axis_is_padded(const WindowAxis *axis)
{
    return !dim_is(axis->pad_before, 0) || !dim_is(axis->pad_after, 0);
}

static inline bool window_is_padded(const Window *window)
{
    bool padded = false;
    for (int i = 0; i < window->rank; i++)
        padded |= window_axis_is_padded(&window->axes[i]);
    return padded;
}

/* Such a picture is pooled along its lines, where it lies. Padded lines cannot be. */
static inline bool pool_is_planar(const Node *pool)
{
    const Window *window = &pool->params.window;
    const Value *x = pool->in[0];
    return (value_is(x, IR_TRANSPOSE) || dim_is(x->shape.dims[window->rank + 1], 1)) &&
           !window_axis_is_padded(&window->axes[window->rank - 1]);
}

#endif
