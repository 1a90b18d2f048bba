/* Fourier transforms whose length only the run knows, for the evaluator and generated code alike.
 *
 * Stockham's form of the algorithm, one prime factor at a time: each pass reads one half of a row's
 * memory and writes the other, and nothing needs reordering. A factor p costs p steps an element.
 */
#ifndef KERNELS_FOURIER_H
#define KERNELS_FOURIER_H

#include "kernels/index.h"

/* The real and the imaginary part. */
typedef double ComplexNumber __attribute__((vector_size(16), aligned(8), may_alias));

INLINE ComplexNumber complex_times(ComplexNumber a, ComplexNumber w)
{
    return a * w[0] + (ComplexNumber){ a[1], a[0] } * (ComplexNumber){ -w[1], w[1] };
}

/* `done` is the product of the factors before, and `rest` of those after. */
INLINE void halving_pass(ComplexNumber *y, const ComplexNumber *x, const ComplexNumber *roots,
                         int64_t done, int64_t rest)
{
    for (int64_t first = 0; first < done * rest; first += done) {
        const ComplexNumber twiddle = roots[first];
        for (int64_t i = first; i < first + done; i++) {
            const ComplexNumber a = x[i], b = x[i + done * rest];
            y[first + i] = a + b;
            y[first + i + done] = complex_times(a - b, twiddle);
        }
    }
}

INLINE void prime_pass(ComplexNumber *y, const ComplexNumber *x, const ComplexNumber *roots,
                       int64_t done, int64_t prime, int64_t rest)
{
    const int64_t part = done * rest, n = part * prime;
    for (int64_t first = 0; first < part; first += done) {
        for (int64_t k = 0; k < prime; k++) {
            for (int64_t i = 0; i < done; i++) {
                ComplexNumber sum = x[first + i];
                for (int64_t j = part, turn = 0; j < n; j += part) {
                    turn += k * part - (turn + k * part >= n ? n : 0);
                    sum += complex_times(x[first + i + j], roots[turn]);
                }
                y[first * prime + k * done + i] = complex_times(sum, roots[first * k]);
            }
        }
    }
}

/* As ir_fourier() describes. */
static inline void transform_rows(double *out, const double *x, const double *roots, Range rows,
                                  int64_t n)
{
    for (int64_t row = rows.begin; row < rows.end && n > 0; row++) {
        ComplexNumber *result = (ComplexNumber *)out + 2 * row * n;
        const ComplexNumber *source = (const ComplexNumber *)x + row * n;
        for (int64_t done = 1, prime = 2; done < n; done *= prime) {
            ComplexNumber *target = source == result ? result + n : result;
            while (n / done % prime != 0)
                prime++;
            if (prime == 2)
                halving_pass(target, source, (const ComplexNumber *)roots, done, n / done / 2);
            else
                prime_pass(target, source, (const ComplexNumber *)roots, done, prime,
                           n / done / prime);
            source = target;
        }
        if (source != result)
            __builtin_memcpy(result, source, (uint64_t)n * sizeof *result);
    }
}

#endif
