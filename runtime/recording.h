/* What a device node's operator launched, kept so that later runs need not ask it again.
 *
 * recording.c makes and refreshes one, and replay.c runs it. Neither happens while an earlier
 * replay is still on a stream, because a sub-model drains its streams before it returns.
 */
#ifndef RUNTIME_RECORDING_H
#define RUNTIME_RECORDING_H

#include "om2_abi_custom.h"
#include "registry/call.h"
#include "runtime/device.h"

typedef enum CommandKind {
    COMMAND_LAUNCH,
    COMMAND_COPY,   /* between tensor `index` and its fixed buffer */
    COMMAND_SIGNAL, /* event `index` */
    COMMAND_WAIT,   /* for event `index` */
    COMMAND_AWAIT,  /* for the end of node `index` */
    COMMAND_END,
} CommandKind;

typedef struct Command {
    StreamWork work;
    CommandKind kind;
    int32_t index;
    Stream *stream; /* NULL for the calling thread */
    Recording *owner;
    Om2OpKernel *kernel;
    const void *arguments;
    int64_t parts;
} Command;

typedef struct Block {
    Segment memory;
    size_t bytes;
} Block;

typedef struct Annotation {
    void *slot;
    const Om2OpTensor *tensor;
    uint64_t offset;
} Annotation;

/* Clearing the count keeps the memory, for the next recording. */
#define LIST(Item)              \
    struct {                    \
        Item *items;            \
        size_t count, capacity; \
    }

/* A context has one for each custom node, side by side. A host node records nothing. */
struct Recording {
    OpCall call; /* first, so that it converts back */
    const Om2CustomNode *node;
    Device *device;
    Recording *all;
    bool is_valid;
    bool has_streams; /* whether any command has */
    LIST(Command) commands;
    LIST(Block) blocks;
    LIST(Annotation) annotations;
    LIST(Stream *) streams; /* by Om2OpStream */
    LIST(Event) events;
    Segment reserved;
    Workspaces workspaces, fixed_buffers;
    void **addresses; /* of the tensors that fixed buffers stand in for */
    uint32_t replays; /* of these commands: what their events count */
    uint32_t turns;   /* of the node: what `ended` counts */
    Event ended;
    atomic_int fault; /* what a failing kernel returned */
};

static inline bool is_refreshable(const Om2Operator *op)
{
    return op->update || op->annotate;
}

static inline bool has_fixed_buffer(const Recording *recording, int32_t port)
{
    return recording->node->ports[port].moves && !is_refreshable(recording->call.op);
}

static inline size_t tensor_bytes(const Om2OpTensor *tensor)
{
    return (size_t)tensor->count * om2_type_size(tensor->type);
}

/* Calls the operator's `launch` or `annotate`. */
bool record(Recording *recording);
/* Brings the blocks of a refreshable operator up to date with its tensors' addresses. */
bool refresh(Recording *recording);
/* Forgets all that it took from the device. */
void recording_clear(Recording *recording);

/* Returns when the node has ended if its stream is the calling thread, and otherwise at once. */
void replay(Recording *recording);

#endif
