#include "backend/units.h"

#include "backend/costs.h"
#include "backend/feeding.h"
#include "backend/fetching.h"
#include "backend/pools.h"
#include "kernels/product.h"

#include <math.h>

enum {
    UNIT_SETUP_CYCLES = 30, /* per stage */
    ENOUGH_UNITS = 16,
    ALL_BANDS_UP_TO = 512,
    /* Open rows often leave a short last band, which fetches all the weights again. */
    LONG_OPEN_BAND = 64,
    FOREST_BAND = 128, /* whole sweeps */
    /* Cores fetch ahead, so with shorter parts of each row they would take each other's lines. */
    SCAN_WIDTH = 4096,
    NEST_UNIT_CYCLES = 2000,
    /* With fewer terms, storing the results takes longer than making them. */
    SHORT_SUM = 24,
    BYTES_PER_CYCLE_BETWEEN_CORES = 4,
    /* Beyond this many bytes, weights are unlikely to be in cache when their turn comes. */
    COLD_WEIGHT_BYTES = 32 << 10,
    /* The hardware does not follow a panel down the rows of its matrix. */
    TERMS_AHEAD = 4,
};

/* What a product reads of its left operand per row, not counting what its neighbours read too. */
static int64_t left_row_bytes(const Stage *stage)
{
    if (!stage_has_panels(stage))
        return 0;
    return MIN(stage_panel_bytes(stage) / stage->expected.columns,
               stage->expected.read_per_row *
                   (int64_t)om2_type_size(stage->product.left->buffer->type));
}

static int64_t kernel_period(const Kernel *kernel)
{
    int64_t period = INT64_MAX;
    for (guint i = 0; i < kernel->stages->len; i++)
        period = MIN(period, kernel_stage(kernel, i)->expected.period);
    return period;
}

static double kernel_cycles(const Machine *machine, const Kernel *kernel, int64_t band)
{
    double cycles = 0;
    for (guint i = 0; i < kernel->stages->len; i++) {
        int tile_rows = 0;
        cycles += stage_cycles(machine, kernel_stage(kernel, i), band, &tile_rows);
    }
    return cycles;
}

/* The cycles lost to cache misses when each unit takes `band` rows through every stage. */
static double miss_cycles(const Machine *machine, const Kernel *kernel, int64_t band)
{
    double panels = 0, widest = 0, all_rows = 0;
    for (guint i = 0; i < kernel->stages->len; i++) {
        const Stage *stage = kernel_stage(kernel, i);
        panels += (double)stage_panel_bytes(stage);
        widest = fmax(widest, (double)(stage_row_bytes(stage) +
                                       MAX(stage_row_bytes(stage), left_row_bytes(stage))));
        all_rows += (double)stage_row_bytes(stage);
    }
    double rows = (double)kernel_stage(kernel, 0)->expected.rows, in_use = (double)band * widest;
    double l1 = (double)machine->l1_bytes, l2 = (double)machine->l2_bytes;
    double row_cost = in_use <= l1 ? 0 : in_use <= l2 / 2 ? 1.0 / 128 : 1.0 / 16;
    return rows * all_rows * row_cost +
           rows / (double)band * rereading_cycles(machine, panels, in_use);
}

/* Every size while they are small, then ever fewer, and the limit itself. */
static int64_t next_band(int64_t band, int64_t limit)
{
    return band == limit ? limit + 1
                         : MIN(band < ALL_BANDS_UP_TO ? band + 1 : band + band / 8, limit);
}

