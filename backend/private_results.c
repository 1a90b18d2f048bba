#include "backend/private_results.h"

#include "backend/costs.h"

bool row_pitch(const Stage *stage, Dim *pitch)
{
    if (stage->target->is_scattered || stage->kind == STAGE_WINOGRAD_OUTPUT ||
        !dim_stride(stage->target->offset, stage->row, pitch) || dim_range(*pitch).high <= 0)
        return false;
    Dim skew = dim_sub(dim_div(stage->target->offset, *pitch), stage->row);
    return !dim_mentions(skew, stage->row) && !dim_mentions(skew, stage->column);
}

/* Those of the readers, and then the one that writes. */
static Access *nth_access(const Stage *stage, const GPtrArray *readers, guint position)
{
    return position < readers->len ? ((const Reader *)readers->pdata[position])->access
                                   : stage->target;
}

static bool sweep_together(const Kernel *kernel, const Stage *earlier, const Stage *later)
{
    guint first = 0, last = 0;
    g_ptr_array_find(kernel->stages, earlier, &first);
    g_ptr_array_find(kernel->stages, later, &last);
    return last < sweep_end(kernel, first);
}

static void move_to_scratch(const Machine *machine, const Kernel *kernel, const Stage *stage,
                            const GPtrArray *readers)
{
    Dim pitch = dim_of(0);
    row_pitch(stage, &pitch);
    Buffer *buffer = stage->target->buffer;
    buffer->space = SPACE_SCRATCH;
    if (buffer->is_feed) {
        buffer->row_pitch = pitch;
        buffer->elements = dim_mul(pitch, dim_of(stage->band));
        return;
    }
    Dim new_pitch = staggered_pitch(machine, pitch);
    Dim shift = dim_sub(dim_mul(new_pitch, dim_sub(stage->row, first_row_variable())),
                        dim_mul(pitch, stage->row));
    for (guint i = 0; i <= readers->len; i++) {
        Access *access = nth_access(stage, readers, i);
        access->offset = dim_add(access->offset, shift);
    }

    /* A sweep's own results need room for only its rows. */
    bool outlasts_sweep = stage->sweep == 0;
    for (guint i = 0; i < readers->len; i++)
        outlasts_sweep |= !sweep_together(kernel, stage, ((Reader *)readers->pdata[i])->stage);
    buffer->row_pitch = outlasts_sweep ? new_pitch : dim_of(0);
    buffer->elements = dim_mul(new_pitch, dim_of(outlasts_sweep ? stage->band : stage->sweep));
}

/* Whether `reader` could turn the stage's result into its own where it lies. */
static bool could_work_in_place(const Stage *reader, const Stage *stage)
{
    const Access *result = reader->target;
    if (reader->kind != STAGE_NEST || reader->anchor ||
        result->buffer->type != stage->value->type || !dim_equal(reader->columns, stage->columns) ||
        !dim_equal(stage->target->offset, result->offset))
        return false;
    for (guint i = 0; i < reader->sources->len; i++) {
        const Access *source = reader->sources->pdata[i];
        if (source->buffer == result->buffer ||
            (source->value == stage->value && !dim_equal(source->offset, result->offset)))
            return false;
    }
    return true;
}

/* The lines of a large result are slow to come, and a slow stage can wait for them as it works. */
static bool hides_fetching(const Machine *machine, const Stage *stage, const Stage *reader)
{
    enum { SLOW_CYCLES = 8 };
    return stage->kind == STAGE_NEST && stage->vector_cost >= SLOW_CYCLES &&
           reader->expected.rows * stage_row_bytes(reader) > machine->l2_bytes;
}

void place_private_result(const Machine *machine, const Kernel *kernel, const Stage *stage,
                          const GPtrArray *readers)
{
    const Stage *last = ((const Reader *)readers->pdata[0])->stage;
    Buffer *result = last->target->buffer;
    bool leaves_kernel = result->space != SPACE_SCRATCH;
    if (!kernel->window && leaves_kernel && hides_fetching(machine, stage, last) &&
        could_work_in_place(last, stage)) {
        for (guint i = 0; i <= readers->len; i++)
            nth_access(stage, readers, i)->buffer = result;
    } else {
        move_to_scratch(machine, kernel, stage, readers);
    }
}
