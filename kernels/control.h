/* What the root function of a dynamic model uses between its sub-models. */
#ifndef KERNELS_CONTROL_H
#define KERNELS_CONTROL_H

#include "kernels/tasks.h"

/* Not a fault yet: the next variant of the model may do. */
enum { FAULT_ASSUMPTION = -1 };

/* For a model with very many steps. Each is little more than a call, and optimising them takes cc
 * more than in proportion to their number. */
#if defined(__clang__)
#define UNOPTIMISED __attribute__((noinline, optnone))
#else
#define UNOPTIMISED __attribute__((noinline, optimize("O0")))
#endif

/* Sums and products of a few such sizes stay within 64 bits. */
#define MAX_TENSOR_ELEMENTS 0x1p46
#define MAX_MEASURED_SIZE (INT64_C(1) << 31)

/* Each cell points at a value. It owns one of the context's slots, but may point elsewhere. */
typedef struct Cells {
    const Om2Services *services;
    void **data;
    int32_t *slots;
    int64_t *rooms; /* the bytes there that it may hand on; 0 if they are another's, or shared */
} Cells;

/* The frame then gives the sub-models every cell, as an input or as an output. */
static inline void start_cells(const Cells *cells, int32_t count, Om2Frame *frame, int32_t inputs)
{
    for (int32_t cell = 0; cell < count; cell++) {
        cells->data[cell] = cell < inputs ? (void *)frame->inputs[cell] : 0;
        cells->slots[cell] = cell;
        cells->rooms[cell] = 0;
    }
    frame->inputs = (const void *const *)cells->data;
    frame->outputs = cells->data;
}

static inline bool cell_reserve(const Cells *cells, int32_t cell, int64_t bytes, int64_t kept)
{
    cells->data[cell] =
        cells->services->reserve(cells->services->owner, cells->slots[cell], bytes, kept);
    cells->rooms[cell] = bytes;
    return cells->data[cell] != 0;
}

static inline bool cell_output(const Cells *cells, int32_t cell, int32_t output,
                               const int64_t *shape, int64_t *room)
{
    cells->data[cell] = cells->services->output(cells->services->owner, output, shape, room);
    return cells->data[cell] != 0;
}

static inline void cell_alias(const Cells *cells, int32_t cell, int32_t source)
{
    cells->data[cell] = cells->data[source];
    cells->rooms[cell] = cells->rooms[source] = 0;
}

static inline void cell_swap(const Cells *cells, int32_t a, int32_t b)
{
    void *data = cells->data[a];
    int32_t slot = cells->slots[a];
    int64_t room = cells->rooms[a];
    cells->data[a] = cells->data[b];
    cells->slots[a] = cells->slots[b];
    cells->rooms[a] = cells->rooms[b];
    cells->data[b] = data;
    cells->slots[b] = slot;
    cells->rooms[b] = room;
}

/* For the last to read `source`. Memory that is shared stays in its slot, which `cell` would go on
 * to use for other values. */
static inline void cell_move(const Cells *cells, int32_t cell, int32_t source)
{
    (cells->rooms[source] > 0 ? cell_swap : cell_alias)(cells, cell, source);
}

/* For a value that starts as the one in `source`. It takes over that memory if it can, and both
 * then point there. With a `growth` of 2, the copies of a value that grows add up to little. */
static inline bool cell_inherit(const Cells *cells, int32_t cell, int32_t source, int64_t bytes,
                                int64_t growth)
{
    if (cells->rooms[source] < index_max(bytes, 1))
        return cell_reserve(cells, cell, growth * bytes, 0);
    cell_swap(cells, cell, source);
    cells->data[source] = cells->data[cell];
    cells->rooms[source] = 0;
    return true;
}

/* Room doubles, so that stacking takes time in proportion to the size. */
static inline bool cell_append(const Cells *cells, int32_t cell, int32_t source, int64_t entries,
                               int64_t bytes)
{
    if ((entries & (entries - 1)) == 0 &&
        !cell_reserve(cells, cell, index_max(2 * entries, 1) * bytes, entries * bytes))
        return false;
    if (bytes > 0)
        __builtin_memcpy((char *)cells->data[cell] + entries * bytes, cells->data[source], bytes);
    return true;
}

static inline bool cell_is_true(const Cells *cells, int32_t cell)
{
    return *(const uint8_t *)cells->data[cell] != 0;
}

static inline bool cell_measure(const Cells *cells, int32_t cell, int64_t *size, int64_t least,
                                int64_t most)
{
    *size = *(const int64_t *)cells->data[cell];
    return *size >= index_max(least, -MAX_MEASURED_SIZE) &&
           *size <= index_min(most, MAX_MEASURED_SIZE);
}

/* An empty axis does not excuse the others, whose product is still a stride. */
static inline bool shape_fits(const int64_t *shape, int rank)
{
    double elements = 1;
    for (int axis = 0; axis < rank; axis++)
        elements *= shape[axis] < 0 ? MAX_TENSOR_ELEMENTS : (double)index_max(shape[axis], 1);
    return elements < MAX_TENSOR_ELEMENTS;
}

#endif