/* The best band when each is split into `blocks` units, up to `limit` rows. */
static int64_t choose_band(const Machine *machine, const Kernel *kernel, int64_t blocks,
                           int64_t limit)
{
    int64_t period = kernel_period(kernel), best = 1;
    int64_t rows = round_up(kernel_stage(kernel, 0)->expected.rows, period);
    double best_cycles = INFINITY;
    limit = CLAMP(limit, 1, period);
    for (int64_t band = 1; band <= limit; band = next_band(band, limit)) {
        int64_t bands = rows / period * ceil_div(period, band);
        double units = (double)(bands * blocks);
        double cycles = kernel_cycles(machine, kernel, band);
        double imbalance =
            imbalance_cycles(cycles, (double)band / (double)(rows * blocks), bands * blocks);
        cycles += imbalance + units * kernel->stages->len * UNIT_SETUP_CYCLES;
        if (kernel->block == 0)
            cycles += miss_cycles(machine, kernel, band);
        else if (!kernel->columns_first)
            cycles += (double)bands * (double)stage_panel_bytes(kernel_stage(kernel, 0)) / 16;
        if (cycles < best_cycles) {
            best_cycles = cycles;
            best = band;
        }
    }
    return best;
}

/* Short sums wait for their stores, which are quickest along a few rows at a time. */
static bool divide_short_sums(const Machine *machine, Kernel *kernel, Stage *stage)
{
    enum { LONGEST = 32, LONG_ROW_BYTES = 4096 };
    int64_t row_bytes = stage_row_bytes(stage),
            width = (int64_t)stage->product.tile_vectors * machine->lanes;
    if (stage->kind != STAGE_PRODUCT || stage->expected.depth > LONGEST)
        return false;
    /* Weights on the left multiply the planes of a picture or a recording, which are long. */
    bool has_open_planes =
        !dim_is_static(stage->columns) && stage->product.left->buffer->space == SPACE_WEIGHTS;
    if (!has_open_planes &&
        (row_bytes < LONG_ROW_BYTES || row_bytes * stage->expected.rows <= 2 * machine->l2_bytes))
        return false;
    int64_t block_bytes = machine->l2_bytes / 8,
            blocks = ceil_div(stage_panel_bytes(stage), block_bytes);
    kernel->block = round_up(has_open_planes ? ceil_div(block_bytes, stage->expected.column_bytes)
                                             : ceil_div(stage->expected.columns, blocks),
                             width);
    kernel->columns_first = true;
    stage->product.revisits_panels = true;
    kernel->band = choose_band(machine, kernel, blocks, MAX_TILE_ROWS);
    return true;
}

/* Threads split rows if they can: each then finds its input in its own cache, where the layer
 * before left it. With few rows they split the weights, which would otherwise be the limit. */
static void divide_product(const Machine *machine, Kernel *kernel, Stage *stage)
{
    if (divide_short_sums(machine, kernel, stage))
        return;
    int64_t width = (int64_t)stage->product.tile_vectors * machine->lanes;
    int64_t panels = ceil_div(stage->expected.columns, width), weights = stage_panel_bytes(stage);
    int64_t rows = stage->expected.rows;
    /* Panels that the run packs are best used where they were made: a line that another core has
     * read is slow to write again. */
    bool keeps_panels = stage->product.right->buffer->space == SPACE_ARENA &&
                        stage->product.left->buffer->space != SPACE_ARENA &&
                        weights >= left_row_bytes(stage) * rows / 2 &&
                        stage->expected.depth >= SHORT_SUM;
    bool has_few_rows =
        !rows_can_be_split(machine, rows, weights) && weights > left_row_bytes(stage) * rows;
    kernel->columns_first =
        (has_few_rows || (keeps_panels && left_row_bytes(stage) * rows <= 2 * machine->l2_bytes)) &&
        panels > 1 && dim_equal(stage->period, stage->rows);
    if (!kernel->columns_first && weights <= machine->l2_bytes / 3) {
        kernel->band = choose_band(machine, kernel, 1, INT64_MAX);
        return;
    }
    /* A band must stay in L2 while the panels pass. */
    int64_t row_bytes = left_row_bytes(stage);
    int64_t fitting = MAX(machine->l2_bytes / 3 / MAX(row_bytes, 1),
                          dim_is_static(stage->rows) ? LONG_BAND : LONG_OPEN_BAND);
    kernel->block = width;
    kernel->band =
        choose_band(machine, kernel, panels,
                    kernel->columns_first ? INT64_MAX : MIN(fitting, rows / 2 + MAX_TILE_ROWS / 2));
}

