/* Gaussian elimination with partial pivoting, for the evaluator and generated code alike.
 *
 * It finishes a panel of columns before it touches the rest of the rows, which it then reads once
 * for the whole panel. The panel is worked on in a transposed copy, so its loops run along memory.
 */
#ifndef KERNELS_ELIMINATE_H
#define KERNELS_ELIMINATE_H

#include "kernels/scalar.h"

enum { PANEL_COLUMNS = 4 };

/* x is [batch, n, n] and out [batch, n + PANEL_COLUMNS, n], as ir_eliminate() describes. */
#define DEFINE_ELIMINATE(name, T)                                                                  \
    typedef T name##_number;                                                                       \
    /* The first of the largest from `k` on, or a NaN. */                                          \
    static inline i64 name##_pivot_row(const T *column, i64 k, i64 n)                              \
    {                                                                                              \
        i64 best = k;                                                                              \
        T largest = 0;                                                                             \
        for (i64 i = k; i < n; i++) {                                                              \
            const T size = T##_abs(column[i]);                                                     \
            if (size != size)                                                                      \
                return i;                                                                          \
            best = size <= largest ? best : i;                                                     \
            largest = size <= largest ? largest : size;                                            \
        }                                                                                          \
        return best;                                                                               \
    }                                                                                              \
    static inline void name##_swap(name##_number *restrict a, name##_number *restrict b,           \
                                   i64 count, i64 stride)                                          \
    {                                                                                              \
        for (i64 j = 0; j < count * stride; j += stride) {                                         \
            const T first = a[j];                                                                  \
            a[j] = b[j];                                                                           \
            b[j] = first;                                                                          \
        }                                                                                          \
    }                                                                                              \
    /* From `row`, each of `count` rows that lie `n` apart, times its factor. */                   \
    INLINE void name##_subtract(name##_number *restrict row, const T *restrict rows,               \
                                const T *restrict factors, i64 count, i64 size, i64 n)             \
    {                                                                                              \
        for (i64 j = 0; j < size; j++) {                                                           \
            T rest = row[j];                                                                       \
            UNROLL                                                                                 \
            for (i64 p = 0; p < PANEL_COLUMNS; p++)                                                \
                rest -= p < count ? factors[p * n] * rows[p * n + j] : 0;                          \
            row[j] = rest;                                                                         \
        }                                                                                          \
    }                                                                                              \
    /* Leaves the factors in `panel`, and the pivots on the diagonal of `a`. */                    \
    static inline void name##_panel(name##_number *a, name##_number *panel, i64 first, i64 end,    \
                                    i64 n)                                                         \
    {                                                                                              \
        for (i64 k = first; k < end; k++) {                                                        \
            for (i64 i = first; i < n; i++)                                                        \
                panel[(k - first) * n + i] = a[i * n + k];                                         \
        }                                                                                          \
        for (i64 k = first; k < end; k++) {                                                        \
            name##_number *column = panel + (k - first) * n;                                       \
            const i64 best = name##_pivot_row(column, k, n);                                       \
            const T pivot = column[best];                                                          \
            a[k * n + k] = best == k ? pivot : -pivot;                                             \
            if (best != k) {                                                                       \
                name##_swap(panel + k, panel + best, end - first, n);                              \
                name##_swap(a + k * n + end, a + best * n + end, n - end, 1);                      \
            }                                                                                      \
            for (i64 i = k + 1; i < n && pivot != 0; i++)                                          \
                column[i] /= pivot;                                                                \
            for (name##_number *later = column + n; later < panel + (end - first) * n; later += n) \
                name##_subtract(later + k + 1, column + k + 1, later + k, 1, n - k - 1, n);        \
        }                                                                                          \
    }                                                                                              \
    static void name(T out[], const T *x, Range batch, i64 n)                                      \
    {                                                                                              \
        for (i64 matrix = batch.begin; matrix < batch.end && n > 0; matrix++) {                    \
            name##_number *a = out + matrix * (n + PANEL_COLUMNS) * n, *panel = a + n * n;         \
            __builtin_memcpy(a, x + matrix * n * n, (u64)(n * n) * sizeof(T));                     \
            for (i64 first = 0; first < n; first += PANEL_COLUMNS) {                               \
                const i64 end = index_min(first + PANEL_COLUMNS, n);                               \
                const T *rows = a + first * n + end;                                               \
                name##_panel(a, panel, first, end, n);                                             \
                for (i64 i = first + 1; i < end; i++) {                                            \
                    for (i64 p = 0; p < i - first; p++)                                            \
                        name##_subtract(a + i * n + end, rows + p * n, panel + p * n + i, 1,       \
                                        n - end, n);                                               \
                }                                                                                  \
                for (i64 i = end; i < n; i++)                                                      \
                    name##_subtract(a + i * n + end, rows, panel + i, PANEL_COLUMNS, n - end, n);  \
            }                                                                                      \
        }                                                                                          \
    }

#endif
