/* Prints the loops of a stage that has no tiles. */
#include "emit/expression.h"

enum { RUN = 64 };

static void print_fetch_ahead(Printer *printer, const char *place)
{
    if (printer->stage->fetches_ahead)
        text_line(printer->text, "fetch_ahead(%s, 64, 64);", place);
}

/* Loads the columns from `left` on, a lane for each of `packing`, and turns them into rows. */
static void print_square(Printer *printer, int packing)
{
    Text *text = printer->text;
    const Access *source = printer->stage->transposed->access;
    const char *place = address(printer, source->buffer, source->offset);
    text_line(text, "vf32 square[LANES];");
    text_open(text, "UNROLL for (int i = 0; i < LANES; i++)");
    if (packing == 1) {
        text_line(text, "const int64_t row = top, column = index_min(left + i, columns.end - 1);");
        text_line(text, "square[i] = (vf32)v%s_load(%s, rows.end - top);",
                  om2_type_name(source->buffer->type), place);
        print_fetch_ahead(printer, place);
    } else {
        int bits = 32 / packing;
        text_line(text, "vu32 packed = { 0 };");
        text_open(text, "UNROLL for (int j = 0; j < %d; j++)", packing);
        text_line(text, "const int64_t row = top, column = left + %d * i + j;", packing);
        text_line(text, "packed |= (vu32)vu%d_load((const u%d *)(%s), rows.end - top) << %d * j;",
                  bits, bits, place, bits);
        print_fetch_ahead(printer, place);
        text_close(text);
        text_line(text, "square[i] = (vf32)packed;");
    }
    text_close(text);
    text_line(text, "transpose_square(square);");
    text_open(
        text,
        "for (int64_t row = top, column = left; row < index_min(top + LANES, rows.end); row++)");
    const Access *target = printer->stage->target;
    print_fetch_ahead(printer, address(printer, target->buffer, target->offset));
}

/* Narrow elements that are only moved can share a lane. */
static int elements_per_lane(const Stage *stage)
{
    size_t bytes = om2_type_size(stage->transposed->type);
    if (stage->result != stage->transposed || bytes > 2)
        return 1;
    return bytes == 1 ? 4 : 2;
}

static void print_transposition(Printer *printer)
{
    Text *text = printer->text;
    const Stage *stage = printer->stage;
    int packing = elements_per_lane(stage);
    text_open(text, "for (int64_t top = rows.begin; top < rows.end; top += LANES)");
    text_line(text, "int64_t left = columns.begin;");
    if (packing > 1) {
        int depth = text->depth;
        text_open(text, "for (; left + %d * LANES <= columns.end; left += %d * LANES)", packing,
                  packing);
        print_square(printer, packing);
        text_line(text, "__builtin_memcpy(%s, &square[row - top], sizeof(vf32));",
                  address(printer, stage->target->buffer, stage->target->offset));
        text_close_to(text, depth);
    }
    text_open(text, "for (; left < columns.end; left += LANES)");
    print_square(printer, 1);
    bind_vector(printer, stage->transposed, "square[row - top]");
    print_result(printer);
}

/* Computes a square of results, and turns them into columns. */
static void print_planes(Printer *printer)
{
    enum { MAX_UNROLLED_CYCLES = 7, FETCH_DISTANCE = 256 };
    Text *text = printer->text;
    const Stage *stage = printer->stage;
    Om2Type type = stage->result->type;
    text_open(text, "for (int64_t left = columns.begin; left < columns.end; left += LANES)");
    text_open(text, "for (int64_t top = rows.begin; top < rows.end; top += LANES)");
    text_line(text, "vf32 square[LANES];");
    text_open(text, "%s for (int i = 0; i < LANES; i++)",
              unroll_pragma(stage->vector_cost <= MAX_UNROLLED_CYCLES));
    text_line(text, "const int64_t row = index_min(top + i, rows.end - 1), column = left;");
    printer->along = stage->column;
    declare_count(printer, stage->column, stage->columns);
    text_line(text, "square[i] = (vf32)%s;", vector_text(printer, stage->result));
    text_close(text);
    text_line(text, "transpose_square(square);");
    text_open(text, "for (int64_t row = top, column = left; column < index_min(left + LANES, "
                    "columns.end); column++)");
    const char *place = address(printer, stage->target->buffer, stage->target->offset);
    text_line(text, "fetch_ahead(%s, %d, 64);", place, FETCH_DISTANCE);
    text_line(text, "v%s_store(%s, (%s)square[column - left], rows.end - top);",
              om2_type_name(type), place, vector_type(type));
}

/* Whether each row is a plain copy of elements that have no quicker vector form. */
static bool copies_rows(const Stage *stage)
{
    const Expr *load = stage->result;
    Dim from, to;
    return load->kind == EXPR_LOAD && load->type != OM2_F32 && stage->expected.columns >= 32 &&
           (load->arg_count == 0 || !expr_mentions(load->args[0], stage->column)) &&
           dim_stride(load->access->offset, stage->column, &from) && dim_is(from, 1) &&
           dim_stride(stage->target->offset, stage->column, &to) && dim_is(to, 1);
}

static void print_columns(Printer *printer)
{
    const Stage *stage = printer->stage;
    if (!stage->anchor && stage_steps_by_vectors(stage) &&
        has_separate_tail(printer, stage->columns)) {
        guint bindings = printer->bindings->len;
        text_open(printer->text, "if (__builtin_expect(column + LANES <= %s, 1))",
                  c_dim(printer->text, stage->columns));
        printer->is_before_tail = true;
        print_result(printer);
        printer->is_before_tail = false;
        text_line(printer->text, "continue;");
        text_close(printer->text);
        g_array_set_size(printer->bindings, bindings);
    }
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

/* With a short line unrolled, `cc` knows which lanes are padding. A few moves need no loop. */
static bool unrolls_columns(const Machine *machine, const Stage *stage)
{
    enum { FEW_STEPS = 8 };
    bool by_vectors = stage_steps_by_vectors(stage);
    return (by_vectors ? stage->goes_along_lines : stage->result->kind == EXPR_LOAD) &&
           dim_is_static(stage->columns) &&
           dim_value(stage->columns) <= (int64_t)FEW_STEPS * (by_vectors ? machine->lanes : 1);
}

static void open_nest_loops(Printer *printer)
{
    Text *text = printer->text;
    const Stage *stage = printer->stage;
    if (stage->fetches_ahead) {
        open_streaming_loops(printer);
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
