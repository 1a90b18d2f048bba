/* Groups stages into kernels.
 *
 * A stage joins the first kernel that reads its result, if each row there needs only the same row
 * of it. That one rule makes a single pass of a softmax, a normalisation, attention, and a
 * depthwise convolution with its projection. A result that nothing else reads shrinks to one band
 * of per-thread scratch.
 */
#include "backend/costs.h"
#include "backend/feeding.h"
#include "backend/private_results.h"
#include "backend/scalars.h"
#include "backend/stage.h"
#include "backend/units.h"
#include "graph/guard_list.h"

enum {
    MAX_KERNEL_STAGES = 24,
    /* Stages that share a kernel can be divided among threads only by rows. */
    MIN_SHARED_ROWS = 8,
};

/* A kernel that is still growing, backward. */
struct Draft {
    Kernel *kernel;
    guint position; /* of its last stage */
    double cycles;
    int64_t period;
    int64_t panel_bytes, widest_row_bytes;
    GPtrArray *private_stages; /* those whose results stay inside, the last first */
};

typedef struct Former {
    Planner *planner;
    GPtrArray *drafts;
    GHashTable *readers; /* Value to a list of Reader, among the stages placed so far */
} Former;

/* Those that read the value itself, or something of which it is a part. */
static GPtrArray *readers_of(Former *former, const Value *value)
{
    GPtrArray *all = g_ptr_array_new();
    for (; value; value = plan_of(former->planner, value)->container) {
        GPtrArray *readers = g_hash_table_lookup(former->readers, value);
        if (readers)
            g_ptr_array_extend(all, readers, NULL, NULL);
    }
    return all;
}

static void add_readers(Former *former, Draft *draft, const Stage *stage)
{
    Program *program = former->planner->program;
    for (guint i = 0; i < stage->sources->len; i++) {
        Reader *reader = program_alloc(program, sizeof *reader);
        *reader = (Reader){ draft, stage, stage->sources->pdata[i] };
        Value *value = (Value *)reader->access->value;
        if (!g_hash_table_contains(former->readers, value))
            g_hash_table_insert(former->readers, value, program_list(program));
        g_ptr_array_add(g_hash_table_lookup(former->readers, value), reader);
    }
}

/* A padded load stays within its line. That is the producer's row if both start and end alike. */
static bool reads_row_as_line(const Stage *producer, const Access *access)
{
    const Bound *line = access->line;
    return line && dim_equal(line->size, producer->columns) &&
           dim_equal(dim_sub(access->offset, line->index),
                     dim_sub(producer->target->offset, producer->column));
}

static bool reads_own_row(const Stage *producer, const Access *access)
{
    Dim pitch;
    if (!row_pitch(producer, &pitch))
        return false;
    if (access->is_scattered)
        return reads_row_as_line(producer, access);
    return dim_equal(dim_div(access->offset, pitch), dim_div(producer->target->offset, pitch));
}

static bool sharing_pays(const Machine *machine, const Draft *draft, const Stage *stage)
{
    if (draft->cycles + whole_stage_cycles(machine, stage) < MIN_PARALLEL_CYCLES)
        return true;
    int64_t rows = stage->expected.rows, panels = draft->panel_bytes + stage_panel_bytes(stage);
    if (panels == 0)
        return rows >= MIN_SHARED_ROWS;
    /* Every band reads all the panels again, which must cost less than the trip that it saves. */
    int64_t period = MIN(stage->expected.period, draft->period);
    int64_t saved = period * MAX(draft->widest_row_bytes, stage_row_bytes(stage));
    /* Open rows may turn out to be few, and threads must then divide the panels. */
    return rows_can_be_split(machine, rows, panels) &&
           (panels <= machine->l2_bytes / 3 || saved > 4 * panels ||
            stage->kind == STAGE_WINOGRAD_INPUT || dim_is_static(stage->rows));
}

static bool runs_alone(const Stage *stage)
{
    return stage->kind == STAGE_ROUTINE || stage->kind == STAGE_MATRIX_BALANCE ||
           stage->is_cache_copy;
}

/* Left alone, its lanes can take a row each. */
static bool folds_short_rows(const Machine *machine, const Stage *stage)
{
    enum { MANY_ROWS = 1024 };
    if (!stage->fold || stage->anchor->op != IR_REDUCE || !dim_is(stage->columns, 1) ||
        stage->expected.rows < MANY_ROWS)
        return false;
    Om2Type type = stage_access(stage, 0)->buffer->type;
    return (type == OM2_F32 && stage->expected.read_per_row < machine->lanes / 2) ||
           (type == OM2_F64 && stage->expected.read_per_row < machine->lanes);
}

