/* Custom tasks: each is a kernel of one routine stage, which the runtime dispatches to a plugin. */
#ifndef BACKEND_CUSTOM_H
#define BACKEND_CUSTOM_H

#include "backend/stage.h"
#include "graph/custom.h"
#include "package/meta.h"

struct CustomTask {
    const Node *node;
    int number, submodel; /* in the whole program */
    GPtrArray *ports;     /* Access, for each input and then each output; NULL if left out */
    int stream;           /* 0 is the calling thread */
    GPtrArray *awaited;   /* CustomTask, on other streams */
    guint busy_until;     /* the last task during which it may still be running */
};

/* Completes a routine stage whose sources are the node's operands and whose target is its first
 * result. The other results join the sources, so that they get memory. */
void build_custom_task(StageBuilder *builder);
/* NULL for an input that is left out. */
const Value *port_value(const CustomTask *task, guint port);
bool has_open_ports(const CustomTask *task);
/* Whether an access of the stage is one that it writes. */
bool stage_writes(const Stage *stage, const Access *access);

/* backend/streams.c: a step of plan_submodel(), which may reorder the tasks. */
void assign_streams(Planner *planner);

/* backend/stream_count.c: asks the sub-model's operators which streams they will attach. */
void count_attached_streams(Planner *planner);
/* The whole model's. False if they are too many to count. */
bool count_streams(const GPtrArray *submodels, StreamCounts *counts, GError **error);

static inline CustomTask *kernel_custom_task(const Kernel *kernel)
{
    return kernel_stage(kernel, 0)->custom;
}

#endif
