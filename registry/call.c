/* Om2OpApi. Nothing that a plugin passes in is trusted, and its first mistake sticks. */
#include "registry/call.h"

#include "package/shape_text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    WORKSPACE_ALIGNMENT = 64,
    RECORDING = PHASE_LAUNCH | PHASE_ANNOTATE,
};

void *workspaces_take(Workspaces *workspaces, uint64_t bytes)
{
    if (workspaces->used == workspaces->count) {
        Allocation *items = realloc(workspaces->items, (workspaces->count + 1) * sizeof *items);
        if (!items)
            return NULL;
        workspaces->items = items;
        items[workspaces->count++] = (Allocation){ 0 };
    }
    Allocation *next = &workspaces->items[workspaces->used];
    if (!next->data || next->size < bytes) {
        free(next->data);
        *next = (Allocation){ NULL, bytes };
        if (posix_memalign(&next->data, WORKSPACE_ALIGNMENT, bytes ? bytes : 1) != 0)
            return NULL;
    }
    workspaces->used++;
    return next->data;
}

void workspaces_clear(Workspaces *workspaces)
{
    for (size_t i = 0; i < workspaces->count; i++)
        free(workspaces->items[i].data);
    free(workspaces->items);
    *workspaces = (Workspaces){ 0 };
}

__attribute__((format(printf, 3, 0))) static void
record_failure(OpCall *call, Om2Status status, const char *format, va_list arguments)
{
    if (call->has_failed)
        return;
    call->has_failed = true;
    call->failure->status = status;
    vsnprintf(call->failure->message, sizeof call->failure->message, format, arguments);
}

bool op_misuse(OpCall *call, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    record_failure(call, OM2_OPERATOR_FAILED, format, arguments);
    va_end(arguments);
    return false;
}

bool op_exhausted(OpCall *call, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    record_failure(call, OM2_NO_RESOURCES, format, arguments);
    va_end(arguments);
    return false;
}

static const char *phase_name(Phase phase)
{
    static const char *const names[] = { "infer",  "execute", "launch",    "annotate",
                                         "update", "report",  "serialize", "deserialize" };
    return names[__builtin_ctz(phase | PHASE_DESERIALIZE)];
}

/* The call, if `function` may be used now and its pointers are there; otherwise NULL. */
static OpCall *permitted(Om2OpContext *context, const char *function, unsigned phases,
                         bool has_pointers)
{
    OpCall *call = (OpCall *)context;
    if (!(call->phase & phases))
        op_misuse(call, "om2_op_%s() cannot be called in %s", function, phase_name(call->phase));
    else if (!has_pointers)
        op_misuse(call, "om2_op_%s() was given a null pointer", function);
    else
        return call;
    return NULL;
}

static int api_fail(Om2OpContext *context, const char *message)
{
    OpCall *call = permitted(context, "fail", ~0U, message);
    return !(call && op_misuse(call, "%s failed: %.2000s", phase_name(call->phase), message));
}

static const char *api_node_name(Om2OpContext *context)
{
    const char *name = ((OpCall *)context)->node_name;
    return name ? name : "";
}

static int32_t api_input_count(Om2OpContext *context)
{
    return ((OpCall *)context)->input_count;
}

static int32_t api_output_count(Om2OpContext *context)
{
    return ((OpCall *)context)->output_count;
}

static const Om2OpTensor *api_input(Om2OpContext *context, int32_t index)
{
    const OpCall *call = (OpCall *)context;
    bool exists = index >= 0 && index < call->input_count;
    return exists && call->tensors[index].type != OM2_NO_TYPE ? &call->tensors[index] : NULL;
}

static const Om2OpTensor *api_output(Om2OpContext *context, int32_t index)
{
    const OpCall *call = permitted(context, "output", ~(unsigned)PHASE_INFER, true);
    bool exists = call && index >= 0 && index < call->output_count;
    return exists ? &call->tensors[call->input_count + index] : NULL;
}

