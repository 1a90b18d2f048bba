/* A context joins the parts of a run, and owns the services that generated code calls. */
#include "package/parts.h"
#include "runtime/custom.h"
#include "runtime/last_error.h"
#include "runtime/model.h"
#include "runtime/outputs.h"
#include "runtime/pace.h"
#include "runtime/shapes.h"
#include "runtime/threads.h"
#include "runtime/workspace.h"

#include <stdlib.h>

struct Om2Context {
    Om2Model *model;
    const ModelMeta *meta;
    ModelMeta as_parts; /* what `meta` is, if the code's tensors are not just the ports */
    Parts input_parts, output_parts;
    Bindings bindings;
    Outputs outputs;
    Workspace workspace;
    Pace pace;
    Om2Services services;
    Om2Frame frame;
    Om2Observer *observer;
    void *observer_data;
    Failure failure; /* of the current run */
};

static int serve_workspace(void *owner, Om2Frame *frame, int64_t arena_bytes, int64_t scratch_bytes)
{
    Om2Context *context = owner;
    if (!workspace_fit(&context->workspace, arena_bytes, scratch_bytes, &context->failure))
        return 0;
    /* The code's frame may be a copy, and the next run starts from ours. */
    workspace_show(&context->workspace, &context->frame);
    workspace_show(&context->workspace, frame);
    return 1;
}

static void *serve_reserve(void *owner, int32_t slot, int64_t bytes, int64_t kept)
{
    Om2Context *context = owner;
    return workspace_reserve(&context->workspace, (size_t)slot, bytes, kept, &context->failure);
}

static void *serve_output(void *owner, int32_t index, const int64_t *shape, int64_t *room)
{
    Om2Context *context = owner;
    if (context->frame.shapes_only)
        return outputs_note(&context->outputs, (size_t)index, shape, room);
    return outputs_place(&context->outputs, (size_t)index, shape, room, &context->failure);
}

static void serve_observe(void *owner, int32_t task)
{
    Om2Context *context = owner;
    context->observer(context->observer_data, (size_t)task, context->frame.sizes);
}

static bool equip_with_parts(Om2Context *context, Failure *failure)
{
    const ModelMeta *meta = context->meta = context->model->meta;
    PartList inputs = meta->input_parts, outputs = meta->output_parts;
    if (inputs.count + outputs.count > 0) {
        context->meta = &context->as_parts;
        context->as_parts = *meta;
    }
    if (inputs.count > 0) {
        context->as_parts.inputs = inputs.ports;
        context->as_parts.input_count = inputs.count;
    }
    if (outputs.count > 0) {
        context->as_parts.outputs = outputs.ports;
        context->as_parts.output_count = outputs.count;
    }
    return parts_init(&context->input_parts, meta->inputs, meta->input_count, inputs, failure) &&
           parts_init(&context->output_parts, meta->outputs, meta->output_count, outputs, failure);
}

static bool equip(Om2Context *context, int threads, Failure *failure)
{
    if (!equip_with_parts(context, failure))
        return false;
    const ModelMeta *meta = context->meta;
    if (!bindings_init(&context->bindings, meta, failure) ||
        !outputs_init(&context->outputs, &context->bindings, failure) ||
        !workspace_init(&context->workspace, meta, threads, failure) ||
        !workspace_fit(&context->workspace, (int64_t)meta->arena_bytes,
                       (int64_t)meta->scratch_bytes, failure))
        return false;

    context->services = pool_services(context->workspace.pool);
    context->services.owner = context;
    context->services.workspace = serve_workspace;
    context->services.reserve = serve_reserve;
    context->services.output = serve_output;
    if (meta->custom_node_count > 0) {
        context->services.custom =
            custom_services_new(context->model->operators, &context->services, &context->failure);
        if (!context->services.custom)
            return failed_allocation(failure);
    }
    context->frame = (Om2Frame){
        .inputs = context->bindings.inputs,
        .outputs = context->outputs.addresses,
        .weights = context->model->weights,
        .sizes = calloc(meta->symbol_count + 1, sizeof(int64_t)),
    };
    workspace_show(&context->workspace, &context->frame);
    return context->frame.sizes || failed_allocation(failure);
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
    custom_services_free(context->services.custom);
    workspace_clear(&context->workspace);
    outputs_clear(&context->outputs);
    free(context->frame.sizes);
    bindings_clear(&context->bindings);
    parts_clear(&context->input_parts);
    parts_clear(&context->output_parts);
    om2_unload(context->model);
    free(context);
}

void om2_observe(Om2Context *context, Om2Observer *observer, void *user_data)
{
    if (!context)
        return;
    context->observer = observer;
    context->observer_data = user_data;
    context->services.observe = observer ? serve_observe : NULL;
}

void om2_cancel(Om2Context *context)
{
    if (context)
        __atomic_store_n(&context->services.cancelled, true, __ATOMIC_RELAXED);
}

