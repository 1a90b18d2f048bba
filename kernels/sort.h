/* The indices that sort a line, stably and with NaN as the largest value, in no memory but theirs.
 *
 * Each index is packed under the leading bits of its element's key, so most of the work is sorting
 * distinct integers. A key of 32 bits fits whole. For longer ones, a heap settles what those bits
 * leave tied, and finds the first few of many.
 */
#ifndef KERNELS_SORT_H
#define KERNELS_SORT_H

#include "kernels/sort_words.h"

enum {
    SKIPPED_RUN = 32,
    NEAR_WORDS = 512,
    HEAP_STEP_COST = 24, /* in elements that could be made into words meanwhile */
};

static inline u64 key_of_float(f64 value)
{
    union {
        f64 value;
        u64 bits;
    } number = { value + 0.0 };
    return value != value ? UINT64_MAX
                          : number.bits ^ ((u64)((i64)number.bits >> 63) | (u64)1 << 63);
}

static inline u32 key_of_single(f32 value)
{
    union {
        f32 value;
        u32 bits;
    } number = { value + 0.0F };
    return (number.bits ^ ((u32)((i32)number.bits >> 31) | 1U << 31)) | -(u32)(value != value);
}

/* Whether a word after the first `count` has the same leading bits as the last of those. */
static inline bool is_tied_beyond(const u64 *words, i64 stride, i64 count, i64 size, u64 index_bits)
{
    bool is_tied = false;
    for (i64 i = count; i < size; i++)
        is_tied |= words[i * stride] <= (words[(count - 1) * stride] | index_bits);
    return is_tied;
}

/* out and x are [outer, size, inner]. Fills the first `count` entries of each of `lines`, which
 * number outer * inner. */
