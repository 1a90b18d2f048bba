/* Tells the hardware which memory is wanted soon, and which is not wanted again. */
#ifndef KERNELS_CACHE_H
#define KERNELS_CACHE_H

#include "kernels/index.h"

/* Fetches `bytes` into L2, from `distance` on. The address is an integer, since it may lie beyond
 * the tensor. */
INLINE void fetch_ahead(const void *place, int distance, int bytes)
{
    UNROLL
    for (int line = 0; line < bytes; line += 64)
        __builtin_prefetch((const void *)((uintptr_t)place + distance + line), 0, 2);
}

INLINE void fetch_into_l1(const void *place, int64_t distance)
{
    __builtin_prefetch((const void *)((uintptr_t)place + distance));
}

#if defined(__clang__)
#define STORE_PAST_CACHE(place, piece) __builtin_nontemporal_store(piece, place)
#else
#define STORE_PAST_CACHE(place, piece) __builtin_ia32_movntps((float *)(place), piece)
#endif

/* Writes lines without reading them first. Other CPUs notice such a stream by themselves. */
INLINE void copy_past_cache(void *target, const void *source, uint64_t bytes)
{
#if defined(__x86_64__)
    typedef float AlignedPiece __attribute__((vector_size(16), may_alias));
    typedef AlignedPiece Piece __attribute__((aligned(1)));
    if (((uintptr_t)target | bytes) % sizeof(Piece) == 0) {
        for (uint64_t i = 0; i < bytes / sizeof(Piece); i++)
            STORE_PAST_CACHE((AlignedPiece *)target + i, ((const Piece *)source)[i]);
        return;
    }
#endif
    __builtin_memcpy(target, source, bytes);
}

/* Another thread may see those copies only after this. */
INLINE void finish_copies_past_cache(void)
{
#if defined(__x86_64__)
    __asm__ volatile("sfence" ::: "memory");
#endif
}

#endif
