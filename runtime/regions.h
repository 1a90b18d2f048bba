/* The caller's memory that a run uses, and the check that no output overlaps the rest of it. */
#ifndef RUNTIME_REGIONS_H
#define RUNTIME_REGIONS_H

#include "package/failure.h"
#include "package/meta.h"

typedef struct Region {
    uintptr_t begin, end;
} Region;

/* Ports are numbered through the inputs and then the outputs. */
typedef struct Regions {
    const ModelMeta *meta;
    Region *by_port;
    size_t *order;    /* the ports by address, as of the last check */
    uintptr_t *reach; /* how far the first N of those go */
    bool disjoint;    /* they passed that check, and need no other until one changes */
} Regions;

/* Needs regions_clear() even after a failure. */
bool regions_init(Regions *regions, const ModelMeta *meta, Failure *failure);
void regions_clear(Regions *regions);

static inline void regions_set(Regions *regions, size_t port, const void *data, size_t bytes)
{
    Region region = { .begin = (uintptr_t)data };
    if (__builtin_add_overflow(region.begin, bytes, &region.end))
        region.end = UINTPTR_MAX;
    Region *known = &regions->by_port[port];
    if (known->begin != region.begin || known->end != region.end) {
        *known = region;
        regions->disjoint = false;
    }
}

bool regions_check(Regions *regions, Failure *failure);
/* Whether any of them has a byte in this block. They must have passed their check. */
bool regions_touch(const Regions *regions, const void *data, size_t bytes);

#endif
