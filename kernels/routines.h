/* Scatter, scan, sort and suppress on dense operands, for the evaluator and generated code alike.
 *
 * Each macro defines one static function for one element type, so a generated file pays only for
 * what it uses. `combine` is a function of kernels/scalar.h. None of them allocates.
 */
#ifndef KERNELS_ROUTINES_H
#define KERNELS_ROUTINES_H

#include "kernels/scalar.h"

/* The `combine` of a scatter that overwrites. */
#define REPLACE(old, update) (update)

/* out and x are [n, m], and may be the same; updates is [count, m]. Stops at a bad index. */
#define DEFINE_SCATTER(name, T, combine)                                                       \
    static void name(T out[], const T *x, const int64_t *indices, const T *updates, int64_t n, \
                     int64_t m, int64_t count, int *fault)                                     \
    {                                                                                          \
        if (out != x && n * m > 0)                                                             \
            __builtin_memcpy(out, x, (uint64_t)(n * m) * sizeof(T));                           \
        for (int64_t i = 0; i < count; i++) {                                                  \
            if (indices[i] < -n || indices[i] >= n) {                                          \
                *fault = OM2_FAULT_INDEX;                                                      \
                return;                                                                        \
            }                                                                                  \
            int64_t row = indices[i] < 0 ? indices[i] + n : indices[i];                        \
            for (int64_t j = 0; j < m; j++)                                                    \
                out[row * m + j] = combine(out[row * m + j], updates[i * m + j]);              \
        }                                                                                      \
    }

/* out and x are [outer, size, inner], and may be the same. */
#define DEFINE_SCAN(name, T, combine)                                                 \
    static void name(T out[], const T *x, int64_t outer, int64_t size, int64_t inner) \
    {                                                                                 \
        for (int64_t block = 0; block < outer && size > 0; block++) {                 \
            int64_t first = block * size * inner;                                     \
            for (int64_t i = first; i < first + inner; i++)                           \
                out[i] = x[i];                                                        \
            for (int64_t i = first + inner; i < first + size * inner; i++)            \
                out[i] = combine(out[i - inner], x[i]);                               \
        }                                                                             \
    }

/* out and x are [outer, size, inner]. A heapsort of the indices, which needs no memory; breaking
 * ties by index makes it stable. */
#define DEFINE_SORT(name, T)                                                                       \
    static inline bool name##_precedes(const T *x, int64_t stride, int64_t i, int64_t j,           \
                                       bool descending)                                            \
    {                                                                                              \
        T a = x[i * stride], b = x[j * stride];                                                    \
        bool less = a < b || (a == a && b != b), greater = b < a || (b == b && a != a);            \
        return less == greater ? i < j : less != descending;                                       \
    }                                                                                              \
    /* Puts `index` at `hole` or below it, in a heap whose root is the last in order. */           \
    static void name##_sift(int64_t *heap, const T *x, int64_t stride, int64_t size, int64_t hole, \
                            int64_t index, bool descending)                                        \
    {                                                                                              \
        for (int64_t child = 2 * hole + 1; child < size; hole = child, child = 2 * hole + 1) {     \
            child += child + 1 < size && name##_precedes(x, stride, heap[child * stride],          \
                                                         heap[(child + 1) * stride], descending);  \
            if (!name##_precedes(x, stride, index, heap[child * stride], descending))              \
                break;                                                                             \
            heap[hole * stride] = heap[child * stride];                                            \
        }                                                                                          \
        heap[hole * stride] = index;                                                               \
    }                                                                                              \
    static void name(int64_t *out, const T *x, int64_t outer, int64_t size, int64_t inner,         \
                     bool descending)                                                              \
    {                                                                                              \
        for (int64_t line = 0; line < outer * inner && size > 0; line++) {                         \
            int64_t first = line / inner * size * inner + line % inner;                            \
            int64_t *heap = out + first;                                                           \
            for (int64_t i = size - 1; i >= 0; i--)                                                \
                name##_sift(heap, x + first, inner, size, i, i, descending);                       \
            for (int64_t end = size - 1; end > 0; end--) {                                         \
                int64_t displaced = heap[end * inner];                                             \
                heap[end * inner] = heap[0];                                                       \
                name##_sift(heap, x + first, inner, end, 0, displaced, descending);                \
            }                                                                                      \
        }                                                                                          \
    }

/* The length that two sides share. Each has its ends, in either order, at [0] and [2]. */
static inline float shared_length(const float *a, const float *b)
{
    return f32_min(f32_max(a[0], a[2]), f32_max(b[0], b[2])) -
           f32_max(f32_min(a[0], a[2]), f32_min(b[0], b[2]));
}

/* Whether their intersection over their union exceeds `overlap`. */
static inline bool boxes_overlap(const float *a, const float *b, float overlap)
{
    float height = shared_length(a, b), width = shared_length(a + 1, b + 1);
    if (!(height > 0 && width > 0))
        return false;
    float a_area = f32_abs((a[2] - a[0]) * (a[3] - a[1]));
    float b_area = f32_abs((b[2] - b[0]) * (b[3] - b[1]));
    float shared = height * width;
    return shared / (a_area + b_area - shared) > overlap;
}

/* boxes is [batch, n, 4]; out and candidates are [batch, classes, n]. Keeps up to `limit` of each
 * list, in order, except those that overlap a kept one. An entry outside [0, n) ends its list. */
static inline void suppress_boxes(boolean *out, const float *boxes, const int64_t *candidates,
                                  const int64_t *limit, const float *overlap, int64_t batch,
                                  int64_t classes, int64_t n)
{
    for (int64_t line = 0; line < batch * classes; line++) {
        const float *own = boxes + line / classes * n * 4;
        const int64_t *list = candidates + line * n;
        boolean *kept = out + line * n;
        int64_t length = 0, count = 0;
        while (length < n && list[length] >= 0 && list[length] < n)
            length++;
        for (int64_t i = 0; i < n; i++)
            kept[i] = i < length;
        for (int64_t i = 0; i < length; i++) {
            kept[i] = kept[i] && count < *limit;
            count += kept[i];
            for (int64_t j = i + 1; kept[i] && count < *limit && j < length; j++)
                kept[j] = kept[j] && !boxes_overlap(own + list[i] * 4, own + list[j] * 4, *overlap);
        }
    }
}

#endif
