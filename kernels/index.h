/* Index arithmetic for generated code. */
#ifndef KERNELS_INDEX_H
#define KERNELS_INDEX_H

#include <stdbool.h>
#include <stdint.h>

/* For code that is only fast once `cc` has specialised it to its caller's constants. */
#define INLINE static inline __attribute__((always_inline))
/* For loops with a small constant count, over values that must stay in registers. */
#if defined(__clang__)
#define UNROLL _Pragma("clang loop unroll(full)")
#else
#define UNROLL _Pragma("GCC unroll 64")
#endif
/* For a loop over the lanes, which take two vectors if they have 64 bits. */
#define UNROLL_HALVES _Pragma("GCC unroll 2")
#define NO_UNROLL _Pragma("GCC unroll 1")

/* [begin, end) */
typedef struct Range {
    int64_t begin, end;
} Range;

INLINE int64_t index_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

INLINE int64_t index_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

INLINE bool index_within(int64_t index, int64_t size)
{
    return (uint64_t)index < (uint64_t)size;
}

/* Dividing by 0 gives 0, as it does for a Dim. */
INLINE int64_t floor_div(int64_t a, int64_t b)
{
    return b == 0 ? 0 : a / b - (a % b != 0 && (a < 0) != (b < 0));
}

/* The same for operands that are not negative. */
INLINE int64_t natural_div(int64_t a, int64_t b)
{
    return b == 0 ? 0 : (int64_t)((uint64_t)a / (uint64_t)b);
}

/* Takes the blocks of `range` forward on even steps and backward on odd ones. */
INLINE int64_t in_alternate_order(int64_t step, int64_t block, Range range, int64_t size)
{
    int64_t last = range.begin + (range.end - 1 - range.begin) / size * size;
    return step % 2 ? range.begin + last - block : block;
}

/* `rows` holds the rows `*held`, and is to hold `wanted`, which start no earlier. Moves those that
 * are in both into place, and returns the rest. */
INLINE Range keep_shared_rows(void *rows, int64_t row_bytes, Range *held, Range wanted)
{
    int64_t kept = index_max(held->end - wanted.begin, 0);
    if (kept > 0)
        __builtin_memmove(rows, (char *)rows + (wanted.begin - held->begin) * row_bytes,
                          kept * row_bytes);
    *held = wanted;
    return (Range){ wanted.begin + kept, wanted.end };
}

/* What `some` of so many equal `parts` cover of [0, size). */
INLINE Range share_of(Range some, int64_t parts, int64_t size)
{
    return parts == 1 ? (Range){ 0, size }
                      : (Range){ some.begin * size / parts, some.end * size / parts };
}

/* Band `index` of [0, count), cut into bands of `size` that start afresh every `period`. */
INLINE Range band_at(int64_t index, int64_t size, int64_t period)
{
    int64_t bands = (period + size - 1) / size;
    int64_t start = index / bands * period, offset = index % bands * size;
    return (Range){ start + offset,
                    start +
                        (period % size == 0 ? offset + size : index_min(offset + size, period)) };
}

#endif