static bool can_share(Former *former, const Draft *draft, const Stage *stage,
                      const GPtrArray *readers)
{
    const Kernel *kernel = draft->kernel;
    bool periods_agree = dim_equal(stage->period, kernel->period) ||
                         dim_equal(stage->period, stage->rows) ||
                         dim_equal(kernel->period, kernel->rows);
    periods_agree &= !kernel->window || dim_equal(stage->period, stage->rows);
    const Machine *machine = former->planner->machine;
    if (runs_alone(stage) || runs_alone(kernel_stage(kernel, 0)) ||
        folds_short_rows(machine, stage) || folds_short_rows(machine, kernel_stage(kernel, 0)) ||
        !dim_equal(stage->rows, kernel->rows) || !periods_agree ||
        kernel->recurrence != plan_of(former->planner, stage->value)->recurrence ||
        kernel->stages->len == MAX_KERNEL_STAGES)
        return false;
    for (guint i = 0; i < readers->len && !dim_is(stage->rows, 1); i++) {
        const Reader *reader = readers->pdata[i];
        if (reader->draft == draft &&
            (reader->stage->is_feeding || !reads_own_row(stage, reader->access)))
            return false;
    }
    return sharing_pays(former->planner->machine, draft, stage);
}

/* What feeds a window is computed more than once, so only scratch can hold it. The narrowest tensor
 * is the one to leave in memory, so no other product follows the first there. */
static bool can_feed(Former *former, const Draft *draft, const Stage *stage,
                     const GPtrArray *readers)
{
    const Kernel *kernel = draft->kernel;
    const Reader *reader = readers->pdata[0];
    if (readers->len > 1 || runs_alone(stage) || kernel->recurrence ||
        kernel->stages->len == MAX_KERNEL_STAGES ||
        plan_of(former->planner, stage->value)->recurrence)
        return false;
    if (!kernel->window)
        return dim_equal(kernel->period, kernel->rows) &&
               feeding_pays(former->planner->machine, stage, reader->stage);
    return reader->stage->is_feeding && stage->kind == STAGE_ROW_BALANCE &&
           reads_own_row(stage, reader->access);
}

static Draft *new_draft(Former *former, const Stage *stage, guint position)
{
    Program *program = former->planner->program;
    Kernel *kernel = program_alloc(program, sizeof *kernel);
    *kernel = (Kernel){ .stages = program_list(program),
                        .operands = program_list(program),
                        .rows = stage->rows,
                        .period = stage->rows,
                        .recurrence = plan_of(former->planner, stage->value)->recurrence };
    Draft *draft = program_alloc(program, sizeof *draft);
    *draft =
        (Draft){ kernel, position, .period = INT64_MAX, .private_stages = program_list(program) };
    g_ptr_array_add(former->drafts, draft);
    return draft;
}

static bool fold_same_rows(const Stage *a, const Stage *b)
{
    return a->lanes == LANES_FOLD && b->lanes == LANES_FOLD &&
           beneath_reshapes(a->anchor->in[0]) == beneath_reshapes(b->anchor->in[0]) &&
           shape_equal(&a->anchor->in[0]->shape, &b->anchor->in[0]->shape);
}

/* The kernel that runs next, if it starts by folding the same rows. They are then fetched once. */
static Draft *sibling_draft(Former *former, const Stage *stage, const GPtrArray *readers)
{
    if (former->drafts->len == 0)
        return NULL;
    Draft *next = former->drafts->pdata[former->drafts->len - 1];
    return fold_same_rows(stage, kernel_stage(next->kernel, 0)) && !next->kernel->window &&
                   can_share(former, next, stage, readers)
               ? next
               : NULL;
}

static void place_stage(Former *former, Stage *stage, guint position)
{
    g_autoptr(GPtrArray) readers = readers_of(former, stage->value);
    Draft *draft = NULL;
    bool has_one_reader = true;
    for (guint i = 0; i < readers->len; i++) {
        Draft *other = ((const Reader *)readers->pdata[i])->draft;
        has_one_reader &= !draft || other == draft;
        draft = !draft || other->position < draft->position ? other : draft;
    }

    bool can_be_private = has_one_reader && !dim_is(stage->rows, 1) &&
                          stage->target->buffer->space == SPACE_ARENA &&
                          !plan_of(former->planner, stage->value)->container;
    bool shares = draft && can_share(former, draft, stage, readers);
    stage->is_feeding =
        draft && !shares && can_be_private && can_feed(former, draft, stage, readers);
    if (!shares && !stage->is_feeding) {
        stage = prefer_pixel_rows(former->planner, stage);
        draft = sibling_draft(former, stage, readers);
        draft = draft ? draft : new_draft(former, stage, position);
    } else if (can_be_private) {
        g_ptr_array_add(draft->private_stages, stage);
    }
    if (stage->is_feeding && !draft->kernel->window) {
        draft->kernel->window = ((const Reader *)readers->pdata[0])->stage;
        draft->kernel->fed_lines = stage->target->buffer;
        stage->target->buffer->is_feed = true;
    }

    Kernel *kernel = draft->kernel;
    g_ptr_array_insert(kernel->stages, 0, stage);
    kernel->period = dim_equal(stage->period, stage->rows) ? kernel->period : stage->period;
    draft->period = MIN(draft->period, stage->expected.period);
    draft->cycles += whole_stage_cycles(former->planner->machine, stage);
    draft->panel_bytes += stage_panel_bytes(stage);
    draft->widest_row_bytes = MAX(draft->widest_row_bytes, stage_row_bytes(stage));
    add_readers(former, draft, stage);
}

