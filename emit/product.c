/* Prints the loops around the register tiles of kernels/product.h. */
#include "emit/printer.h"

#include <inttypes.h>

const char *unroll_pragma(bool unroll)
{
    return unroll ? "UNROLL" : "NO_UNROLL";
}

static void declare_tile(Text *text, int size)
{
    text_line(text, "vf32 tile[%d];", size);
    text_line(text, "tile_clear(tile, %d);", size);
}

/* A loop indexes its array, which would keep the tile itself out of registers. */
static const char *finished_tile(Text *text, bool unroll, int size)
{
    if (unroll)
        return "tile";
    text_line(text, "vf32 sums[%d];", size);
    text_line(text, "tile_copy(sums, tile, %d);", size);
    return "sums";
}

const char *run_stride(Text *text, const Product *product, const Access *access)
{
    Dim stride;
    dim_stride(access->offset, product->run.variable, &stride);
    return c_dim(text, stride);
}

const char *run_start(Printer *printer, const Access *access)
{
    Dim variable = printer->stage->product.run.variable;
    return address(printer, access->buffer, dim_substitute(access->offset, variable, dim_of(0)));
}

static Dim at_first_tap(Dim dim, const Loops *taps)
{
    for (int i = 0; i < taps->count; i++)
        dim = dim_substitute(dim, taps->at[i].variable, dim_of(0));
    return dim;
}

static Dim run_offset(const Product *product)
{
    return dim_substitute(product->left->offset, product->run.variable, dim_of(0));
}

/* Finding a row takes divisions, so it is done once for all taps. Rows past the band's end repeat
 * its last, and are not stored. */
static void locate_rows(Printer *printer, const Loops *taps, int rows)
{
    Text *text = printer->text;
    const Stage *stage = printer->stage;
    const Product *product = &stage->product;
    text_line(text, "int64_t starts[%d][%d];", rows, 1 + product->bound_count);
    text_open(text, "UNROLL for (int i = 0; i < %d; i++)", rows);
    Dim row = stage->row;
    if (product->has_whole_tiles) {
        /* Spelt so, the rows of a tile that lies within a line share their divisions. */
        Dim tiles = dim_div(stage->rows, dim_of(rows));
        row = dim_add(dim_mul(dim_index("nth", tiles), dim_of(rows)), dim_index("i", dim_of(rows)));
        text_line(text, "const int64_t nth = top / %d;", rows);
    } else {
        text_line(text, "const int64_t row = index_min(top + i, rows.end - 1);");
    }
    for (int i = 0; i <= product->bound_count; i++) {
        Dim start = at_first_tap(i == 0 ? run_offset(product) : product->bounds[i - 1].index, taps);
        text_line(text, "starts[i][%d] = %s;", i,
                  c_dim(text, dim_substitute(start, stage->row, row)));
    }
    text_close(text);
}

static const char *at_tap(Text *text, int number, Dim dim, const Loops *taps)
{
    Dim distance = dim_sub(dim, at_first_tap(dim, taps));
    return dim_is(distance, 0) ? piece(text, "starts[i][%d]", number)
                               : piece(text, "starts[i][%d] + (%s)", number, c_dim(text, distance));
}

static void print_row_pointers(Printer *printer, const Loops *taps, int rows)
{
    Text *text = printer->text;
    const Product *product = &printer->stage->product;
    const char *pointer = piece(text, "%s + (%s)", buffer_name(printer, product->left->buffer),
                                at_tap(text, 0, run_offset(product), taps));
    text_line(text, "const %s *left[%d];", c_type(product->left->buffer->type), rows);
    text_open(text, "UNROLL for (int i = 0; i < %d; i++)", rows);
    if (product->bound_count > 0) {
        const char *inside = "";
        for (int i = 0; i < product->bound_count; i++) {
            inside = piece(text, "%s%sindex_within(%s, %s)", inside, i ? " & " : "",
                           at_tap(text, 1 + i, product->bounds[i].index, taps),
                           c_dim(text, product->bounds[i].size));
        }
        text_line(text, "const bool inside = %s;", inside);
        pointer = piece(text, "inside ? %s : %s", pointer, run_start(printer, product->zeros));
    }
    text_line(text, "left[i] = %s;", pointer);
    text_close(text);
}

