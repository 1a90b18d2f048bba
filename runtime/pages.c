#include "runtime/pages.h"

#include <sys/mman.h>
#include <sys/sysinfo.h>

enum {
    SMALL_PAGE = 4 << 10,
    HUGE_PAGE = 2 << 20,
    /* What a first-level TLB reaches with small pages. */
    HUGE_PAGE_THRESHOLD = 256 << 10,
};

/* A kernel that overcommits would grant such a block, and end the process once it is used. */
static bool exceeds_the_machine(size_t size)
{
    struct sysinfo machine;
    return sysinfo(&machine) == 0 && size / machine.mem_unit > machine.totalram + machine.totalswap;
}

bool pages_allocate(size_t size, const char *purpose, Pages *pages, Failure *failure)
{
    bool huge = size >= HUGE_PAGE_THRESHOLD;
    size_t kept = round_up(size, huge ? HUGE_PAGE : SMALL_PAGE);
    size_t slack = huge ? HUGE_PAGE : 0;
    char *data = MAP_FAILED;
    if (!huge || !exceeds_the_machine(size))
        data = mmap(NULL, kept + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED)
        return failed(failure, OM2_NO_RESOURCES, "out of memory: cannot allocate %zu bytes for %s",
                      size, purpose);

    if (huge) {
        size_t head = round_up((uintptr_t)data, HUGE_PAGE) - (uintptr_t)data;
        if (head > 0)
            munmap(data, head);
        data += head;
        munmap(data + kept, slack - head);
        /* A last page that is mostly unused is not worth its memory. */
        madvise(data, size < HUGE_PAGE ? kept : round_up(size - HUGE_PAGE / 2, HUGE_PAGE),
                MADV_HUGEPAGE);
    }
    *pages = (Pages){ data, kept };
    return true;
}

bool pages_reserve(Pages *pages, size_t size, size_t kept, const char *purpose, Failure *failure)
{
    if (size <= pages->size)
        return true;
    Pages larger;
    size_t ample = pages->size + pages->size / 2;
    if (!(ample > size && pages_allocate(ample, purpose, &larger, failure)) &&
        !pages_allocate(size, purpose, &larger, failure))
        return false;
    if (pages->data)
        memcpy(larger.data, pages->data, kept < pages->size ? kept : pages->size);
    pages_free(pages);
    *pages = larger;
    return true;
}

void pages_free(Pages *pages)
{
    if (pages->data)
        munmap(pages->data, pages->size);
    *pages = (Pages){ 0 };
}