static void allow_reading_past_band(const Product *product, Dim row)
{
    Dim pitch;
    Buffer *rows = product->left->buffer;
    dim_stride(product->left->offset, row, &pitch);
    rows->elements = dim_add(rows->elements, dim_mul(pitch, dim_of(product->tile_rows - 1)));
}

/* Kernels that differ only in which part of a buffer they use then print alike, and are compiled
 * once. */
static Dim operand_start(const Kernel *kernel, const Access *access)
{
    Dim start = dim_at_loop_start(access->offset);
    return !runs_alone(kernel_stage(kernel, 0)) && dim_range(start).low >= 0 && dim_cost(start) == 0
               ? start
               : dim_of(0);
}

static void list_operands(Program *program, Kernel *kernel)
{
    guint most = 1;
    for (guint i = 0; i < kernel->stages->len; i++)
        most += stage_access_count(kernel_stage(kernel, i));
    kernel->starts = program_alloc(program, most * sizeof(Dim));
    for (guint i = 0; i < kernel->stages->len; i++) {
        const Stage *stage = kernel_stage(kernel, i);
        for (guint j = 0; j < stage_access_count(stage); j++) {
            Access *access = stage_access(stage, j);
            guint position = 0;
            if (access->buffer->space == SPACE_SCRATCH)
                continue;
            if (!g_ptr_array_find(kernel->operands, access->buffer, &position)) {
                position = kernel->operands->len;
                kernel->starts[position] = operand_start(kernel, access);
                g_ptr_array_add(kernel->operands, access->buffer);
            }
            access->offset = dim_sub(access->offset, kernel->starts[position]);
        }
    }
    if (kernel->scalars)
        g_ptr_array_add(kernel->operands, kernel->scalars);
}

/* Whether `later` wants any of the stage's results but the one that has just been made. */
static bool reads_other_results(const Stage *later, const Stage *stage)
{
    for (guint i = 0; i < later->sources->len; i++) {
        const Access *source = later->sources->pdata[i];
        if (source->buffer == stage->target->buffer &&
            (source->is_scattered || !dim_equal(source->offset, stage->target->offset)))
            return true;
    }
    return false;
}

/* Neighbours that fold the same rows become twins, which share one loop and store in turn. */
static void pair_folds(const Kernel *kernel)
{
    for (guint i = 0; i + 1 < kernel->stages->len; i++) {
        Stage *first = kernel_stage(kernel, i), *second = kernel_stage(kernel, i + 1);
        if (fold_same_rows(first, second) &&
            first->anchor->params.axes == second->anchor->params.axes &&
            first->fold->type == OM2_F32 && !first->is_feeding &&
            !reads_other_results(second, first)) {
            first->twin = second;
            i++;
        }
    }
}

static void finish_kernel(Former *former, const Draft *draft)
{
    Kernel *kernel = draft->kernel;
    if (kernel->stages->len == 1) {
        Stage *stage = kernel->stages->pdata[0] =
            widen_stage(former->planner, kernel_stage(kernel, 0));
        kernel->rows = stage->rows;
        kernel->period = stage->period;
    }
    pair_folds(kernel);
    divide_kernel(former->planner, kernel);
    for (guint i = 0; kernel->stages->len > 1 && i < kernel->stages->len; i++) {
        Stage *stage = kernel_stage(kernel, i);
        Dim images = dim_div(kernel->rows, kernel->period);
        transpose_within_bands(former->planner, stage,
                               stage->is_feeding ? dim_div(stage->rows, images) : kernel->period);
    }
    for (guint i = 0; i < draft->private_stages->len; i++) {
        const Stage *stage = draft->private_stages->pdata[i];
        g_autoptr(GPtrArray) readers = readers_of(former, stage->value);
        place_private_result(former->planner->machine, kernel, stage, readers);
    }

    for (guint i = 0; i < kernel->stages->len; i++) {
        const Stage *stage = kernel_stage(kernel, i);
        if (stage->product.is_paired)
            allow_reading_past_band(&stage->product, stage->row);
    }
    store_scalars(former->planner, kernel);
    list_operands(former->planner->program, kernel);
    g_ptr_array_add(former->planner->submodel->tasks, kernel);
}

void form_kernels(Planner *planner)
{
    /* The rewrites so far hold by construction, whatever the builder could not prove of them. */
    graph_truncate_guards(planner->graph, 0);
    g_autoptr(GPtrArray) drafts = g_ptr_array_new();
    g_autoptr(GHashTable) readers = g_hash_table_new(NULL, NULL);
    Former former = { planner, drafts, readers };
    for (guint i = planner->groups->len; i-- > 0;)
        place_stage(&former, build_stage(planner, planner->groups->pdata[i]), i);
    for (guint i = drafts->len; i-- > 0;)
        finish_kernel(&former, drafts->pdata[i]);
}
