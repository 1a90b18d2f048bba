#include "graph/rows.h"

#include "graph/views.h"

#include <stdlib.h>

/* A transposing row is cut to this length, so that the lines it reads are still cached when the
 * next row reads their neighbouring elements. */
enum { TRANSPOSING_ROW = 32 };

typedef struct Loop {
    int64_t size;
    int64_t strides[MAX_ROW_TENSORS];
} Loop;

/* Innermost first. */
typedef struct Nest {
    int depth;
    Loop loops[MAX_RANK];
    int64_t element_sizes[MAX_ROW_TENSORS];
    int tensor_count;
    RowFunction *function;
} Nest;

static bool continues(const Loop *outer, const Loop *inner)
{
    for (int i = 0; i < MAX_ROW_TENSORS; i++) {
        if (outer->strides[i] != inner->strides[i] * inner->size)
            return false;
    }
    return true;
}

static void add_loops(Nest *nest, const Tensor *tensors)
{
    for (int axis = tensors->rank - 1; axis >= 0; axis--) {
        Loop loop = { .size = tensors->sizes[axis] };
        for (int i = 0; i < nest->tensor_count; i++)
            loop.strides[i] = tensors[i].strides[axis];
        if (nest->depth > 0 && continues(&loop, &nest->loops[nest->depth - 1]))
            nest->loops[nest->depth - 1].size *= loop.size;
        else if (loop.size != 1)
            nest->loops[nest->depth++] = loop;
    }
    if (nest->depth == 0)
        nest->loops[nest->depth++] = (Loop){ .size = 1 };
}

/* If rows jump about in an operand, makes the other loops walk it in the order of its memory. */
static bool follow_transposed_operand(Nest *nest)
{
    Loop *loops = nest->loops;
    int jumpy = 0;
    for (int i = 1; i < nest->tensor_count; i++) {
        if (llabs(loops->strides[i]) > llabs(loops->strides[jumpy]))
            jumpy = i;
    }
    if (jumpy == 0 || nest->depth == 1 || llabs(loops->strides[jumpy]) < 4)
        return false;
    for (int sorted = 2; sorted < nest->depth; sorted++) {
        Loop loop = loops[sorted];
        int i = sorted;
        for (; i > 1 && llabs(loops[i - 1].strides[jumpy]) > llabs(loop.strides[jumpy]); i--)
            loops[i] = loops[i - 1];
        loops[i] = loop;
    }
    return true;
}

static void advance(const Nest *nest, int level, int64_t steps, Row *row)
{
    for (int i = 0; i < nest->tensor_count; i++) {
        int64_t elements = steps * nest->loops[level].strides[i];
        row->data[i] = (char *)row->data[i] + elements * nest->element_sizes[i];
    }
}

static void run_loops(const Nest *nest, int level, Row *row)
{
    if (level == 0) {
        nest->function(row);
        return;
    }
    int64_t size = nest->loops[level].size;
    for (int64_t step = 1; step <= size; step++) {
        run_loops(nest, level - 1, row);
        advance(nest, level, step < size ? 1 : 1 - size, row);
    }
}

int for_each_row(RowFunction *function, const void *context, int count, const Tensor *tensors)
{
    if (tensor_elements(tensors) == 0)
        return 0;
    Nest nest = { .tensor_count = count, .function = function };
    add_loops(&nest, tensors);

    Row row = { .context = context };
    for (int i = 0; i < count; i++) {
        nest.element_sizes[i] = (int64_t)om2_type_size(tensors[i].type);
        row.data[i] = tensors[i].data;
        row.strides[i] = nest.loops->strides[i];
    }
    int64_t longest = follow_transposed_operand(&nest) ? TRANSPOSING_ROW : INT64_MAX;
    for (int64_t left = nest.loops->size; left > 0; left -= row.count) {
        advance(&nest, 0, row.count, &row);
        row.count = MIN(left, longest);
        run_loops(&nest, nest.depth - 1, &row);
    }
    return row.fault;
}

void tensor_assign(const Tensor *target, const Tensor *source)
{
    Tensor tensors[] = { *target, view_broadcast(source, target->rank, target->sizes) };
    for_each_row(row_cast(target->type, source->type), NULL, 2, tensors);
}
