/* Memory for argument blocks. Each block has a host copy, which its operator writes, and a device
 * copy, which is mapped read-only where kernels see it.
 *
 * Device copies are shared mappings, so the child of a fork must clear these and start again.
 */
#ifndef RUNTIME_ARGUMENT_POOLS_H
#define RUNTIME_ARGUMENT_POOLS_H

#include "package/failure.h"

#include <string.h>

/* Three views of one range: a block, or room for blocks. */
typedef struct Segment {
    char *host;
    char *published; /* the device copy, where only the runtime writes it */
    const char *device;
    size_t size;
} Segment;

typedef struct ArgumentPool ArgumentPool;

/* It starts zeroed. */
typedef struct ArgumentPools {
    ArgumentPool *reserved; /* holds every node's own segment */
    ArgumentPool *extra;
    size_t extra_count;
} ArgumentPools;

/* What a block of `bytes` takes of a segment. */
size_t block_size(uint64_t bytes);

/* Makes room for segments whose block_size()s add up to `total`. */
bool pools_init(ArgumentPools *pools, size_t total, Failure *failure);
Segment pools_reserve(ArgumentPools *pools, uint64_t bytes);
void pools_clear(ArgumentPools *pools);

/* From `reserved`, which shrinks; or else an extra pool that has room; or else a new one. */
bool pools_take(ArgumentPools *pools, Segment *reserved, uint64_t bytes, Segment *block,
                Failure *failure);

static inline void publish(const Segment *block, size_t bytes)
{
    memcpy(block->published, block->host, bytes);
}

#endif
