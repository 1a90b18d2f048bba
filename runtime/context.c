/* A context is one block of memory (the arena, then each thread's scratch) and a pool. */
#include "runtime/bindings.h"
#include "runtime/last_error.h"
#include "runtime/model.h"
#include "runtime/pool.h"

#include <stdlib.h>

/* Hardware prefetchers stop at this boundary, so threads do not pull in each other's scratch. */
enum { BLOCK_ALIGNMENT = 4096 };

struct Om2Context {
    Om2Model *model;
    Bindings bindings;
    Pages memory;
    Pool *pool;
    Om2Services services;
    Om2Frame frame;
};

static bool equip(Om2Context *context, int threads, Failure *failure)
{
    const ModelMeta *meta = &context->model->package.meta;
    size_t arena_size = round_up(meta->arena_bytes + OVERREAD_BYTES, BLOCK_ALIGNMENT);
    size_t scratch_size = round_up(meta->scratch_bytes + OVERREAD_BYTES, BLOCK_ALIGNMENT);
    if (!bindings_init(&context->bindings, meta, failure) ||
        !pages_allocate(arena_size + (size_t)threads * scratch_size, "the model's activations",
                        &context->memory, failure))
        return false;

    char *scratch = context->memory.data + arena_size;
    context->pool = pool_new(threads, scratch, scratch_size);
    if (!context->pool)
        return failed_allocation(failure);
    context->services = pool_services(context->pool);
    context->frame = (Om2Frame){
        .inputs = (const void *const *)context->bindings.addresses,
        .outputs = context->bindings.addresses + meta->input_count,
        .weights = context->model->weights,
        .arena = context->memory.data,
        .scratch = scratch,
    };
    return true;
}

static bool create(Om2Model *model, int threads, Om2Context **result, Failure *failure)
{
    if (threads < 0 || threads > OM2_MAX_THREADS)
        return failed(failure, OM2_BAD_ARGUMENT,
                      "cannot use %d threads: give 1 to %d, or 0 for the default", threads,
                      OM2_MAX_THREADS);
    Om2Context *context = calloc(1, sizeof *context);
    if (!context)
        return failed_allocation(failure);
    context->model = model_hold(model);
    if (!equip(context, threads ? threads : om2_default_threads(), failure)) {
        om2_context_destroy(context);
        return false;
    }
    *result = context;
    return true;
}

Om2Status om2_context_create(Om2Model *model, int threads, Om2Context **context)
{
    if (context)
        *context = NULL;
    if (!model || !context)
        return report_null_argument(__func__);
    Failure failure;
    return create(model, threads, context, &failure) ? OM2_OK : report(&failure);
}

void om2_context_destroy(Om2Context *context)
{
    if (!context)
        return;
    pool_free(context->pool);
    pages_free(&context->memory);
    bindings_clear(&context->bindings);
    om2_unload(context->model);
    free(context);
}

Om2Status om2_run(Om2Context *context, const Om2Tensor *inputs, Om2Tensor *outputs)
{
    if (!context)
        return report_null_argument(__func__);
    const Om2Model *model = context->model;
    const ModelMeta *meta = &model->package.meta;
    if ((!inputs && meta->input_count > 0) || (!outputs && meta->output_count > 0))
        return report_null_argument(__func__);

    Failure failure;
    if (!bindings_set(&context->bindings, inputs, outputs, &failure))
        return report(&failure);
    Om2Outcome outcome = model->entry(&context->services, &context->frame);
    if (outcome.fault == OM2_FAULT_NONE)
        return OM2_OK;
    model_explain_fault(model, outcome, &failure);
    return report(&failure);
}
