#include "backend/feeding.h"

#include "backend/costs.h"
#include "backend/windows.h"

#include <math.h>

/* What writing a byte beyond L2 and reading it back costs, where multiplying does not hide it. */
static const double ROUND_TRIP_CYCLES_PER_BYTE = 1.0 / 20;

enum {
    MOVED_BYTES_PER_CYCLE = 16,
    FRESH_STARTS = 5, /* how often two threads typically take units that do not follow their last */
};

/* Lines are positions along the first spatial axis. */
static const WindowAxis *line_axis(const Stage *window)
{
    return &window->anchor->params.window.axes[0];
}

static const Shape *input_shape(const Stage *window)
{
    return &window->anchor->in[0]->shape;
}

static int64_t rows_per_line(const Shape *image)
{
    return dim_value(shape_product(image, 2, image->rank - 1));
}

static int64_t feed_row_bytes(const Stage *window)
{
    const Value *input = window->anchor->in[0];
    return dim_value(input->shape.dims[input->shape.rank - 1]) *
           (int64_t)om2_type_size(input->type);
}

int64_t feed_line_rows(const Stage *window)
{
    return rows_per_line(input_shape(window));
}

int64_t window_line_rows(const Stage *window)
{
    return rows_per_line(&window->anchor->out[0]->shape);
}

Dim window_image_rows(const Stage *window)
{
    return dim_mul(window->anchor->out[0]->shape.dims[1], dim_of(window_line_rows(window)));
}

int64_t window_input_rows(const Stage *window, int64_t band)
{
    const WindowAxis *axis = line_axis(window);
    int64_t lines = (band / window_line_rows(window) - 1) * axis->stride +
                    (axis->size - 1) * axis->dilation + 1;
    return MIN(lines, dim_value(input_shape(window)->dims[1])) * rows_per_line(input_shape(window));
}

int64_t window_fresh_rows(const Stage *window, int64_t band)
{
    return MIN(band / window_line_rows(window) * line_axis(window)->stride * feed_line_rows(window),
               window_input_rows(window, band));
}

/* The cycles that bands lose on the input that they share, and by ending unevenly. */
static double band_loss(const Stage *window, int64_t band, double feeding_cycles, double all_cycles)
{
    const Shape *input = input_shape(window);
    int64_t image = dim_value(window_image_rows(window)), bands = ceil_div(image, band);
    double shared = (double)(window_input_rows(window, band) - window_fresh_rows(window, band));
    double row_cycles =
        feeding_cycles / (double)dim_value(shape_product(input, 1, input->rank - 1));
    int64_t rows = window->expected.rows, images = MAX(rows / image, 1);
    double moved_bytes = (double)(bands * images * feed_row_bytes(window)) * shared;
    return (double)MIN(bands - 1, FRESH_STARTS) * shared * row_cycles +
           moved_bytes / MOVED_BYTES_PER_CYCLE +
           imbalance_cycles(all_cycles, (double)band / (double)rows, bands * images);
}

/* Short bands make for poor tiles, and each reads all the weights again. */
static double cycles_in_bands(const Machine *machine, const Kernel *kernel, int64_t band)
{
    double cycles = 0;
    int64_t panel_bytes = 0;
    for (guint i = 0; i < kernel->stages->len; i++) {
        const Stage *stage = kernel_stage(kernel, i);
        int tile_rows = 0;
        cycles += stage_cycles(machine, stage,
                               stage->is_feeding ? window_fresh_rows(kernel->window, band) : band,
                               &tile_rows);
        panel_bytes += stage_panel_bytes(stage);
    }
    return cycles + (double)ceil_div(kernel->window->expected.rows, band) *
                        rereading_cycles(machine, (double)panel_bytes, 0);
}

/* The next size of band to try, or 0 if there is none whose input fits in L2. */
static int64_t next_window_band(const Machine *machine, const Stage *window, int64_t band)
{
    int64_t line = window_line_rows(window);
    band += line * (1 + band / line / 64);
    bool fits = window_input_rows(window, band) * feed_row_bytes(window) <= machine->l2_bytes / 2;
    return fits && band <= dim_value(window_image_rows(window)) / 2 + line ? band : 0;
}

