/* Scatter, scan and suppress on dense operands, for the evaluator and generated code alike.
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
#define DEFINE_SCAN(name, T, combine)                                               \
    static void name(T out[], const T *x, Range outer, int64_t size, int64_t inner) \
    {                                                                               \
        for (int64_t block = outer.begin; block < outer.end && size > 0; block++) { \
            int64_t first = block * size * inner;                                   \
            for (int64_t i = first; i < first + inner; i++)                         \
                out[i] = x[i];                                                      \
            for (int64_t i = first + inner; i < first + size * inner; i++)          \
                out[i] = combine(out[i - inner], x[i]);                             \
        }                                                                           \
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
                                  const int64_t *limit, const float *overlap, Range lines,
                                  int64_t classes, int64_t n)
{
    for (int64_t line = lines.begin; line < lines.end; line++) {
        const float *own = boxes + line / classes * n * 4;
        const int64_t *list = candidates + line * n;
        boolean *kept = out + line * n;
        for (int64_t i = 0; i < n; i++)
            kept[i] = false;
        for (int64_t i = 0, count = 0; i < n && count < *limit && index_within(list[i], n); i++) {
            int64_t j = 0;
            while (j < i &&
                   !(kept[j] && boxes_overlap(own + list[j] * 4, own + list[i] * 4, *overlap)))
                j++;
            kept[i] = j == i;
            count += kept[i];
        }
    }
}

#endif
