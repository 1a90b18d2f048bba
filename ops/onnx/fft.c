/* Cooley and Tukey's algorithm with large radices, so that each stage is a matrix product.
 *
 * Real and imaginary parts lie in separate planes, and a stage's result is laid out as the next one
 * reads it, so the only transposition is the last. A length that only the run knows is left to a
 * routine. One that has a large prime factor becomes a convolution of a convenient length
 * (Bluestein's algorithm).
 */
#include "ops/onnx/fft.h"

#include "ops/body.h"
#include "ops/compose.h"

#include <math.h>

enum { USUAL_RADIX = 32, LONGEST_DIRECT = 64, LARGEST_PRIME_RADIX = 256, MAX_STAGES = 64 };

typedef struct Radices {
    int count;
    Dim items[MAX_STAGES];
} Radices;

typedef struct Complex {
    Value *real, *imaginary;
} Complex;

/* cos(2 pi * quarters / (4 * n)), folded so that it is exactly 0 where it should be. */
static Value *cosine_of_quarters(Builder *b, Value *quarters, Dim n)
{
    Value *size = ir_dim(b, n), *whole = times(b, size, 4);
    quarters = ir_binary(b, FN_REM, quarters, whole);
    Value *rest = ir_sub(b, size, ir_min(b, quarters, ir_sub(b, whole, quarters)));
    Value *fraction = ir_div(b, ir_cast(b, rest, OM2_F64), ir_cast(b, size, OM2_F64));
    return ir_unary(b, FN_SIN, times(b, fraction, G_PI / 2));
}

/* exp(-2 pi i * exponents / n), or for an inverse its conjugate. */
static Complex roots_of_unity(Builder *b, Value *exponents, Dim n, bool is_inverse, Om2Type type)
{
    Value *quarters = times(b, ir_binary(b, FN_REM, exponents, ir_dim(b, n)), 4);
    Value *turned = ir_add(b, quarters, times(b, ir_dim(b, n), is_inverse ? 3 : 1));
    return (Complex){ ir_cast(b, cosine_of_quarters(b, quarters, n), type),
                      ir_cast(b, cosine_of_quarters(b, turned, n), type) };
}

/* [rows, 1, columns], holding row * column. */
static Value *products_table(Builder *b, Dim rows, Dim columns)
{
    Shape shape = *SHAPE(rows, dim_of(1), columns);
    return ir_mul(b, positions_along(b, &shape, 0), positions_along(b, &shape, 2));
}

/* The planes of `x` are its last axis but one. */
static Complex planes_of(Builder *b, Value *x)
{
    int axis = MAX(x->shape.rank - 2, 0);
    return (Complex){ slice_of(b, x, axis, dim_of(0), dim_of(1)),
                      slice_of(b, x, axis, dim_of(1), dim_of(1)) };
}

static Value *complex_product(Builder *b, Value *x, Complex w)
{
    if (dim_is(size_of(x, -2), 1))
        return ir_mul(b, x, join(b, w.real, w.imaginary, 1));
    Complex z = planes_of(b, x);
    Value *real = ir_mul(b, z.real, w.real), *imaginary = ir_mul(b, z.real, w.imaginary);
    real = ir_sub(b, real, ir_mul(b, z.imaginary, w.imaginary));
    imaginary = ir_add(b, imaginary, ir_mul(b, z.imaginary, w.real));
    return join(b, real, imaginary, MAX(x->shape.rank - 2, 0));
}

/* A whole transform of length n as real numbers: [n, 2, parts * n]. */
static Value *transform_matrix(Builder *b, Dim n, Dim parts, bool is_inverse, Om2Type type)
{
    Complex w = roots_of_unity(b, products_table(b, n, n), n, is_inverse, type);
    Value *of_real = join(b, w.real, w.imaginary, 1);
    if (dim_is(parts, 1))
        return of_real;
    return join(b, of_real, join(b, ir_unary(b, FN_NEG, w.imaginary), w.real, 1), 2);
}

/* Gives [rows, n, 2], which spares each stage a transposition of its own. */
static Value *run_stages(Builder *b, Value *x, const Dim *radices, int count, bool is_inverse)
{
    Dim rows = size_of(x, 0), parts = size_of(x, 1), n = size_of(x, 2), two = dim_of(2);
    Dim radix = radices[0], rest = dim_of(1);
    for (int i = 1; i < count; i++)
        rest = dim_mul(rest, radices[i]);
    Value *matrix = merge_axes(b, transform_matrix(b, radix, parts, is_inverse, x->type), 0, 2);
    if (count == 1) {
        x = ir_matmul(b, merge_axes(b, x, 1, 3), ir_transpose(b, matrix, PERM(1, 0)));
        return split_axis(b, x, 1, n, two);
    }
    x = ir_matmul(b, matrix, ir_reshape(b, x, SHAPE(rows, dim_mul(parts, radix), rest)));
    Complex twiddles = roots_of_unity(b, products_table(b, radix, rest), n, is_inverse, x->type);
    x = complex_product(b, split_axis(b, x, 1, radix, two), twiddles);
    x = run_stages(b, merge_axes(b, x, 0, 2), radices + 1, count - 1, is_inverse);
    return merge_axes(b, move_axis(b, split_axis(b, x, 0, rows, radix), 1, 2), 1, 3);
}

/* False if `n` has a prime factor that is too large for a radix. */
static bool factorize(int64_t n, Radices *radices)
{
    while (n > LONGEST_DIRECT) {
        int64_t radix = MIN(USUAL_RADIX, (int64_t)sqrt((double)n));
        while (n % radix != 0)
            radix--;
        for (int64_t prime = 2; radix == 1 && prime <= LARGEST_PRIME_RADIX; prime++)
            radix = n % prime == 0 ? prime : 1;
        if (radix == 1)
            return false;
        if (radix == n)
            break;
        radices->items[radices->count++] = dim_of(radix);
        n /= radix;
    }
    radices->items[radices->count++] = dim_of(n);
    return true;
}