static void declare_prefetch(Printer *printer, const Loops *taps)
{
    const Stage *stage = printer->stage;
    const Product *product = &stage->product;
    Dim offset = at_first_tap(product->right->offset, taps);
    offset = dim_add(offset, dim_mul(product->column_size, dim_of((int64_t)product->tile_vectors *
                                                                  printer->machine->lanes)));
    if (product->prefetch_bytes == 0) {
        text_line(printer->text, "Prefetch next = { 0, 0 };");
        return;
    }
    Text *text = printer->text;
    const char *share = product->tail_rows > 0
                            ? "number++, tiles"
                            : piece(text, "(%s) / %d, %" PRId64,
                                    product->shares_panel_across_bands ? "top" : "top - rows.begin",
                                    product->tile_rows, product->tiles_per_panel);
    text_line(text, "Prefetch next = prefetch_share(%s, %s, %d, %s);",
              address(printer, product->right->buffer, offset),
              c_dim(text, dim_div(product->depth, dim_of(product->terms_per_lane))),
              product->prefetch_bytes, share);
}

void open_panels(Printer *printer)
{
    const Product *product = &printer->stage->product;
    const char *variable = product->alternates ? "next_panel" : "panel";
    text_open(printer->text, "for (int64_t %s = columns.begin; %s < columns.end; %s += %d * LANES)",
              variable, variable, variable, product->tile_vectors);
    if (product->alternates)
        text_line(
            printer->text,
            "const int64_t panel = in_alternate_order(step, next_panel, columns, %d * LANES);",
            product->tile_vectors);
}

static void print_paired_tile(Printer *printer, int rows)
{
    Text *text = printer->text;
    const Product *product = &printer->stage->product;
    Dim pitch;
    dim_stride(product->left->offset, printer->stage->row, &pitch);
    text_line(text, "tile_multiply_paired(tile, %d, %s, %s, %s, %s, &next);", rows,
              run_start(printer, product->left), c_dim(text, pitch),
              run_start(printer, product->right), c_dim(text, product->run.end));
}

static const char *tile_kind(const Product *product)
{
    static const char *const formats[] = {
        [WEIGHTS_F16] = "f16", [WEIGHTS_I8] = "int8", [WEIGHTS_I4] = "int4"
    };
    if (product->is_unpacked)
        return product->left->buffer->type == OM2_F32 ? "f32_unpacked" : "f64_unpacked";
    if (product->ends_in_half_vector)
        return "f32_narrow";
    return product->format == WEIGHTS_F32 ? om2_type_name(product->left->buffer->type)
                                          : formats[product->format];
}

static const char *panel_argument(Printer *printer)
{
    Text *text = printer->text;
    const Stage *stage = printer->stage;
    const Product *product = &stage->product;
    const char *start = run_start(printer, product->right);
    if (!product->is_unpacked)
        return start;
    Dim floats = dim_of((int64_t)(om2_type_size(product->right->buffer->type) / sizeof(float))),
        pitch, width = dim_of((int64_t)product->tile_vectors * printer->machine->lanes);
    dim_stride(product->right->offset, product->run.variable, &pitch);
    if (dim_range(stage->columns).high <= dim_value(width))
        width = stage->columns;
    else if (!dim_is(dim_mod(stage->columns, width), 0))
        width = dim_sub(stage->columns, stage->column);
    text_line(text, "const Unpacked right = { (const float *)(%s), %s, %s, %d };", start,
              c_dim(text, dim_mul(pitch, floats)), c_dim(text, dim_mul(width, floats)),
              product->terms_ahead);
    return "&right";
}

