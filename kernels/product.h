/* The register tiles of matmul and convolution.
 *
 * Sizes must be constants: cc then unrolls the loops and keeps the tile in registers. Each sum
 * takes its terms in order, so results do not depend on the tile's shape.
 */
#ifndef KERNELS_PRODUCT_H
#define KERNELS_PRODUCT_H

#include "kernels/vector_integers.h"

enum {
    MAX_TILE_ROWS = 12, /* each takes a general register for its pointer */
    MAX_PANEL_VECTORS = 8,
    MAX_DEPTHWISE_TAPS = 9,
    SHORT_RUN = 5, /* of terms, which are not worth a loop */
    CACHE_LINE_BYTES = 64,
    /* The error of a running sum grows with its terms, so longer ones are made in blocks. */
    LONGEST_PLAIN_SUM = 1 << 12,
    SUM_BLOCK_TERMS = 1 << 10,
};

/* Memory to bring into L2 while a tile is being multiplied: `step` bytes further for each term. */
typedef struct Prefetch {
    uintptr_t address; /* not a pointer, since it may lie past the weights */
    int64_t step;
} Prefetch;

/* The part of `panel` that is for one of `tiles` to fetch. It has `bytes` for each of its steps. */
INLINE Prefetch prefetch_share(const void *panel, int64_t depth, int bytes, int64_t tile,
                               int64_t tiles)
{
    int64_t step = (uint32_t)(bytes - 1) / (uint32_t)index_min(tiles, bytes) + 1;
    return (Prefetch){ (uintptr_t)panel + (uintptr_t)(tile * depth * step), step };
}

/* How many tiles cover `rows`, if tails take those that a whole tile would overshoot by a tail. */
INLINE int64_t count_tiles(int64_t rows, int tile, int tail)
{
    int64_t whole = (rows + tail - 1) / tile;
    return whole + (index_max(rows - whole * tile, 0) + tail - 1) / tail;
}

INLINE void prefetch_terms(Prefetch *next, int terms)
{
    for (int line = 0; line < next->step * terms; line += CACHE_LINE_BYTES)
        __builtin_prefetch((const void *)(next->address + line), 0, 2);
    next->address += next->step * terms;
}

INLINE void tile_copy(vf32 *target, const vf32 *tile, int size)
{
    UNROLL
    for (int i = 0; i < size; i++)
        target[i] = tile[i];
}

INLINE void tile_clear(vf32 *tile, int size)
{
    UNROLL
    for (int i = 0; i < size; i++)
        tile[i] = (vf32){ 0 };
}

/* Ends the loop's use of the tile. GCC would otherwise keep a second copy for the epilogue. */
INLINE void tile_settle(vf32 *tile, int size)
{
    UNROLL
    for (int i = 0; i < size; i++)
        __asm__ volatile("" : "+" VECTOR_REGISTER(tile[i]));
}

/* What a tile has set aside of a long sum. `sums` means nothing until `is_used`. */
typedef struct Carry {
    vf32 *sums;
    int64_t terms; /* that the tile has taken since it was last empty */
    bool is_used;
} Carry;

INLINE void tile_collect(vf32 *tile, int size, const Carry *carry)
{
    if (!carry->is_used)
        return;
    UNROLL
    for (int i = 0; i < size; i++)
        tile[i] += carry->sums[i];
}

/* Returns how many of a run's `remaining` terms come next. Empties the tile first if it is due. */
INLINE int64_t tile_next_block(vf32 *tile, int size, Carry *carry, int64_t remaining)
{
    if (carry->terms >= SUM_BLOCK_TERMS) {
        tile_collect(tile, size, carry);
        tile_copy(carry->sums, tile, size);
        /* Or `cc` would try to keep these in registers too. */
        __asm__ volatile("" : : "r"(carry->sums) : "memory");
        tile_clear(tile, size);
        *carry = (Carry){ carry->sums, 0, true };
    }
    int64_t block = index_min(remaining, SUM_BLOCK_TERMS);
    carry->terms += block;
    return block;
}

typedef int32_t Word __attribute__((aligned(1), may_alias));

INLINE vf32 f32_term(vf32 sum, const float *left, vf32 right)
{
    return vf32_fma(vf32_splat(*left), right, sum);
}

/* For a vector whose upper half is not needed. Many CPUs take half as long over the rest. */
INLINE vf32 f32_half_term(vf32 sum, const float *left, vf32 right)
{
#ifdef __AVX512VL__
    __asm__("vfmadd231ps %2%{1to8%}, %t1, %t0" : "+v"(sum) : "v"(right), "m"(*left));
    return sum;
#else
    return f32_term(sum, left, right);
#endif
}

/* A term of an integer product is as many elements as fill a lane. Its tile holds i32 bits. */
#define INTEGER_TERM(name, T)                                                    \
    INLINE vf32 name##_term(vf32 sum, const T *left, vf32 right)                 \
    {                                                                            \
        return v##name##_dot(sum, vi32_splat(*(const Word *)left), (vi32)right); \
    }

INLINE vf32 plain_weights(const void *panel, int64_t term, int vectors, int vector)
{
    return vf32_load((const float *)panel + (term * vectors + vector) * LANES, LANES);
}

/* A panel that is read where it lies in its matrix. Sizes count floats, even if it holds f64. */
typedef struct Unpacked {
    const float *start;
    int64_t pitch;
    int64_t width; /* may be less than the tile's */
    int ahead;     /* how many terms to fetch in advance, or 0 */
} Unpacked;

