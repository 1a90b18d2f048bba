/* Runs a static model in the caller's memory. It needs no heap and no operating system. */
#include "runtime/built_in/plain.h"

#include "runtime/built_in/built_in.h"

static void run_in_turn(void *scratch, Om2Work *work, const void *arguments, int64_t units)
{
    work(arguments, 0, units, scratch);
}

int run_plain(Om2Threads *threads, void *arena, const void *const *inputs, void *const *outputs)
{
    char *aligned = (char *)arena + -(uintptr_t)arena % OM2_ALIGNMENT;
    char *scratch = aligned + padded_block(built_in.meta.arena_bytes);
    Om2Frame frame = { inputs, outputs, built_in_weights, aligned, .scratch = scratch };
    if (threads)
        return threads->run(threads, &frame).fault;
    return om2_model_run(&(Om2Services){ .self = scratch, .parallel = run_in_turn }, &frame).fault;
}
