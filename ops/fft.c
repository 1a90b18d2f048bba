/* Cooley and Tukey's algorithm with large radices, so that each stage is a matrix product.
 *
 * Real and imaginary parts lie in separate planes, and a stage's result is laid out as the next one
 * reads it, so the only transposition is the last. A length that has a large prime factor, or that
 * only the run knows, becomes a convolution of a convenient length (Bluestein's algorithm).
 */
#include "ops/fft.h"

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

static Value *transform(Builder *b, Value *x, const Radices *radices, bool is_inverse)
{
    return move_axis(b, run_stages(b, x, radices->items, radices->count, is_inverse), 2, 1);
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

/* For a length of at least `least`. The number of stages cannot wait for the run, so there the
 * radix grows with the length instead. */
static Radices convenient_radices(Builder *b, Dim least)
{
    enum { OPEN_STAGES = 3 };
    Radices radices = { 0 };
    if (dim_is_static(least)) {
        factorize((int64_t)1 << g_bit_storage((gulong)dim_value(least) - 1), &radices);
        return radices;
    }
    Value *root = power(b, dim_as(b, least, OM2_F64), 1.0 / OPEN_STAGES);
    Dim radix = ir_measure(b, ir_cast(b, plus(b, root, 1), OM2_I64), (Interval){ 1, 1 << 20 });
    while (radices.count < OPEN_STAGES)
        radices.items[radices.count++] = radix;
    return radices;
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
    Dim n = size_of(x, 2), length = dim_of(1);
    Radices radices = convenient_radices(b, dim_add(n, n));
    for (int i = 0; i < radices.count; i++)
        length = dim_mul(length, radices.items[i]);
    Value *ring = ir_iota(b, length),
          *distances = ir_min(b, ring, ir_sub(b, ir_dim(b, length), ring));
    Complex filter = chirp(b, distances, n, !is_inverse, x->type);
    Value *response = transform(b, join(b, filter.real, filter.imaginary, 1), &radices, false);
    response = ir_div(b, response, dim_as(b, length, x->type));

    Complex weights = chirp(b, ir_iota(b, n), n, is_inverse, x->type);
    x = complex_product(b, x, weights);
    x = transform(b, ir_pad(b, x, like(b, x, 0), 2, dim_of(0), dim_sub(length, n)), &radices,
                  false);
    x = complex_product(b, x, planes_of(b, response));
    x = slice_of(b, transform(b, x, &radices, true), 2, dim_of(0), n);
    return complex_product(b, x, weights);
}

/* A short transform is one product, which is quicker and rounds less. */
static Value *transform_open_length(const Call *op, Value *x, bool is_inverse)
{
    Dim n = size_of(x, 2);
    g_autoptr(Body) direct = body_new(op, "short");
    g_autoptr(Body) convolved = body_new(op, "long");
    Value *y = transform(direct->op.b, body_pass(direct, x), &(Radices){ 1, { n } }, is_inverse);
    graph_add_output(direct->builder.graph, NULL, y);
    y = transform_by_convolution(convolved->op.b, body_pass(convolved, x), is_inverse);
    graph_add_output(convolved->builder.graph, NULL, y);
    if (!body_finish(direct) || !body_finish(convolved))
        return x;
    Value *length = ir_dim(op->b, n);
    Value *is_short = ir_binary(op->b, FN_LESS_EQUAL, length, like(op->b, length, LONGEST_DIRECT));
    const Node *choice = ir_if(op->b, direct->builder.graph, convolved->builder.graph,
                               1 + (int)direct->operands->len, body_operands(direct, is_short));
    return choice ? choice->out[0] : x;
}

Value *op_fft(const Call *op, Value *x, bool is_inverse)
{
    Dim n = size_of(x, 2);
    Radices radices = { 0 };
    if (!dim_is_static(n))
        return transform_open_length(op, x, is_inverse);
    if (factorize(dim_value(n), &radices))
        return transform(op->b, x, &radices, is_inverse);
    return transform_by_convolution(op->b, x, is_inverse);
}