INLINE vf32 unpacked_weights(const void *panel, int64_t term, int vectors, int vector)
{
    (void)vectors;
    const Unpacked *it = panel;
    const int64_t column = (int64_t)vector * LANES < it->width ? (int64_t)vector * LANES : 0;
    const float *place = it->start + term * it->pitch + column;
    if (it->ahead > 0)
        fetch_into_l1(place, it->ahead * it->pitch * (int64_t)sizeof(float));
    return vf32_load(place, it->width - column);
}

/* tile[i][j] += left[i][k * stride] * panel[k][j], for `depth` terms k from `first` on, a
 * multiple of `unroll`. The last vector of each row takes `last_term`. */
#define TILE_MULTIPLY(name, T, term, last_term, weights, unroll)                                   \
    INLINE void tile_multiply_##name(vf32 *tile, int rows, int vectors, const T *const *left,      \
                                     int64_t stride, const void *panel, int64_t first,             \
                                     int64_t depth, Prefetch *next)                                \
    {                                                                                              \
        const int last = vectors - 1;                                                              \
        const int steps =                                                                          \
            __builtin_constant_p(depth) && depth <= SHORT_RUN ? (int)depth : (unroll);             \
        NO_UNROLL for (int64_t start = 0; start < depth; start += steps)                           \
        {                                                                                          \
            prefetch_terms(next, steps);                                                           \
            UNROLL for (int step = 0; step < steps; step++)                                        \
            {                                                                                      \
                int64_t k = first + start + step;                                                  \
                vf32 right[MAX_PANEL_VECTORS];                                                     \
                UNROLL for (int j = 0; j < vectors; j++) right[j] = weights(panel, k, vectors, j); \
                UNROLL for (int i = 0; i < rows; i++)                                              \
                {                                                                                  \
                    const T *factor = left[i] + k * stride;                                        \
                    vf32 *row = tile + i * vectors;                                                \
                    UNROLL for (int j = 0; j < last; j++) row[j] = term(row[j], factor, right[j]); \
                    row[last] = last_term(row[last], factor, right[last]);                         \
                }                                                                                  \
            }                                                                                      \
        }                                                                                          \
        tile_settle(tile, rows *vectors);                                                          \
    }

/* A vector of f64 is half as wide, so its tile has two for each LANES columns. */
INLINE vf32 f64_term(vf32 sum, const double *left, vf32 right)
{
    typedef double vf64 __attribute__((vector_size(sizeof(vf32))));
    vf64 factor = *left - (vf64){ 0 };
#ifdef __FMA__
    __asm__("vfmadd231pd %2, %1, %0"
            : "+" VECTOR_REGISTER(sum)
            : VECTOR_REGISTER(factor), VECTOR_REGISTER(right));
    return sum;
#else
    return (vf32)((vf64)sum + factor * (vf64)right);
#endif
}

INLINE double f64_in_tile(const vf32 *sums, int64_t column)
{
    double sum = 0;
    __builtin_memcpy(&sum, (const char *)sums + column * sizeof sum, sizeof sum);
    return sum;
}

TILE_MULTIPLY(f32, float, f32_term, f32_term, plain_weights, 1)
TILE_MULTIPLY(f32_narrow, float, f32_term, f32_half_term, plain_weights, 1)
TILE_MULTIPLY(f64, double, f64_term, f64_term, plain_weights, 1)
TILE_MULTIPLY(f32_unpacked, float, f32_term, f32_term, unpacked_weights, 1)
TILE_MULTIPLY(f64_unpacked, double, f64_term, f64_term, unpacked_weights, 1)
INTEGER_TERM(i16, int16_t)
TILE_MULTIPLY(i16, int16_t, i16_term, i16_term, plain_weights, 1)
#ifdef HAS_BYTE_DOTS
INTEGER_TERM(u8, uint8_t)
TILE_MULTIPLY(u8, uint8_t, u8_term, u8_term, plain_weights, 1)
#endif
#ifdef HAS_SIGNED_BYTE_DOTS
INTEGER_TERM(i8, int8_t)
TILE_MULTIPLY(i8, int8_t, i8_term, i8_term, plain_weights, 1)
#endif

/* A group of n channels takes n passes of a depthwise tile, counted down. In pass p, lane c holds
 * the sum of filter c ^ p, so every channel meets every filter. This moves on to pass `next`. */
INLINE void tile_exchange(vf32 *tile, int size, int next)
{
    UNROLL
    for (int i = 0; i < size; i++)
        tile[i] = vf32_exchange(tile[i], next ^ (next + 1));
}

/* One line of a depthwise convolution's input, for one vector of channels. */
typedef struct Line {
    const float *pixels;
    int64_t pitch; /* between pixels */
    int64_t size;  /* pixels outside [0, size) are padding */
} Line;

/* tile[i] += line[start + i * stride + k] * weights[k], for each k below `taps`. Each pixel is
 * loaded once for all the outputs that it reaches. */
INLINE void tile_slide(vf32 *tile, int outputs, Line line, int64_t start, int stride,
                       const float *weights, int64_t weight_pitch, int taps, int64_t count)
{
    vf32 factors[MAX_DEPTHWISE_TAPS];
    UNROLL
    for (int k = 0; k < taps; k++)
        factors[k] = vf32_load(weights + k * weight_pitch, count);
    UNROLL
    for (int x = 0; x < (outputs - 1) * stride + taps; x++) {
        if (__builtin_expect(!index_within(start + x, line.size), 0))
            continue;
        vf32 pixel = vf32_load(line.pixels + (start + x) * line.pitch, count);
        UNROLL
        for (int k = 0; k < taps; k++) {
            int output = (x - k) / stride;
            if (x >= k && (x - k) % stride == 0 && output < outputs)
                tile[output] = vf32_fma(pixel, factors[k], tile[output]);
        }
    }
}

#endif
