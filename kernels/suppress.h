/* Greedy non-maximum suppression, for the evaluator and generated code alike.
 *
 * Usually few candidates are looked at, so they wait in a heap instead of being sorted. It lies at
 * the start of the result, and the boxes that are kept grow down from its end.
 */
#ifndef KERNELS_SUPPRESS_H
#define KERNELS_SUPPRESS_H

#include "kernels/scalar.h"

/* These two need not keep a NaN, which reaches the areas anyway. */
SCALAR_2(f32, larger, f32, a > b ? a : b)
SCALAR_2(f32, smaller, f32, a < b ? a : b)

/* Its ends, in either order. */
typedef struct Side {
    float start, end;
} Side;

INLINE Side side_of(const float *box, int axis, bool centred)
{
    const float first = box[axis], second = box[2 + axis];
    return centred ? (Side){ first - second * 0.5F, first + second * 0.5F }
                   : (Side){ first, second };
}

INLINE float shared_length(Side a, Side b)
{
    return smaller(larger(a.start, a.end), larger(b.start, b.end)) -
           larger(smaller(a.start, a.end), smaller(b.start, b.end));
}

INLINE float area_of(Side down, Side across)
{
    return f32_abs((down.end - down.start) * (across.end - across.start));
}

/* Whether their intersection over their union exceeds `overlap`. */
INLINE bool boxes_overlap(const float *a, const float *b, float overlap, bool centred)
{
    const Side a_down = side_of(a, 0, centred), b_down = side_of(b, 0, centred);
    const float height = shared_length(a_down, b_down);
    if (!(height > 0))
        return false;
    const Side a_across = side_of(a, 1, centred), b_across = side_of(b, 1, centred);
    const float width = shared_length(a_across, b_across), shared = height * width;
    return width > 0 &&
           shared / (area_of(a_down, a_across) + area_of(b_down, b_across) - shared) > overlap;
}

/* Smaller for a better score, and among equals for an earlier box. A NaN is the best. */
static inline u64 candidate_word(f32 score, i64 box)
{
    u32 bits = bits_of_f32(score + 0.0F);
    u32 key = score != score ? 0 : bits >> 31 ? bits : bits ^ INT32_MAX;
    return (u64)key << 32 | (u64)box;
}

/* Puts `word` at `hole` or below it, in a heap whose root is the smallest. */
static inline void sift_word(u64 *heap, i64 size, i64 hole, u64 word)
{
    for (i64 child = 2 * hole + 1; child < size; hole = child, child = 2 * hole + 1) {
        child += child + 1 < size && heap[child + 1] < heap[child];
        if (word < heap[child])
            break;
        heap[hole] = heap[child];
    }
    heap[hole] = word;
}

/* Returns how many boxes it has kept. The best is heap[size - 1]. */
INLINE i64 keep_best(u64 *heap, i64 size, const float *boxes, i64 limit, float overlap,
                     bool centred)
{
    for (i64 i = size / 2; i-- > 0;)
        sift_word(heap, size, i, heap[i]);
    i64 count = 0;
    for (i64 waiting = size; waiting-- > 0 && count < limit;) {
        u64 box = heap[0] & UINT32_MAX;
        sift_word(heap, waiting, 0, heap[waiting]);
        i64 rival = 0;
        while (rival < count && !boxes_overlap(boxes + heap[size - 1 - rival] * 4, boxes + box * 4,
                                               overlap, centred))
            rival++;
        if (rival == count)
            heap[size - ++count] = box;
    }
    return count;
}

/* As ir_suppress() describes, for some of the batch * classes `lines`. */
INLINE void suppress_boxes(i64 *out, const float *boxes, const float *scores,
                           const boolean *eligible, const i64 *limit, const float *overlap,
                           Range lines, i64 classes, i64 n, bool centred)
{
    for (i64 line = lines.begin; line < lines.end; line++) {
        u64 *words = (u64 *)out + line * n;
        i64 size = 0;
        for (i64 box = 0; box < n; box++) {
            words[size] = (u64)box;
            size += eligible[line * n + box] != 0;
        }
        for (i64 i = 0; i < size; i++)
            words[i] = candidate_word(scores[line * n + (i64)words[i]], (i64)words[i]);
        i64 count =
            keep_best(words, size, boxes + line / classes * n * 4, *limit, *overlap, centred);
        for (i64 i = 0; i < index_min(count, size / 2); i++) {
            u64 first = words[i];
            words[i] = words[size - 1 - i];
            words[size - 1 - i] = first;
        }
        for (i64 i = count; i < index_min(*limit, n); i++)
            out[line * n + i] = -1;
    }
}

#endif