/* Takes the tile through all of its terms. */
static void print_terms(Printer *printer, const Loops *taps, int rows, bool in_blocks)
{
    Text *text = printer->text;
    const Product *product = &printer->stage->product;
    int depth = text->depth, vectors = tile_row_registers(product), size = rows * vectors;
    if (in_blocks) {
        text_line(text, "vf32 carried[%d];", size);
        text_line(text, "Carry carry = { carried, 0, false };");
    }
    open_loops(printer, taps, taps->count);
    print_row_pointers(printer, taps, rows);
    const char *stride = product->terms_per_lane > 1 ? piece(text, "%d", product->terms_per_lane)
                                                     : run_stride(text, product, product->left);
    const char *panel = panel_argument(printer);
    const char *end = c_dim(text, dim_div(product->run.end, dim_of(product->terms_per_lane)));
    if (in_blocks) {
        text_open(text, "NO_UNROLL for (int64_t first = 0; first < %s; first += SUM_BLOCK_TERMS)",
                  end);
        text_line(text, "const int64_t block = tile_next_block(tile, %d, &carry, %s - first);",
                  size, end);
    }
    text_line(text, "tile_multiply_%s(tile, %d, %d, left, %s, %s, %s, &next);", tile_kind(product),
              rows, vectors, stride, panel, in_blocks ? "first, block" : piece(text, "0, %s", end));
    text_close_to(text, depth);
    if (in_blocks)
        text_line(text, "tile_collect(tile, %d, &carry);", size);
}

static void print_tile(Printer *printer, const Loops *taps, int rows)
{
    Text *text = printer->text;
    const Product *product = &printer->stage->product;
    text_line(text, "const int64_t row = top, column = panel;");
    declare_tile(text, rows * tile_row_registers(product));
    declare_prefetch(printer, taps);
    if (product->is_paired) {
        print_paired_tile(printer, rows);
        return;
    }
    locate_rows(printer, taps, rows);
    if (!product->may_need_blocks || dim_is_static(product->depth)) {
        print_terms(printer, taps, rows, product->may_need_blocks);
        return;
    }
    /* Counting blocks takes registers that the usual, shorter sum has a use for. */
    text_open(text, "if (__builtin_expect(%s <= LONGEST_PLAIN_SUM, 1))",
              c_dim(text, product->depth));
    print_terms(printer, taps, rows, false);
    text_close(text);
    text_open(text, "else");
    print_terms(printer, taps, rows, true);
    text_close(text);
}

/* Both sizes of tile share one epilogue, through `sums`. */
static void open_tiles_and_tails(Printer *printer, const Loops *taps)
{
    Text *text = printer->text;
    const Product *product = &printer->stage->product;
    int heights[] = { product->tile_rows, product->tail_rows },
        vectors = tile_row_registers(product);
    text_line(text, "int64_t number = 0, tiles = count_tiles(rows.end - rows.begin, %d, %d);",
              heights[0], heights[1]);
    text_open(text, "for (int64_t top = rows.begin, height; top < rows.end; top += height)");
    text_line(text, "vf32 sums[%d];", heights[0] * vectors);
    for (int i = 0; i < 2; i++) {
        if (i == 0)
            text_open(text, "if (rows.end - top > %d)", heights[0] - heights[1]);
        else
            text_open(text, "else");
        print_tile(printer, taps, heights[i]);
        text_line(text, "tile_copy(sums, tile, %d);", heights[i] * vectors);
        text_line(text, "height = %d;", heights[i]);
        text_close(text);
    }
    text_open(text, "NO_UNROLL for (int i = 0; i < index_min(height, rows.end - top); i++)");
}

/* Opens loops over the band's tiles and their rows, and returns the array that has the sums. */
static const char *open_tiles(Printer *printer, const Loops *taps)
{
    Text *text = printer->text;
    const Product *product = &printer->stage->product;
    int rows = product->tile_rows;
    if (product->tail_rows > 0) {
        open_tiles_and_tails(printer, taps);
        return "sums";
    }
    /* Winograd's sums are only stored. */
    bool unroll = product->unroll_epilogue || printer->stage->workspace;
    text_open(text, "for (int64_t top = rows.begin; top < rows.end; top += %d)", rows);
    print_tile(printer, taps, rows);
    const char *sums = finished_tile(text, unroll, rows * tile_row_registers(product));
    text_open(text, "%s for (int i = 0; i < %d; i++)", unroll_pragma(unroll), rows);
    if (!product->has_whole_tiles)
        text_line(text, "if (top + i >= rows.end) continue;");
    return sums;
}

