/* Cuts a kernel into units of parallel work that fit the caches. */
#include "backend/tiles.h"

#include <math.h>

enum {
    UNIT_SETUP_CYCLES = 30, /* per stage */
    ENOUGH_UNITS = 16,
    NEST_UNIT_CYCLES = 2000,
    /* Beyond this many bytes, weights are unlikely to be in cache when their turn comes. */
    COLD_WEIGHT_BYTES = 32 << 10,

    /* An epilogue of more cycles than this stays a loop, which cc compiles much faster. */
    MAX_UNROLLED_EPILOGUE_CYCLES = 7,
};

/* What a product reads of its left operand per row, not counting what its neighbours read too. */
static int64_t left_row_bytes(const Stage *stage)
{
    if (!stage_has_panels(stage))
        return 0;
    int64_t elements = dim_value(shape_elements(&stage->anchor->in[0]->shape));
    return MIN(stage_panel_bytes(stage) / dim_value(stage->columns),
               ceil_div(elements, dim_value(stage->rows)) * (int64_t)sizeof(float));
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
    double rows = (double)dim_value(kernel->rows), in_use = (double)band * widest;
    double l1 = (double)machine->l1_bytes, l2 = (double)machine->l2_bytes;
    double row_cost = in_use <= l1 ? 0 : in_use <= l2 / 2 ? 1.0 / 128 : 1.0 / 16;
    double panel_cost = panels <= l1 / 2 ? 0 : panels + in_use <= 0.75 * l2 ? 1.0 / 256 : 1.0 / 48;
    return rows * all_rows * row_cost + rows / (double)band * panels * panel_cost;
}

/* The best band when each is split into `blocks` units, up to `limit` rows. */
static int64_t choose_band(const Machine *machine, const Kernel *kernel, int64_t blocks,
                           int64_t limit)
{
    int64_t rows = dim_value(kernel->rows), period = dim_value(kernel->period), best = 1;
    double best_cycles = INFINITY;
    limit = CLAMP(limit, 1, period);
    /* Even bands first, since a short last one would waste tiles. */
    for (int64_t band = 1; band <= limit;
         band = band == limit ? limit + 1 : MIN(band + 1 + band / 512 * band / 8, limit)) {
        int64_t bands = rows / period * ceil_div(period, band);
        double units = (double)(bands * blocks);
        double cycles = kernel_cycles(machine, kernel, band);
        /* Threads finish up to one unit apart. */
        double imbalance = cycles * (double)band / (double)(rows * blocks);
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

/* Threads should split whichever operand is larger, and a band must stay in L2 while panels pass.
 */
static void divide_product(const Machine *machine, Kernel *kernel, const Stage *stage)
{
    int64_t width = (int64_t)stage->product.tile_vectors * machine->lanes;
    int64_t panels = ceil_div(dim_value(stage->columns), width), weights = stage_panel_bytes(stage);
    int64_t left = left_row_bytes(stage) * dim_value(stage->period);
    kernel->columns_first = weights > left && left <= 2 * machine->l2_bytes && panels > 1 &&
                            dim_equal(stage->period, stage->rows);
    if (!kernel->columns_first && weights <= machine->l2_bytes / 3) {
        kernel->band = choose_band(machine, kernel, 1, INT64_MAX);
        return;
    }
    kernel->block = width;
    int64_t fitting = machine->l2_bytes / 3 / left_row_bytes(stage);
    kernel->band =
        choose_band(machine, kernel, panels, kernel->columns_first ? INT64_MAX : MAX(fitting, 48));
}

static bool has_strided_access(const Machine *machine, const Stage *stage)
{
    for (guint i = 0; i < stage_access_count(stage); i++) {
        const Access *access = stage_access(stage, i);
        Dim stride;
        if (!lane_stride(access->offset, stage->column, machine->lanes, &stride) ||
            ABS(dim_value(stride)) > 1)
            return true;
    }
    return false;
}

/* Long rows are cut into blocks; a transposition into squares, so that it reuses its lines. */
static void divide_nest(const Machine *machine, Kernel *kernel, const Stage *stage)
{
    enum { SQUARE = 64 };
    int64_t rows = dim_value(stage->rows), columns = dim_value(stage->columns);
    double row_cycles = kernel_cycles(machine, kernel, rows) / (double)rows;
    int64_t block =
        round_up((int64_t)ceil((double)columns * NEST_UNIT_CYCLES / row_cycles), machine->lanes);
    kernel->band = CLAMP((int64_t)(NEST_UNIT_CYCLES / row_cycles), 1, rows);
    if (stage->lanes == LANES_COLUMNS && rows > 1 && columns > SQUARE &&
        has_strided_access(machine, stage)) {
        kernel->band = MIN(rows, SQUARE / 2);
        kernel->block = SQUARE;
    } else if (rows < ENOUGH_UNITS && block < columns) {
        kernel->block = block;
    }
}

static void finish_product(const Machine *machine, const Kernel *kernel, Stage *stage)
{
    Product *product = &stage->product;
    stage_cycles(machine, stage, kernel->band, &product->tile_rows);
    product->has_whole_tiles =
        kernel->band % product->tile_rows == 0 &&
        dim_is(dim_mod(stage->kind == STAGE_DEPTHWISE ? product->line : kernel->period,
                       dim_of(product->tile_rows)),
               0) &&
        dim_is(dim_mod(kernel->period, dim_of(product->tile_rows)), 0);
    product->shares_panel_across_bands = kernel->columns_first && stage->kind == STAGE_PRODUCT;
    product->unroll_epilogue = stage->vector_cost <= MAX_UNROLLED_EPILOGUE_CYCLES;
    if (stage_panel_bytes(stage) < COLD_WEIGHT_BYTES)
        return;
    /* The tiles that use one panel share the fetching of the next. */
    int64_t rows = product->shares_panel_across_bands ? dim_value(stage->rows) : kernel->band;
    int64_t step_bytes = (int64_t)product->tile_vectors * machine->lanes * (int64_t)sizeof(float);
    int64_t tiles = ceil_div(rows, product->tile_rows);
    /* A lone tile reads steadily, which the hardware follows by itself. */
    product->prefetch_step = tiles > 1 ? ceil_div(step_bytes, tiles) : 0;
}

void divide_kernel(const Machine *machine, Kernel *kernel)
{
    const Stage *first = kernel_stage(kernel, 0);
    bool is_alone = kernel->stages->len == 1;
    kernel->band = dim_value(kernel->period);
    kernel->is_parallel = kernel_cycles(machine, kernel, kernel->band) >= MIN_PARALLEL_CYCLES;
    if (kernel->is_parallel && is_alone && stage_has_panels(first))
        divide_product(machine, kernel, first);
    else if (kernel->is_parallel && is_alone && first->kind == STAGE_NEST)
        divide_nest(machine, kernel, first);
    else if (kernel->is_parallel)
        kernel->band = choose_band(machine, kernel, 1, INT64_MAX);

    kernel->bands = dim_mul(dim_div(kernel->rows, kernel->period),
                            dim_ceil_div(kernel->period, dim_of(kernel->band)));
    kernel->blocks =
        kernel->block ? dim_ceil_div(first->columns, dim_of(kernel->block)) : dim_of(1);
    for (guint i = 0; i < kernel->stages->len; i++) {
        Stage *stage = kernel_stage(kernel, i);
        if (stage->product.left)
            finish_product(machine, kernel, stage);
        if (stage->workspace)
            stage->workspace->elements = dim_mul(stage->squares.sum_pitch, dim_of(kernel->band));
    }
}
