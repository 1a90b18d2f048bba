/* The loop that runs a sub-model which has custom tasks. Other models do not include this. */
#ifndef KERNELS_CUSTOM_H
#define KERNELS_CUSTOM_H

#include "kernels/tasks.h"
#include "om2_abi_custom.h"

typedef enum DispatchKind {
    DISPATCH_KERNELS, /* `count` built-in tasks from `task` on */
    DISPATCH_CUSTOM,  /* `task` is custom node `node`, with `count` operands */
    DISPATCH_JOIN,    /* waits for `node`, which is on another stream */
} DispatchKind;

typedef struct Dispatch {
    DispatchKind kind;
    int32_t task, count;
    int32_t node, first_operand, first_size;
} Dispatch;

typedef struct Schedule {
    const Dispatch *dispatches;
    int32_t count;
    bool queues; /* whether any node is on another stream */
    const Operand *custom_operands;
    const int64_t *custom_sizes;
} Schedule;

INLINE bool dispatch_custom(const Om2Services *services, const Om2Frame *frame,
                            const Tables *tables, const Schedule *schedule,
                            const Dispatch *dispatch)
{
    find_addresses(frame, tables, schedule->custom_operands + dispatch->first_operand,
                   dispatch->count);
    if (!services->custom->dispatch(services->custom, dispatch->node, tables->addresses,
                                    schedule->custom_sizes + dispatch->first_size))
        return false;
    if (services->observe)
        services->observe(services->owner, tables->first_number + dispatch->task);
    return true;
}

static inline Om2Outcome run_schedule(const Om2Services *services, const Om2Frame *frame,
                                      const Tables *tables, const Schedule *schedule)
{
    Om2CustomServices *custom = services->custom;
    Om2Outcome outcome = { custom ? OM2_FAULT_NONE : OM2_FAULT_SERVICE, 0 };
    for (int32_t i = 0; i < schedule->count && outcome.fault == OM2_FAULT_NONE; i++) {
        const Dispatch *next = &schedule->dispatches[i];
        if (next->kind == DISPATCH_KERNELS)
            outcome = run_tasks(services, frame, tables, next->task, next->task + next->count);
        else if (next->kind == DISPATCH_CUSTOM
                     ? !dispatch_custom(services, frame, tables, schedule, next)
                     : !custom->join(custom, next->node))
            outcome.fault = OM2_FAULT_SERVICE;
        else if (is_cancelled(services))
            outcome.fault = OM2_FAULT_CANCELLED;
    }
    if (custom && schedule->queues && !custom->drain(custom))
        outcome.fault = OM2_FAULT_SERVICE;
    return outcome;
}

#endif
