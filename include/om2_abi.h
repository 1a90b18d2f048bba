/* The contract between a package's generated code and whatever runs it.
 *
 * Generated code has no mutable globals and allocates nothing: memory comes in a frame and
 * threads in a table of services. Changing this file changes the package format.
 */
#ifndef OM2_ABI_H
#define OM2_ABI_H

#include <stdint.h>

/* Weights, the arena and scratch start on a multiple of this many bytes. */
#define OM2_ALIGNMENT 64

/* Does the units [begin, end) of a task. `scratch` belongs to the calling thread. */
typedef void Om2Work(const void *arguments, int64_t begin, int64_t end, void *scratch);

typedef struct Om2Services {
    void *self;
    /* Returns once every unit in [0, units) is done. Units are independent, and may be shared out
     * in any way; neighbouring units share data, so a thread is best given a contiguous run. */
    void (*parallel)(void *self, Om2Work *work, const void *arguments, int64_t units);
} Om2Services;

/* Inputs and outputs are dense, row-major and aligned to their element size. */
typedef struct Om2Frame {
    const void *const *inputs;
    void *const *outputs;
    const void *weights;
    void *arena;   /* holds nothing from one run to the next */
    void *scratch; /* the calling thread's */
} Om2Frame;

typedef enum Om2Fault { OM2_FAULT_NONE, OM2_FAULT_INDEX, OM2_FAULT_DIVISION } Om2Fault;

typedef struct Om2Outcome {
    int32_t fault; /* an Om2Fault: the run stopped after the task that met it */
    int32_t task;  /* that task's position in debug.json */
} Om2Outcome;

/* The one symbol that a model's library exports. */
#define OM2_ENTRY_NAME "om2_model_run"
typedef Om2Outcome Om2Entry(const Om2Services *services, const Om2Frame *frame);

#endif
