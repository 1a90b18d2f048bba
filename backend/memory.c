/* Gives every buffer its offset: weights in order of use, the arena and scratch by lifetime. */
#include "backend/custom.h"
#include "backend/tiles.h"

typedef struct Gap {
    int64_t offset, size;
} Gap;

/* Hands out the smallest gap that fits. */
typedef struct Allocator {
    GArray *gaps; /* by offset, and never touching */
    int64_t size;
} Allocator;

static Dim reserved_size(const Buffer *buffer)
{
    Dim alignment = dim_of(OM2_ALIGNMENT);
    return dim_mul(dim_ceil_div(buffer_bytes(buffer), alignment), alignment);
}

static int64_t reserved_bytes(const Buffer *buffer)
{
    return MAX(dim_value(reserved_size(buffer)), OM2_ALIGNMENT);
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

static int by_first_use(gconstpointer a, gconstpointer b)
{
    return (*(Buffer *const *)a)->first_use - (*(Buffer *const *)b)->first_use;
}

static int by_last_use(gconstpointer a, gconstpointer b)
{
    return (*(Buffer *const *)a)->last_use - (*(Buffer *const *)b)->last_use;
}

static Dim share_by_gaps(GPtrArray *buffers)
{
    g_autoptr(GArray) gaps = g_array_new(FALSE, FALSE, sizeof(Gap));
    g_autoptr(GPtrArray) dying = g_ptr_array_copy(buffers, NULL, NULL);
    g_ptr_array_sort(dying, by_last_use);
    Allocator allocator = { gaps, 0 };
    for (guint i = 0, dead = 0; i < buffers->len; i++) {
        Buffer *buffer = buffers->pdata[i], *old = NULL;
        for (; (old = dying->pdata[dead])->last_use < buffer->first_use; dead++)
            release(&allocator, (Gap){ dim_value(old->position), reserved_bytes(old) });
        buffer->position = dim_of(allocate(&allocator, reserved_bytes(buffer)));
    }
    return dim_of(allocator.size);
}

/* Buffers that take turns in one place, which is as large as the largest of them. */
typedef struct Bin {
    Dim size, offset;
    int64_t expected;
    int last_use;
} Bin;

static guint choose_bin(GArray *bins, const Buffer *buffer, int64_t expected)
{
    guint best = bins->len;
    for (guint i = 0; i < bins->len; i++) {
        const Bin *bin = &g_array_index(bins, Bin, i);
        if (bin->last_use < buffer->first_use &&
            (best == bins->len || ABS(bin->expected - expected) <
                                      ABS(g_array_index(bins, Bin, best).expected - expected)))
            best = i;
    }
    if (best == bins->len)
        g_array_set_size(bins, best + 1);
    return best;
}

/* Gaps cannot be compared while sizes are open. If `names` is given, offsets are variables that are
 * defined there. */
static Dim share_by_bins(const Planner *planner, GPtrArray *buffers, GArray *names)
{
    g_autoptr(GArray) bins = g_array_new(FALSE, TRUE, sizeof(Bin));
    g_autofree guint *chosen = g_new(guint, buffers->len);
    for (guint i = 0; i < buffers->len; i++) {
        const Buffer *buffer = buffers->pdata[i];
        int64_t expected = expected_size(planner, reserved_size(buffer));
        chosen[i] = choose_bin(bins, buffer, expected);
        Bin *bin = &g_array_index(bins, Bin, chosen[i]);
        *bin = (Bin){ dim_max(bin->size, reserved_size(buffer)), dim_of(0),
                      MAX(bin->expected, expected), buffer->last_use };
    }
    Dim end = dim_of(0);
    for (guint i = 0; i < bins->len; i++) {
        Bin *bin = &g_array_index(bins, Bin, i);
        bin->offset = end;
        end = dim_add(end, bin->size);
        if (names) {
            g_autofree char *name = g_strdup_printf("offset%u", i + 1);
            Definition definition = { dim_index(name, dim_of(INT64_MAX)), end };
            g_array_append_val(names, definition);
            end = definition.symbol;
        }
    }
    for (guint i = 0; i < buffers->len; i++)
        ((Buffer *)buffers->pdata[i])->position = g_array_index(bins, Bin, chosen[i]).offset;
    return end;
}

/* Takes buffers in order of first use, and returns the bytes that they need together. */
static Dim share_memory(const Planner *planner, GPtrArray *buffers, GArray *names)
{
    for (guint i = 0; i < buffers->len; i++) {
        if (!dim_is_static(((const Buffer *)buffers->pdata[i])->elements))
            return share_by_bins(planner, buffers, names);
    }
    return share_by_gaps(buffers);
}

static void note_use(GPtrArray *buffers, Buffer *buffer, guint first, guint last)
{
    if (buffer->first_use < 0) {
        buffer->first_use = (int)first;
        g_ptr_array_add(buffers, buffer);
    }
    buffer->last_use = MAX(buffer->last_use, (int)last);
}

static Dim plan_scratch(const Planner *planner, const Kernel *kernel)
{
    g_autoptr(GPtrArray) buffers = g_ptr_array_new();
    for (guint i = 0, first = 0, end = 0; i < kernel->stages->len; i++) {
        const Stage *stage = kernel_stage(kernel, i);
        if (i == end)
            end = sweep_end(kernel, first = i);
        for (guint j = 0; j < stage_access_count(stage); j++) {
            const Access *access = stage_access(stage, j);
            bool holds_band = !dim_is(access->buffer->row_pitch, 0);
            if (access->buffer->space == SPACE_SCRATCH)
                note_use(buffers, access->buffer, holds_band ? first : i, holds_band ? end - 1 : i);
        }
        if (stage->workspace)
            note_use(buffers, stage->workspace, i, i);
    }
    g_ptr_array_sort(buffers, by_first_use);
    return share_memory(planner, buffers, NULL);
}

static void place_weights(Program *program, Buffer *buffer)
{
    if (buffer->first_use >= 0)
        return;
    note_use(program->weights, buffer, 0, 0);
    buffer->position = dim_of(program->weight_bytes);
    program->weight_bytes += reserved_bytes(buffer);
}

void plan_memory(Planner *planner)
{
    Submodel *submodel = planner->submodel;
    g_autoptr(GPtrArray) arena = g_ptr_array_new();
    g_autoptr(GPtrArray) ports = g_ptr_array_new();
    /* What one step of a recurrence touches, the next may need. */
    for (guint i = 0, first = 0, end = 0; i < submodel->tasks->len; i++) {
        if (i == end)
            end = task_group_end(submodel, first = i);
        const Kernel *kernel = submodel_task(submodel, i);
        const CustomTask *custom = kernel_custom_task(kernel);
        guint last = MAX(end - 1, custom ? custom->busy_until : 0);
        for (guint j = 0; j < kernel->operands->len; j++) {
            Buffer *buffer = kernel->operands->pdata[j];
            if (buffer->space == SPACE_WEIGHTS)
                place_weights(planner->program, buffer);
            else
                note_use(buffer->space == SPACE_ARENA ? arena : ports, buffer, first, last);
        }
        submodel->scratch_bytes = dim_max(submodel->scratch_bytes, plan_scratch(planner, kernel));
    }
    submodel->arena_bytes = share_memory(planner, arena, submodel->offsets);
}
