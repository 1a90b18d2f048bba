#include "backend/fetching.h"

#include "backend/costs.h"

/* A transposition follows more streams than the hardware can. Plain ones need help only when they
 * come from memory rather than L3. Results that would not stay even there need not be fetched. */
void plan_streams(const Machine *machine, Stage *stage)
{
    enum { LONG_ROW = 256, L2S_IN_L3 = 12, BEYOND_L3_BYTES = 34 << 20 };
    int64_t bytes = 0;
    for (guint i = 0; i < stage_access_count(stage); i++) {
        const Access *access = stage_access(stage, i);
        if (is_stream(stage, access))
            bytes += stage->expected.rows * stage->expected.columns *
                     (int64_t)om2_type_size(access->buffer->type);
    }
    bool is_plain = !stage->transposed && !stage->stores_planes && stage->interleaved_rows == 0 &&
                    !stage->anchor && stage->expected.columns >= LONG_ROW;
    int64_t unaided_bytes =
        machine->streams_from_l3 ? BEYOND_L3_BYTES : L2S_IN_L3 * machine->l2_bytes;
    stage->fetches_ahead =
        stage->transposed ? bytes > machine->l2_bytes : is_plain && bytes > unaided_bytes;
    /* Open sizes may turn out small. */
    stage->bypasses_cache = is_plain && stage->fetches_ahead && bytes > BEYOND_L3_BYTES &&
                            is_stream(stage, stage->target) &&
                            dim_is_static(dim_mul(stage->rows, stage->columns));
}

static Access *source_of(const Stage *stage, const Value *value)
{
    for (guint i = 0; i < stage->sources->len; i++) {
        Access *source = stage->sources->pdata[i];
        if (source->value == value)
            return source;
    }
    return NULL;
}

/* A fold waits for rows that come from beyond L2. The next stage to read them finds them in cache,
 * and has the time to fetch those that follow. If their length is open, they may be beyond L2
 * whatever the guess. */
void fetch_next_rows(const Machine *machine, const Kernel *kernel, guint first, guint end)
{
    const Stage *fold = kernel_stage(kernel, first);
    int64_t at_once = fold->sweep ? fold->sweep : kernel->band;
    if (fold->lanes != LANES_FOLD || fold->sources->len == 0 ||
        at_once * swept_row_bytes(fold) > machine->l2_bytes / 4)
        return;
    bool seems_small = fold->expected.rows * swept_row_bytes(fold) <= machine->l2_bytes;
    const Access *rows = stage_access(fold, 0);
    for (guint i = 0; i < first; i++) {
        if (kernel_stage(kernel, i)->target->buffer == rows->buffer)
            return;
    }
    for (guint i = first + (fold->twin ? 2 : 1); i < end; i++) {
        const Stage *stage = kernel_stage(kernel, i);
        Access *again = source_of(stage, rows->value);
        Dim pitch;
        if (again && dim_stride(again->offset, stage->row, &pitch)) {
            if (!seems_small || !dim_is_static(pitch))
                again->lookahead = dim_mul(dim_of(at_once), bytes_of(rows->buffer->type, pitch));
            return;
        }
    }
}

/* A tile stores to more rows than the hardware follows, and a short sum does not hide the wait for
 * their lines. Open planes count as large. */
void fetch_result_lines(const Machine *machine, Stage *stage)
{
    enum { TERMS_THAT_HIDE_MISSES = 128, FEW_L2S = 4, TILES_AHEAD = 2 };
    Access *target = stage->target;
    const Product *product = &stage->product;
    bool is_large = stage->expected.rows * stage_row_bytes(stage) > FEW_L2S * machine->l2_bytes ||
                    (product->revisits_panels && !dim_is_static(stage->columns));
    Dim pitch;
    if (stage->expected.depth > TERMS_THAT_HIDE_MISSES || !is_large || !is_stream(stage, target) ||
        !dim_stride(target->offset, stage->row, &pitch))
        return;
    Dim step = product->revisits_panels ? dim_of((int64_t)product->tile_vectors * machine->lanes)
                                        : dim_mul(pitch, dim_of(product->tile_rows));
    target->lookahead = bytes_of(target->buffer->type, dim_mul(step, dim_of(TILES_AHEAD)));
}
