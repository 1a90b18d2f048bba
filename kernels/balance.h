/* Prepares the operands of kernels/paired.h.
 *
 * Adding a to b loses the smaller's digits, so each row of the left operand and each column of the
 * right is scaled to a root mean square of 1. Before that, the size of each term's weights moves to
 * the left operand, so that a large input which meets small weights does not set its row's scale.
 * Errors then stay within a small factor of a plain sum's, except in sums that come out far smaller
 * than usual, which paired_sum() looks for.
 *
 * A balanced row or panel has `depth` terms, padded with zeros, and then two more entries: its own
 * sum of pairs, and the factor that undoes its scaling. A panel has a third: its doubtful size.
 */
#ifndef KERNELS_BALANCE_H
#define KERNELS_BALANCE_H

#include "kernels/vector.h"

/* The depth is a multiple of PAIRED_TERMS. */
enum { PAIRED_TERMS = 6, PAIRED_EXTRA_TERMS = 3, BALANCED_ROWS_AT_ONCE = 8 };

/* The sum of pairs of a row or column of zeros. Its factor of 0 gives the result, so this need only
 * keep paired_sum() from doubting it. */
#define PAIRS_OF_ZEROS (-0x1p20F)

INLINE vf32 weigh_vector(float *target, const float *source, int64_t stride, const float *sizes,
                         int64_t count, vf32 squares)
{
    vf32 terms = vf32_load_strided(source, stride, count) * vf32_load(sizes, count);
    terms = stride == 1 ? terms : vf32_first(terms, count, (vf32){ 0 });
    vf32_store(target, terms, LANES);
    return vf32_fma(terms, terms, squares);
}

/* Copies a run of terms, each times the size of the right operand's row that it meets. Returns
 * `squares` plus theirs. Writes whole vectors. */
INLINE vf32 weigh_terms(float *target, const float *source, int64_t stride, const float *sizes,
                        int64_t run, vf32 squares)
{
    vf32 other = { 0 };
    int64_t k = 0;
    for (; k + LANES <= run; k += LANES) {
        vf32 sum = weigh_vector(target + k, source + k * stride, stride, sizes + k, LANES, other);
        other = squares;
        squares = sum;
    }
    if (k < run)
        other = weigh_vector(target + k, source + k * stride, stride, sizes + k, run - k, other);
    return squares + other;
}

/* Scales the vector at term `k`, where `count` terms are left, and adds its pairs to `pairs`. */
INLINE vf32 balance_vector(float *row, int64_t k, int64_t count, float factor, vf32 pairs)
{
    static const float signs[] = {
        1, 0, 0, -1, 0, 0, 1, 0, 0, -1, 0, 0, 1, 0, 0, -1, 0, 0, 1, 0, 0
    };
    _Static_assert(sizeof signs / sizeof *signs >= LANES + PAIRED_TERMS - 1, "one for each lane");
    vf32 first = count > 0 ? vf32_load(row + k, count) * factor : (vf32){ 0 };
    vf32 second = count > 1 ? vf32_load(row + k + 1, count - 1) : (vf32){ 0 };
    vf32_store(row + k, first, LANES);
    return vf32_fma(first * vf32_load(signs + (uint32_t)k % PAIRED_TERMS, LANES), second, pairs);
}

__attribute__((noinline, unused)) static bool is_all_zero(const float *row, int64_t terms)
{
    vf32 sum = { 0 };
    for (int64_t k = 0; k < terms; k += LANES)
        sum += vf32_abs(vf32_load(row + k, terms - k));
    return vf32_add_lanes(sum) == 0;
}

/* Finishes a row whose first `terms` have been weighed. If it cannot be balanced, its sum of pairs
 * is NaN, so that paired_sum() starts again. */
INLINE void balance_row(float *row, int64_t terms, int64_t depth, vf32 squares)
{
    float mean = vf32_add_lanes(squares) * (1 / (float)depth);
    bool is_tame = __builtin_expect(mean > 0x1p-80F && mean < 0x1p80F, 1);
    bool is_zero = !is_tame && is_all_zero(row, terms);
    /* Large terms still shrink, so that no product overflows that would not have. */
    float size = is_tame ? __builtin_sqrtf(mean) : mean > 1 ? 0x1p24F : 1, factor = 1 / size;
    vf32 pairs = { 0 }, other = { 0 };
    int64_t k = 0;
    for (; k + LANES < terms; k += LANES) {
        vf32 sum = balance_vector(row, k, LANES + 1, factor, other);
        other = pairs;
        pairs = sum;
    }
    other = balance_vector(row, k, terms - k, factor, other);
    if (k + LANES < depth)
        balance_vector(row, k + LANES, 0, factor, other);
    float untamed = is_zero ? PAIRS_OF_ZEROS : __builtin_nanf("");
    row[depth] = is_tame ? vf32_add_lanes(pairs + other) * factor : untamed;
    row[depth + 1] = is_zero ? 0 : size;
}

/* Balances `count` rows in place. They lie `pitch` apart, and each has `depth` sizes of its own. */
INLINE void balance_rows(float *rows, int64_t pitch, int count, const float *sizes, int64_t terms,
                         int64_t depth)
{
    vf32 squares[BALANCED_ROWS_AT_ONCE];
    NO_UNROLL
    for (int i = 0; i < count; i++)
        squares[i] = weigh_terms(rows + i * pitch, rows + i * pitch, 1, sizes + i * depth, terms,
                                 (vf32){ 0 });
    NO_UNROLL
    for (int i = 0; i < count; i++)
        balance_row(rows + i * pitch, terms, depth, squares[i]);
}

