/* Large zeroed blocks straight from the kernel, on huge pages where that pays. */
#ifndef RUNTIME_PAGES_H
#define RUNTIME_PAGES_H

#include "package/failure.h"

/* Kernels may load, and ignore, up to one vector beyond the end of a block. */
enum { OVERREAD_BYTES = 64 };

typedef struct Pages {
    char *data;
    size_t size;
} Pages;

static inline size_t round_up(size_t size, size_t multiple)
{
    return (size + multiple - 1) / multiple * multiple;
}

/* `size` is not zero. `purpose` is for the message. */
bool pages_allocate(size_t size, const char *purpose, Pages *pages, Failure *failure);
/* Makes `pages`, which may be zeroed, at least `size` bytes, and keeps the first `kept`. It grows
 * by half at least, so that sizes which creep up seldom allocate. A failure changes nothing. */
bool pages_reserve(Pages *pages, size_t size, size_t kept, const char *purpose, Failure *failure);
/* Accepts zeroed Pages. */
void pages_free(Pages *pages);

#endif
