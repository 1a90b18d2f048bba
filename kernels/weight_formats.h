/* Tiles whose panels hold weights in fewer bits than f32.
 *
 * A panel of f16 is laid out as one of f32. A quantised panel is groups of terms, each followed by
 * one f32 per column: the group's step divided by the next group's, or for the last, the step
 * itself. The tile is thus always counted in the current step, and a weight needs no scaling.
 * A byte of int4 holds two terms of one column, the first in its low half.
 */
#ifndef KERNELS_WEIGHT_FORMATS_H
#define KERNELS_WEIGHT_FORMATS_H

#include "kernels/product.h"
#include "kernels/vector_halves.h"

enum { INT8_GROUP_TERMS = 64, INT4_GROUP_TERMS = 32 };

INLINE vf32 half_weights(const void *panel, int64_t term, int vectors, int vector)
{
    return vf32_load_halves((const uint16_t *)panel + (term * vectors + vector) * LANES);
}

INLINE vf32 byte_weights(const void *panel, int64_t term, int vectors, int vector)
{
    return vf32_from_vi32(
        vi8_load((const int8_t *)panel + (term * vectors + vector) * LANES, LANES));
}

INLINE vf32 nibble_weights(const void *panel, int64_t term, int vectors, int vector)
{
    vi32 pairs = vi8_load((const int8_t *)panel + (term / 2 * vectors + vector) * LANES, LANES);
    return vf32_from_vi32(term % 2 ? pairs >> 4 : (vi32)((vu32)pairs << 28) >> 28);
}

TILE_MULTIPLY(f16, float, f32_term, f32_term, half_weights, 1)
TILE_MULTIPLY(bytes, float, f32_term, f32_term, byte_weights, 1)
TILE_MULTIPLY(nibbles, float, f32_term, f32_term, nibble_weights, 2)

/* `depth` is a multiple of the group. These sums are never made in blocks, so `first` is 0. */
#define TILE_MULTIPLY_GROUPS(name, multiply, terms, bits)                                          \
    INLINE void tile_multiply_##name(vf32 *tile, int rows, int vectors, const float *const *left,  \
                                     int64_t stride, const uint8_t *panel, int64_t first,          \
                                     int64_t depth, Prefetch *next)                                \
    {                                                                                              \
        NO_UNROLL for (int64_t k = 0; k < depth; k += (terms))                                     \
        {                                                                                          \
            const float *group[MAX_TILE_ROWS] = { 0 };                                             \
            UNROLL for (int i = 0; i < rows; i++) group[i] = left[i] + (first + k) * stride;       \
            multiply(tile, rows, vectors, group, stride, panel, 0, terms, next);                   \
            const float *ratios = (const float *)(panel + (terms) * (bits) / 8 * vectors * LANES); \
            UNROLL for (int i = 0; i < rows * vectors; i++) tile[i] *=                             \
                vf32_load(ratios + i % vectors * LANES, LANES);                                    \
            panel = (const uint8_t *)(ratios + vectors * LANES);                                   \
        }                                                                                          \
    }

TILE_MULTIPLY_GROUPS(int8, tile_multiply_bytes, INT8_GROUP_TERMS, 8)
TILE_MULTIPLY_GROUPS(int4, tile_multiply_nibbles, INT4_GROUP_TERMS, 4)

#endif
