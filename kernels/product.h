/* The register tiles of matmul and convolution.
 *
 * Sizes must be constants: cc then unrolls the loops and keeps the tile in registers. Each sum
 * takes its terms in order, so results do not depend on the tile's shape.
 */
#ifndef KERNELS_PRODUCT_H
#define KERNELS_PRODUCT_H

#include "kernels/vector.h"

enum { MAX_PANEL_VECTORS = 8, MAX_DEPTHWISE_TAPS = 7, CACHE_LINE_BYTES = 64 };

/* Memory to bring into L2 while a tile is being multiplied: `step` bytes further for each term. */
typedef struct Prefetch {
    uintptr_t address; /* not a pointer, since it may lie past the weights */
    int64_t step;
} Prefetch;

/* The part of `panel` that tile number `tile` is to fetch. */
INLINE Prefetch prefetch_share(const float *panel, int64_t tile, int64_t depth, int64_t step)
{
    return (Prefetch){ (uintptr_t)panel + (uintptr_t)(tile * depth * step), step };
}

INLINE void prefetch_terms(Prefetch *next, int terms)
{
    UNROLL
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

/* tile[i][j] += left[i][k * stride] * panel[k][j], for each k below `depth`. */
INLINE void tile_multiply(vf32 *tile, int rows, int vectors, const float *const *left,
                          int64_t stride, const float *panel, int64_t depth, Prefetch *next)
{
    NO_UNROLL
    for (int64_t k = 0; k < depth; k++) {
        vf32 right[MAX_PANEL_VECTORS];
        UNROLL
        for (int j = 0; j < vectors; j++)
            right[j] = vf32_load(panel + (k * vectors + j) * LANES, LANES);
        prefetch_terms(next, 1);
        UNROLL
        for (int i = 0; i < rows; i++) {
            vf32 factor = vf32_splat(left[i][k * stride]);
            UNROLL
            for (int j = 0; j < vectors; j++)
                tile[i * vectors + j] = vf32_fma(factor, right[j], tile[i * vectors + j]);
        }
    }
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
