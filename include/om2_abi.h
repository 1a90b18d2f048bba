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

/* Inputs and outputs are row-major and aligned to their element size. They are dense, except that
 * a cache may have room to spare along the axis on which it grows. */
typedef struct Om2Frame {
    const void *const *inputs;
    void *const *outputs; /* of a static model; a dynamic one asks for each */
    const void *weights;
    void *arena;   /* holds nothing from one sub-model to the next */
    void *scratch; /* the calling thread's */
    /* Room for all the model's symbols. Those that meta.json ties to inputs come set and checked,
     * and the code sets the others as it learns them. */
    int64_t *sizes;
    /* Runs nothing, and only reports each output's shape, with -1 where it depends on data. */
    int32_t shapes_only;
} Om2Frame;

typedef struct Om2CustomServices Om2CustomServices;

/* A static model uses only `parallel`. When another fails, the run ends with OM2_FAULT_SERVICE. */
typedef struct Om2Services {
    void *self;
    /* Returns once every unit in [0, units) is done. Units are independent, and may be shared out
     * in any way; neighbouring units share data, so a thread is best given a contiguous run. */
    void (*parallel)(void *self, Om2Work *work, const void *arguments, int64_t units);

    void *owner; /* passed to the rest */
    /* Makes frame->arena and every thread's scratch at least this large. Returns 0 on failure. */
    int (*workspace)(void *owner, Om2Frame *frame, int64_t arena_bytes, int64_t scratch_bytes);
    /* Memory for a value that passes between sub-models: at least `bytes`, of which the first
     * `kept` are what this slot held before. NULL only on failure. */
    void *(*reserve)(void *owner, int32_t slot, int64_t bytes, int64_t kept);
    /* Where to write an output of this shape. NULL only on failure. If the output is a cache,
     * `room` receives how many entries of its growing axis fit between those of the axis before.
     * A run that starts over with another variant of the model asks again. */
    void *(*output)(void *owner, int32_t index, const int64_t *shape, int64_t *room);
    /* NULL, or told of each task that has finished, by its position in debug.json. */
    void (*observe)(void *owner, int32_t task);
    Om2CustomServices *custom; /* for a model that has custom tasks: see om2_abi_custom.h */
    /* Any thread may set this, atomically, to end the run with OM2_FAULT_CANCELLED. */
    int32_t cancelled;
} Om2Services;

typedef enum Om2Fault {
    OM2_FAULT_NONE,
    OM2_FAULT_INDEX,
    OM2_FAULT_DIVISION,
    OM2_FAULT_GUARD, /* the sizes break a condition of the model */
    OM2_FAULT_SERVICE,
    OM2_FAULT_CANCELLED,
} Om2Fault;

typedef struct Om2Outcome {
    int32_t fault; /* an Om2Fault: the run stopped after the task that met it */
    int32_t task;  /* that task's position in debug.json, or the guard's */
} Om2Outcome;

/* The one symbol that a model's library exports. */
#define OM2_ENTRY_NAME "om2_model_run"
typedef Om2Outcome Om2Entry(const Om2Services *services, const Om2Frame *frame);

#endif