static bool jumps_along_rows(const Machine *machine, const Stage *stage)
{
    for (guint i = 0; i < stage_access_count(stage); i++) {
        const Access *access = stage_access(stage, i);
        Dim stride;
        if (access_repeats(access, stage->column, machine->lanes, &stride))
            continue;
        if (!lane_stride(access->offset, stage->column, machine->lanes, &stride) ||
            !dim_is_static(stride) || ABS(dim_value(stride)) > machine->lanes / 4)
            return true;
    }
    return false;
}

/* Whether it has a few rows that read the same lines, as a picture's channels may. */
static bool rows_share_lines(const Machine *machine, const Stage *stage)
{
    Dim stride = dim_of(0);
    if (stage->sources->len > 0)
        dim_stride(stage_access(stage, 0)->offset, stage->column, &stride);
    return dim_is_static(stride) && dim_equal(stride, stage->period) && dim_value(stride) > 1 &&
           dim_value(stride) < machine->lanes / 2;
}

/* Long rows are cut into blocks; a transposition into squares, so that it reuses its lines. */
static void divide_nest(const Machine *machine, Kernel *kernel, Stage *stage)
{
    enum { SQUARE = 64 };
    plan_streams(machine, stage);
    int64_t rows = stage->expected.rows, columns = stage->expected.columns;
    double row_cycles = kernel_cycles(machine, kernel, rows) / (double)rows;
    int64_t block =
        round_up((int64_t)ceil((double)columns * NEST_UNIT_CYCLES / row_cycles), machine->lanes);
    kernel->band = MAX((int64_t)(NEST_UNIT_CYCLES / row_cycles), 1);
    if (stage->transposed) {
        kernel->band = round_up(MAX(kernel->band, SQUARE / 2), machine->lanes);
        kernel->block = columns > 8L * SQUARE ? 4 * SQUARE : 0;
        /* A narrow source is then read once, from end to end. */
        kernel->columns_first = kernel->block && rows <= 4L * SQUARE;
    } else if (stage->stores_planes) {
        kernel->band = 4L * SQUARE;
    } else if (stage->interleaved_rows > 0) {
        kernel->band = round_up(kernel->band, stage->interleaved_rows);
        kernel->block = block < columns || !dim_is_static(stage->columns) ? block : 0;
    } else if (rows_share_lines(machine, stage) && block < columns) {
        kernel->band = stage->expected.period;
        kernel->block = round_up(block / kernel->band + 1, machine->lanes);
    } else if (stage->lanes == LANES_COLUMNS && rows > 1 && columns > SQUARE &&
               jumps_along_rows(machine, stage)) {
        kernel->band = SQUARE / 2;
        kernel->block = SQUARE;
    } else if ((rows < ENOUGH_UNITS || !dim_is_static(stage->rows)) &&
               (block < columns || !dim_is_static(stage->columns))) {
        kernel->block = block;
    }
}

static bool has_whole_tiles(const Kernel *kernel, const Stage *stage)
{
    int tile = stage->product.tile_rows;
    if (stage->kind == STAGE_DEPTHWISE && !dim_is(dim_mod(stage->product.line, dim_of(tile)), 0))
        return false;
    if (stage->is_feeding)
        return feed_line_rows(kernel->window) % tile == 0;
    return stage->sweep % tile == 0 && kernel->band % tile == 0 &&
           dim_is(dim_mod(kernel->period, dim_of(tile)), 0);
}

static bool ends_in_half_vector(const Machine *machine, const Stage *stage)
{
    const Product *product = &stage->product;
    return stage_has_panels(stage) && product->left->buffer->type == OM2_F32 &&
           product->format == WEIGHTS_F32 &&
           dim_range(stage->columns).high <=
               (int64_t)product->tile_vectors * machine->lanes - machine->lanes / 2;
}

