#include "runtime/acl/memory.h"

#include "om2_abi.h"
#include "runtime/acl/errors.h"
#include "runtime/acl/objects.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20, CLEARED_BYTES = 1024 };

/* Each object's handle is the address of a block. */
static Table blocks = EMPTY_TABLE;

static void free_block(void *object)
{
    free((void *)((Object *)object)->handle);
}

void *allocate_aligned(size_t size, bool wants_huge_pages)
{
    bool is_huge = wants_huge_pages && size >= HUGE_PAGE;
    void *data = NULL;
    if (posix_memalign(&data, is_huge ? HUGE_PAGE : OM2_ALIGNMENT, size ? size : 1) != 0)
        return NULL;
    if (is_huge)
        madvise(data, size / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
    return data;
}

static aclError allocate(void **memory, size_t size, bool wants_huge_pages)
{
    *memory = NULL;
    HELD Object *block = object_new(sizeof *block, free_block);
    void *data = block ? allocate_aligned(size, wants_huge_pages) : NULL;
    if (data)
        block->handle = (uintptr_t)data;
    if (!data || !table_add(&blocks, block))
        return refuse(ACL_ERROR_BAD_ALLOC, "out of memory: cannot allocate %zu bytes", size);
    /* Otherwise a new buffer for a gear could seem to hold one, left by an earlier buffer. */
    if (size <= CLEARED_BYTES)
        memset(data, 0, size);
    *memory = data;
    return ACL_SUCCESS;
}

aclError aclrtMalloc(void **memory, size_t size, aclrtMemMallocPolicy policy)
{
    if (!memory)
        return refuse_null();
    return allocate(memory, size,
                    policy != ACL_MEM_MALLOC_NORMAL_ONLY &&
                        policy != ACL_MEM_MALLOC_NORMAL_ONLY_P2P);
}

aclError aclrtMallocHost(void **memory, size_t size)
{
    return memory ? allocate(memory, size, false) : refuse_null();
}

aclError aclrtFree(void *memory)
{
    if (!memory)
        return refuse_null();
    HELD Object *block = table_remove(&blocks, (uintptr_t)memory);
    return block
               ? ACL_SUCCESS
               : refuse(ACL_ERROR_RT_PARAM_INVALID,
                        "%p is not from aclrtMalloc or aclrtMallocHost, or has been freed", memory);
}

aclError aclrtFreeHost(void *memory)
{
    return aclrtFree(memory);
}
