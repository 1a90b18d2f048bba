/* Winograd's F(size x size, 3 x 3), for size 2 or 4: a square of outputs from (size + 2)^2 products
 * per channel, in place of 9 per output.
 *
 * The interpolation points are 0, 1, -1 and infinity, or 0, +-1/sqrt(2), +-sqrt(2) and infinity,
 * which lose a sixth as much as the usual 1 and 2. backend/winograd.c transforms the weights for
 * the same points, in the same order.
 */
#ifndef KERNELS_WINOGRAD_H
#define KERNELS_WINOGRAD_H

#include "kernels/vector.h"

#include <float.h>

enum { WINOGRAD_TAPS = 3, MAX_WINOGRAD_SIZE = 4, MAX_WINOGRAD_SPAN = 6 };

/* Rounding errors spread over the whole square, but below this size they do not matter. */
#define ORDINARY_SIZE 0x1p12F

#define ROOT_TWO 1.41421356237309505

/* The input of one square. Pixels outside the image are padding. */
typedef struct Patch {
    const float *image;
    int64_t line_pitch, pixel_pitch;
    int64_t height, width;
    int64_t top, left;
} Patch;

INLINE bool patch_has(const Patch *patch, int64_t y, int64_t x)
{
    return index_within(patch->top + y, patch->height) &&
           index_within(patch->left + x, patch->width);
}

INLINE const float *patch_pixel(const Patch *patch, int64_t y, int64_t x)
{
    return patch->image + (patch->top + y) * patch->line_pitch +
           (patch->left + x) * patch->pixel_pitch;
}

/* a + factor * b */
INLINE vf32 plus_times(vf32 a, double factor, vf32 b)
{
    return vf32_fma(vf32_splat((float)factor), b, a);
}

INLINE void transform_inputs(vf32 *out, int step, const vf32 *d, int size)
{
    if (size == 2) {
        out[0] = d[2] - d[0];
        out[step] = d[1] + d[2];
        out[2 * step] = d[2] - d[1];
        out[3 * step] = d[3] - d[1];
        return;
    }
    vf32 near_even = plus_times(d[4], -2, d[2]), near_odd = plus_times(d[3], -2, d[1]);
    vf32 far_even = plus_times(d[4], -0.5, d[2]), far_odd = plus_times(d[3], -0.5, d[1]);
    out[0] = plus_times(d[0] + d[4], -2.5, d[2]);
    out[step] = plus_times(near_even, 1 / ROOT_TWO, near_odd);
    out[2 * step] = plus_times(near_even, -1 / ROOT_TWO, near_odd);
    out[3 * step] = plus_times(far_even, ROOT_TWO, far_odd);
    out[4 * step] = plus_times(far_even, -ROOT_TWO, far_odd);
    out[5 * step] = plus_times(d[1] + d[5], -2.5, d[3]);
}

INLINE void transform_sums(vf32 *out, int step, const vf32 *m, int size)
{
    vf32 near_even = m[1] + m[2], near_odd = m[1] - m[2];
    if (size == 2) {
        out[0] = m[0] + near_even;
        out[step] = near_odd + m[3];
        return;
    }
    vf32 far_even = m[3] + m[4], far_odd = m[3] - m[4];
    out[0] = m[0] + near_even + far_even;
    out[step] = plus_times(near_odd * (float)(1 / ROOT_TWO), ROOT_TWO, far_odd);
    out[2 * step] = plus_times(near_even * 0.5F, 2, far_even);
    out[3 * step] = plus_times(plus_times(m[5], 0.5 / ROOT_TWO, near_odd), 2 * ROOT_TWO, far_odd);
}

/* Writes one vector of channels for each point, `pitch` apart. */
INLINE void winograd_input(float *points, int64_t pitch, Patch patch, int size, int64_t count)
{
    const int span = size + 2;
    vf32 halfway[MAX_WINOGRAD_SPAN * MAX_WINOGRAD_SPAN], line[MAX_WINOGRAD_SPAN];
    UNROLL
    for (int y = 0; y < span; y++) {
        UNROLL
        for (int x = 0; x < span; x++)
            line[x] = __builtin_expect(patch_has(&patch, y, x), 1)
                          ? vf32_load(patch_pixel(&patch, y, x), count)
                          : (vf32){ 0 };
        transform_inputs(halfway + y, span, line, size);
    }
    UNROLL
    for (int x = 0; x < span; x++) {
        transform_inputs(line, 1, halfway + x * span, size);
        UNROLL
        for (int y = 0; y < span; y++)
            vf32_store(points + (y * span + x) * pitch, line[y], count);
    }
}

/* Gives the square's outputs, line by line, from one vector of sums for each point. Returns whether
 * they are all of an ordinary size. */
INLINE bool winograd_output(vf32 *square, const float *sums, int64_t pitch, int size)
{
    const int span = size + 2;
    vf32 halfway[MAX_WINOGRAD_SIZE * MAX_WINOGRAD_SPAN], line[MAX_WINOGRAD_SPAN], total = { 0 };
    UNROLL
    for (int x = 0; x < span; x++) {
        UNROLL
        for (int y = 0; y < span; y++)
            line[y] = vf32_load(sums + (y * span + x) * pitch, LANES);
        transform_sums(halfway + x, span, line, size);
    }
    UNROLL
    for (int y = 0; y < size; y++) {
        transform_sums(square + y * size, 1, halfway + y * span, size);
        /* Every point reaches one of the square's corners. */
        if (y == 0 || y == size - 1)
            total += square[y * size] + square[y * size + size - 1];
    }
    return vf32_all_finite(total * (FLT_MAX / ORDINARY_SIZE));
}

/* Whether the first `height` by `width` outputs hold something that is not finite, or one pixel's
 * that dwarf another's. The transforms will then have spread it to outputs that it does not reach.
 */
__attribute__((noinline, unused)) static bool is_spoilt(const vf32 *square, int size,
                                                        int64_t height, int64_t width)
{
    float least = FLT_MAX, most = 0;
    for (int i = 0; i < size * size; i++) {
        float sum = vf32_add_lanes(vf32_abs(square[i]));
        if (!__builtin_isfinite(sum))
            return true;
        most = sum > most ? sum : most;
        least = sum < least && i / size < height && i % size < width ? sum : least;
    }
    return least < most * 0x1p-8F;
}

/* Such a square is done again by the definition, with weights[3][3][channels][filters]. */
__attribute__((noinline, cold, unused)) static void convolve_square(vf32 *square, Patch patch,
                                                                    int size, const float *weights,
                                                                    int64_t channels,
                                                                    int64_t filters, int64_t count)
{
    for (int output = 0; output < size * size; output++) {
        square[output] = (vf32){ 0 };
        for (int tap = 0; tap < WINOGRAD_TAPS * WINOGRAD_TAPS; tap++) {
            int y = output / size + tap / WINOGRAD_TAPS, x = output % size + tap % WINOGRAD_TAPS;
            for (int64_t c = 0; c < channels && patch_has(&patch, y, x); c++) {
                square[output] = vf32_fma(
                    vf32_splat(patch_pixel(&patch, y, x)[c]),
                    vf32_load(weights + (tap * channels + c) * filters, count), square[output]);
            }
        }
    }
}

#endif
