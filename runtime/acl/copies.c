/* Copying and filling, at once or on a stream. */
#include "runtime/acl/queues.h"

#include <stdlib.h>
#include <string.h>

enum { BRIEFLY_WRITTEN_BYTES = 64 << 10 };

/* A copy, or else a fill. */
typedef struct Write {
    Job job;
    void *to;
    const void *from;
    int value;
    size_t count;
} Write;

static aclError check_fill(const void *to, size_t capacity, size_t count)
{
    if (count > capacity)
        return refuse(ACL_ERROR_INVALID_PARAM, "%zu bytes do not fit in a destination of %zu",
                      count, capacity);
    return to || count == 0 ? ACL_SUCCESS
                            : refuse(ACL_ERROR_INVALID_PARAM, "the destination is a null pointer");
}

static aclError check_copy(const void *to, size_t capacity, const void *from, size_t count,
                           aclrtMemcpyKind kind)
{
    if ((unsigned)kind > ACL_MEMCPY_DEVICE_TO_DEVICE)
        return refuse(ACL_ERROR_INVALID_PARAM, "%d is not an aclrtMemcpyKind", (int)kind);
    if (!from && count > 0)
        return refuse(ACL_ERROR_INVALID_PARAM, "the source is a null pointer");
    return check_fill(to, capacity, count);
}

static aclError run_write(Job *job)
{
    const Write *write = (Write *)job;
    if (write->from && write->count > 0)
        memmove(write->to, write->from, write->count);
    else if (write->count > 0)
        memset(write->to, write->value, write->count);
    return ACL_SUCCESS;
}

static aclError submit_write(const Write *write, aclrtStream stream)
{
    HELD Queue *queue = NULL;
    aclError code = queue_find(stream, &queue);
    if (code != ACL_SUCCESS)
        return code;
    Write *copy = malloc(sizeof *copy);
    if (!copy)
        return refuse_allocation();
    *copy = *write;
    queue_submit(queue, &copy->job, run_write,
                 write->count <= BRIEFLY_WRITTEN_BYTES ? BRIEF : LENGTHY);
    return ACL_SUCCESS;
}

aclError aclrtMemcpy(void *to, size_t capacity, const void *from, size_t count,
                     aclrtMemcpyKind kind)
{
    Write write = { .to = to, .from = from, .count = count };
    aclError code = check_copy(to, capacity, from, count, kind);
    return code != ACL_SUCCESS ? code : run_write(&write.job);
}

aclError aclrtMemset(void *to, size_t capacity, int32_t value, size_t count)
{
    Write write = { .to = to, .value = value, .count = count };
    aclError code = check_fill(to, capacity, count);
    return code != ACL_SUCCESS ? code : run_write(&write.job);
}

aclError aclrtMemcpyAsync(void *to, size_t capacity, const void *from, size_t count,
                          aclrtMemcpyKind kind, aclrtStream stream)
{
    Write write = { .to = to, .from = from, .count = count };
    aclError code = check_copy(to, capacity, from, count, kind);
    return code != ACL_SUCCESS ? code : submit_write(&write, stream);
}

aclError aclrtMemsetAsync(void *to, size_t capacity, int32_t value, size_t count,
                          aclrtStream stream)
{
    Write write = { .to = to, .value = value, .count = count };
    aclError code = check_fill(to, capacity, count);
    return code != ACL_SUCCESS ? code : submit_write(&write, stream);
}