static void finish_product(const Machine *machine, const Kernel *kernel, Stage *stage)
{
    Product *product = &stage->product;
    int64_t band = stage->is_feeding ? window_fresh_rows(kernel->window, kernel->band)
                   : stage->sweep    ? stage->sweep
                                     : stage->band;
    stage_cycles(machine, stage, band, &product->tile_rows);
    product->ends_in_half_vector = ends_in_half_vector(machine, stage);
    product->alternates = kernel->recurrence != NULL;
    product->has_whole_tiles = has_whole_tiles(kernel, stage);
    if (stage->kind == STAGE_PRODUCT && !dim_is_static(stage->period) && product->tile_rows > 2)
        product->tail_rows = (int)ceil_div(product->tile_rows, product->is_paired ? 2 : 4);
    product->shares_panel_across_bands =
        kernel->columns_first && stage->kind == STAGE_PRODUCT &&
        kernel->block == (int64_t)product->tile_vectors * machine->lanes;
    product->is_short = dim_range(product->depth).high < SHORT_SUM;
    product->unroll_epilogue =
        stage_is_cheap_to_unroll(stage) && stage->anchor->out[0]->type != OM2_F64;
    if (stage_panel_bytes(stage) < COLD_WEIGHT_BYTES || product->revisits_panels)
        return;
    if (product->is_unpacked) {
        product->terms_ahead = stage->expected.depth >= SHORT_SUM ? TERMS_AHEAD : 0;
        return;
    }
    /* The tiles that use one panel share the fetching of the next. */
    int64_t rows = product->shares_panel_across_bands ? stage->expected.rows : band;
    int64_t step_bytes = (int64_t)product->tile_vectors * machine->lanes *
                         stage->expected.column_bytes / stage->expected.depth;
    product->tiles_per_panel = ceil_div(rows, product->tile_rows);
    /* With so few rows the reads are dense enough for the hardware to follow by itself. */
    product->prefetch_bytes = rows > 2 ? (int)step_bytes : 0;
}

static Dim stage_work(const Stage *stage)
{
    Dim space = dim_mul(stage->rows, stage->columns);
    if (stage->kind == STAGE_MATRIX_BALANCE || stage_has_tiles(stage))
        return dim_mul(space, stage->product.depth);
    if (stage->anchor && stage->anchor->op == IR_SCATTER)
        return shape_elements(&stage->value->shape);
    return stage->anchor && !stage->custom ? shape_elements(&stage->anchor->in[0]->shape) : space;
}

/* Open sizes leave it to the run to say whether threads are worth it. */
static void weigh_kernel(const Planner *planner, Kernel *kernel)
{
    double expected_work = 0;
    for (guint i = 0; i < kernel->stages->len; i++) {
        const Stage *stage = kernel_stage(kernel, i);
        kernel->work = dim_add(kernel->work, stage_work(stage));
        expected_work += (double)expected_size(planner, stage_work(stage)) *
                         (double)stage->expected.rows / (double)expected_size(planner, stage->rows);
    }
    /* One thread would also have to fetch what the others have left in their caches. */
    const Stage *last = kernel_stage(kernel, kernel->stages->len - 1);
    double cycles =
        fmax(kernel_cycles(planner->machine, kernel, kernel_period(kernel)),
             last->kind == STAGE_ROUTINE ? 0
                                         : (double)(last->expected.rows * stage_row_bytes(last)) /
                                               BYTES_PER_CYCLE_BETWEEN_CORES);
    kernel->least_parallel_work =
        cycles > 0 ? (int64_t)ceil(expected_work * MIN_PARALLEL_CYCLES / cycles) : INT64_MAX;
}

static bool goes_row_by_row(const Stage *stage)
{
    return (stage->kind == STAGE_NEST && !stage->stores_planes) || stage->kind == STAGE_ROW_BALANCE;
}

