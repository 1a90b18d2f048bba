/* The attributes that convolutions and pools share. Input 0 is [batch, channels, spatial...]. */
#ifndef OPS_ONNX_WINDOW_H
#define OPS_ONNX_WINDOW_H

#include "ops/call.h"

typedef enum AutoPad { PADS_AS_GIVEN, PADS_SAME_UPPER, PADS_SAME_LOWER, PADS_NONE } AutoPad;

AutoPad op_auto_pad(const Call *op);
/* A list of `count` numbers from `least` up, all `least` if it is absent. */
const int64_t *op_window_list(const Call *op, const char *name, int count, int64_t least);
/* As the attributes give it, before auto_pad. `weights` is NULL for a pool. */
Window op_declared_window(const Call *op, const Value *weights);
/* The same with auto_pad applied. */
Window op_window(const Call *op, const Value *weights);
/* Fails unless the window fits the padded input at least once. */
bool op_require_window_fits(const Call *op, const Window *window);

/* How many input positions a window spans. */
static inline Dim window_span(const WindowAxis *axis)
{
    return dim_of((axis->size - 1) * axis->dilation + 1);
}

static inline Dim window_padded(const WindowAxis *axis, Dim size)
{
    return dim_add(size, dim_add(axis->pad_before, axis->pad_after));
}

/* How many windows fit an axis of `size`. */
static inline Dim window_count(const WindowAxis *axis, Dim size)
{
    Dim slack = dim_sub(window_padded(axis, size), window_span(axis));
    return dim_add(dim_div(slack, dim_of(axis->stride)), dim_of(1));
}

/* Shares `total` between the two ends. Only SAME_UPPER gives the odd element to the far one. */
void window_share_padding(WindowAxis *axis, Dim total, AutoPad mode);

#endif
