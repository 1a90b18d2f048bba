/* Calling an operator: what lies behind an Om2OpContext, in the compiler and in the runtime. */
#ifndef REGISTRY_CALL_H
#define REGISTRY_CALL_H

#include "om2_op.h"
#include "package/failure.h"

/* Which callback is running. */
typedef enum Phase {
    PHASE_INFER = 1 << 0,
    PHASE_EXECUTE = 1 << 1,
    PHASE_LAUNCH = 1 << 2,
    PHASE_ANNOTATE = 1 << 3,
    PHASE_UPDATE = 1 << 4,
    PHASE_REPORT = 1 << 5,
    PHASE_SERIALIZE = 1 << 6,
    PHASE_DESERIALIZE = 1 << 7,
} Phase;

typedef struct Allocation {
    void *data;
    size_t size;
} Allocation;

/* The nth request of a call reuses the memory of the last call's nth, so a steady state allocates
 * nothing. It starts zeroed. */
typedef struct Workspaces {
    Allocation *items;
    size_t count, used;
} Workspaces;

/* NULL if memory runs out. */
void *workspaces_take(Workspaces *workspaces, uint64_t bytes);
void workspaces_clear(Workspaces *workspaces);

/* What inference gives for one output. */
typedef struct Inferred {
    Om2Type type; /* OM2_NO_TYPE until it is set */
    int32_t rank;
    int64_t shape[OM2_MAX_RANK];
} Inferred;

typedef struct OpCall OpCall;

/* The parts of Om2OpApi that only the compiler or only the runtime can serve. They are reached only
 * in their own phases, and with no null argument. */
typedef struct OpServices {
    bool (*write)(OpCall *call, const void *bytes, uint64_t size);
    bool (*declare_stream)(OpCall *call, const char *key);
    void *(*new_block)(OpCall *call, uint64_t bytes);
    void *(*block)(OpCall *call, int32_t index);
    const void *(*device_copy)(OpCall *call, const void *block);
    bool (*annotate)(OpCall *call, void *slot, const Om2OpTensor *tensor, uint64_t offset);
    bool (*launch)(OpCall *call, Om2OpStream stream, Om2OpKernel *kernel, const void *block,
                   int64_t parts);
    Om2OpStream (*attach_stream)(OpCall *call, const char *key);
    bool (*wait)(OpCall *call, Om2OpStream waiter, Om2OpStream awaited);
} OpServices;

/* Its owner fills in what the phases that it uses need, and may embed it in something larger. */
struct OpCall {
    Om2OpContext context;
    Phase phase;
    bool has_failed;
    int32_t input_count, output_count;
    Om2OpTensor *tensors; /* inputs, and then outputs; one that is left out has OM2_NO_TYPE */
    const Om2Operator *op;
    void *state;
    Workspaces *workspaces;
    Failure *failure; /* takes the cause; naming the node is for the owner */
    const char *node_name, *target;
    int32_t attribute_count;
    const Om2OpAttribute *attributes;
    Inferred *inferred;
    const OpServices *services;
};

/* Runs the callback of `phase`, which the operator must have. */
bool op_call(OpCall *call, Phase phase);
/* Sets call->state, which the operator's `release` is owed after a success. */
bool op_deserialize(OpCall *call, const void *bytes, uint64_t size);

/* Records the failure unless there is one already. Returns false. */
__attribute__((format(printf, 2, 3), cold)) bool op_misuse(OpCall *call, const char *format, ...);
/* The same where memory or threads ran out, which is no fault of the operator. */
__attribute__((format(printf, 2, 3), cold)) bool op_exhausted(OpCall *call, const char *format,
                                                              ...);
/* Fails unless output `index` has this type and shape. A negative size matches any. */
bool op_confirm_output(OpCall *call, int32_t index, const Inferred *claimed);

#endif