#define DEFINE_SORT(name, T)                                                                       \
    static inline u64 name##_key(T value, bool descending)                                         \
    {                                                                                              \
        u64 key =                                                                                  \
            (T)0.5 != 0 ? key_of_float((f64)value) : (u64)value ^ ((u64) !((T)-1 > 0) << 63);      \
        return descending ? ~key : key;                                                            \
    }                                                                                              \
    static inline bool name##_precedes(const T *x, i64 stride, i64 i, i64 j, bool descending)      \
    {                                                                                              \
        u64 a = name##_key(x[i * stride], descending), b = name##_key(x[j * stride], descending);  \
        return a == b ? i < j : a < b;                                                             \
    }                                                                                              \
    /* Puts `index` at `hole` or below it, in a heap whose root is the last in order. */           \
    static void name##_sift(i64 *heap, const T *x, i64 stride, i64 size, i64 hole, i64 index,      \
                            bool descending)                                                       \
    {                                                                                              \
        for (i64 child = 2 * hole + 1; child < size; hole = child, child = 2 * hole + 1) {         \
            child += child + 1 < size && name##_precedes(x, stride, heap[child * stride],          \
                                                         heap[(child + 1) * stride], descending);  \
            if (!name##_precedes(x, stride, index, heap[child * stride], descending))              \
                break;                                                                             \
            heap[hole * stride] = heap[child * stride];                                            \
        }                                                                                          \
        heap[hole * stride] = index;                                                               \
    }                                                                                              \
    /* Of a run of elements. Without branches, so that it becomes vectors. */                      \
    static inline bool name##_all_follow(const T *x, T last, bool descending)                      \
    {                                                                                              \
        int followers = 0;                                                                         \
        for (int i = 0; i < SKIPPED_RUN; i++)                                                      \
            followers += descending ? x[i] <= last : x[i] >= last;                                 \
        return followers == SKIPPED_RUN;                                                           \
    }                                                                                              \
    /* Sorts the `count` indices in `heap`, after offering it those from `count` to `size`. */     \
    static inline void name##_by_heap(i64 *heap, const T *x, i64 stride, i64 count, i64 size,      \
                                      bool descending)                                             \
    {                                                                                              \
        for (i64 i = count / 2; i-- > 0;)                                                          \
            name##_sift(heap, x, stride, count, i, heap[i * stride], descending);                  \
        T last = x[heap[0] * stride];                                                              \
        for (i64 i = count; i < size; i++) {                                                       \
            while (stride == 1 && i % SKIPPED_RUN == 0 && i + SKIPPED_RUN < size &&                \
                   name##_all_follow(x + i, last, descending))                                     \
                i += SKIPPED_RUN;                                                                  \
            if (__builtin_expect(descending ? x[i * stride] <= last : x[i * stride] >= last, 1) || \
                !name##_precedes(x, stride, i, heap[0], descending))                               \
                continue;                                                                          \
            name##_sift(heap, x, stride, count, 0, i, descending);                                 \
            last = x[heap[0] * stride];                                                            \
        }                                                                                          \
        for (i64 end = count - 1; end > 0; end--) {                                                \
            i64 displaced = heap[end * stride];                                                    \
            heap[end * stride] = heap[0];                                                          \
            name##_sift(heap, x, stride, end, 0, displaced, descending);                           \
        }                                                                                          \
    }                                                                                              \
    static inline void name##_by_words(i64 *out, const T *x, i64 stride, i64 count, i64 size,      \
                                       bool descending)                                            \
    {                                                                                              \
        u64 *words = (u64 *)out, least = UINT64_MAX, most = 0, lost = 0;                           \
        for (i64 i = 0; i < size; i++) {                                                           \
            words[i * stride] = name##_key(x[i * stride], descending);                             \
            least = u64_min(least, words[i * stride]);                                             \
            most = u64_max(most, words[i * stride]);                                               \
        }                                                                                          \
        const int shift = __builtin_clzll((most - least) | 1), spare = __builtin_clzll((u64)size); \
        const u64 index_bits = UINT64_MAX >> spare;                                                \
        for (i64 i = 0; i < size; i++) {                                                           \
            u64 key = (words[i * stride] - least) << shift;                                        \
            lost |= key & index_bits;                                                              \
            words[i * stride] = (key & ~index_bits) | (u64)i;                                      \
        }                                                                                          \
        order_words(words, stride, size, (Range){ 0, count });                                     \
        if (lost && is_tied_beyond(words, stride, count, size, index_bits)) {                      \
            count = size;                                                                          \
            order_words(words, stride, size, (Range){ 0, size });                                  \
        }                                                                                          \
        for (i64 first = 0, end = 0; first < count; first = end) {                                 \
            u64 leading = words[first * stride] | index_bits;                                      \
            for (; end < count && (words[end * stride] | index_bits) == leading; end++)            \
                words[end * stride] &= index_bits;                                                 \
            if (lost && end - first > 1)                                                           \
                name##_by_heap(out + first * stride, x, stride, end - first, 0, descending);       \
        }                                                                                          \
    }                                                                                              \
    INLINE u64 name##_word(T value, i64 index, bool descending)                                    \
    {                                                                                              \
        u32 key =                                                                                  \
            (T)0.5 != 0 ? key_of_single((f32)value) : (u32)value ^ ((u32) !((T)-1 > 0) << 31);     \
        return (u64)(descending ? ~key : key) << 32 | (u64)index;                                  \
    }                                                                                              \
    INLINE void name##_by_shortlist(i64 *out, const T *x, Shortlist list, i64 stride, i64 size,    \
                                    bool descending)                                               \
    {                                                                                              \
        shortlist_start(&list);                                                                    \
        for (i64 first = 0; first < size; first += SKIPPED_RUN) {                                  \
            const i64 end = index_min(first + SKIPPED_RUN, size);                                  \
            const bool is_late = first > 8 * list.count && list.bound < UINT64_MAX;                \
            const T last = x[is_late ? (u32)list.bound * stride : 0];                              \
            if (is_late && stride == 1 && end < size &&                                            \
                name##_all_follow(x + first, last, descending))                                    \
                continue;                                                                          \
            for (i64 i = first; i < end; i++) {                                                    \
                if (!is_late || !(descending ? x[i * stride] <= last : x[i * stride] >= last))     \
                    shortlist_offer(&list, name##_word(x[i * stride], i, descending));             \
            }                                                                                      \
        }                                                                                          \
        shortlist_finish(&list);                                                                   \
        for (i64 i = 0; i < list.count; i++)                                                       \
            out[i * stride] = (u32)list.words[i * list.stride];                                    \
    }                                                                                              \
    INLINE void name##_line(i64 *out, const T *x, i64 stride, i64 count, i64 size,                 \
                            bool descending)                                                       \
    {                                                                                              \
        u64 near[NEAR_WORDS];                                                                      \
        const i64 room = index_min(2 * count + 8, size);                                           \
        if (sizeof(T) <= sizeof(u32) && size < UINT32_MAX) {                                       \
            Shortlist list = { near, 1, count, room, 0, 0 };                                       \
            if (room > NEAR_WORDS)                                                                 \
                list = (Shortlist){ (u64 *)out, stride, count, room, 0, 0 };                       \
            name##_by_shortlist(out, x, list, stride, size, descending);                           \
        } else if (count * (64 - __builtin_clzll((u64)count)) > size / HEAP_STEP_COST) {           \
            name##_by_words(out, x, stride, count, size, descending);                              \
        } else {                                                                                   \
            for (i64 i = 0; i < count; i++)                                                        \
                out[i * stride] = i;                                                               \
            name##_by_heap(out, x, stride, count, size, descending);                               \
        }                                                                                          \
    }                                                                                              \
    INLINE void name(i64 *out, const T *x, Range lines, i64 size, i64 inner, i64 count,            \
                     bool descending)                                                              \
    {                                                                                              \
        for (i64 line = lines.begin; line < lines.end && count > 0; line++) {                      \
            i64 first = line / inner * size * inner + line % inner;                                \
            name##_line(out + first, x + first, inner, count, size, descending);                   \
        }                                                                                          \
    }

#endif
