#include "backend/costs.h"

#include "kernels/product.h"

#include <math.h>

enum {
    CACHE_WAY_BYTES = 1024,
    MAX_DEPTHWISE_SPAN = 32,
    FMA_LATENCY = 4,
    L2_BYTES_PER_CYCLE = 32,
    L3_BYTES_PER_CYCLE = 12,
    MEMORY_BYTES_PER_CYCLE = 6,
    TILE_SETUP_CYCLES = 20,
    ROW_FINDING_CYCLES = 4,
    PANEL_BALANCE_CYCLES = 12, /* per vector */
    TURNING_CYCLES = 4,        /* likewise */
    STREAM_START_CYCLES = 40,
    /* With fewer, fetching the weights takes longer than multiplying. */
    MIN_PAIRED_ROWS = 12,
    /* Per point and vector of channels. */
    WINOGRAD_TRANSFORM_CYCLES = 4,
    /* Larger transformed weights would strain the compiler's memory, and the package's size. */
    MAX_WINOGRAD_BYTES = 48 << 20,
};

static bool tile_fits(const Machine *machine, int rows, int vectors)
{
    /* A lone row uses each weight once, straight from memory. */
    return rows * vectors + (rows > 1 ? vectors : 0) + 1 <= machine->registers;
}

/* Two steps in three wait for the one before. Each row is corrected afterwards. */
static double paired_tile_cycles(const ProductSize *size, int rows)
{
    return (double)size->depth * (fmax(rows / 3.0, FMA_LATENCY / 2.0) + 0.25) + 2.5 * rows +
           TILE_SETUP_CYCLES;
}

static double tile_cycles(const Machine *machine, const ProductSize *size, int rows, int vectors)
{
    if (size->paired_rows > 0)
        return paired_tile_cycles(size, rows);

    double step_bytes = (double)vectors * machine->lanes * sizeof(float);
    double panel_bytes = step_bytes * (double)size->depth;
    double fetch = panel_bytes <= 0.5 * (double)machine->l1_bytes ? 0
                   : panel_bytes <= 0.6 * (double)machine->l2_bytes
                       ? step_bytes / L2_BYTES_PER_CYCLE
                       : step_bytes / L3_BYTES_PER_CYCLE;
    double multiply = rows * vectors / 2.0, load = (rows + vectors) / 2.0;
    /* The units overlap, but never perfectly. */
    double step = fmax(fmax(multiply, load), fmax(FMA_LATENCY, fetch)) + 0.1 * (load + fetch) + 0.2;
    return (double)size->depth * step + (double)(size->taps * rows) + TILE_SETUP_CYCLES;
}

/* A tile that may span lines finds each of its rows by division, and follows it at each tap. */
static double locating_cycles(const ProductSize *size, int64_t band, int rows)
{
    bool spans_lines = size->line > 0 && (size->line % rows != 0 || band % rows != 0);
    return spans_lines ? rows * (ROW_FINDING_CYCLES + 0.5 * (double)size->taps) : 0;
}

/* How many tiles cover `period` rows that are cut into bands first. */
static int64_t tiles_in_bands(int64_t period, int64_t band, int tile_rows)
{
    return period / band * ceil_div(band, tile_rows) + ceil_div(period % band, tile_rows);
}

static double product_cycles(const Machine *machine, const ProductSize *size, int vectors,
                             int64_t band, int *tile_rows)
{
    double best = INFINITY;
    int most_rows = size->paired_rows > 0 ? size->paired_rows : MAX_TILE_ROWS;
    int64_t panels = ceil_div(size->columns, (int64_t)vectors * machine->lanes);
    for (int rows = 1; rows <= most_rows && tile_fits(machine, rows, vectors); rows++) {
        double tiles = (double)(panels * tiles_in_bands(size->rows, band, rows));
        double cycles =
            tiles * (tile_cycles(machine, size, rows, vectors) + locating_cycles(size, band, rows));
        if (cycles < best) {
            best = cycles;
            *tile_rows = rows;
        }
    }
    return best;
}

