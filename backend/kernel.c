#include "backend/kernel.h"

static bool mentions(const Expr *expr, Dim variable, GHashTable *seen)
{
    if (!g_hash_table_add(seen, (Expr *)expr))
        return false;
    const Access *access = expr->access;
    if (expr->kind == EXPR_SUM || dim_mentions(expr->index, variable) ||
        (access && access->line && dim_mentions(access->line->index, variable)) ||
        (access && dim_mentions(access->offset, variable)))
        return true;
    for (int i = 0; expr->loops && i < expr->loops->count; i++) {
        const Loop *loop = &expr->loops->at[i];
        if (dim_mentions(loop->begin, variable) || dim_mentions(loop->end, variable))
            return true;
    }
    for (int i = 0; i < expr->arg_count; i++) {
        if (mentions(expr->args[i], variable, seen))
            return true;
    }
    return false;
}

bool expr_mentions(const Expr *expr, Dim variable)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    return mentions(expr, variable, seen);
}

bool lane_stride(Dim offset, Dim variable, int lanes, Dim *stride)
{
    Dim lane = dim_index("lane", dim_of(lanes));
    Dim start = dim_mul(dim_index("vector", dim_of(INT64_MAX)), dim_of(lanes));
    return dim_stride(dim_substitute(offset, variable, dim_add(start, lane)), lane, stride);
}

Dim product_first_term(const Product *product)
{
    Dim tap = dim_of(0);
    for (int i = 0; i < product->taps.count; i++)
        tap = dim_add(dim_mul(tap, product->taps.at[i].end), product->taps.at[i].variable);
    return dim_mul(tap, product->run.end);
}

guint sweep_end(const Kernel *kernel, guint first)
{
    int64_t sweep = kernel_stage(kernel, first)->sweep;
    guint end = first + 1;
    while (sweep > 0 && end < kernel->stages->len && kernel_stage(kernel, end)->sweep == sweep)
        end++;
    return end;
}

Dim first_row_variable(void)
{
    return dim_index("first_row", dim_of(INT64_MAX));
}

Dim step_variable(Dim steps)
{
    return dim_index("step", steps);
}

Dim recurrence_steps(const Node *recurrence)
{
    return dim_sub(recurrence->out[0]->shape.dims[0], dim_of(1));
}

int access_repeats(const Access *access, Dim variable, int lanes, Dim *stride)
{
    if (!type_fits_lane(access->buffer->type) || dim_stride(access->offset, variable, stride))
        return 0;
    for (int repeats = 2; repeats < lanes; repeats *= 2) {
        Dim element = dim_index("element", dim_of(INT64_MAX)),
            copy = dim_index("copy", dim_of(repeats));
        Dim offset = dim_substitute(access->offset, variable,
                                    dim_add(dim_mul(element, dim_of(repeats)), copy));
        bool may_be_colours = repeats == 2 && access->buffer->type == OM2_U8;
        if (!dim_mentions(offset, copy) && dim_stride(offset, element, stride) &&
            (dim_is(*stride, 1) || (may_be_colours && dim_is(*stride, 2))))
            return repeats;
    }
    return 0;
}

int lane_repeats(const Expr *load, Dim variable, int lanes)
{
    Dim stride;
    return load->kind == EXPR_LOAD && load->arg_count == 0
               ? access_repeats(load->access, variable, lanes, &stride)
               : 0;
}

bool is_table_lookup(const Expr *load, Dim variable)
{
    if (load->kind != EXPR_LOAD || load->arg_count == 0 || !type_fits_lane(load->type) ||
        load->type == OM2_BOOL || !dim_is(load->index, 1) ||
        dim_mentions(load->access->offset, variable))
        return false;
    const Expr *entry = load->args[0];
    Dim stride;
    return entry->kind == EXPR_LOAD && entry->type == OM2_I64 && entry->arg_count == 0 &&
           entry->access->buffer->space == SPACE_WEIGHTS &&
           dim_stride(entry->access->offset, variable, &stride) && dim_is(stride, 1);
}

bool is_stream(const Stage *stage, const Access *access)
{
    Dim stride, rereads = dim_sub(dim_mul(stage->rows, stage->columns), access->buffer->elements);
    return !access->is_scattered && dim_range(rereads).low <= 0 &&
           dim_stride(access->offset, stage->column, &stride) && dim_is(stride, 1) &&
           (dim_is(stage->rows, 1) || dim_mentions(access->offset, stage->row));
}
