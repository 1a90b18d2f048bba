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

/* A number in a table, or, where it depends on open sizes, FORMULA(n). Tables that are constant
 * cost cc almost nothing, and a run works out each distinct formula once. */
typedef int64_t Entry;
#define FORMULA(number) (-1 - (number))

typedef struct Operand {
    Space space;
    Entry position; /* which input or output; otherwise a byte offset */
    Entry start;    /* in bytes, of the part that is meant */
} Operand;

typedef struct Task {
    Om2Work *work;
    Entry units, is_parallel;
    bool is_cache_copy; /* not needed if its two operands are the same memory */
    int32_t first_operand, operand_count, first_symbol;
    /* Where a recurrence starts: this task and the next `length - 1` run `steps` times over. */
    int32_t length;
    Entry steps;
} Task;

typedef struct Tables {
    const Task *tasks;
    const Operand *operands;
    const int32_t *symbols;
    const int64_t *formulas;
    void **addresses;     /* has room for the operands of any one task */
    int32_t first_number; /* of the first task, in the whole model */
} Tables;

/* What a kernel is given. */
typedef struct Call {
    int64_t step;
    const int64_t *sizes;   /* the model's */
    const int32_t *symbols; /* which of them the kernel uses */
    int32_t *fault;
    void **operands;
} Call;

INLINE int64_t call_size(const Call *call, int number)
{
    return call->sizes[call->symbols[number]];
}

INLINE void report_fault(const Call *call, int fault)
{
    if (fault != OM2_FAULT_NONE)
        __atomic_store_n(call->fault, fault, __ATOMIC_RELAXED);
}

INLINE bool is_cancelled(const Om2Services *services)
{
    return __atomic_load_n(&services->cancelled, __ATOMIC_RELAXED);
}

INLINE int64_t entry_value(const Tables *tables, Entry entry)
{
    return entry >= 0 ? entry : tables->formulas[FORMULA(entry)];
}

INLINE void *buffer_address(const Om2Frame *frame, Space space, int64_t position)
{
    switch (space) {
    case SPACE_INPUT:
        return (void *)frame->inputs[position];
    case SPACE_OUTPUT:
        return frame->outputs[position];
    case SPACE_WEIGHTS:
        return (char *)frame->weights + position;
    default:
        return (char *)frame->arena + position;
    }
}

INLINE void find_addresses(const Om2Frame *frame, const Tables *tables, const Operand *operands,
                           int32_t count)
{
    for (int32_t i = 0; i < count; i++) {
        void *buffer =
            buffer_address(frame, operands[i].space, entry_value(tables, operands[i].position));
        /* In integers, since an empty buffer may be NULL. */
        tables->addresses[i] =
            (void *)((uintptr_t)buffer + (uintptr_t)entry_value(tables, operands[i].start));
    }
}

static inline Om2Outcome run_tasks(const Om2Services *services, const Om2Frame *frame,
                                   const Tables *tables, int32_t begin, int32_t end)
{
    int32_t fault = OM2_FAULT_NONE;
    const Task *tasks = tables->tasks;
    Call call = { 0, frame->sizes, 0, &fault, tables->addresses };
    for (const Task *first = tasks + begin; first < tasks + end; first += first->length) {
        for (call.step = 0; call.step < entry_value(tables, first->steps); call.step++) {
            for (const Task *task = first; task < first + first->length; task++) {
                find_addresses(frame, tables, tables->operands + task->first_operand,
                               task->operand_count);
                if (task->is_cache_copy && call.operands[0] == call.operands[1])
                    continue;
                call.symbols = tables->symbols + task->first_symbol;
                const int64_t units = entry_value(tables, task->units);
                if (units > 1 && entry_value(tables, task->is_parallel))
                    services->parallel(services->self, task->work, &call, units);
                else
                    task->work(&call, 0, units, frame->scratch);
                const int32_t number = tables->first_number + (int32_t)(task - tasks);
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
