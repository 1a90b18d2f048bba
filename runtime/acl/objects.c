#include "runtime/acl/objects.h"

#include <search.h>
#include <stdlib.h>

void *object_new(size_t size, void (*destroy)(void *object))
{
    Object *object = calloc(1, size);
    if (object) {
        atomic_init(&object->holders, 1);
        object->destroy = destroy;
    }
    return object;
}

void *object_hold(void *object)
{
    if (object)
        atomic_fetch_add_explicit(&((Object *)object)->holders, 1, memory_order_relaxed);
    return object;
}

void object_release(void *object)
{
    Object *header = object;
    if (!header || atomic_fetch_sub(&header->holders, 1) > 1)
        return;
    if (header->destroy)
        header->destroy(object);
    free(object);
}

static int compare_handles(const void *a, const void *b)
{
    uintptr_t left = ((const Object *)a)->handle, right = ((const Object *)b)->handle;
    return (left > right) - (left < right);
}

bool table_add(Table *table, void *object)
{
    static atomic_uintptr_t last_handle;
    Object *header = object;
    if (!header)
        return false;
    if (header->handle == 0)
        header->handle = ++last_handle;
    pthread_mutex_lock(&table->lock);
    Object **node = tsearch(object, &table->tree, compare_handles);
    if (node)
        *node = object_hold(object);
    pthread_mutex_unlock(&table->lock);
    return node != NULL;
}

static Object *lookup(Table *table, uintptr_t handle)
{
    Object **node = tfind(&(Object){ .handle = handle }, &table->tree, compare_handles);
    return node ? *node : NULL;
}

void *table_find(Table *table, uintptr_t handle)
{
    pthread_mutex_lock(&table->lock);
    void *object = object_hold(lookup(table, handle));
    pthread_mutex_unlock(&table->lock);
    return object;
}

void *table_remove(Table *table, uintptr_t handle)
{
    pthread_mutex_lock(&table->lock);
    Object *object = lookup(table, handle);
    if (object)
        tdelete(object, &table->tree, compare_handles);
    pthread_mutex_unlock(&table->lock);
    return object;
}

typedef struct Search {
    uintptr_t above;
    Object *least;
} Search;

static void consider(const void *node, VISIT visit, void *context)
{
    Search *search = context;
    Object *object = *(Object *const *)node;
    bool is_in_order = visit == postorder || visit == leaf;
    if (is_in_order && !search->least && object->handle > search->above)
        search->least = object;
}

void *table_next(Table *table, uintptr_t handle)
{
    Search search = { handle, NULL };
    pthread_mutex_lock(&table->lock);
    twalk_r(table->tree, consider, &search);
    object_hold(search.least);
    pthread_mutex_unlock(&table->lock);
    return search.least;
}
