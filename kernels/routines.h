/* Scatter, scan and find on dense operands, for the evaluator and generated code alike.
 *
 * Each macro defines one static function for one element type, so a generated file pays only for
 * what it uses. `combine` is a function of kernels/scalar.h. None of them allocates.
 */
#ifndef KERNELS_ROUTINES_H
#define KERNELS_ROUTINES_H

#include "kernels/scalar.h"

/* The `combine` of a scatter that overwrites. */
#define REPLACE(old, update) (update)

/* The sizes of a scatter: out is [batch, n, m], and updates [batch, count, m]. x is like out and
 * may be the same, or is one element that fills it. */
typedef struct ScatterSizes {
    int64_t n, m, count;
    bool is_filled;
} ScatterSizes;

enum { SCATTER_RUN = 512 };

/* One past the last of `n` rows that some indices may name. A negative one may name any. */
INLINE int64_t reach_of(const int64_t *indices, Range some, int64_t n)
{
    uint64_t most = 0;
    for (int64_t i = some.begin; i < some.end; i++)
        most = u64_max(most, (uint64_t)indices[i]);
    return most < (uint64_t)n ? (int64_t)most + 1 : n;
}

/* Makes some `rows` of some of the batch, for which it reads all their indices. Stops at a bad one.
 * Rows are copied only as indices come near them, so that they are in cache for their updates. */
#define DEFINE_SCATTER(name, T, combine)                                                           \
    INLINE void name##_copy(T out[], const T *x, Range rows, ScatterSizes sizes)                   \
    {                                                                                              \
        const int64_t first = rows.begin * sizes.m, size = rows.end * sizes.m - first;             \
        if (sizes.is_filled) {                                                                     \
            const T fill = *x;                                                                     \
            for (int64_t i = first; i < first + size; i++)                                         \
                out[i] = fill;                                                                     \
        } else if (size > 0) {                                                                     \
            __builtin_memcpy(out + first, x + first, (uint64_t)size * sizeof(T));                  \
        }                                                                                          \
    }                                                                                              \
    INLINE void name##_one(T out[], const T *x, const int64_t *indices, const T *restrict updates, \
                           Range rows, ScatterSizes sizes, int *fault)                             \
    {                                                                                              \
        const int64_t m = sizes.m;                                                                 \
        int64_t copied = out == x && !sizes.is_filled ? rows.end : rows.begin;                     \
        for (int64_t first = 0; first < sizes.count; first += SCATTER_RUN) {                       \
            const Range run = { first, index_min(first + SCATTER_RUN, sizes.count) };              \
            if (copied < rows.end) {                                                               \
                const int64_t reach = index_max(reach_of(indices, run, rows.end), copied);         \
                name##_copy(out, x, (Range){ copied, reach }, sizes);                              \
                copied = reach;                                                                    \
            }                                                                                      \
            for (int64_t i = run.begin; i < run.end; i++) {                                        \
                int64_t row = indices[i];                                                          \
                if (__builtin_expect(                                                              \
                        !index_within(i64_sub(row, rows.begin), rows.end - rows.begin), 0)) {      \
                    row += row < 0 ? sizes.n : 0;                                                  \
                    if (!index_within(row, sizes.n)) {                                             \
                        *fault = OM2_FAULT_INDEX;                                                  \
                        return;                                                                    \
                    }                                                                              \
                    if (row < rows.begin || row >= rows.end)                                       \
                        continue;                                                                  \
                }                                                                                  \
                for (int64_t j = 0; j < m; j++)                                                    \
                    out[row * m + j] = combine(out[row * m + j], updates[i * m + j]);              \
            }                                                                                      \
        }                                                                                          \
        name##_copy(out, x, (Range){ copied, rows.end }, sizes);                                   \
    }                                                                                              \
    INLINE void name(T out[], const T *x, const int64_t *indices, const T *updates, Range batch,   \
                     Range rows, ScatterSizes sizes, int *fault)                                   \
    {                                                                                              \
        for (int64_t i = batch.begin; i < batch.end; i++) {                                        \
            const int64_t first = i * sizes.n * sizes.m;                                           \
            name##_one(out + first, sizes.is_filled ? x : x + first, indices + i * sizes.count,    \
                       updates + i * sizes.count * sizes.m, rows, sizes, fault);                   \
        }                                                                                          \
    }

/* out and x are [outer, size, inner], and may be the same. `lines` number outer * inner. */
#define DEFINE_SCAN(name, T, combine)                                                              \
    static inline void name##_line(T out[], const T *x, int64_t size)                              \
    {                                                                                              \
        T total = out[0] = x[0];                                                                   \
        for (int64_t i = 1; i < size; i++)                                                         \
            out[i] = total = combine(total, x[i]);                                                 \
    }                                                                                              \
    INLINE void name(T out[], const T *x, Range lines, int64_t size, int64_t inner)                \
    {                                                                                              \
        for (int64_t line = lines.begin, width = 0; line < lines.end && size > 0; line += width) { \
            const int64_t first = line / inner * size * inner + line % inner;                      \
            width = index_min(inner - line % inner, lines.end - line);                             \
            if (inner == 1) {                                                                      \
                name##_line(out + first, x + first, size);                                         \
                continue;                                                                          \
            }                                                                                      \
            for (int64_t i = first; i < first + width; i++)                                        \
                out[i] = x[i];                                                                     \
            for (int64_t start = first + inner; start < first + size * inner; start += inner) {    \
                for (int64_t i = start; i < start + width; i++)                                    \
                    out[i] = combine(out[i - inner], x[i]);                                        \
            }                                                                                      \
        }                                                                                          \
    }

/* The first `count` positions at which `mask` is true, and then zeros. */
static inline void find_true(int64_t *out, const boolean *mask, int64_t size, int64_t count)
{
    enum { GROUP = sizeof(uint64_t) };
    int64_t found = 0, i = 0;
    /* A branch for each element would often be mispredicted. */
    for (; i + GROUP <= size && found + GROUP <= count; i += GROUP) {
        uint64_t group = 0;
        __builtin_memcpy(&group, mask + i, GROUP);
        if (group == 0)
            continue;
        UNROLL
        for (int j = 0; j < GROUP; j++) {
            out[found] = i + j;
            found += mask[i + j] != 0;
        }
    }
    for (; i < size && found < count; i++) {
        if (mask[i])
            out[found++] = i;
    }
    for (; found < count; found++)
        out[found] = 0;
}

#endif
