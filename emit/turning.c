/* Prints the nests that turn their vectors, since sources and target run along different axes. */
#include "emit/expression.h"

/* What a transposition moves as one. */
static Om2Type moved_type(const Stage *stage)
{
    if (stage->bundle == 1)
        return stage->transposed->type;
    return stage->bundle * om2_type_size(stage->transposed->type) == 2 ? OM2_U16 : OM2_I32;
}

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
        text_line(text, "square[i] = (vf32)v%s_load((const void *)(%s), rows.end - top);",
                  om2_type_name(moved_type(printer->stage)), place);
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
    text_open(text, "%s for (int i = 0; i < LANES; i++)",
              unroll_pragma(stage_is_cheap_to_unroll(printer->stage)));
    text_line(text, "const int64_t row = top + i, column = left;");
    text_line(text, "if (row >= rows.end) break;");
    const Access *target = printer->stage->target;
    if (printer->machine->has_slow_stores)
        print_fetch_ahead(printer, address(printer, target->buffer, target->offset));
}

/* Narrow elements that are only moved can share a lane. */
static int elements_per_lane(const Stage *stage)
{
    size_t bytes = om2_type_size(moved_type(stage));
    if (stage->result != stage->transposed || bytes > 2)
        return 1;
    return bytes == 1 ? 4 : 2;
}

void print_transposition(Printer *printer)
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
        text_line(text, "__builtin_memcpy(%s, &square[i], sizeof(vf32));",
                  address(printer, stage->target->buffer, stage->target->offset));
        text_close_to(text, depth);
    }
    text_open(text, "for (; left < columns.end; left += LANES)");
    print_square(printer, 1);
    if (stage->bundle > 1) {
        text_line(text, "v%s_store((void *)(%s), (vi32)square[i], columns.end - left);",
                  om2_type_name(moved_type(stage)),
                  address(printer, stage->target->buffer, stage->target->offset));
        return;
    }
    bind_vector(printer, stage->transposed, "square[i]");
    print_result(printer);
}

/* Computes a square of results, and turns them into columns. */
void print_planes(Printer *printer)
{
    enum { FETCH_DISTANCE = 256 };
    Text *text = printer->text;
    const Stage *stage = printer->stage;
    Om2Type type = stage->result->type;
    text_open(text, "for (int64_t left = columns.begin; left < columns.end; left += LANES)");
    text_open(text, "for (int64_t top = rows.begin; top < rows.end; top += LANES)");
    text_line(text, "vf32 square[LANES];");
    text_open(text, "%s for (int i = 0; i < LANES; i++)",
              unroll_pragma(stage_is_cheap_to_unroll(stage)));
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

/* Computes a vector of each row, and deals their lanes out in turn. */
void print_interleaving(Printer *printer)
{
    Text *text = printer->text;
    const Stage *stage = printer->stage;
    Om2Type type = stage->result->type;
    int ways = stage->interleaved_rows;
    text_open(text, "for (int64_t top = rows.begin; top < rows.end; top += %d)", ways);
    text_open(text, "for (int64_t column = columns.begin; column < columns.end; column += LANES)");
    printer->along = stage->column;
    declare_count(printer, stage->column, stage->columns);
    text_line(text, "vf32 planes[%d];", ways);
    text_open(text, "%s for (int i = 0; i < %d; i++)",
              unroll_pragma(stage_is_cheap_to_unroll(stage)), ways);
    text_line(text, "const int64_t row = top + i;");
    text_line(text, "planes[i] = (vf32)%s;", vector_text(printer, stage->result));
    text_close(text);
    text_open(text, "UNROLL for (int part = 0; part < %d; part++)", ways);
    text_line(text, "const int64_t row = top, left = index_min(count, LANES) * %d - part * LANES;",
              ways);
    text_line(text, "if (left <= 0) continue;");
    text_line(text, "v%s_store(%s + part * LANES, (%s)vf32_interleave(planes, %d, part), left);",
              om2_type_name(type), address(printer, stage->target->buffer, stage->target->offset),
              vector_type(type), ways);
}