int choose_panel_vectors(const Machine *machine, const ProductSize *size)
{
    int best = 1, rows = 0;
    double best_cycles = INFINITY;
    for (int vectors = 1; vectors <= MAX_PANEL_VECTORS; vectors++) {
        double cycles = product_cycles(machine, size, vectors, size->rows, &rows);
        if (cycles < best_cycles) {
            best_cycles = cycles;
            best = vectors;
        }
    }
    return best;
}

static double best_product_cycles(const Machine *machine, const ProductSize *size)
{
    int rows = 0;
    return product_cycles(machine, size, choose_panel_vectors(machine, size), size->rows, &rows);
}

static double balance_cycles(const Machine *machine, int64_t depth, int64_t runs)
{
    return 3 * (double)(ceil_div(depth, machine->lanes) + runs) + 16;
}

bool pairing_pays(const Machine *machine, const ProductSize *size, bool is_weight)
{
    if (!machine->has_spare_adders || size->rows < MIN_PAIRED_ROWS)
        return false;
    ProductSize paired = { size->rows, size->columns, size->depth + 3, 1, MAX_PAIRED_ROWS, 0 };
    int rows = 0;
    double cycles = product_cycles(machine, &paired, 1, size->rows, &rows) +
                    (double)size->rows * balance_cycles(machine, size->depth, size->taps);
    if (!is_weight)
        cycles +=
            (double)(size->depth * ceil_div(size->columns, machine->lanes)) * PANEL_BALANCE_CYCLES;
    /* These CPUs reach their peak with any plain tile. */
    double plain = (double)(size->rows * size->depth * ceil_div(size->columns, machine->lanes)) / 2;
    /* A run-time operand has to be packed for plain tiles too. */
    return cycles < (is_weight ? 0.97 : 1.1) * plain;
}

/* Fetching overlaps with multiplying, though not fully. */
static double with_fetching(double cycles, double weight_bytes)
{
    double fetch = weight_bytes / MEMORY_BYTES_PER_CYCLE;
    return fmax(cycles, fetch) + 0.2 * fmin(cycles, fetch);
}

double direct_conv_cycles(const Machine *machine, const ProductSize *size)
{
    return with_fetching(best_product_cycles(machine, size),
                         (double)(size->depth * size->columns) * sizeof(float));
}

double winograd_conv_cycles(const Machine *machine, const ProductSize *size, int square)
{
    double points = winograd_points(square),
           bytes = points * (double)(size->depth * size->columns) * sizeof(float);
    int64_t vectors =
        ceil_div(size->depth, machine->lanes) + ceil_div(size->columns, machine->lanes);
    if (bytes > MAX_WINOGRAD_BYTES)
        return INFINITY;
    return with_fetching(points * best_product_cycles(machine, size), bytes) +
           points * (double)(size->rows * vectors) * WINOGRAD_TRANSFORM_CYCLES;
}

/* Per vector of channels, for all rows. */
static double depthwise_cycles(const Machine *machine, const Stage *stage, int64_t band,
                               int *tile_rows)
{
    const Product *product = &stage->product;
    int64_t rows = stage->expected.rows, line = stage->expected.line;
    int64_t taps = stage->expected.run, runs = stage->expected.depth / taps;
    int64_t broken_lines = band % line == 0 || band >= rows ? 0 : rows / band;
    double best = INFINITY;
    for (int pixels = 1; pixels + taps + 2 <= machine->registers; pixels++) {
        int64_t span = (pixels - 1) * product->stride + taps;
        if (pixels > 1 && span > MAX_DEPTHWISE_SPAN)
            break;
        double run = fmax(fmax((double)(pixels * taps) / 2, (double)(span + taps)),
                          (double)(taps * FMA_LATENCY));
        int64_t tiles = rows / line * ceil_div(line, pixels) + broken_lines;
        double cycles = (double)tiles * ((double)runs * run + TILE_SETUP_CYCLES / 2.0);
        if (cycles < best) {
            best = cycles;
            *tile_rows = pixels;
        }
    }
    return best;
}

