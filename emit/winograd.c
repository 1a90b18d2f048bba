/* Prints the loops around kernels/winograd.h. */
#include "emit/printer.h"

static const char *patch(Printer *printer, Dim channel)
{
    Text *text = printer->text;
    const Squares *squares = &printer->stage->squares;
    return piece(text, "(Patch){ %s, %s, %s, %s, %s, %s, %s }",
                 address(printer, squares->image->buffer, dim_add(squares->image->offset, channel)),
                 c_dim(text, squares->pitches[0]), c_dim(text, squares->pitches[1]),
                 c_dim(text, squares->corner[0].size), c_dim(text, squares->corner[1].size),
                 c_dim(text, squares->corner[0].index), c_dim(text, squares->corner[1].index));
}

void print_winograd_input(Printer *printer)
{
    Text *text = printer->text;
    const Stage *stage = printer->stage;
    const Squares *squares = &stage->squares;
    const char *points = address(printer, stage->target->buffer, stage->target->offset);
    const char *pitch = c_dim(text, squares->point_pitch),
               *depth = c_dim(text, stage->product.depth);
    open_rows_and_columns(printer);
    declare_count(printer, stage->column, stage->columns);
    text_line(text, "winograd_input(%s, %s, %s, %d, count);", points, pitch,
              patch(printer, stage->column), squares->size);
    text_close(text);
    if (!squares->sizes)
        return;
    int span = squares->size + 2;
    text_open(text, "NO_UNROLL for (int64_t point = 0, column = 0; point < %d; point += %d)",
              span * span, span);
    text_line(text, "balance_rows(%s + point * %s, %s, %d, %s + point * %s, %s, %s);", points,
              pitch, pitch, span, address(printer, squares->sizes->buffer, squares->sizes->offset),
              depth, c_dim(text, stage->columns), depth);
}

/* Fills the workspace with the band's sums for one panel, at every point. */
static void print_sums(Printer *printer)
{
    Text *text = printer->text;
    const Product *product = &printer->stage->product;
    int depth = text->depth, vectors = product->tile_vectors;
    open_loops(printer, &product->taps, 1);
    const char *sum = open_sums(printer, &(Loops){ 0 });
    text_line(text,
              "vf32_store(workspace + (row - first_row) * %s + (%s * %d + j) * LANES, %s, LANES);",
              c_dim(text, printer->stage->squares.sum_pitch),
              c_dim(text, product->taps.at[0].variable), vectors, sum);
    text_close_to(text, depth);
}

static void print_square(Printer *printer)
{
    Text *text = printer->text;
    const Stage *stage = printer->stage;
    const Squares *squares = &stage->squares;
    int size = squares->size;
    text_line(text, "vf32 square[%d];", size * size);
    text_open(text,
              "if (!winograd_output(square, workspace + (row - first_row) * %s + column - panel, "
              "%d * LANES, %d))",
              c_dim(text, squares->sum_pitch), stage->product.tile_vectors, size);
    /* Only this copy has its address taken, so that the square can stay in registers. */
    text_line(text, "vf32 exact[%d];", size * size);
    text_line(text, "tile_copy(exact, square, %d);", size * size);
    const Bound *first = squares->first_output;
    text_line(text, "if (is_spoilt(exact, %d, %s, %s))", size,
              c_dim(text, dim_sub(first[0].size, first[0].index)),
              c_dim(text, dim_sub(first[1].size, first[1].index)));
    text_line(text, "    convolve_square(exact, %s, %d, %s, %s, %s, %s - column);",
              patch(printer, dim_of(0)), size,
              address(printer, squares->plain_weights->buffer, squares->plain_weights->offset),
              c_dim(text, squares->channels), c_dim(text, stage->columns),
              c_dim(text, stage->columns));
    text_line(text, "tile_copy(square, exact, %d);", size * size);
    text_close(text);
}

void print_winograd_output(Printer *printer)
{
    Text *text = printer->text;
    const Stage *stage = printer->stage;
    const Squares *squares = &stage->squares;
    open_panels(printer);
    print_sums(printer);
    text_open(text, "for (int64_t row = rows.begin; row < rows.end; row++)");
    text_open(text,
              "NO_UNROLL for (int64_t column = panel; column < index_min(panel + %d * LANES, %s); "
              "column += LANES)",
              stage->product.tile_vectors, c_dim(text, stage->columns));
    print_square(printer);

    static const char *const counters[] = { "i", "j" }, *const positions[] = { "out_y", "out_x" };
    for (int i = 0; i < 2; i++) {
        const Bound *first = &squares->first_output[i];
        text_open(text, "%s for (int %s = 0; %s < %d; %s++)",
                  i ? "UNROLL" : unroll_pragma(stage->product.unroll_epilogue), counters[i],
                  counters[i], squares->size, counters[i]);
        text_line(text, "const int64_t %s = %s + %s;", positions[i], c_dim(text, first->index),
                  counters[i]);
        if (!dim_is(dim_mod(first->size, dim_of(squares->size)), 0))
            text_line(text, "if (%s >= %s) continue;", positions[i], c_dim(text, first->size));
    }
    text_line(text, "const vf32 sum = square[i * %d + j];", squares->size);
    print_result(printer);
}
