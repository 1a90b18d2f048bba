/* Prints the loops around the balancing of kernels/paired.h. */
#include "emit/printer.h"

/* Several rows are weighed before any is finished, so that their long chains overlap. */
void print_row_balance(Printer *printer)
{
    Text *text = printer->text;
    const Stage *stage = printer->stage;
    const Product *product = &stage->product;
    const char *row = address(printer, stage->target->buffer, stage->target->offset);
    const char *each_row =
        "for (int64_t row = top; row < index_min(top + BALANCED_ROWS_AT_ONCE, rows.end); row++)";

    text_open(text, "for (int64_t top = rows.begin; top < rows.end; top += BALANCED_ROWS_AT_ONCE)");
    text_line(text, "const int64_t column = 0;");
    text_line(text, "vf32 squares[BALANCED_ROWS_AT_ONCE];");
    int depth = text->depth;
    text_open(text, "%s", each_row);
    text_line(text, "vf32 sum = { 0 };");
    open_loops(printer, &product->taps, product->taps.count);
    const char *source = run_start(printer, product->left), *inside = "";
    for (int i = 0; i < product->bound_count; i++)
        inside = piece(text, "%sindex_within(%s, %s) & ", inside,
                       c_dim(text, product->bounds[i].index), c_dim(text, product->bounds[i].size));
    if (product->bound_count > 0)
        source =
            piece(text, "%strue ? %s : %s", inside, source, run_start(printer, product->zeros));
    text_line(text, "sum = weigh_terms(%s + (%s), %s, %s, %s, %s, sum);", row,
              c_dim(text, product_first_term(product)), source,
              run_stride(text, product, product->left), run_start(printer, product->right),
              c_dim(text, product->run.end));
    text_close_to(text, depth + 1);
    text_line(text, "squares[row - top] = sum;");
    text_close(text);

    Dim terms = product->run.end;
    for (int i = 0; i < product->taps.count; i++)
        terms = dim_mul(terms, product->taps.at[i].end);
    text_open(text, "%s", each_row);
    text_line(text, "balance_row(%s, %s, %s, squares[row - top]);", row, c_dim(text, terms),
              c_dim(text, product->depth));
}

void print_matrix_balance(Printer *printer)
{
    Text *text = printer->text;
    const Stage *stage = printer->stage;
    const Product *product = &stage->product;
    const char *depth = c_dim(text, product->depth);
    Dim column_stride;
    dim_stride(product->right->offset, stage->column, &column_stride);
    text_open(text, "for (int64_t row = rows.begin, column = 0; row < rows.end; row++)");
    text_line(text, "const Matrix matrix = { %s, %s, %s, %s, %s };",
              run_start(printer, product->right), c_dim(text, product->run.end),
              c_dim(text, stage->columns), run_stride(text, product, product->right),
              c_dim(text, column_stride));
    text_line(text, "const Panels panels = { %s, (%s + PAIRED_EXTRA_TERMS) * LANES, %s, 1 };",
              address(printer, stage->target->buffer, stage->target->offset), depth, depth);
    text_line(text, "balance_matrix(panels, %s, matrix);",
              address(printer, stage->target->buffer, stage->sizes_offset));
}
