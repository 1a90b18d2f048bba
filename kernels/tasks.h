/* A model's table of tasks, and the loop that runs it. A table keeps cc's work, and the code, the
 * same size however many layers repeat a kernel. */
#ifndef KERNELS_TASKS_H
#define KERNELS_TASKS_H

#include "kernels/index.h"
#include "om2_abi.h"

/* A stage gets the registers to itself, and cc is quicker on small functions. Unless it allocates
 * loop by loop, GCC spills a tile to make room for its epilogue's constants. Its predictive
 * commoning keeps in registers what is quicker to broadcast from memory. */
#if defined(__clang__)
#define STAGE static __attribute__((noinline))
#else
#define STAGE \
    static __attribute__((noinline, optimize("ira-region=all", "no-predictive-commoning")))
#endif

typedef enum Space { SPACE_INPUT, SPACE_OUTPUT, SPACE_WEIGHTS, SPACE_ARENA, SPACE_SCRATCH } Space;

typedef struct Operand {
    Space space;
    int64_t position; /* which input or output; otherwise a byte offset */
} Operand;

typedef struct Task {
    Om2Work *work;
    int64_t units;
    bool is_parallel;
    bool is_cache_copy; /* not needed if its two operands are the same memory */
    int32_t first_operand, operand_count;
    /* Where a recurrence starts: this task and the next `length - 1` run `steps` times over. */
    int32_t length;
    int64_t steps;
} Task;

/* What a kernel is given. */
typedef struct Call {
    int64_t step;
    const int64_t *sizes;
    int32_t *fault;
    void **operands;
} Call;

INLINE void report_fault(const Call *call, int fault)
{
    if (fault != OM2_FAULT_NONE)
        __atomic_store_n(call->fault, fault, __ATOMIC_RELAXED);
}

INLINE bool is_cancelled(const Om2Services *services)
{
    return __atomic_load_n(&services->cancelled, __ATOMIC_RELAXED);
}

INLINE void *operand_address(const Om2Frame *frame, Operand operand)
{
    switch (operand.space) {
    case SPACE_INPUT:
        return (void *)frame->inputs[operand.position];
    case SPACE_OUTPUT:
        return frame->outputs[operand.position];
    case SPACE_WEIGHTS:
        return (char *)frame->weights + operand.position;
    default:
        return (char *)frame->arena + operand.position;
    }
}

/* `addresses` has room for the operands of any one task. A fault is reported with its
 * task's position in the whole model, where the first of these is `first_number`. */
static inline Om2Outcome run_tasks(const Om2Services *services, const Om2Frame *frame,
                                   const Task *tasks, int32_t first_number, int32_t count,
                                   const Operand *operands, void **addresses)
{
    int32_t fault = OM2_FAULT_NONE;
    Call call = { 0, frame->sizes, &fault, addresses };
    for (const Task *first = tasks; first < tasks + count; first += first->length) {
        for (call.step = 0; call.step < first->steps; call.step++) {
            for (const Task *task = first; task < first + first->length; task++) {
                for (int32_t i = 0; i < task->operand_count; i++)
                    addresses[i] = operand_address(frame, operands[task->first_operand + i]);
                if (task->is_cache_copy && addresses[0] == addresses[1])
                    continue;
                if (task->is_parallel && task->units > 1)
                    services->parallel(services->self, task->work, &call, task->units);
                else
                    task->work(&call, 0, task->units, frame->scratch);
                const int32_t number = first_number + (int32_t)(task - tasks);
                if (fault != OM2_FAULT_NONE)
                    return (Om2Outcome){ fault, number };
                if (services->observe)
                    services->observe(services->owner, number);
                if (is_cancelled(services))
                    return (Om2Outcome){ OM2_FAULT_CANCELLED, number };
            }
        }
    }
    return (Om2Outcome){ OM2_FAULT_NONE, 0 };
}

#endif
