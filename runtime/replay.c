/* Runs a recording's commands, each on its stream.
 *
 * Every wait is for an earlier command, and one thread submits them all in order, so streams cannot
 * wait for each other in a circle. After a fault, kernels are skipped but events still flow.
 */
#include "runtime/recording.h"

static void run_parts(const void *arguments, int64_t begin, int64_t end, void *scratch)
{
    (void)scratch;
    const Command *command = arguments;
    Recording *owner = command->owner;
    Recording *_Atomic *faulty = &owner->device->faulty;
    for (int64_t part = begin; part < end; part++) {
        if (atomic_load_explicit(faulty, memory_order_relaxed))
            return;
        int code = command->kernel(command->arguments, part, command->parts);
        Recording *none = NULL;
        if (code != 0 && atomic_compare_exchange_strong(faulty, &none, owner))
            atomic_store(&owner->fault, code);
    }
}

static void copy_tensor(const Recording *recording, int32_t port)
{
    const Om2OpTensor *fixed = &recording->call.tensors[port];
    if (port < recording->call.input_count)
        memcpy(fixed->data, recording->addresses[port], tensor_bytes(fixed));
    else
        memcpy(recording->addresses[port], fixed->data, tensor_bytes(fixed));
}

static void run_command(StreamWork *work)
{
    const Command *command = (Command *)work;
    Recording *owner = command->owner;
    const Om2Services *services = owner->device->services;
    switch (command->kind) {
    case COMMAND_LAUNCH:
        /* The pool serves one thread at a time, which is the caller's. */
        if (!command->stream && command->parts > 1)
            services->parallel(services->self, run_parts, command, command->parts);
        else
            run_parts(command, 0, command->parts, NULL);
        break;
    case COMMAND_COPY:
        copy_tensor(owner, command->index);
        break;
    case COMMAND_SIGNAL:
        event_signal(&owner->events.items[command->index], owner->replays);
        break;
    case COMMAND_WAIT:
        event_wait(&owner->events.items[command->index], owner->replays);
        break;
    case COMMAND_AWAIT:
        event_wait(&owner->all[command->index].ended, owner->all[command->index].turns);
        break;
    case COMMAND_END:
        event_signal(&owner->ended, owner->turns);
        break;
    }
}

void replay(Recording *recording)
{
    Command *commands = recording->commands.items;
    size_t count = recording->commands.count;
    recording->replays++;
    recording->turns++;
    /* Other streams get all theirs first, so that they work while this thread does. */
    for (size_t i = 0; recording->has_streams && i < count; i++) {
        commands[i].work.run = run_command;
        if (commands[i].stream)
            stream_submit(commands[i].stream, &commands[i].work);
    }
    for (size_t i = 0; i < count; i++) {
        if (!commands[i].stream)
            run_command(&commands[i].work);
    }
}