static const Om2OpAttribute *api_attribute(Om2OpContext *context, const char *name,
                                           Om2OpAttributeKind kind)
{
    OpCall *call = permitted(context, "attribute", ~0U, name);
    for (int32_t i = 0; call && i < call->attribute_count; i++) {
        if (strcmp(call->attributes[i].name, name) != 0)
            continue;
        if (call->attributes[i].kind == kind)
            return &call->attributes[i];
        op_misuse(call, "attribute %.100s is read as another kind than the prototype's", name);
    }
    return NULL;
}

bool op_confirm_output(OpCall *call, int32_t index, const Inferred *claimed)
{
    const Om2OpTensor *planned = &call->tensors[call->input_count + index];
    bool same = claimed->type == planned->type && claimed->rank == planned->rank;
    for (int32_t axis = 0; same && axis < planned->rank; axis++)
        same = claimed->shape[axis] < 0 || planned->shape[axis] < 0 ||
               claimed->shape[axis] == planned->shape[axis];
    return same || op_misuse(call,
                             "%s gives output %d as %s, but it was planned as %s\n"
                             "  hint: infer must give what is computed, and OM2_OP_OPEN for a size "
                             "that it cannot know yet",
                             phase_name(call->phase), index,
                             shape_text(claimed->type, claimed->rank, claimed->shape).text,
                             shape_text(planned->type, planned->rank, planned->shape).text);
}

static int api_set_output(Om2OpContext *context, int32_t index, Om2Type type, int32_t rank,
                          const int64_t *shape)
{
    OpCall *call = permitted(context, "set_output", ~0U, shape || rank == 0);
    if (!call)
        return 1;
    if (index < 0 || index >= call->output_count)
        return !op_misuse(call, "om2_op_set_output(): there is no output %d", index);
    if (rank < 0 || rank > OM2_MAX_RANK || om2_type_size(type) == 0)
        return !op_misuse(call, "output %d cannot have type %s and rank %d", index,
                          om2_type_name(type), rank);
    Inferred claimed = { type, rank, { 0 } };
    for (int32_t axis = 0; axis < rank; axis++)
        claimed.shape[axis] = shape[axis];
    if (call->phase != PHASE_INFER)
        return !op_confirm_output(call, index, &claimed);
    call->inferred[index] = claimed;
    return 0;
}

static void *api_workspace(Om2OpContext *context, uint64_t bytes)
{
    OpCall *call = permitted(context, "workspace", PHASE_EXECUTE | RECORDING, true);
    void *memory = call ? workspaces_take(call->workspaces, bytes) : NULL;
    if (call && !memory)
        op_exhausted(call, "out of memory for a workspace of %llu bytes",
                     (unsigned long long)bytes);
    return memory;
}

static void *api_state(Om2OpContext *context)
{
    const OpCall *call = (OpCall *)context;
    return call->phase & (PHASE_INFER | PHASE_REPORT) ? NULL : call->state;
}

static const char *api_target(Om2OpContext *context)
{
    const OpCall *call = permitted(context, "target", PHASE_SERIALIZE, true);
    return call ? call->target : NULL;
}

static int api_write(Om2OpContext *context, const void *bytes, uint64_t size)
{
    OpCall *call = permitted(context, "write", PHASE_SERIALIZE, bytes || size == 0);
    return !(call && call->services->write(call, bytes, size));
}

static void *api_new_block(Om2OpContext *context, uint64_t bytes)
{
    OpCall *call = permitted(context, "new_block", RECORDING, true);
    return call ? call->services->new_block(call, bytes) : NULL;
}

static void *api_block(Om2OpContext *context, int32_t index)
{
    OpCall *call = permitted(context, "block", RECORDING | PHASE_UPDATE, true);
    return call ? call->services->block(call, index) : NULL;
}

static const void *api_device_copy(Om2OpContext *context, const void *block)
{
    OpCall *call = permitted(context, "device_copy", RECORDING | PHASE_UPDATE, block);
    return call ? call->services->device_copy(call, block) : NULL;
}

