/* The device copy is one file mapped twice, so that publishing needs no system call. */
#include "runtime/argument_pools.h"

#include "package/dense.h"
#include "runtime/pages.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { BLOCK_ALIGNMENT = 64, EXTRA_POOL_BYTES = 64 * 1024 };

struct ArgumentPool {
    ArgumentPool *next;
    Segment whole, unused;
};

size_t block_size(uint64_t bytes)
{
    return round_up(bytes == 0 ? 1 : bytes > MAX_BYTES ? MAX_BYTES : bytes, BLOCK_ALIGNMENT);
}

static char *map(size_t size, int protection, int flags, int descriptor)
{
    void *data = mmap(NULL, size, protection, flags, descriptor, 0);
    return data == MAP_FAILED ? NULL : data;
}

static void free_pools(ArgumentPool *pool)
{
    for (ArgumentPool *next; pool; pool = next) {
        const char *views[] = { pool->whole.host, pool->whole.published, pool->whole.device };
        for (size_t i = 0; i < sizeof views / sizeof *views; i++) {
            if (views[i])
                munmap((void *)views[i], pool->whole.size);
        }
        next = pool->next;
        free(pool);
    }
}

static ArgumentPool *new_pool(size_t size, Failure *failure)
{
    ArgumentPool *pool = calloc(1, sizeof *pool);
    int file = pool ? memfd_create("om2-arguments", MFD_CLOEXEC) : -1;
    if (file >= 0 && ftruncate(file, (off_t)size) == 0)
        pool->whole = pool->unused =
            (Segment){ map(size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1),
                       map(size, PROT_READ | PROT_WRITE, MAP_SHARED, file),
                       map(size, PROT_READ, MAP_SHARED, file), size };
    if (!pool || !pool->whole.host || !pool->whole.published || !pool->whole.device) {
        failure_from_errno(failure, OM2_NO_RESOURCES, "cannot make room for argument blocks");
        free_pools(pool);
        pool = NULL;
    }
    if (file >= 0)
        close(file);
    return pool;
}

static Segment cut(Segment *room, size_t size)
{
    Segment front = { room->host, room->published, room->device, size };
    *room = (Segment){ room->host + size, room->published + size, room->device + size,
                       room->size - size };
    return front;
}

bool pools_init(ArgumentPools *pools, size_t total, Failure *failure)
{
    pools->reserved = new_pool(total, failure);
    return pools->reserved != NULL;
}

Segment pools_reserve(ArgumentPools *pools, uint64_t bytes)
{
    return cut(&pools->reserved->unused, block_size(bytes));
}

void pools_clear(ArgumentPools *pools)
{
    free_pools(pools->reserved);
    free_pools(pools->extra);
    *pools = (ArgumentPools){ 0 };
}

bool pools_take(ArgumentPools *pools, Segment *reserved, uint64_t bytes, Segment *block,
                Failure *failure)
{
    size_t size = block_size(bytes);
    Segment *room = reserved;
    for (ArgumentPool *pool = pools->extra; pool && room->size < size; pool = pool->next)
        room = &pool->unused;
    if (room->size < size) {
        ArgumentPool *pool = new_pool(round_up(size, EXTRA_POOL_BYTES), failure);
        if (!pool)
            return false;
        pool->next = pools->extra;
        pools->extra = pool;
        pools->extra_count++;
        room = &pool->unused;
    }
    *block = cut(room, size);
    return true;
}
