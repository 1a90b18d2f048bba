/* Around the operator's own commands go those that the runtime adds:
 *
 *     await other nodes, copy in, signal READY    the node's stream
 *     wait for READY ... signal                   each attached stream
 *     wait for those, copy out, end               the node's stream
 */
#include "runtime/recording.h"

#include <stdlib.h>

enum { READY };

static bool make_room(OpCall *call, void **items, size_t *capacity, size_t count, size_t item_size)
{
    if (count < *capacity)
        return true;
    size_t more = *capacity + 4;
    char *grown = realloc(*items, (*capacity + more) * item_size);
    if (!grown)
        return op_exhausted(call, "out of memory");
    memset(grown + *capacity * item_size, 0, more * item_size);
    *items = grown;
    *capacity += more;
    return true;
}

/* The list's next item, as an earlier recording left it or else zeroed. NULL on failure. */
#define APPEND(recording, list)                                                                    \
    (make_room(&(recording)->call, (void **)&(recording)->list.items, &(recording)->list.capacity, \
               (recording)->list.count, sizeof *(recording)->list.items)                           \
         ? &(recording)->list.items[(recording)->list.count++]                                     \
         : NULL)

static bool add_command(Recording *recording, Om2OpStream stream, Command command)
{
    if (stream < 0 || (size_t)stream >= recording->streams.count)
        return op_misuse(&recording->call, "%d is not one of the node's streams", stream);
    Command *added = APPEND(recording, commands);
    if (!added)
        return false;
    *added = command;
    added->owner = recording;
    added->stream = recording->streams.items[stream];
    recording->has_streams |= added->stream != NULL;
    return true;
}

static bool add_step(Recording *recording, Om2OpStream stream, CommandKind kind, int32_t index)
{
    return add_command(recording, stream, (Command){ .kind = kind, .index = index });
}

static bool add_event(Recording *recording)
{
    Event *event = APPEND(recording, events);
    if (event)
        atomic_store(&event->word, 0);
    return event != NULL;
}

static bool add_stream(Recording *recording, Stream *stream)
{
    Stream **added = APPEND(recording, streams);
    if (added)
        *added = stream;
    return added != NULL;
}

static void *new_block(OpCall *call, uint64_t bytes)
{
    Recording *recording = (Recording *)call;
    Block *block = APPEND(recording, blocks);
    if (!block)
        return NULL;
    /* Pools take nothing back, so a block that has been outgrown at least doubles. */
    Failure failure;
    uint64_t doubled = 2 * block->memory.size;
    if (block->memory.size < block_size(bytes) &&
        !pools_take(&recording->device->pools, &recording->reserved,
                    bytes > doubled ? bytes : doubled, &block->memory, &failure)) {
        op_exhausted(call, "%s", failure.message);
        recording->blocks.count--;
        return NULL;
    }
    block->bytes = bytes;
    return memset(block->memory.host, 0, bytes);
}

static void *block_at(OpCall *call, int32_t index)
{
    const Recording *recording = (Recording *)call;
    if (index >= 0 && (size_t)index < recording->blocks.count)
        return recording->blocks.items[index].memory.host;
    op_misuse(call, "the node has no argument block %d", index);
    return NULL;
}

/* The device's view of `bytes` at `host`, which must lie within one block. */
static const void *locate(OpCall *call, const void *host, size_t bytes)
{
    const Recording *recording = (Recording *)call;
    for (size_t i = recording->blocks.count; i-- > 0;) {
        const Block *block = &recording->blocks.items[i];
        uintptr_t offset = (uintptr_t)host - (uintptr_t)block->memory.host;
        if (offset < block->memory.size && offset + bytes <= block->bytes)
            return block->memory.device + offset;
    }
    op_misuse(call, "an address is not within one of the node's argument blocks\n"
                    "  hint: get the memory from om2_op_new_block()");
    return NULL;
}

static const void *device_copy(OpCall *call, const void *block)
{
    return locate(call, block, 0);
}

static void patch(const Annotation *annotation)
{
    uintptr_t address = (uintptr_t)annotation->tensor->data + annotation->offset;
    memcpy(annotation->slot, &address, sizeof address);
}

static bool annotate(OpCall *call, void *slot, const Om2OpTensor *tensor, uint64_t offset)
{
    Recording *recording = (Recording *)call;
    size_t port = ((uintptr_t)tensor - (uintptr_t)call->tensors) / sizeof *tensor;
    if (port >= (size_t)call->input_count + call->output_count || offset > tensor_bytes(tensor))
        return op_misuse(call, "an annotation is not within one of the node's tensors");
    Annotation *added = locate(call, slot, sizeof(void *)) ? APPEND(recording, annotations) : NULL;
    if (!added)
        return false;
    *added = (Annotation){ slot, tensor, offset };
    patch(added);
    return true;
}

static bool launch(OpCall *call, Om2OpStream stream, Om2OpKernel *kernel, const void *block,
                   int64_t parts)
{
    if (parts < 0)
        return op_misuse(call, "a launch cannot have %lld parts", (long long)parts);
    Command command = { .kernel = kernel, .arguments = device_copy(call, block), .parts = parts };
    return command.arguments && add_command((Recording *)call, stream, command);
}

