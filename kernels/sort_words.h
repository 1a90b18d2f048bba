/* Sorting and selecting among distinct 64-bit words, which may lie `stride` apart. */
#ifndef KERNELS_SORT_WORDS_H
#define KERNELS_SORT_WORDS_H

#include "kernels/scalar.h"

/* Sorts distinct words that lie in [low, high]. Only the places in `wanted` need get their own
 * word; the others get one from the right side of those. */
static inline void sort_words(u64 *words, i64 stride, i64 size, Range wanted, u64 low, u64 high,
                              int tries)
{
    enum { FEW = 12 };
    while (size > FEW && wanted.end > 0) {
        u64 a = words[0], b = words[size / 2 * stride], c = words[(size - 1) * stride];
        /* Halving the range instead bounds the depth, whatever the order of the input. */
        u64 pivot = tries-- > 0 ? u64_max(u64_min(a, b), u64_min(u64_max(a, b), c))
                                : low + (high - low) / 2;
        i64 below = 0;
        for (i64 i = 0; i < size; i++) {
            u64 word = words[i * stride];
            words[i * stride] = words[below * stride];
            words[below * stride] = word;
            below += word <= pivot;
        }
        if (below > wanted.begin)
            sort_words(words, stride, below, wanted, low, pivot, tries);
        words += below * stride;
        size -= below;
        wanted = (Range){ wanted.begin - below, wanted.end - below };
        low = pivot + 1;
    }
    for (i64 i = 1; i < size && wanted.end > 0; i++) {
        u64 word = words[i * stride];
        i64 hole = i;
        for (; hole > 0 && words[(hole - 1) * stride] > word; hole--)
            words[hole * stride] = words[(hole - 1) * stride];
        words[hole * stride] = word;
    }
}

enum { SHORTLIST_IN_REGISTERS = 8 };

/* Puts `word` among a few that are in order, without branches, and returns the one left over. */
INLINE u64 pass_by_least(u64 *least, i64 stride, i64 count, u64 word)
{
    UNROLL
    for (i64 i = 0; i < SHORTLIST_IN_REGISTERS; i++) {
        if (i >= count)
            continue;
        const u64 held = least[i * stride];
        least[i * stride] = u64_min(held, word);
        word = u64_max(held, word);
    }
    return word;
}

INLINE void order_words(u64 *words, i64 stride, i64 size, Range wanted)
{
    if (wanted.end <= SHORTLIST_IN_REGISTERS) {
        u64 least[SHORTLIST_IN_REGISTERS];
        UNROLL for (int i = 0; i < SHORTLIST_IN_REGISTERS; i++) least[i] = UINT64_MAX;
        /* The first to be left over are the fillers, whose places the least then take. */
        for (i64 i = 0; i < size; i++)
            words[i * stride] = pass_by_least(least, 1, wanted.end, words[i * stride]);
        UNROLL for (int i = 0; i < SHORTLIST_IN_REGISTERS; i++)
        {
            if (i < wanted.end)
                words[i * stride] = least[i];
        }
        return;
    }
    sort_words(words, stride, size, wanted, 0, UINT64_MAX, 3 * (64 - __builtin_clzll((u64)size)));
}

/* The least `count` of the words that it has been offered are among those that it holds. */
typedef struct Shortlist {
    u64 *words;
    i64 stride, count, room, size;
    u64 bound; /* a greater word is not one of them */
} Shortlist;

INLINE void shortlist_start(Shortlist *list)
{
    list->bound = UINT64_MAX;
    for (; list->count <= SHORTLIST_IN_REGISTERS && list->size < list->count; list->size++)
        list->words[list->size * list->stride] = UINT64_MAX;
}

/* A few words are kept in order. More are cut down whenever they fill the room. */
INLINE void shortlist_offer(Shortlist *list, u64 word)
{
    const i64 stride = list->stride, count = list->count;
    if (count <= SHORTLIST_IN_REGISTERS) {
        pass_by_least(list->words, stride, count, word);
        list->bound = list->words[(count - 1) * stride];
        return;
    }
    list->words[list->size * stride] = word;
    list->size += word <= list->bound;
    if (list->size == list->room && list->room > count) {
        order_words(list->words, stride, list->size, (Range){ count - 1, count });
        list->size = count;
        list->bound = list->words[(count - 1) * stride];
    }
}

/* Leaves them in order at the front. */
INLINE void shortlist_finish(Shortlist *list)
{
    if (list->count > SHORTLIST_IN_REGISTERS)
        order_words(list->words, list->stride, list->size, (Range){ 0, list->count });
}

#endif
