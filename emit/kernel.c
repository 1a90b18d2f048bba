/* Prints a kernel: the loop that takes each unit of work through the stages. */
#include "emit/describe.h"
#include "emit/printer.h"

#include <inttypes.h>

static const char *buffer_argument(Text *text, const Kernel *kernel, const Stage *stage,
                                   const Buffer *buffer)
{
    guint position = 0;
    if (g_ptr_array_find(kernel->operands, buffer, &position))
        return piece(text, "call->operands[%u]", position);
    const char *start = piece(text, "(%s *)((char *)scratch + %s)", c_type(buffer->type),
                              c_dim(text, buffer->position));
    if (buffer->is_feed)
        return piece(text, "%s - feed.begin * %s", start, c_dim(text, buffer->row_pitch));
    if (stage->sweep == 0 || dim_is(buffer->row_pitch, 0))
        return start;
    return piece(text, "%s + (top - rows.begin) * (%s)", start, c_dim(text, buffer->row_pitch));
}

static const char *stage_call(Text *text, const Kernel *kernel, const Stage *stage,
                              const char *name, Extras extras)
{
    g_autoptr(GPtrArray) buffers = stage_buffers(stage);
    const char *arguments = "";
    for (guint i = 0; i < buffers->len; i++)
        arguments = piece(text, "%s%s, ", arguments,
                          buffer_argument(text, kernel, stage, buffers->pdata[i]));
    const char *columns =
        kernel->block ? "columns" : piece(text, "(Range){ 0, %s }", c_dim(text, stage->columns));
    return piece(text, "%s(%s%s, %s%s%s%s%s);", name, arguments,
                 stage->is_feeding ? "fresh"
                 : stage->sweep    ? "sweep"
                                   : "rows",
                 columns, kernel->recurrence ? ", call->step" : "",
                 extras.scalars ? ", scalars" : "", extras.sizes ? ", sizes" : "",
                 extras.fault ? ", &fault" : "");
}

static void print_unit(Text *text, const Kernel *kernel)
{
    const char *band = "unit";
    if (kernel->block) {
        const char *inner = c_dim(text, kernel->columns_first ? kernel->bands : kernel->blocks);
        const char *slow = piece(text, "unit / (%s)", inner),
                   *fast = piece(text, "unit %% (%s)", inner);
        band = kernel->columns_first ? fast : slow;
        text_line(text, "const Range columns = band_at(%s, %" PRId64 ", %s);",
                  kernel->columns_first ? slow : fast, kernel->block,
                  c_dim(text, kernel_stage(kernel, 0)->columns));
    }
    if (dim_is(kernel->bands, 1))
        text_line(text, "const Range rows = { 0, %s };", c_dim(text, kernel->rows));
    else
        text_line(text, "const Range rows = band_at(%s, %" PRId64 ", %s);", band, kernel->band,
                  c_dim(text, kernel->period));
    if (!kernel->window)
        return;
    text_line(text, "const int64_t first = rows.begin, last = rows.end - 1;");
    text_line(text, "const Range feed = { %s, %s };", c_dim(text, kernel->feed[0]),
              c_dim(text, kernel->feed[1]));
    const Buffer *lines = kernel->fed_lines;
    text_line(
        text,
        "const Range fresh = keep_shared_rows((char *)scratch + %s, %s * sizeof(%s), &held, feed);",
        c_dim(text, lines->position), c_dim(text, lines->row_pitch), c_type(lines->type));
}

static void print_calls(Text *text, const Kernel *kernel, const GPtrArray *calls)
{
    for (guint i = 0; i < calls->len;) {
        int depth = text->depth;
        int64_t sweep = kernel_stage(kernel, i)->sweep;
        if (sweep > 0) {
            text_open(text, "for (int64_t top = rows.begin; top < rows.end; top += %" PRId64 ")",
                      sweep);
            text_line(text, "const Range sweep = { top, index_min(top + %" PRId64 ", rows.end) };",
                      sweep);
        }
        for (guint end = sweep_end(kernel, i); i < end; i++) {
            if (calls->pdata[i])
                text_line(text, "%s", (const char *)calls->pdata[i]);
        }
        text_close_to(text, depth);
    }
}

static void print_sizes(Text *text)
{
    g_autoptr(GString) sizes = g_string_new(NULL);
    for (guint i = 0; i < dim_set_count(text->symbols); i++)
        g_string_append_printf(sizes, "%scall_size(call, %u)", i ? ", " : "", i);
    if (sizes->len > 0)
        text_line(text, "const int64_t sizes[] = { %s };", sizes->str);
}

static void print_description(Text *text, const Program *program, const Stage *stage)
{
    g_autofree char *description = describe_stage(program, stage);
    text_line(text, "/* %s: %s. */", comment_from(text, stage_origin(stage)->name),
              comment_from(text, description));
    if (stage->twin)
        print_description(text, program, stage->twin);
}

void print_kernel(Text *text, const Program *program, const Kernel *kernel, const char *name,
                  bool comments)
{
    g_autoptr(GPtrArray) calls = g_ptr_array_new();
    bool any_can_fault = false;
    for (guint i = 0; i < kernel->stages->len; i++) {
        const Stage *stage = kernel_stage(kernel, i);
        if (i > 0 && kernel_stage(kernel, i - 1)->twin) {
            g_ptr_array_add(calls, NULL);
            continue;
        }
        const char *stage_name = piece(text, "%s_stage%u", name, i);
        text_line(text, "%s", "");
        if (comments)
            print_description(text, program, stage);
        Extras extras = print_stage(text, program->machine, kernel, stage, stage_name);
        g_ptr_array_add(calls, (char *)stage_call(text, kernel, stage, stage_name, extras));
        any_can_fault |= extras.fault;
    }

    /* The loop may be the first to mention a size. */
    g_autoptr(Text) loop = text_new_for_kernel(text->symbols);
    loop->depth = 1;
    text_open(loop, "for (int64_t unit = begin; unit < end; unit++)");
    print_unit(loop, kernel);
    print_calls(loop, kernel, calls);
    text_close(loop);

    text_line(text, "%s", "");
    text_open(text, "void %s(const void *arguments, int64_t begin, int64_t end, void *scratch)",
              name);
    text_line(text, "const Call *call = arguments;");
    if (kernel->scalars)
        text_line(text, "const Scalar *scalars = call->operands[%u];", kernel->operands->len - 1);
    print_sizes(text);
    if (any_can_fault)
        text_line(text, "int fault = OM2_FAULT_NONE;");
    if (kernel->window)
        text_line(text, "Range held = { 0, 0 };");
    g_string_append(text->string, loop->string->str);
    if (kernel_stage(kernel, 0)->bypasses_cache)
        text_line(text, "finish_copies_past_cache();");
    if (any_can_fault)
        text_line(text, "report_fault(call, fault);");
    text_close(text);
}