static double call_cycles(const Expr *call)
{
    static const double cycles[] = { [EFFORT_SIMPLE] = 0.5,
                                     [EFFORT_QUOTIENT] = 4,
                                     [EFFORT_SHORT_SERIES] = 8,
                                     [EFFORT_LONG_SERIES] = 16,
                                     [EFFORT_BY_LANES] = 50 };
    Effort effort = function_info(call->function)->effort;
    return cycles[call->type == OM2_F64 && effort >= EFFORT_SHORT_SERIES ? EFFORT_BY_LANES
                                                                         : effort];
}

static double expr_cycles(const Planner *planner, const Stage *stage, const Expr *expr,
                          GHashTable *seen)
{
    if (!g_hash_table_add(seen, (Expr *)expr))
        return 0;
    const Machine *machine = planner->machine;
    double cycles = expr->kind == EXPR_CALL ? call_cycles(expr) : 0;
    if (expr->kind == EXPR_LOAD) {
        Dim stride;
        bool is_vector =
            stage->lanes != LANES_COLUMNS || expr == stage->transposed ||
            lane_repeats(expr, stage->column, machine->lanes) ||
            (lane_stride(expr->access->offset, stage->column, machine->lanes, &stride) &&
             (dim_is(stride, 0) || dim_is(stride, 1)));
        bool gathers = stage->lanes == LANES_COLUMNS && expr->arg_count > 0 &&
                       expr_mentions(expr->args[0], stage->column) &&
                       !is_table_lookup(expr, stage->column);
        cycles = is_vector && !gathers ? 1 : machine->lanes;
    }
    for (int i = 0; i < expr->arg_count; i++)
        cycles += expr_cycles(planner, stage, expr->args[i], seen);
    if (expr->kind != EXPR_FOLD)
        return cycles;

    double steps = 1;
    for (int i = 0; i < expr->loops->count; i++)
        steps *= (double)expected_size(planner, expr->loops->at[i].end);
    if (stage->lanes == LANES_FOLD)
        steps = ceil(steps / machine->lanes);
    return steps * (cycles + 1) + TILE_SETUP_CYCLES;
}

void estimate_stage(const Planner *planner, Stage *stage)
{
    const Product *product = &stage->product;
    int64_t period = expected_count(planner, stage->period),
            rows = expected_size(planner, stage->rows);
    Dim read =
        stage->anchor && !stage->custom ? shape_elements(&stage->anchor->in[0]->shape) : dim_of(0);
    stage->expected = (Extents){
        .rows = round_up(expected_count(planner, stage->rows), period),
        .columns = expected_count(planner, stage->columns),
        .period = period,
        .depth = ceil_div(expected_size(planner, product->depth), product->terms_per_lane),
        .run = ceil_div(expected_size(planner, product->run.end), product->terms_per_lane),
        .column_bytes = product->left ? expected_size(planner, product->column_size) *
                                            (int64_t)om2_type_size(product->right->buffer->type)
                                      : 0,
        .line = expected_size(planner, product->line),
        .read_per_row = ceil_div(expected_size(planner, read), rows),
        .written_per_row =
            ceil_div(expected_size(planner, shape_elements(&stage->value->shape)), rows),
    };
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    if (stage->result)
        stage->vector_cost = 1 + expr_cycles(planner, stage, stage->result, seen);
}

