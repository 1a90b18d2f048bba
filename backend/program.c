#include "backend/program.h"

#include "backend/index.h"

Program *program_new(const Machine *machine, Graph *graph)
{
    Program *program = g_new0(Program, 1);
    program->machine = machine;
    program->graph = graph_ref(graph);
    program->memory = g_ptr_array_new_with_free_func(g_free);
    program->lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    program->tasks = program_list(program);
    program->weights = program_list(program);
    return program;
}

void program_free(Program *program)
{
    g_ptr_array_unref(program->lists);
    g_ptr_array_unref(program->memory);
    graph_unref(program->graph);
    g_free(program);
}

void *program_alloc(Program *program, size_t size)
{
    void *memory = g_malloc0(size);
    g_ptr_array_add(program->memory, memory);
    return memory;
}

GPtrArray *program_list(Program *program)
{
    GPtrArray *list = g_ptr_array_new();
    g_ptr_array_add(program->lists, list);
    return list;
}

int64_t buffer_bytes(const Buffer *buffer)
{
    return dim_value(buffer->elements) * (int64_t)om2_type_size(buffer->type);
}

static bool mentions(const Expr *expr, Dim variable, GHashTable *seen)
{
    if (!g_hash_table_add(seen, (Expr *)expr))
        return false;
    if (expr->kind == EXPR_SUM || dim_mentions(expr->index, variable) ||
        (expr->access && dim_mentions(expr->access->offset, variable)))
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
    Dim lane = index_variable("lane", dim_of(lanes));
    Dim start = dim_mul(dim_symbol("vector"), dim_of(lanes));
    return dim_stride(dim_substitute(offset, variable, dim_add(start, lane)), lane, stride);
}

Dim first_row_variable(void)
{
    return dim_symbol("first_row");
}

Dim step_variable(Dim steps)
{
    return index_variable("step", steps);
}

Dim recurrence_steps(const Node *recurrence)
{
    return dim_sub(recurrence->out[0]->shape.dims[0], dim_of(1));
}

guint task_group_end(const Program *program, guint first)
{
    const Node *recurrence = program_task(program, first)->recurrence;
    guint end = first + 1;
    while (recurrence && end < program->tasks->len &&
           program_task(program, end)->recurrence == recurrence)
        end++;
    return end;
}