static bool can_feed(const Stage *producer, const Stage *reader)
{
    const Node *node = reader->anchor;
    if (!node || (node->op != IR_CONV && node->op != IR_POOL) || node->in[0] != producer->value ||
        node->params.window.rank == 0 || reader->squares.size > 0 || reader->goes_along_lines ||
        (reader->kind == STAGE_PRODUCT && node->params.groups > 1))
        return false;
    const Shape *image = &producer->value->shape, *result = &node->out[0]->shape;
    Dim channels = image->dims[image->rank - 1];
    return dim_is_static(shape_product(image, 1, image->rank)) &&
           dim_is_static(shape_product(result, 1, result->rank)) &&
           dim_range(line_axis(reader)->pad_before).high < line_axis(reader)->size &&
           dim_equal(producer->columns, channels) && dim_equal(producer->period, producer->rows) &&
           dim_equal(producer->target->offset,
                     dim_add(dim_mul(producer->row, channels), producer->column));
}

/* If windows do not overlap, nothing is computed twice, and threads meet one time fewer. */
static bool is_free_to_feed(const Machine *machine, const Stage *producer, const Stage *reader)
{
    enum { ENOUGH_LINES = 4 };
    int64_t line = window_line_rows(reader), feed = window_input_rows(reader, line);
    return window_fresh_rows(reader, line) == feed &&
           reader->expected.rows >= ENOUGH_LINES * line && feed >= LONG_BAND / 2 &&
           next_window_band(machine, reader, 0) > 0 &&
           stage_panel_bytes(producer) <= machine->l2_bytes / 3;
}

bool feeding_pays(const Machine *machine, const Stage *producer, const Stage *reader)
{
    int64_t bytes = producer->expected.rows * stage_row_bytes(producer);
    if (!can_feed(producer, reader))
        return false;
    if (bytes <= machine->l2_bytes * 3 / 4)
        return is_free_to_feed(machine, producer, reader);
    double cycles = whole_stage_cycles(machine, producer);
    for (int64_t band = 0; (band = next_window_band(machine, reader, band)) > 0;) {
        if (band_loss(reader, band, cycles, 0) < (double)bytes * ROUND_TRIP_CYCLES_PER_BYTE)
            return true;
    }
    return false;
}

int64_t choose_window_band(const Machine *machine, const Kernel *kernel)
{
    double feeding_cycles = 0, least = INFINITY;
    for (guint i = 0; i < kernel->stages->len; i++) {
        const Stage *stage = kernel_stage(kernel, i);
        feeding_cycles += stage->is_feeding ? whole_stage_cycles(machine, stage) : 0;
    }
    int64_t best = 0;
    for (int64_t band = 0; (band = next_window_band(machine, kernel->window, band)) > 0;) {
        double cycles = cycles_in_bands(machine, kernel, band);
        cycles += band_loss(kernel->window, band, feeding_cycles, cycles);
        if (cycles < least) {
            least = cycles;
            best = band;
        }
    }
    return best;
}

/* The first row of the input's line that tap `tap` of row `row` reads, plus `more` lines. */
static Dim input_row(const Stage *window, Dim row, int64_t tap, int more)
{
    const Shape *input = input_shape(window);
    Dim image = window_image_rows(window), lines = input->dims[1];
    Dim line = dim_div(dim_mod(row, image), dim_of(window_line_rows(window)));
    line = dim_add(window_position(line_axis(window), line, dim_of(tap)), dim_of(more));
    line = dim_add(dim_mul(dim_div(row, image), lines), dim_min(dim_max(line, dim_of(0)), lines));
    return dim_mul(line, dim_of(rows_per_line(input)));
}

void bound_feed(Kernel *kernel)
{
    const Stage *window = kernel->window;
    kernel->feed[0] = input_row(window, dim_index("first", kernel->rows), 0, 0);
    kernel->feed[1] =
        input_row(window, dim_index("last", kernel->rows), line_axis(window)->size - 1, 1);
}
