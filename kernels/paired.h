/* Products with a third fewer multiplications, for CPUs whose adders would otherwise be idle.
 *
 * Winograd's inner product takes two terms at once:
 *
 *     (a0 + b1)(a1 + b0) = a0 b0 + a1 b1 + a0 a1 + b0 b1
 *
 * The last two belong to the row alone and the column alone, so their sums are found beforehand and
 * taken off at the end. Every third term is multiplied plainly, which loads adders and multipliers
 * equally, and every second pair has its signs turned, so that those sums do not pile up.
 * kernels/balance.h prepares the operands.
 */
#ifndef KERNELS_PAIRED_H
#define KERNELS_PAIRED_H

#include "kernels/balance.h"
#include "kernels/product.h"

/* A tile is one vector wide, so that each of the rows' terms is used once, straight from memory:
 * broadcasting it to a register would take a turn in the adders. */
INLINE void tile_multiply_paired(vf32 *tile, int rows, const float *left, int64_t pitch,
                                 const float *panel, int64_t depth, Prefetch *next)
{
    NO_UNROLL
    for (int64_t start = 0; start < depth; start += PAIRED_TERMS) {
        prefetch_terms(next, PAIRED_TERMS);
        UNROLL
        for (int k = 0; k < PAIRED_TERMS; k += 3) {
            const float *b = panel + (start + k) * LANES;
            vf32 b0 = vf32_load(b, LANES), b1 = vf32_load(b + LANES, LANES),
                 b2 = vf32_load(b + 2 * LANES, LANES);
            UNROLL
            for (int i = 0; i < rows; i++) {
                const float *a = left + i * pitch + start + k;
                vf32 sum = vf32_fma(vf32_splat(a[2]), b2, tile[i]);
                tile[i] = k == 0 ? vf32_fma(b1 + a[0], b0 + a[1], sum)
                                 : vf32_fma(-(b1 - a[0]), b0 - a[1], sum);
            }
        }
    }
}

__attribute__((noinline, unused)) static vf32 plain_sum(const float *row, const float *panel,
                                                        int64_t depth)
{
    vf32 parts[PAIRED_TERMS] = { { 0 } };
    for (int64_t start = 0; start < depth; start += PAIRED_TERMS) {
        UNROLL
        for (int k = 0; k < PAIRED_TERMS; k++)
            parts[k] =
                f32_term(parts[k], row + start + k, vf32_load(panel + (start + k) * LANES, LANES));
    }
    UNROLL
    for (int k = 1; k < PAIRED_TERMS; k++)
        parts[0] += parts[k];
    return parts[0];
}

/* The products of one row, from its part of the tile. They are done again plainly where pairing has
 * lost their digits, or may have turned an infinity into NaN. */
INLINE vf32 paired_sum(vf32 tile_row, const float *row, const float *panel, int64_t depth)
{
    vf32 sum = tile_row - vf32_load(panel + depth * LANES, LANES) - row[depth];
    vf32 doubtful = vf32_load(panel + (depth + 2) * LANES, LANES);
    if (__builtin_expect(!vf32_all_finite(sum) || vf32_any_below(vf32_abs(sum), doubtful), 0))
        sum = plain_sum(row, panel, depth);
    return sum * vf32_load(panel + (depth + 1) * LANES, LANES) * row[depth + 1];
}

#endif
