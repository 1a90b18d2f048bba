/* The last to read an operand may write its result there. A scatter then makes no copy, and a stage
 * that goes element by element stores to lines that it has just fetched.
 *
 * An operand that the sub-model computes is given the memory of the result. A scatter's that comes
 * from a disposable cell leaves its memory to the result, so a loop that fills a tensor copies it
 * once.
 */
#include "backend/custom.h"

static bool is_whole(const Stage *stage, const Buffer *buffer)
{
    return dim_equal(buffer->elements, shape_elements(&stage->value->shape));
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

/* Whether the scatter's operand is its own to overwrite, once all others have read it. */
static bool owns_operand(const Planner *planner, const Kernel *kernel)
{
    if (kernel->recurrence || !is_scatter(kernel))
        return false;
    const Stage *stage = kernel_stage(kernel, 0);
    const Buffer *operand = scatter_operand(kernel, 0);
    return is_whole(stage, operand) && is_whole(stage, stage->target->buffer) &&
           operand != scatter_operand(kernel, 1) && operand != scatter_operand(kernel, 2) &&
           (operand->space == SPACE_ARENA || is_disposable_input(planner, operand));
}

/* Moves the scatter at `position` behind the last task that reads its operand, if it can. */
static void postpone(GPtrArray *tasks, guint position, GHashTable *last_users)
{
    Kernel *scatter = tasks->pdata[position];
    const Kernel *last = g_hash_table_lookup(last_users, scatter_operand(scatter, 0));
    const Buffer *result = kernel_stage(scatter, 0)->target->buffer;
    guint end = position;
    while (tasks->pdata[end] != last) {
        const Kernel *next = tasks->pdata[++end];
        if (next->recurrence || is_scatter(next) || g_ptr_array_find(next->operands, result, NULL))
            return;
    }
    for (guint i = position; i < end; i++) {
        tasks->pdata[i] = tasks->pdata[i + 1];
        for (guint j = 0; j < scatter->operands->len; j++) {
            if (g_hash_table_lookup(last_users, scatter->operands->pdata[j]) == tasks->pdata[i])
                g_hash_table_insert(last_users, scatter->operands->pdata[j], scatter);
        }
    }
    tasks->pdata[end] = scatter;
}

static void overwrite_operand(const Planner *planner, Kernel *scatter)
{
    const Stage *stage = kernel_stage(scatter, 0);
    Buffer *operand = scatter_operand(scatter, 0), *result = final_buffer(stage->target->buffer);
    Port *port = fresh_output(planner, result);
    if (operand->space == SPACE_ARENA) {
        operand->host = result;
    } else if (port) {
        port->supply = SUPPLY_INHERITED;
        port->source = (int)dim_value(operand->position);
    } else {
        return;
    }
    scatter->work = shape_elements(&stage->anchor->in[2]->shape);
}

static Dim whole_offset(const Kernel *kernel, const Access *access)
{
    guint position = 0;
    g_ptr_array_find(kernel->operands, access->buffer, &position);
    return dim_add(kernel->starts[position], access->offset);
}

/* By the first so many `stages`. */
static int count_accesses(const Kernel *kernel, guint stages, const Buffer *buffer)
{
    int count = 0;
    for (guint i = 0; i < stages; i++) {
        const Stage *stage = kernel_stage(kernel, i);
        for (guint j = 0; j < stage_access_count(stage); j++)
            count += stage_access(stage, j)->buffer == buffer;
    }
    return count;
}

/* Whether each element of `source` is read only for the result that would take its place. */
static bool mirrors_target(const Kernel *kernel, const Stage *stage, const Access *source)
{
    const Access *target = stage->target;
    return source != stage->product.left && !source->is_scattered &&
           source->buffer->type == target->buffer->type && is_whole(stage, source->buffer) &&
           dim_equal(source->offset, target->offset) &&
           dim_equal(whole_offset(kernel, source), whole_offset(kernel, target)) &&
           count_accesses(kernel, kernel->stages->len, source->buffer) == 1;
}

static void overwrite_a_source(const Kernel *kernel, guint position, GHashTable *last_users)
{
    Stage *stage = kernel_stage(kernel, position);
    Buffer *result = stage->target->buffer;
    if (!stage->result || result->space == SPACE_SCRATCH || !is_whole(stage, result) ||
        count_accesses(kernel, position + 1, result) > 1)
        return;
    for (guint i = 0; i < stage->sources->len; i++) {
        Access *source = stage->sources->pdata[i];
        if (source->buffer->space == SPACE_ARENA &&
            g_hash_table_lookup(last_users, source->buffer) == kernel &&
            mirrors_target(kernel, stage, source)) {
            source->buffer->host = final_buffer(result);
            /* Its pointers are restrict, so one must serve for both. The source stays among the
             * kernel's operands, which keeps it alive. Lines that have been read are in cache. */
            source->buffer = result;
            stage->bypasses_cache = false;
            return;
        }
    }
}

void work_in_place(Planner *planner)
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
    /* The order must be final before anything counts on being the last reader. */
    for (guint i = tasks->len; i-- > 0;) {
        if (owns_operand(planner, tasks->pdata[i]))
            postpone(tasks, i, last_users);
    }
    for (guint i = tasks->len; i-- > 0;) {
        Kernel *kernel = tasks->pdata[i];
        for (guint j = 0; j < kernel->stages->len && !kernel->recurrence; j++)
            overwrite_a_source(kernel, j, last_users);
        if (owns_operand(planner, kernel) &&
            g_hash_table_lookup(last_users, scatter_operand(kernel, 0)) == kernel)
            overwrite_operand(planner, kernel);
    }
}
