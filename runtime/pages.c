#include "runtime/pages.h"

#include <sys/mman.h>

enum {
    HUGE_PAGE = 2 << 20,
    /* What a first-level TLB reaches with small pages. */
    HUGE_PAGE_THRESHOLD = 256 << 10,
};

bool pages_allocate(size_t size, const char *purpose, Pages *pages, Failure *failure)
{
    bool huge = size >= HUGE_PAGE_THRESHOLD;
    size_t kept = huge ? round_up(size, HUGE_PAGE) : size;
    size_t slack = huge ? HUGE_PAGE : 0;
    char *data =
        mmap(NULL, kept + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED)
        return failed(failure, OM2_NO_RESOURCES, "out of memory: cannot allocate %zu bytes for %s",
                      size, purpose);

    if (huge) {
        size_t head = round_up((uintptr_t)data, HUGE_PAGE) - (uintptr_t)data;
        if (head > 0)
            munmap(data, head);
        data += head;
        munmap(data + kept, slack - head);
        madvise(data, kept, MADV_HUGEPAGE);
    }
    *pages = (Pages){ data, kept };
    return true;
}

void pages_free(Pages *pages)
{
    if (pages->data)
        munmap(pages->data, pages->size);
    *pages = (Pages){ 0 };
}
