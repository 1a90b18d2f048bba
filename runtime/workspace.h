/* A context's threads and working memory, which only grows: one block for the arena and then each
 * thread's scratch, and one for each slot. */
#ifndef RUNTIME_WORKSPACE_H
#define RUNTIME_WORKSPACE_H

#include "package/meta.h"
#include "runtime/pages.h"
#include "runtime/pool.h"

typedef struct Workspace {
    Pool *pool;
    int threads;
    Pages block;
    size_t arena_size;
    size_t scratch_size;
    Pages *slots;
    size_t slot_count;
} Workspace;

/* Needs workspace_clear() even after a failure. It has no arena until workspace_fit(). */
bool workspace_init(Workspace *workspace, const ModelMeta *meta, int threads, Failure *failure);
void workspace_clear(Workspace *workspace);

/* Om2Services.workspace and Om2Services.reserve. A failure changes nothing. */
bool workspace_fit(Workspace *workspace, int64_t arena_bytes, int64_t scratch_bytes,
                   Failure *failure);
void *workspace_reserve(Workspace *workspace, size_t slot, int64_t bytes, int64_t kept,
                        Failure *failure);

static inline void workspace_show(const Workspace *workspace, Om2Frame *frame)
{
    frame->arena = workspace->block.data;
    frame->scratch = workspace->block.data + workspace->arena_size;
}

#endif
