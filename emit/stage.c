/* Prints a stage as a function of its buffers, a band of rows and a block of columns. */
#include "emit/printer.h"

static void add_buffers(GPtrArray *buffers, const Stage *stage)
{
    for (guint i = 0; i < stage_access_count(stage); i++) {
        Buffer *buffer = stage_access(stage, i)->buffer;
        if (!g_ptr_array_find(buffers, buffer, NULL))
            g_ptr_array_add(buffers, buffer);
    }
}

GPtrArray *stage_buffers(const Stage *stage)
{
    GPtrArray *buffers = g_ptr_array_new();
    add_buffers(buffers, stage);
    if (stage->twin)
        add_buffers(buffers, stage->twin);
    if (stage->workspace)
        g_ptr_array_add(buffers, stage->workspace);
    return buffers;
}

/* NULL if the stage only reads it. */
static const char *written_name(const Stage *stage, const Buffer *buffer)
{
    return buffer == stage->target->buffer                        ? "y"
           : buffer == stage->workspace                           ? "workspace"
           : stage->twin && buffer == stage->twin->target->buffer ? "z"
                                                                  : NULL;
}

const char *buffer_name(Printer *printer, const Buffer *buffer)
{
    guint position = 0;
    g_ptr_array_find(printer->buffers, buffer, &position);
    const char *written = written_name(printer->stage, buffer);
    return written
               ? written
               : piece(printer->text, "%s%u", buffer->space == SPACE_WEIGHTS ? "w" : "x", position);
}

const char *address(Printer *printer, const Buffer *buffer, Dim offset)
{
    const char *name = buffer_name(printer, buffer);
    return dim_is(offset, 0)
               ? name
               : piece(printer->text, "%s + (%s)", name, c_dim(printer->text, offset));
}

static const char *loop_pragma(const Stage *stage, const Loop *loop)
{
    enum { FEW_TAPS = 3, FEW_PADDED_TAPS = 7 };
    /* Around a tile, unrolling would multiply the largest code that there is. */
    if (stage->kind != STAGE_NEST)
        return "NO_UNROLL ";
    if (stage->unrolled_lines > 0)
        return "UNROLL ";
    bool is_short =
        dim_is_static(loop->begin) && dim_is_static(loop->end) &&
        dim_value(loop->end) <= (stage->goes_along_lines && stage->anchor->params.window.rank == 1
                                     ? FEW_PADDED_TAPS
                                     : FEW_TAPS);
    return is_short && (stage->anchor->op != IR_REDUCE || stage_steps_by_vectors(stage)) ? "UNROLL "
                                                                                         : "";
}

void open_loops(Printer *printer, const Loops *loops, int count)
{
    Text *text = printer->text;
    for (int i = 0; i < count; i++) {
        const Loop *loop = &loops->at[i];
        const char *variable = c_dim(text, loop->variable);
        text_open(text, "%sfor (int64_t %s = %s; %s < %s; %s++)", loop_pragma(printer->stage, loop),
                  variable, c_dim(text, loop->begin), variable, c_dim(text, loop->end), variable);
    }
}

static bool is_whole_vectors(const Printer *printer, Dim size)
{
    return dim_is(dim_mod(size, dim_of(printer->machine->lanes)), 0);
}

bool has_separate_tail(const Printer *printer, Dim end)
{
    enum { MANY_VECTORS = 4, SOME_VECTORS = 2 };
    int64_t lanes = printer->machine->lanes;
    return !is_whole_vectors(printer, end) &&
           dim_range(end).high >
               (machine_has_masks(printer->machine) ? MANY_VECTORS : SOME_VECTORS) * lanes;
}

void declare_count(Printer *printer, Dim variable, Dim end)
{
    bool whole_vectors = printer->is_before_tail || is_whole_vectors(printer, end);
    text_line(printer->text, "const int64_t count = %s;",
              whole_vectors ? "LANES" : c_dim(printer->text, dim_sub(end, variable)));
}

const char *column_step(const Stage *stage)
{
    return stage_steps_by_vectors(stage) ? "column += LANES" : "column++";
}

void open_rows_and_columns(Printer *printer)
{
    text_open(printer->text, "for (int64_t row = rows.begin; row < rows.end; row++)");
    text_open(printer->text, "for (int64_t column = columns.begin; column < columns.end; %s)",
              column_step(printer->stage));
}

static bool uses_scratch(const GPtrArray *buffers)
{
    for (guint i = 0; i < buffers->len; i++) {
        if (((const Buffer *)buffers->pdata[i])->space == SPACE_SCRATCH)
            return true;
    }
    return false;
}

static void print_body(Printer *printer, const char *routine)
{
    if (uses_scratch(printer->buffers))
        text_line(printer->text, "const int64_t first_row = rows.begin;");
    switch (printer->stage->kind) {
    case STAGE_NEST:
        print_nest(printer);
        break;
    case STAGE_PRODUCT:
        print_product(printer);
        break;
    case STAGE_DEPTHWISE:
        print_depthwise(printer);
        break;
    case STAGE_ROW_BALANCE:
        print_row_balance(printer);
        break;
    case STAGE_MATRIX_BALANCE:
        print_matrix_balance(printer);
        break;
    case STAGE_WINOGRAD_INPUT:
        print_winograd_input(printer);
        break;
    case STAGE_WINOGRAD_OUTPUT:
        print_winograd_output(printer);
        break;
    case STAGE_ROUTINE:
        print_routine_call(printer, routine);
        break;
    }
    text_close_to(printer->text, 1);
}

Extras print_stage(Text *text, const Machine *machine, const Kernel *kernel, const Stage *stage,
                   const char *name)
{
    g_autoptr(Text) body = text_new_for_kernel(text->symbols);
    g_autoptr(GArray) locals = body->locals = g_array_new(FALSE, FALSE, sizeof(Dim));
    g_autoptr(GPtrArray) buffers = stage_buffers(stage);
    g_autoptr(GArray) bindings = g_array_new(FALSE, FALSE, sizeof(Binding));
    Printer printer = {
        .text = body, .machine = machine, .stage = stage, .buffers = buffers, .bindings = bindings
    };
    const char *routine = piece(text, "%s_routine", name);
    body->depth = 1;
    print_body(&printer, routine);

    const char *parameters = "";
    for (guint i = 0; i < buffers->len; i++) {
        const Buffer *buffer = buffers->pdata[i];
        parameters = piece(text, "%s%s%s *restrict %s, ", parameters,
                           written_name(stage, buffer) ? "" : "const ", c_type(buffer->type),
                           buffer_name(&printer, buffer));
    }
    if (stage->kind == STAGE_ROUTINE)
        print_routine_definition(text, stage, routine);
    text_open(text, "STAGE void %s(%sRange rows, Range columns%s%s%s%s)", name, parameters,
              kernel->recurrence ? ", int64_t step" : "",
              printer.reads_scalars ? ", const Scalar *restrict scalars" : "",
              locals->len ? ", const int64_t *sizes" : "", printer.can_fault ? ", int *fault" : "");
    for (guint i = 0; i < locals->len; i++) {
        Dim symbol = g_array_index(locals, Dim, i);
        text_line(text, "const int64_t %s = %s;", c_dim(body, symbol), c_dim(text, symbol));
    }
    g_string_append(text->string, body->string->str);
    text_close(text);
    return (Extras){ printer.reads_scalars, locals->len > 0, printer.can_fault };
}