static Om2OpStream attach_stream(OpCall *call, const char *key)
{
    Recording *recording = (Recording *)call;
    Stream *stream = device_stream(recording->device, recording->node->sub_model, key);
    if (!stream) {
        op_exhausted(call, "cannot start a thread for the stream \"%.100s\"", key);
        return -1;
    }
    Om2OpStream number = 1;
    for (; (size_t)number < recording->streams.count; number++) {
        if (recording->streams.items[number] == stream)
            return number;
    }
    return add_stream(recording, stream) && add_step(recording, number, COMMAND_WAIT, READY)
               ? number
               : -1;
}

static bool wait_for(OpCall *call, Om2OpStream waiter, Om2OpStream awaited)
{
    Recording *recording = (Recording *)call;
    int32_t event = (int32_t)recording->events.count;
    return add_event(recording) && add_step(recording, awaited, COMMAND_SIGNAL, event) &&
           add_step(recording, waiter, COMMAND_WAIT, event);
}

static const OpServices services = { .new_block = new_block,
                                     .block = block_at,
                                     .device_copy = device_copy,
                                     .annotate = annotate,
                                     .launch = launch,
                                     .attach_stream = attach_stream,
                                     .wait = wait_for };

static bool add_copies(Recording *recording, int32_t first, int32_t count)
{
    for (int32_t port = first; port < first + count; port++) {
        if (has_fixed_buffer(recording, port) && recording->call.tensors[port].count > 0 &&
            !add_step(recording, OM2_OP_OWN_STREAM, COMMAND_COPY, port))
            return false;
    }
    return true;
}

static bool fix_buffers(Recording *recording)
{
    OpCall *call = &recording->call;
    recording->fixed_buffers.used = 0;
    for (int32_t port = 0; port < call->input_count + call->output_count; port++) {
        Om2OpTensor *tensor = &call->tensors[port];
        if (!has_fixed_buffer(recording, port))
            continue;
        tensor->data = workspaces_take(&recording->fixed_buffers, tensor_bytes(tensor));
        if (!tensor->data)
            return op_exhausted(call, "out of memory for a copy of %zu bytes",
                                tensor_bytes(tensor));
    }
    return true;
}

static bool open_commands(Recording *recording)
{
    const Om2CustomNode *node = recording->node;
    Stream *own = node->stream ? device_stream(recording->device, node->stream, "") : NULL;
    if (node->stream && !own)
        return op_exhausted(&recording->call, "cannot start a thread for its stream");
    bool added = add_stream(recording, own) && add_event(recording);
    for (int32_t i = 0; added && i < node->awaited_count; i++)
        added = add_step(recording, OM2_OP_OWN_STREAM, COMMAND_AWAIT, node->awaited[i]);
    return added && fix_buffers(recording) && add_copies(recording, 0, node->input_count) &&
           add_step(recording, OM2_OP_OWN_STREAM, COMMAND_SIGNAL, READY);
}

/* `ready` is the position of the command that signals READY. */
static bool close_commands(Recording *recording, size_t ready)
{
    const Om2CustomNode *node = recording->node;
    if (recording->streams.count == 1) {
        Command *unneeded = &recording->commands.items[ready];
        memmove(unneeded, unneeded + 1, (--recording->commands.count - ready) * sizeof *unneeded);
    }
    for (size_t i = 1; i < recording->streams.count; i++) {
        if (!wait_for(&recording->call, OM2_OP_OWN_STREAM, (Om2OpStream)i))
            return false;
    }
    return add_copies(recording, node->input_count, node->output_count) &&
           (node->stream == 0 || add_step(recording, OM2_OP_OWN_STREAM, COMMAND_END, 0));
}

static void publish_blocks(const Recording *recording)
{
    for (size_t i = 0; i < recording->blocks.count; i++)
        publish(&recording->blocks.items[i].memory, recording->blocks.items[i].bytes);
}

bool record(Recording *recording)
{
    OpCall *call = &recording->call;
    call->services = &services;
    call->workspaces = &recording->workspaces;
    recording->is_valid = recording->has_streams = call->has_failed = false;
    recording->commands.count = recording->blocks.count = recording->annotations.count = 0;
    recording->streams.count = recording->events.count = recording->replays = 0;
    recording->device->counts.recordings++;
    if (!open_commands(recording))
        return false;
    size_t ready = recording->commands.count - 1;
    recording->is_valid = op_call(call, call->op->annotate ? PHASE_ANNOTATE : PHASE_LAUNCH) &&
                          close_commands(recording, ready);
    publish_blocks(recording);
    return recording->is_valid;
}

bool refresh(Recording *recording)
{
    recording->device->counts.refreshes++;
    for (size_t i = 0; i < recording->annotations.count; i++)
        patch(&recording->annotations.items[i]);
    recording->is_valid = !recording->call.op->update || op_call(&recording->call, PHASE_UPDATE);
    publish_blocks(recording);
    return recording->is_valid;
}

void recording_clear(Recording *recording)
{
    free(recording->commands.items);
    free(recording->blocks.items);
    free(recording->annotations.items);
    free((void *)recording->streams.items);
    free(recording->events.items);
    workspaces_clear(&recording->workspaces);
    workspaces_clear(&recording->fixed_buffers);
    *recording = (Recording){ .call = recording->call,
                              .node = recording->node,
                              .device = recording->device,
                              .all = recording->all,
                              .addresses = recording->addresses };
}
