/* Gives every buffer its offset: weights in order of use, the arena and scratch by lifetime. */
#include "backend/planner.h"
#include "backend/tiles.h"

typedef struct Gap {
    int64_t offset, size;
} Gap;

/* Hands out the smallest gap that fits. */
typedef struct Allocator {
    GArray *gaps; /* by offset, and never touching */
    int64_t size;
} Allocator;

static int64_t reserved_bytes(const Buffer *buffer)
{
    return round_up(MAX(buffer_bytes(buffer), 1), OM2_ALIGNMENT);
}

static int64_t allocate(Allocator *allocator, int64_t size)
{
    Gap *gaps = (Gap *)allocator->gaps->data, *best = NULL;
    guint count = allocator->gaps->len;
    for (guint i = 0; i < count; i++) {
        if (gaps[i].size >= size && (!best || gaps[i].size < best->size))
            best = &gaps[i];
    }
    if (!best && count > 0 && gaps[count - 1].offset + gaps[count - 1].size == allocator->size) {
        best = &gaps[count - 1];
        allocator->size += size - best->size;
        best->size = size;
    }
    if (!best) {
        allocator->size += size;
        return allocator->size - size;
    }
    int64_t offset = best->offset;
    *best = (Gap){ offset + size, best->size - size };
    if (best->size == 0)
        g_array_remove_index(allocator->gaps, best - gaps);
    return offset;
}

static void release(Allocator *allocator, Gap gap)
{
    GArray *gaps = allocator->gaps;
    guint i = 0;
    while (i < gaps->len) {
        Gap other = g_array_index(gaps, Gap, i);
        if (other.offset > gap.offset + gap.size)
            break;
        if (other.offset + other.size < gap.offset) {
            i++;
            continue;
        }
        gap = (Gap){ MIN(gap.offset, other.offset), gap.size + other.size };
        g_array_remove_index(gaps, i);
    }
    g_array_insert_val(gaps, i, gap);
}

static int by_last_use(gconstpointer a, gconstpointer b)
{
    return (*(Buffer *const *)a)->last_use - (*(Buffer *const *)b)->last_use;
}

/* Takes buffers in order of first use, and returns the bytes that they need together. */
static int64_t share_memory(GPtrArray *buffers)
{
    g_autoptr(GArray) gaps = g_array_new(FALSE, FALSE, sizeof(Gap));
    g_autoptr(GPtrArray) dying = g_ptr_array_copy(buffers, NULL, NULL);
    g_ptr_array_sort(dying, by_last_use);
    Allocator allocator = { gaps, 0 };
    for (guint i = 0, dead = 0; i < buffers->len; i++) {
        Buffer *buffer = buffers->pdata[i], *old = NULL;
        for (; (old = dying->pdata[dead])->last_use < buffer->first_use; dead++)
            release(&allocator, (Gap){ old->position, reserved_bytes(old) });
        buffer->position = allocate(&allocator, reserved_bytes(buffer));
    }
    return allocator.size;
}

static void note_use(GPtrArray *buffers, Buffer *buffer, guint first, guint last)
{
    if (buffer->first_use < 0) {
        buffer->first_use = (int)first;
        g_ptr_array_add(buffers, buffer);
    }
    buffer->last_use = (int)last;
}

static int64_t plan_scratch(const Kernel *kernel)
{
    g_autoptr(GPtrArray) buffers = g_ptr_array_new();
    for (guint i = 0; i < kernel->stages->len; i++) {
        const Stage *stage = kernel_stage(kernel, i);
        for (guint j = 0; j < stage_access_count(stage); j++) {
            const Access *access = stage_access(stage, j);
            if (access->buffer->space == SPACE_SCRATCH)
                note_use(buffers, access->buffer, i, i);
        }
        if (stage->workspace)
            note_use(buffers, stage->workspace, i, i);
    }
    return share_memory(buffers);
}

void plan_memory(Program *program)
{
    g_autoptr(GPtrArray) arena = g_ptr_array_new();
    /* What one step of a recurrence touches, the next may need. */
    for (guint i = 0, first = 0, end = 0; i < program->tasks->len; i++) {
        if (i == end)
            end = task_group_end(program, first = i);
        const Kernel *kernel = program_task(program, i);
        for (guint j = 0; j < kernel->operands->len; j++) {
            Buffer *buffer = kernel->operands->pdata[j];
            if (buffer->space == SPACE_ARENA || buffer->space == SPACE_WEIGHTS)
                note_use(buffer->space == SPACE_ARENA ? arena : program->weights, buffer, first,
                         end - 1);
        }
        program->scratch_bytes = index_max(program->scratch_bytes, plan_scratch(kernel));
    }
    program->arena_bytes = share_memory(arena);
    for (guint i = 0; i < program->weights->len; i++) {
        Buffer *buffer = program->weights->pdata[i];
        buffer->position = program->weight_bytes;
        program->weight_bytes += reserved_bytes(buffer);
    }
}
