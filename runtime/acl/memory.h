/* The device's memory, which is the host's. */
#ifndef RUNTIME_ACL_MEMORY_H
#define RUNTIME_ACL_MEMORY_H

#include <stdbool.h>
#include <stddef.h>

/* Aligned to OM2_ALIGNMENT, for free(). NULL if memory has run out. */
void *allocate_aligned(size_t size, bool wants_huge_pages);

#endif