static Value *transform_by_routine(Builder *b, Value *x, bool is_inverse)
{
    Dim n = size_of(x, 2);
    Complex w = roots_of_unity(b, insert_axis(b, ir_iota(b, n), 1), n, is_inverse, OM2_F64);
    Value *rows = ir_cast(b, move_axis(b, fit_axis(b, x, 1, dim_of(2)), 1, 2), OM2_F64);
    rows = slice_of(b, ir_fourier(b, rows, join(b, w.real, w.imaginary, 1)), 1, dim_of(0), n);
    return ir_cast(b, rows, x->type);
}

/* Of a length that has only small factors. */
static Value *transform(Builder *b, Value *x, bool is_inverse)
{
    Dim n = size_of(x, 2);
    Radices radices = { 0 };
    x = dim_is_static(n) && factorize(dim_value(n), &radices)
            ? run_stages(b, x, radices.items, radices.count, is_inverse)
            : transform_by_routine(b, x, is_inverse);
    return move_axis(b, x, 2, 1);
}

static Dim power_of_two_from(Builder *b, Dim least)
{
    enum { MOST_BITS = 40 };
    if (dim_is_static(least))
        return dim_of((int64_t)1 << g_bit_storage((gulong)dim_value(least) - 1));
    Value *bits = ir_iota(b, dim_of(MOST_BITS));
    Value *powers = ir_binary(b, FN_SHIFT_LEFT, like(b, bits, 1), bits);
    Value *below = ir_where(b, ir_less(b, powers, ir_dim(b, least)), powers, like(b, bits, 1));
    return ir_measure(b, times(b, largest_of(b, below), 2),
                      (Interval){ 2, (int64_t)1 << MOST_BITS });
}

/* exp(-pi i * j^2 / n) for each j, as [1, 1, count]. */
static Complex chirp(Builder *b, Value *positions, Dim n, bool is_inverse, Om2Type type)
{
    Value *squares = align_at(b, ir_mul(b, positions, positions), 2, 3);
    return roots_of_unity(b, squares, dim_add(n, n), is_inverse, type);
}

/* jk = (j^2 + k^2 - (k - j)^2) / 2. */
static Value *transform_by_convolution(Builder *b, Value *x, bool is_inverse)
{
    Dim n = size_of(x, 2), length = power_of_two_from(b, dim_add(n, n));
    Value *ring = ir_iota(b, length),
          *distances = ir_min(b, ring, ir_sub(b, ir_dim(b, length), ring));
    Complex filter = chirp(b, distances, n, !is_inverse, x->type);
    Value *response = transform(b, join(b, filter.real, filter.imaginary, 1), false);
    response = ir_div(b, response, dim_as(b, length, x->type));

    Complex weights = chirp(b, ir_iota(b, n), n, is_inverse, x->type);
    x = complex_product(b, x, weights);
    x = transform(b, ir_pad(b, x, like(b, x, 0), 2, dim_of(0), dim_sub(length, n)), false);
    x = complex_product(b, x, planes_of(b, response));
    x = slice_of(b, transform(b, x, true), 2, dim_of(0), n);
    return complex_product(b, x, weights);
}

/* Whether `n` is the product of those powers of small primes that divide it. */
static Value *has_small_factors(Builder *b, Dim n)
{
    static const int64_t primes[] = { 2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47 };
    enum { MOST_POWERS = 32 * G_N_ELEMENTS(primes) };
    int64_t powers[MOST_POWERS], bases[MOST_POWERS], count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(primes); i++) {
        for (int64_t multiple = primes[i]; multiple <= INT32_MAX; multiple *= primes[i]) {
            powers[count] = multiple;
            bases[count++] = primes[i];
        }
    }
    Value *size = ir_dim(b, n), *rests = ir_binary(b, FN_REM, size, ir_ints(b, count, powers));
    Value *factors = ir_where(b, ir_equal(b, rests, like(b, size, 0)), ir_ints(b, count, bases),
                              like(b, size, 1));
    return ir_equal(b, fold_axis(b, FN_MUL, factors, 0), size);
}

static Value *transform_open_length(const Call *op, Value *x, bool is_inverse)
{
    g_autoptr(Body) direct = body_new(op, "factored");
    g_autoptr(Body) convolved = body_new(op, "convolved");
    Value *y = transform(direct->op.b, body_pass(direct, x), is_inverse);
    graph_add_output(direct->builder.graph, NULL, y);
    y = transform_by_convolution(convolved->op.b, body_pass(convolved, x), is_inverse);
    graph_add_output(convolved->builder.graph, NULL, y);
    if (!body_finish(direct) || !body_finish(convolved))
        return x;
    Value *factors_well = has_small_factors(op->b, size_of(x, 2));
    const Node *choice = ir_if(op->b, direct->builder.graph, convolved->builder.graph,
                               1 + (int)direct->operands->len, body_operands(direct, factors_well));
    return choice ? choice->out[0] : x;
}

Value *op_fft(const Call *op, Value *x, bool is_inverse)
{
    Dim n = size_of(x, 2);
    if (!dim_is_static(n))
        return transform_open_length(op, x, is_inverse);
    if (factorize(dim_value(n), &(Radices){ 0 }))
        return transform(op->b, x, is_inverse);
    return transform_by_convolution(op->b, x, is_inverse);
}