typedef struct Matrix {
    const float *data;
    int64_t terms, columns;
    int64_t term_stride, column_stride;
} Matrix;

/* Panels of `vectors` vectors, `pitch` apart. The compiler balances weights with narrower vectors
 * than the target has, and must give the same bits on any host, so nothing here is fused. */
typedef struct Panels {
    float *data;
    int64_t pitch, depth;
    int vectors;
} Panels;

INLINE float *panel_vector(Panels panels, int64_t vector, int64_t term)
{
    return panels.data + vector / panels.vectors * panels.pitch +
           (term * panels.vectors + vector % panels.vectors) * LANES;
}

/* Sizes that are too large, or NaN, leave their numbers as they are. */
INLINE vf32 bounded_size(vf32 size)
{
    return vf32_where(size < 0x1p60F, size, vf32_splat(1));
}

INLINE void copy_columns(Panels panels, int64_t vector, Matrix matrix)
{
    int64_t first = vector * LANES, count = matrix.columns - first;
    for (int64_t k = 0; k < panels.depth; k++) {
        vf32 terms = { 0 };
        if (k < matrix.terms && count > 0)
            terms = vf32_load_strided(matrix.data + k * matrix.term_stride +
                                          first * matrix.column_stride,
                                      matrix.column_stride, count);
        vf32_store(panel_vector(panels, vector, k), vf32_first(terms, count, (vf32){ 0 }), LANES);
    }
}

/* A balanced sum is about sqrt(depth), and so is what its error is measured against. One far below
 * that has few good digits if the large terms of its row met only small weights. It is worse if two
 * of them are a pair, which takes a column with several `zeros`. These sizes keep errors to about
 * 1e-4. By chance alone, one vector of sums in 150 has a lane below the lesser. */
INLINE vf32 doubtful_size(int64_t depth, vf32 zeros)
{
    return __builtin_sqrtf((float)depth) *
           vf32_where(zeros > 1, vf32_splat(0x1p-7F), vf32_splat(0x1p-11F));
}

INLINE void balance_columns(Panels panels, int64_t vector, const float *factors)
{
    vf32 squares[2] = { { 0 } }, pairs[2] = { { 0 } }, zeros = { 0 };
    for (int64_t k = 0; k < panels.depth; k += 2) {
        UNROLL
        for (int i = 0; i < 2; i++) {
            vf32 terms = vf32_load(panel_vector(panels, vector, k + i), LANES) * factors[k + i];
            squares[i] += terms * terms;
        }
    }
    vf32 size = bounded_size(vf32_sqrt((squares[0] + squares[1]) / (float)panels.depth));
    vf32 factor = 1 / vf32_at_least(size, vf32_splat(0x1p-60F));
    for (int64_t k = 0; k < panels.depth; k += PAIRED_TERMS) {
        vf32 terms[PAIRED_TERMS];
        UNROLL
        for (int i = 0; i < PAIRED_TERMS; i++) {
            float *place = panel_vector(panels, vector, k + i);
            terms[i] = vf32_load(place, LANES) * factors[k + i] * factor;
            vf32_store(place, terms[i], LANES);
            zeros += vf32_where(vf32_abs(terms[i]) < 0x1p-13F, vf32_splat(factors[k + i] != 0),
                                (vf32){ 0 });
        }
        pairs[0] += terms[0] * terms[1];
        pairs[1] += terms[3] * terms[4];
    }
    vf32_store(panel_vector(panels, vector, panels.depth),
               vf32_where(size == 0, vf32_splat(PAIRS_OF_ZEROS), pairs[0] - pairs[1]), LANES);
    vf32_store(panel_vector(panels, vector, panels.depth + 1), size, LANES);
    vf32_store(panel_vector(panels, vector, panels.depth + 2), doubtful_size(panels.depth, zeros),
               LANES);
}

/* Packs and balances a right operand, and gives the `depth` sizes that weigh_terms() takes. */
INLINE void balance_matrix(Panels panels, float *sizes, Matrix matrix)
{
    int64_t width = (int64_t)panels.vectors * LANES;
    int64_t vectors = (matrix.columns + width - 1) / width * panels.vectors;
    for (int64_t vector = 0; vector < vectors; vector++)
        copy_columns(panels, vector, matrix);
    for (int64_t k = 0; k < panels.depth; k++) {
        vf32 sum = { 0 };
        for (int64_t vector = 0; vector < vectors; vector++)
            sum += vf32_abs(vf32_load(panel_vector(panels, vector, k), LANES));
        float size = vf32_add_lanes(sum) / (float)matrix.columns;
        sizes[k] = size == 0 ? 0 : 1 / (size < 0x1p-120F ? 0x1p-120F : size < 0x1p60F ? size : 1);
    }
    for (int64_t vector = 0; vector < vectors; vector++)
        balance_columns(panels, vector, sizes);
    for (int64_t k = 0; k < panels.depth; k++)
        sizes[k] = sizes[k] == 0 ? 0 : 1 / sizes[k];
}

#endif