double stage_cycles(const Machine *machine, const Stage *stage, int64_t band, int *tile_rows)
{
    const Product *product = &stage->product;
    int64_t rows = stage->expected.rows, columns = stage->expected.columns;
    int64_t vectors = stage->lanes == LANES_COLUMNS ? ceil_div(columns, machine->lanes) : columns;
    double cycles = (double)rows * (double)vectors * stage->vector_cost;
    int square = stage->squares.size;
    if (square > 0)
        cycles = cycles * square * square +
                 (double)(rows * vectors) * winograd_points(square) * WINOGRAD_TRANSFORM_CYCLES;
    *tile_rows = 1;
    if (stage->stores_planes) {
        double bands = (double)rows / (double)band;
        return bands * ((double)(round_up(band, machine->lanes) * vectors) *
                            (stage->vector_cost + TURNING_CYCLES) +
                        (double)columns * STREAM_START_CYCLES);
    }
    if (stage->kind == STAGE_DEPTHWISE)
        return cycles + (double)vectors * depthwise_cycles(machine, stage, band, tile_rows);
    if (stage->kind == STAGE_MATRIX_BALANCE)
        return (double)(rows * stage->expected.depth * ceil_div(columns, machine->lanes)) *
               PANEL_BALANCE_CYCLES;
    if (stage->squares.sizes)
        cycles += (double)(rows * winograd_points(square)) * balance_cycles(machine, columns, 1);
    if (stage->kind == STAGE_ROW_BALANCE)
        return (double)rows * balance_cycles(machine, columns, columns / stage->expected.run);
    if (!stage_has_panels(stage))
        return cycles;

    int64_t depth = stage->expected.depth, period = stage->expected.period;
    ProductSize size = { period, columns * product->registers_per_vector,
                         depth,  depth / stage->expected.run,
                         0,      stage->expected.line };
    if (product->is_paired)
        size.paired_rows = dim_is_static(product->depth) ? MAX_PAIRED_ROWS : MAX_TILE_ROWS - 2;
    int64_t matrices = square > 0 ? winograd_points(square) : rows / period;
    return cycles + (double)matrices * product_cycles(machine, &size, tile_row_registers(product),
                                                      band, tile_rows);
}

double whole_stage_cycles(const Machine *machine, const Stage *stage)
{
    int tile_rows = 0;
    return stage_cycles(machine, stage, stage->expected.period, &tile_rows);
}

/* They finish up to one unit apart, and further if the units do not pair off. */
double imbalance_cycles(double cycles, double share, int64_t units)
{
    return cycles * (0.3 * share + 0.7 * fmax((double)round_up(units, 2) * share - 1, 0));
}

double rereading_cycles(const Machine *machine, double panel_bytes, double other_bytes)
{
    if (panel_bytes <= 0.5 * (double)machine->l1_bytes)
        return 0;
    return panel_bytes / (panel_bytes + other_bytes <= 0.75 * (double)machine->l2_bytes ? 256 : 48);
}

int64_t stage_panel_bytes(const Stage *stage)
{
    if (!stage_has_panels(stage))
        return 0;
    return stage_matrices(stage) * stage->expected.column_bytes * stage->expected.columns;
}

int64_t stage_row_bytes(const Stage *stage)
{
    return (stage->expected.written_per_row + dim_value(stage->squares.sum_pitch)) *
           (int64_t)om2_type_size(stage->value->type);
}

int64_t swept_row_bytes(const Stage *stage)
{
    if (stage->lanes != LANES_FOLD)
        return stage_row_bytes(stage);
    return stage->expected.read_per_row * (int64_t)om2_type_size(stage->value->type);
}

Dim staggered_pitch(const Machine *machine, Dim pitch)
{
    Dim lanes = dim_of(machine->lanes), pair = dim_add(lanes, lanes);
    if (!dim_is_static(pitch))
        return dim_add(dim_round_up(dim_sub(pitch, lanes), pair), lanes);
    int64_t size = dim_value(pitch);
    if (size < machine->lanes)
        return pitch;
    size = round_up(size, machine->lanes);
    return dim_of(size * sizeof(float) % CACHE_WAY_BYTES == 0 ? size + machine->lanes : size);
}
