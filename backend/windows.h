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

/* Whether a window's input is a view of a picture that lies a channel after another. */
bool lies_in_planes(const Value *picture);

#endif
