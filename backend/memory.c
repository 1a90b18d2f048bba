/* Gives every buffer its offset: weights in order of use, the arena and scratch by lifetime. */
#include "backend/custom.h"

static Dim reserved_size(const Buffer *buffer)
{
    return dim_round_up(buffer_bytes(buffer), dim_of(OM2_ALIGNMENT));
}

static int64_t reserved_bytes(const Buffer *buffer)
{
    return MAX(dim_value(reserved_size(buffer)), OM2_ALIGNMENT);
}

static int by_first_use(gconstpointer a, gconstpointer b)
{
    return (*(Buffer *const *)a)->first_use - (*(Buffer *const *)b)->first_use;
}

/* Buffers that take turns in one place, which is as large as the largest of them. */
typedef struct Bin {
    Dim size, begin, end;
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

/* Threads take a tensor's rows in order, so with the middles of a bin's buffers in one place,
 * memory tends to stay with the cores that have it in their caches. */
static Dim centred_position(const Bin *bin, const Buffer *buffer)
{
    Dim alignment = dim_of(OM2_ALIGNMENT);
    Dim twice = dim_sub(dim_add(bin->begin, bin->end), reserved_size(buffer));
    return dim_mul(dim_div(twice, dim_add(alignment, alignment)), alignment);
}

/* Takes buffers in order of first use, and returns the bytes that they need together. `offsets` is
 * NULL for scratch. For the arena it receives a variable for each that depends on open sizes. */
static Dim share_memory(const Planner *planner, GPtrArray *buffers, GArray *offsets)
{
    g_autoptr(GArray) bins = g_array_new(FALSE, TRUE, sizeof(Bin));
    g_autofree guint *chosen = g_new(guint, buffers->len);
    for (guint i = 0; i < buffers->len; i++) {
        const Buffer *buffer = buffers->pdata[i];
        int64_t expected = expected_size(planner, reserved_size(buffer));
        chosen[i] = choose_bin(bins, buffer, expected);
        Bin *bin = &g_array_index(bins, Bin, chosen[i]);
        bin->size = dim_max(bin->size, reserved_size(buffer));
        bin->expected = MAX(bin->expected, expected);
        bin->last_use = buffer->last_use;
    }
    Dim end = dim_of(0);
    for (guint i = 0; i < bins->len; i++) {
        Bin *bin = &g_array_index(bins, Bin, i);
        bin->begin = end;
        end = dim_add(end, bin->size);
        if (offsets && !dim_is_static(end)) {
            g_autofree char *name = g_strdup_printf("offset%u", i + 1);
            Definition definition = { dim_index(name, dim_of(INT64_MAX)), end };
            g_array_append_val(offsets, definition);
            end = definition.symbol;
        }
        bin->end = end;
    }
    for (guint i = 0; i < buffers->len; i++) {
        Buffer *buffer = buffers->pdata[i];
        const Bin *bin = &g_array_index(bins, Bin, chosen[i]);
        buffer->position = offsets ? centred_position(bin, buffer) : bin->begin;
    }
    return end;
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
    if (kernel->window)
        note_use(buffers, kernel->fed_lines, 0, kernel->stages->len - 1);
    for (guint i = 0, first = 0, end = 0; i < kernel->stages->len; i++) {
        const Stage *stage = kernel_stage(kernel, i);
        if (i == end)
            end = sweep_end(kernel, first = i);
        for (guint j = 0; j < stage_access_count(stage); j++) {
            const Access *access = stage_access(stage, j);
            bool holds_band = !dim_is(access->buffer->row_pitch, 0);
            if (access->buffer->space == SPACE_SCRATCH)
                note_use(buffers, access->buffer, holds_band ? first : i,
                         MAX(holds_band ? end - 1 : i, stage->twin ? i + 1 : i));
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
    g_autoptr(GPtrArray) ports = g_ptr_array_new(), guests = g_ptr_array_new();
    /* What one step of a recurrence touches, the next may need. */
    for (guint i = 0, first = 0, end = 0; i < submodel->tasks->len; i++) {
        if (i == end)
            end = task_group_end(submodel, first = i);
        const Kernel *kernel = submodel_task(submodel, i);
        const CustomTask *custom = kernel_custom_task(kernel);
        guint last = MAX(end - 1, custom ? custom->busy_until : 0);
        for (guint j = 0; j < kernel->operands->len; j++) {
            Buffer *buffer = kernel->operands->pdata[j];
            if (buffer->host) {
                note_use(guests, buffer, first, last);
                buffer = buffer->host;
            }
            if (buffer->space == SPACE_WEIGHTS)
                place_weights(planner->program, buffer);
            else
                note_use(buffer->space == SPACE_ARENA ? arena : ports, buffer, first, last);
        }
        submodel->scratch_bytes = dim_max(submodel->scratch_bytes, plan_scratch(planner, kernel));
    }
    submodel->arena_bytes = share_memory(planner, arena, submodel->offsets);
    for (guint i = 0; i < guests->len; i++) {
        Buffer *guest = guests->pdata[i];
        guest->space = guest->host->space;
        guest->position = guest->host->position;
    }
}
