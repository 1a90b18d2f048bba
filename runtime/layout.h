/* Where a tensor's elements lie: in row-major order, perhaps with room to spare along one axis. */
#ifndef RUNTIME_LAYOUT_H
#define RUNTIME_LAYOUT_H

#include "package/failure.h"

/* For the axis of a tensor that is no cache. */
enum { NO_AXIS = -1 };

typedef struct Layout {
    size_t bytes; /* from the first element to the end of the last */
    /* The entries of the axis that the strides leave room for, which may be fewer than it has. */
    int64_t room;
    size_t entry_bytes;
    bool is_one_run; /* no earlier axis has two entries, so only the capacity limits this one */
} Layout;

static inline bool has_strides(const int64_t *strides, int rank)
{
    int64_t any = 0;
    for (int axis = 0; axis < rank; axis++)
        any |= strides[axis];
    return any != 0;
}

/* The layout that `strides` give to a tensor of the port's type and rank. It ignores the strides of
 * an empty tensor and of an axis with one entry, as NumPy and DLPack do. */
bool layout_of(const Om2Port *port, const int64_t *shape, const int64_t *strides, int axis,
               Layout *layout, Failure *failure);

/* The room of a cache that is bound. Its input and output must agree on it, whatever their lengths,
 * for the code to see that they are the same memory. */
int64_t bound_room(const Layout *layout, size_t capacity);

#endif