const char *open_sums(Printer *printer, const Loops *taps)
{
    Text *text = printer->text;
    const Stage *stage = printer->stage;
    const Product *product = &stage->product;
    int vectors = product->tile_vectors;
    if (product->is_paired) {
        text_line(text, "const int64_t row = rows.begin, column = panel;");
        text_line(text, "const float *right = %s;", run_start(printer, product->right));
    }
    const char *sum = piece(text, "%s[(i * %d + j) * %d]", open_tiles(printer, taps), vectors,
                            product->registers_per_vector);
    text_open(text, "UNROLL for (int j = 0; j < %d; j++)", vectors);
    text_line(text, "const int64_t row = top + i, column = panel + j * LANES;");
    Dim vector_count = dim_ceil_div(stage->columns, dim_of(printer->machine->lanes));
    if (!dim_is(dim_mod(vector_count, dim_of(vectors)), 0))
        text_line(text, "if (column >= %s) continue;", c_dim(text, stage->columns));
    if (!product->is_paired)
        return sum;
    return piece(text, "paired_sum(%s, %s, right, %s)", sum, run_start(printer, product->left),
                 c_dim(text, product->run.end));
}

void print_product(Printer *printer)
{
    const Stage *stage = printer->stage;
    open_panels(printer);
    bool is_wide = stage->anchor->out[0]->type == OM2_F64;
    text_line(printer->text, is_wide ? "const vf32 *sum = &%s;" : "const vf32 sum = %s;",
              open_sums(printer, &stage->product.taps));
    /* Wide results go lane by lane, of which `cc` makes vectors if it knows their number. A short
     * sum has no time to spare for masks. */
    if (is_wide || (stage->product.is_short && has_separate_tail(printer, stage->columns)))
        print_result_and_tail(printer);
    else
        print_result(printer);
}

void print_depthwise(Printer *printer)
{
    Text *text = printer->text;
    const Stage *stage = printer->stage;
    const Product *product = &stage->product;
    const char *line = c_dim(text, product->line);
    int pixels = product->tile_rows;

    text_open(text, "for (int64_t top = rows.begin, end; top < rows.end; top = end)");
    if (product->has_whole_tiles)
        text_line(text, "end = top + %d;", pixels);
    else
        text_line(text, "end = index_min(index_min(top + %d, rows.end), (top / (%s) + 1) * (%s));",
                  pixels, line, line);
    text_open(text, "for (int64_t column = columns.begin; column < columns.end; column += LANES)");
    int depth = text->depth;
    text_line(text, "const int64_t row = top;");
    declare_count(printer, stage->column, stage->columns);
    declare_tile(text, pixels);
    Loops taps = product->taps;
    if (!dim_is(product->pass, 0)) {
        const char *pass = c_dim(text, product->pass);
        open_loops(printer, &taps, 1);
        text_line(text, "if (%s > 0) tile_exchange(tile, %d, %s - 1 - %s);", pass, pixels,
                  c_dim(text, taps.at[0].end), pass);
        memmove(taps.at, taps.at + 1, --taps.count * sizeof(Loop));
    }
    open_loops(printer, &taps, taps.count);
    text_line(text, "const Line line = { %s, %s, %s };", run_start(printer, product->left),
              run_stride(text, product, product->left), c_dim(text, product->bounds[0].size));
    text_line(text, "tile_slide(tile, %d, line, %s, %" PRId64 ", %s, %s, %s, count);", pixels,
              c_dim(text, product->bounds[0].index), product->stride,
              run_start(printer, product->right), run_stride(text, product, product->right),
              c_dim(text, product->run.end));
    text_close_to(text, depth);

    const char *sums = finished_tile(text, product->unroll_epilogue, pixels);
    text_open(text, "%s for (int i = 0; i < %d; i++)", unroll_pragma(product->unroll_epilogue),
              pixels);
    text_line(text, "const int64_t row = top + i;");
    if (!product->has_whole_tiles)
        text_line(text, "if (row >= end) continue;");
    text_line(text, "const vf32 sum = %s[i];", sums);
    print_result(printer);
}
