/* Prints the loops of a stage that has no tiles. */
#include "emit/expression.h"

enum { RUN = 64 };

/* Whether each row is a plain copy, and so long that memcpy() beats its vector form. */
static bool copies_rows(const Stage *stage)
{
    enum { LONG_ROW = 32, LONG_FLOAT_ROW = 768 };
    const Expr *load = stage->result;
    Dim from, to;
    return load->kind == EXPR_LOAD &&
           stage->expected.columns >= (load->type == OM2_F32 ? LONG_FLOAT_ROW : LONG_ROW) &&
           (load->arg_count == 0 || !expr_mentions(load->args[0], stage->column)) &&
           dim_stride(load->access->offset, stage->column, &from) && dim_is(from, 1) &&
           dim_stride(stage->target->offset, stage->column, &to) && dim_is(to, 1);
}

void print_result_and_tail(Printer *printer)
{
    const Stage *stage = printer->stage;
    guint bindings = printer->bindings->len;
    text_open(printer->text, "if (__builtin_expect(column + LANES <= %s, 1))",
              c_dim(printer->text, stage->columns));
    printer->is_before_tail = true;
    print_result(printer);
    printer->is_before_tail = false;
    text_line(printer->text, "continue;");
    text_close(printer->text);
    g_array_set_size(printer->bindings, bindings);
    print_result(printer);
}

static void print_columns(Printer *printer)
{
    const Stage *stage = printer->stage;
    /* An anchor brings a loop of its own, and a second copy of that pays only where a partial
     * vector costs a branch per access, or its mask must be worked out at run time. */
    bool may_copy = !stage->anchor || !dim_is_static(stage->columns) ||
                    (!machine_has_masks(printer->machine) && !stage->goes_along_lines);
    if (may_copy && stage_steps_by_vectors(stage) && has_separate_tail(printer, stage->columns))
        print_result_and_tail(printer);
    else
        print_result(printer);
}

/* Each run of columns starts by fetching for a later one. Within it `cc` can still make vectors. */
static void open_streaming_loops(Printer *printer)
{
    enum { DISTANCE = 1024 };
    Text *text = printer->text;
    const Stage *stage = printer->stage;
    text_open(text, "for (int64_t row = rows.begin; row < rows.end; row++)");
    text_open(text, "for (int64_t run = columns.begin; run < columns.end; run += %d)", RUN);
    if (stage->bypasses_cache)
        text_line(text, "%s staged[%d];", c_type(stage->value->type), RUN);
    text_line(text, "int64_t column = run;");
    for (guint i = 0; i < stage_access_count(stage); i++) {
        const Access *access = stage_access(stage, i);
        if (is_stream(stage, access) && !(stage->bypasses_cache && access == stage->target))
            text_line(text, "fetch_ahead(%s, %d, %d);",
                      address(printer, access->buffer, access->offset), DISTANCE,
                      RUN * (int)om2_type_size(access->buffer->type));
    }
    text_open(text, "for (; column < index_min(run + %d, columns.end); %s)", RUN,
              column_step(stage));
}

static void finish_staged_run(Printer *printer)
{
    Text *text = printer->text;
    const Access *target = printer->stage->target;
    text_close(text);
    text_line(text, "column = run;");
    text_line(text, "copy_past_cache(%s, staged, index_min(columns.end - run, %d) * sizeof *y);",
              address(printer, target->buffer, target->offset), RUN);
}

/* With a short line unrolled, `cc` knows which lanes are padding or absent. A few moves need no
 * loop. */
static bool unrolls_columns(const Machine *machine, const Stage *stage)
{
    enum { FEW_STEPS = 8 };
    if (!dim_is_static(stage->columns))
        return false;
    int64_t columns = dim_value(stage->columns), lanes = machine->lanes;
    if (!stage_steps_by_vectors(stage))
        return stage->result->kind == EXPR_LOAD && columns <= FEW_STEPS;
    if (stage->goes_along_lines)
        return columns <= FEW_STEPS * lanes;
    return !machine_has_masks(machine) && columns % lanes != 0 && columns < 2 * lanes;
}

/* Spelt so, a row needs no division, and `cc` knows which of its taps are padding. The spelling
 * holds for the rest of the stage's body. */
static void open_planes_and_lines(Printer *printer)
{
    Text *text = printer->text;
    const Stage *stage = printer->stage;
    int count = stage->unrolled_lines;
    Dim lines = dim_of(count), plane = dim_index("plane", dim_div(stage->rows, lines));
    text->replaced = stage->row;
    text->replacement = dim_add(dim_mul(plane, lines), dim_index("line", lines));
    text_open(text, "for (int64_t plane = rows.begin / %d; plane * %d < rows.end; plane++)", count,
              count);
    text_open(text, "UNROLL for (int64_t line = 0; line < %d; line++)", count);
    text_line(text, "const int64_t row = %s, column = 0;", c_dim(text, stage->row));
    text_line(text, "if (row < rows.begin || row >= rows.end) continue;");
}

static void open_nest_loops(Printer *printer)
{
    Text *text = printer->text;
    const Stage *stage = printer->stage;
    if (stage->fetches_ahead) {
        open_streaming_loops(printer);
    } else if (stage->unrolled_lines > 0) {
        open_planes_and_lines(printer);
    } else if (unrolls_columns(printer->machine, stage)) {
        text_open(text, "for (int64_t row = rows.begin; row < rows.end; row++)");
        text_open(text, "UNROLL for (int64_t column = 0; column < %s; %s)",
                  c_dim(text, stage->columns), column_step(stage));
        text_line(text, "if (column < columns.begin || column >= columns.end) continue;");
    } else {
        open_rows_and_columns(printer);
    }
}

void print_nest(Printer *printer)
{
    if (printer->stage->transposed) {
        print_transposition(printer);
    } else if (printer->stage->stores_planes) {
        print_planes(printer);
    } else if (printer->stage->interleaved_rows > 0) {
        print_interleaving(printer);
    } else if (copies_rows(printer->stage)) {
        text_open(printer->text, "for (int64_t row = rows.begin, column = columns.begin; row < "
                                 "rows.end && column < columns.end; row++)");
        print_row_copy(printer);
    } else {
        open_nest_loops(printer);
        print_columns(printer);
        if (printer->stage->bypasses_cache)
            finish_staged_run(printer);
    }
}
