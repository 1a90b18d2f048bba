/* Objects that threads share, and the tables that find them by the handles that programs hold.
 *
 * A handle is looked up and never followed, so a stale one is an error rather than a crash.
 */
#ifndef RUNTIME_ACL_OBJECTS_H
#define RUNTIME_ACL_OBJECTS_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* The first member of each such struct. */
typedef struct Object {
    uintptr_t handle;
    atomic_size_t holders;
    void (*destroy)(void *object);
} Object;

/* Zeroed, with the caller as its one holder. `destroy` runs when the last lets go, just before the
 * memory is freed, and may be NULL. Returns NULL if memory has run out. */
void *object_new(size_t size, void (*destroy)(void *object));
/* These accept NULL. */
void *object_hold(void *object);
void object_release(void *object);

/* For a pointer that lets go of its object at the end of its scope. */
#define HELD __attribute__((cleanup(object_release_at)))
static inline void object_release_at(void *pointer)
{
    object_release(*(void **)pointer);
}

typedef struct Table {
    pthread_mutex_t lock;
    void *tree;
} Table;

#define EMPTY_TABLE                     \
    {                                   \
        PTHREAD_MUTEX_INITIALIZER, NULL \
    }

/* Holds the object, and gives it a handle that none has had before unless it has one. False if
 * memory has run out, or `object` is NULL. */
bool table_add(Table *table, void *object);
/* The caller holds what these return. NULL if there is none. */
void *table_find(Table *table, uintptr_t handle);
void *table_remove(Table *table, uintptr_t handle);
/* The one with the least handle above `handle`. */
void *table_next(Table *table, uintptr_t handle);

#endif