/* Products want long bands, but the stages between them are quickest on a few rows at a time. */
static void choose_sweeps(const Machine *machine, Kernel *kernel)
{
    for (guint first = 0, end = 0; first < kernel->stages->len; first = end + 1) {
        int64_t widest = 1;
        for (end = first; end < kernel->stages->len && goes_row_by_row(kernel_stage(kernel, end));
             end++)
            widest = MAX(widest, swept_row_bytes(kernel_stage(kernel, end)));
        int64_t sweep = MAX(machine->l1_bytes / 3 / widest, 1);
        for (guint i = first; i < end && end - first > 1 && 2 * sweep <= kernel->band; i++)
            kernel_stage(kernel, i)->sweep = sweep;
        if (end - first > 1)
            fetch_next_rows(machine, kernel, first, end);
    }
}

/* The feed takes half of L2, so the stages after it go a few lines at a time. */
static void divide_fed_kernel(const Machine *machine, Kernel *kernel)
{
    kernel->period = window_image_rows(kernel->window);
    kernel->band = choose_window_band(machine, kernel);
    bound_feed(kernel);
    int64_t line = window_line_rows(kernel->window), sweep = round_up(LONG_BAND, line);
    for (guint i = kernel->stages->len; i-- > 0 && !kernel_stage(kernel, i)->is_feeding;)
        kernel_stage(kernel, i)->sweep = sweep < kernel->band ? sweep : 0;
}

static int64_t routine_band(const Planner *planner, const Stage *stage)
{
    const Node *node = stage->anchor;
    const Shape *shape = &node->out[0]->shape;
    int64_t band = (int64_t)ceil(MIN_PARALLEL_CYCLES / stage->vector_cost);
    if (node->op != IR_SCAN)
        return node->op == IR_FOREST ? FOREST_BAND : band;
    /* Lines that lie side by side are scanned together. */
    int64_t inner =
        expected_size(planner, shape_product(shape, node->params.axis + 1, shape->rank));
    return round_up(band, ceil_div(inner, ceil_div(inner, SCAN_WIDTH)));
}

void divide_kernel(const Planner *planner, Kernel *kernel)
{
    const Machine *machine = planner->machine;
    Stage *first = kernel_stage(kernel, 0);
    bool is_alone = kernel->stages->len == 1;
    weigh_kernel(planner, kernel);
    if (kernel->window)
        divide_fed_kernel(machine, kernel);
    else if (first->kind == STAGE_ROUTINE && !dim_is(kernel->rows, 1))
        kernel->band = routine_band(planner, first);
    else if (first->kind == STAGE_ROUTINE ||
             (dim_is_static(kernel->work) && dim_is_static(kernel->period) &&
              !kernel_may_be_parallel(kernel)))
        kernel->band = dim_value(kernel->period);
    else if (is_alone && stage_has_panels(first))
        divide_product(machine, kernel, first);
    else if (is_alone && first->kind == STAGE_NEST)
        divide_nest(machine, kernel, first);
    else
        kernel->band = choose_band(machine, kernel, 1, INT64_MAX);

    if (!kernel->window)
        choose_sweeps(machine, kernel);
    kernel->bands = dim_mul(dim_div(kernel->rows, kernel->period),
                            dim_ceil_div(kernel->period, dim_of(kernel->band)));
    kernel->blocks =
        kernel->block ? dim_ceil_div(first->columns, dim_of(kernel->block)) : dim_of(1);
    for (guint i = 0; i < kernel->stages->len; i++) {
        Stage *stage = kernel_stage(kernel, i);
        stage->band =
            stage->is_feeding ? window_input_rows(kernel->window, kernel->band) : kernel->band;
        if (stage_has_tiles(stage))
            finish_product(machine, kernel, stage);
        if (is_alone && stage->kind == STAGE_PRODUCT)
            fetch_result_lines(machine, stage);
        if (!kernel->window)
            stage->unrolled_lines = lines_to_unroll(machine, stage);
        if (stage->workspace)
            stage->workspace->elements = dim_mul(stage->squares.sum_pitch, dim_of(kernel->band));
    }
}
