/* The size of a dense tensor, for shapes that nobody has checked. */
#ifndef PACKAGE_DENSE_H
#define PACKAGE_DENSE_H

#include "om2.h"

#include <stdbool.h>

/* Beyond any address space, and small enough that sums over all threads cannot overflow. */
#define MAX_BYTES ((int64_t)1 << 52)

/* False if a size is negative or the bytes exceed MAX_BYTES. A zero does not excuse the other
 * sizes, because generated code multiplies them in any order. */
static inline bool dense_bytes(Om2Type type, int rank, const int64_t *shape, size_t *bytes)
{
    int64_t product = (int64_t)om2_type_size(type);
    bool empty = false;
    for (int axis = 0; axis < rank; axis++) {
        if (shape[axis] == 0)
            empty = true;
        else if (shape[axis] < 0 || __builtin_mul_overflow(product, shape[axis], &product))
            return false;
    }
    *bytes = empty ? 0 : (size_t)product;
    return product <= MAX_BYTES;
}

static inline bool port_is_open(const Om2Port *port)
{
    for (int axis = 0; port->bytes == 0 && axis < port->rank; axis++) {
        if (port->shape[axis] == OM2_OPEN)
            return true;
    }
    return port->kind == OM2_KIND_SEQUENCE;
}

/* Neither a sequence, an optional nor strings. */
static inline bool port_is_plain(const Om2Port *port)
{
    return port->kind == OM2_KIND_TENSOR && !port->is_optional && port->type != OM2_STRING;
}

#endif
