/* A scatter that is the last to read its operand changes that where it lies, instead of a copy.
 *
 * An operand that the sub-model computes is given the memory of the result. One that comes from a
 * disposable cell leaves its memory to the result, so a loop that fills a tensor copies it once.
 */
#include "backend/custom.h"

static bool is_whole(const Kernel *kernel, const Buffer *buffer)
{
    return dim_equal(buffer->elements, shape_elements(&kernel_stage(kernel, 0)->value->shape));
}

static bool is_scatter(const Kernel *kernel)
{
    const Node *anchor = kernel_stage(kernel, 0)->anchor;
    return anchor && anchor->op == IR_SCATTER;
}

static Buffer *scatter_operand(const Kernel *scatter, guint position)
{
    return stage_access(kernel_stage(scatter, 0), position)->buffer;
}

/* The buffer in which its result ends up, after any later scatters. */
static Buffer *final_buffer(const Kernel *scatter)
{
    Buffer *result = kernel_stage(scatter, 0)->target->buffer;
    return result->host ? result->host : result;
}

static bool is_disposable_input(const Planner *planner, const Buffer *buffer)
{
    for (guint i = 0; buffer->space == SPACE_INPUT && i < planner->graph->inputs->len; i++) {
        if (dim_is(buffer->position, planner->inputs[i].cell))
            return planner->inputs[i].is_disposable;
    }
    return false;
}

/* NULL unless the buffer is an output whose memory is ours to choose. */
static Port *fresh_output(const Planner *planner, const Buffer *buffer)
{
    for (guint i = 0; buffer->space == SPACE_OUTPUT && i < planner->graph->outputs->len; i++) {
        Port *port = &planner->outputs[i];
        if (dim_is(buffer->position, port->cell) && port->supply == SUPPLY_FRESH)
            return port;
    }
    return NULL;
}

static bool could_overwrite(const Planner *planner, const Kernel *scatter)
{
    const Buffer *operand = scatter_operand(scatter, 0), *result = final_buffer(scatter);
    if (scatter->recurrence || !is_whole(scatter, operand) || !is_whole(scatter, result) ||
        operand == scatter_operand(scatter, 1) || operand == scatter_operand(scatter, 2))
        return false;
    return operand->space == SPACE_ARENA ||
           (is_disposable_input(planner, operand) && fresh_output(planner, result));
}

/* Moves the scatter at `position` behind the `last` task that reads its operand, if it can. */
static bool postpone(GPtrArray *tasks, guint position, const Kernel *last, GHashTable *last_users)
{
    Kernel *scatter = tasks->pdata[position];
    const Buffer *result = kernel_stage(scatter, 0)->target->buffer;
    guint end = position;
    while (tasks->pdata[end] != last) {
        const Kernel *next = tasks->pdata[++end];
        if (next->recurrence || is_scatter(next) || g_ptr_array_find(next->operands, result, NULL))
            return false;
    }
    for (guint i = position; i < end; i++) {
        tasks->pdata[i] = tasks->pdata[i + 1];
        for (guint j = 0; j < scatter->operands->len; j++) {
            if (g_hash_table_lookup(last_users, scatter->operands->pdata[j]) == tasks->pdata[i])
                g_hash_table_insert(last_users, scatter->operands->pdata[j], scatter);
        }
    }
    tasks->pdata[end] = scatter;
    return true;
}

static void overwrite(const Planner *planner, Kernel *scatter)
{
    Buffer *operand = scatter_operand(scatter, 0);
    if (operand->space == SPACE_ARENA) {
        operand->host = final_buffer(scatter);
    } else {
        Port *port = fresh_output(planner, final_buffer(scatter));
        port->supply = SUPPLY_INHERITED;
        port->source = (int)dim_value(operand->position);
    }
    scatter->work = shape_elements(&kernel_stage(scatter, 0)->anchor->in[2]->shape);
}

void scatter_in_place(Planner *planner)
{
    GPtrArray *tasks = planner->submodel->tasks;
    g_autoptr(GHashTable) last_users = g_hash_table_new(NULL, NULL); /* Kernel, by Buffer */
    for (guint i = 0; i < tasks->len; i++) {
        Kernel *kernel = tasks->pdata[i];
        /* Streams would change the order. */
        if (kernel_custom_task(kernel))
            return;
        for (guint j = 0; j < kernel->operands->len; j++)
            g_hash_table_insert(last_users, kernel->operands->pdata[j], kernel);
    }
    for (guint i = tasks->len; i-- > 0;) {
        Kernel *kernel = tasks->pdata[i];
        if (is_scatter(kernel) && could_overwrite(planner, kernel) &&
            postpone(tasks, i, g_hash_table_lookup(last_users, scatter_operand(kernel, 0)),
                     last_users))
            overwrite(planner, kernel);
    }
}
