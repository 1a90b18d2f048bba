#include "runtime/workspace.h"

#include "package/dense.h"

#include <stdlib.h>

bool workspace_init(Workspace *workspace, const ModelMeta *meta, int threads, Failure *failure)
{
    *workspace = (Workspace){ .pool = pool_new(threads),
                              .threads = threads,
                              .slots = calloc(meta->slot_count + 1, sizeof(Pages)),
                              .slot_count = meta->slot_count };
    return (workspace->pool && workspace->slots) || failed_allocation(failure);
}

void workspace_clear(Workspace *workspace)
{
    pool_free(workspace->pool);
    pages_free(&workspace->block);
    for (size_t i = 0; workspace->slots && i < workspace->slot_count; i++)
        pages_free(&workspace->slots[i]);
    free(workspace->slots);
}

/* A negative count is one that overflowed. */
static bool check_bytes(int64_t bytes, Failure *failure)
{
    return (bytes >= 0 && bytes <= MAX_BYTES) ||
           failed(failure, OM2_NO_RESOURCES,
                  "out of memory: these sizes need more than any machine has\n"
                  "  hint: check the inputs' shapes, and the values of those that hold sizes");
}

static size_t grown(size_t size, int64_t bytes)
{
    size_t needed = round_up((size_t)bytes + OVERREAD_BYTES, SCRATCH_ALIGNMENT);
    return needed > size ? needed : size;
}

bool workspace_fit(Workspace *workspace, int64_t arena_bytes, int64_t scratch_bytes,
                   Failure *failure)
{
    if (!check_bytes(arena_bytes, failure) || !check_bytes(scratch_bytes, failure))
        return false;
    size_t arena_size = grown(workspace->arena_size, arena_bytes);
    size_t scratch_size = grown(workspace->scratch_size, scratch_bytes);
    if (arena_size == workspace->arena_size && scratch_size == workspace->scratch_size)
        return true;
    if (!pages_reserve(&workspace->block, arena_size + (size_t)workspace->threads * scratch_size, 0,
                       "the model's activations", failure))
        return false;
    workspace->arena_size = arena_size;
    workspace->scratch_size = scratch_size;
    pool_set_scratch(workspace->pool, workspace->block.data + arena_size, scratch_size);
    return true;
}

void *workspace_reserve(Workspace *workspace, size_t slot, int64_t bytes, int64_t kept,
                        Failure *failure)
{
    Pages *pages = &workspace->slots[slot];
    if (!check_bytes(bytes, failure) ||
        !pages_reserve(pages, (size_t)bytes + OVERREAD_BYTES, (size_t)kept,
                       "a value inside the model", failure))
        return NULL;
    return pages->data;
}
