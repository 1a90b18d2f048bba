#include "runtime/layout.h"

#include "package/dense.h"
#include "package/shape_text.h"

static bool refuse_size(const Om2Port *port, const int64_t *shape, Failure *failure)
{
    return failed(failure, OM2_NO_RESOURCES, "%s is too large for any memory",
                  shape_text(port->type, port->rank, shape).text);
}

/* The nearest axis before `axis` that has several entries. Its stride gives the room. */
static int spacing_axis(const int64_t *shape, int axis)
{
    for (int outer = axis - 1; outer >= 0; outer--) {
        if (shape[outer] > 1)
            return outer;
    }
    return NO_AXIS;
}

static bool follow_strides(const Om2Port *port, const int64_t *shape, const int64_t *strides,
                           int growing, Layout *layout, Failure *failure)
{
    int spacing = spacing_axis(shape, growing);
    int64_t expected = 1, entry = 1, last = 0;
    for (int axis = port->rank - 1; axis >= 0; axis--) {
        if (axis == growing)
            entry = expected;
        if (shape[axis] == 1)
            continue;
        if (axis == spacing && strides[axis] > 0 && strides[axis] % entry == 0) {
            expected = strides[axis];
            layout->room = expected / entry;
        }
        if (strides[axis] != expected)
            return failed(failure, OM2_UNSUPPORTED,
                          "axis %d has stride %lld, but row-major order needs %lld\n"
                          "  hint: copy the tensor into that order",
                          axis, (long long)strides[axis], (long long)expected);
        if (__builtin_mul_overflow(expected, shape[axis], &expected) || expected > MAX_BYTES)
            return failed(failure, OM2_BAD_ARGUMENT, "the stride of axis %d is too large", axis);
        last += (shape[axis] - 1) * strides[axis];
    }
    layout->bytes = (size_t)(last + 1) * om2_type_size(port->type);
    return true;
}

bool layout_of(const Om2Port *port, const int64_t *shape, const int64_t *strides, int axis,
               Layout *layout, Failure *failure)
{
    *layout = (Layout){ 0 };
    if (!dense_bytes(port->type, port->rank, shape, &layout->bytes))
        return refuse_size(port, shape, failure);
    if (axis != NO_AXIS) {
        layout->room = shape[axis];
        layout->is_one_run = spacing_axis(shape, axis) == NO_AXIS;
        dense_bytes(port->type, port->rank - axis - 1, shape + axis + 1, &layout->entry_bytes);
    }
    return layout->bytes == 0 || !has_strides(strides, port->rank) ||
           follow_strides(port, shape, strides, axis, layout, failure);
}

int64_t bound_room(const Layout *layout, size_t capacity)
{
    if (!layout->is_one_run || layout->bytes == 0)
        return layout->room;
    return (int64_t)((capacity < MAX_BYTES ? capacity : MAX_BYTES) / layout->entry_bytes);
}