static int api_annotate(Om2OpContext *context, void *slot, const Om2OpTensor *tensor,
                        uint64_t offset)
{
    OpCall *call = permitted(context, "annotate", PHASE_ANNOTATE, slot && tensor);
    return !(call && call->services->annotate(call, slot, tensor, offset));
}

static int api_launch(Om2OpContext *context, Om2OpStream stream, Om2OpKernel *kernel,
                      const void *block, int64_t parts)
{
    OpCall *call = permitted(context, "launch", RECORDING, kernel && block);
    return !(call && call->services->launch(call, stream, kernel, block, parts));
}

static bool check_key(OpCall *call, const char *key)
{
    return call && (*key || op_misuse(call, "the key of an attached stream is empty\n"
                                            "  hint: give each stream a name"));
}

static Om2OpStream api_attach_stream(Om2OpContext *context, const char *key)
{
    OpCall *call = permitted(context, "attach_stream", PHASE_LAUNCH, key);
    return check_key(call, key) ? call->services->attach_stream(call, key) : -1;
}

static int api_wait(Om2OpContext *context, Om2OpStream waiter, Om2OpStream awaited)
{
    OpCall *call = permitted(context, "wait", RECORDING, true);
    return !(call && call->services->wait(call, waiter, awaited));
}

static int api_declare_stream(Om2OpContext *context, const char *key)
{
    OpCall *call = permitted(context, "declare_stream", PHASE_REPORT, key);
    return !(check_key(call, key) && call->services->declare_stream(call, key));
}

static const Om2OpApi api = {
    .version = OM2_OP_VERSION,
    .set_failure = api_fail,
    .node_name = api_node_name,
    .input_count = api_input_count,
    .output_count = api_output_count,
    .input = api_input,
    .output = api_output,
    .attribute = api_attribute,
    .set_output = api_set_output,
    .workspace = api_workspace,
    .state = api_state,
    .target = api_target,
    .write = api_write,
    .new_block = api_new_block,
    .block = api_block,
    .device_copy = api_device_copy,
    .annotate = api_annotate,
    .launch = api_launch,
    .attach_stream = api_attach_stream,
    .wait = api_wait,
    .declare_stream = api_declare_stream,
};

static void begin(OpCall *call, Phase phase)
{
    call->context.api = &api;
    call->phase = phase;
    call->has_failed = false;
}

static bool finish(OpCall *call, int code)
{
    if (code != 0)
        op_misuse(call, "%s failed with code %d", phase_name(call->phase), code);
    return !call->has_failed;
}

static bool infer(OpCall *call)
{
    for (int32_t i = 0; i < call->output_count; i++)
        call->inferred[i].type = OM2_NO_TYPE;
    if (!finish(call, call->op->infer(&call->context)))
        return false;
    for (int32_t i = 0; i < call->output_count; i++) {
        if (call->inferred[i].type == OM2_NO_TYPE)
            return op_misuse(call,
                             "infer says nothing of output %d\n"
                             "  hint: call om2_op_set_output() for each",
                             i);
    }
    return true;
}

bool op_call(OpCall *call, Phase phase)
{
    const Om2Operator *op = call->op;
    begin(call, phase);
    if (phase == PHASE_INFER)
        return infer(call);
    if (phase & (PHASE_EXECUTE | RECORDING))
        call->workspaces->used = 0;
    Om2OpCallback *callback = phase == PHASE_EXECUTE    ? op->execute
                              : phase == PHASE_LAUNCH   ? op->launch
                              : phase == PHASE_ANNOTATE ? op->annotate
                              : phase == PHASE_UPDATE   ? op->update
                              : phase == PHASE_REPORT   ? op->report
                                                        : op->serialize;
    return finish(call, callback(&call->context));
}

bool op_deserialize(OpCall *call, const void *bytes, uint64_t size)
{
    begin(call, PHASE_DESERIALIZE);
    int code = call->op->deserialize(&call->context, bytes, size, &call->state);
    if (code == 0 && call->has_failed && call->op->release)
        call->op->release(call->state);
    return finish(call, code);
}