void om2_resume(Om2Context *context)
{
    if (context)
        __atomic_store_n(&context->services.cancelled, false, __ATOMIC_RELAXED);
}

static bool call_code(Om2Context *context, bool shapes_only)
{
    context->frame.shapes_only = shapes_only;
    Om2Outcome outcome =
        !shapes_only && __atomic_load_n(&context->services.cancelled, __ATOMIC_RELAXED)
            ? (Om2Outcome){ OM2_FAULT_CANCELLED, 0 }
            : context->model->entry(&context->services, &context->frame);
    if (outcome.fault == OM2_FAULT_CANCELLED)
        return failed(&context->failure, OM2_CANCELLED,
                      "the run was cancelled\n  hint: call om2_resume() before the next one");
    if (outcome.fault != OM2_FAULT_NONE && outcome.fault != OM2_FAULT_SERVICE)
        model_explain_fault(context->model, outcome, context->frame.sizes, &context->failure);
    return outcome.fault == OM2_FAULT_NONE;
}

static bool call_static_code(Om2Context *context)
{
    Pace *pace = &context->pace;
    pool_work_alone(context->workspace.pool, pace->goes_alone);
    int64_t start_ns = pace_is_timing(pace) ? monotonic_ns() : 0;
    if (!call_code(context, false))
        return false;
    pace_count_run(pace, start_ns ? monotonic_ns() - start_ns : 0);
    return true;
}

/* Such a model does not ask for its outputs, so they are placed first. */
static bool run_static(Om2Context *context)
{
    Outputs *outputs = &context->outputs;
    if (outputs_adopt(outputs))
        return call_static_code(context);
    for (size_t i = 0; i < context->meta->output_count; i++) {
        if (!outputs_place(outputs, i, context->meta->outputs[i].shape, NULL, &context->failure))
            return false;
    }
    return (!outputs_all_fit(outputs) || call_static_code(context)) &&
           outputs_deliver(outputs, &context->failure);
}

static bool run_dynamic(Om2Context *context)
{
    return call_code(context, false) && outputs_deliver(&context->outputs, &context->failure);
}

static bool has_arguments(const Om2Context *context, const Om2Tensor *inputs,
                          const Om2Tensor *outputs)
{
    return context && (inputs || context->meta->input_count == 0) &&
           (outputs || context->meta->output_count == 0);
}

static inline bool run_tensors(Om2Context *context, const Om2Tensor *inputs, Om2Tensor *outputs)
{
    Failure *failure = &context->failure;
    outputs_begin(&context->outputs, outputs);
    return bind_shapes(context->meta, inputs, context->frame.sizes, failure) &&
           bindings_set(&context->bindings, inputs, outputs, context->frame.sizes, failure) &&
           (context->meta->is_dynamic ? run_dynamic(context) : run_static(context));
}

static bool run_parts(Om2Context *context, const Om2Tensor *inputs, Om2Tensor *outputs)
{
    Parts *in = &context->input_parts, *out = &context->output_parts;
    Failure *failure = &context->failure;
    if ((in->tensors && !parts_split(in, inputs, failure)) ||
        (out->tensors && !parts_expect(out, outputs, failure)))
        return false;
    if (run_tensors(context, in->tensors ? in->tensors : inputs,
                    out->tensors ? out->tensors : outputs))
        return !out->tensors || parts_join(out, outputs, failure);
    if (out->tensors && failure->status == OM2_SMALL_BUFFER)
        parts_describe(out, outputs);
    return false;
}

Om2Status om2_run(Om2Context *context, const Om2Tensor *inputs, Om2Tensor *outputs)
{
    if (!has_arguments(context, inputs, outputs))
        return report_null_argument(__func__);
    bool succeeded = context->meta == &context->as_parts ? run_parts(context, inputs, outputs)
                                                         : run_tensors(context, inputs, outputs);
    return succeeded ? OM2_OK : report(&context->failure);
}

Om2Status om2_output_shapes(Om2Context *context, const Om2Tensor *inputs, Om2Tensor *outputs)
{
    if (!has_arguments(context, inputs, outputs))
        return report_null_argument(__func__);
    if (context->input_parts.tensors) {
        failure_set(&context->failure, OM2_UNSUPPORTED,
                    "the model takes sequences, optionals or strings, so only a run tells the "
                    "shapes of its outputs");
        return report(&context->failure);
    }
    const Parts *parts = &context->output_parts;
    outputs_begin(&context->outputs, parts->tensors ? parts->tensors : outputs);
    if (!bind_shapes(context->meta, inputs, context->frame.sizes, &context->failure) ||
        (context->meta->is_dynamic && !call_code(context, true)))
        return report(&context->failure);
    outputs_describe(&context->outputs);
    if (parts->tensors)
        parts_describe(parts, outputs);
    return OM2_OK;
}

Om2CustomCounts om2_custom_counts(const Om2Context *context)
{
    return custom_counts(context ? context->services.custom : NULL);
}
