/* Dimensions as expressions: their text, simplification and ranges. */
#include "graph/dim.h"
#include "kernels/index.h"
#include "test/support/suite.h"

static Dim parse(const char *text)
{
    Dim dim;
    ck_assert_msg(dim_parse(text, NULL, NULL, &dim, NULL), "%s", text);
    return dim;
}

static Dim below(const char *name, int64_t extent)
{
    return dim_bounded_symbol(name, (Interval){ 0, extent - 1 });
}

START_TEST(expressions_take_one_form)
{
    static const char *const pairs[][2] = {
        { "(a + 1)*(a - 1)", "a*a - 1" },
        { "b*a + a*b", "2*(a*b)" },
        { "(4*n + 6)/2", "2*n + 3" },
        { "n/4*4 + n%4", "n" },
        { "n/4/3", "n/12" },
        { "(64*a*b + 64*b)/(a + 1)", "64*b" },
        { "max(n, 0) + min(n + 1, n)", "2*n" },
        { "-7/2", "-4" },
        { "'batch size' - 'it''s'", "'batch size' - 'it''s'" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        g_autofree char *text = dim_to_string(parse(pairs[i][0]));
        ck_assert_str_eq(text, pairs[i][1]);
    }
}
END_TEST

START_TEST(malformed_text_is_refused)
{
    static const char *const texts[] = { "",    "2*",    "n/0", "(n",
                                         "a b", "'open", "1.5", "99999999999999999999" };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        Dim dim;
        ck_assert_msg(!dim_parse(texts[i], NULL, NULL, &dim, NULL), "%s", texts[i]);
    }
}
END_TEST

START_TEST(a_lane_stays_linear_through_a_reshape)
{
    Dim lane = below("lane", 16), stride;
    Dim column = dim_add(dim_mul(below("vector", 24), dim_of(16)), lane);
    ck_assert(dim_stride(dim_mod(column, dim_of(64)), lane, &stride) && dim_is(stride, 1));
    ck_assert(!dim_mentions(dim_div(column, dim_of(64)), lane));
    ck_assert(!dim_stride(dim_mod(column, dim_of(24)), lane, &stride));
}
END_TEST

START_TEST(a_pixel_stays_within_a_picture_of_open_size)
{
    Dim height = dim_symbol("height"), width = dim_symbol("width");
    Dim line = dim_div(dim_index("pixel", dim_mul(height, width)), width);
    ck_assert(dim_is(dim_div(line, height), 0));
    ck_assert(!dim_is(dim_div(line, width), 0));
    ck_assert(!dim_is(dim_div(dim_add(line, dim_of(1)), height), 0));
    ck_assert(!dim_is(dim_div(dim_add(line, line), height), 0));
}
END_TEST

enum { X_EXTENT = 12, Y_EXTENT = 5, POINTS = X_EXTENT * Y_EXTENT };

/* A random expression, and its values worked out point by point. */
static Dim random_dim(GRand *random, int depth, int64_t values[POINTS])
{
    int choice = g_rand_int_range(random, depth == 0 ? 0 : 3, depth == 0 ? 3 : 10);
    int64_t number = g_rand_int_range(random, 1, 13) * (g_rand_int_range(random, 0, 8) ? 1 : -1);
    int64_t a[POINTS] = { 0 }, b[POINTS] = { 0 };
    Dim left = depth ? random_dim(random, depth - 1, a) : dim_of(0);
    Dim right = depth ? random_dim(random, g_rand_int_range(random, 0, depth), b) : dim_of(0);
    for (int i = 0; i < POINTS; i++) {
        int64_t quotient = floor_div(a[i], number);
        int64_t results[] = { number,          i % X_EXTENT,
                              i / X_EXTENT,    a[i] * number + b[i],
                              a[i] - b[i],     a[i] * b[i],
                              quotient,        a[i] - quotient * number,
                              MIN(a[i], b[i]), MAX(a[i], b[i]) };
        values[i] = results[choice];
    }
    Dim n = dim_of(number);
    Dim results[] = { n,
                      below("x", X_EXTENT),
                      below("y", Y_EXTENT),
                      dim_add(dim_mul(left, n), right),
                      dim_sub(left, right),
                      dim_mul(left, right),
                      dim_div(left, n),
                      dim_mod(left, n),
                      dim_min(left, right),
                      dim_max(left, right) };
    return results[choice];
}

START_TEST(simplifying_keeps_every_value)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int trial = 0; trial < 1000; trial++) {
        int64_t values[POINTS];
        Dim dim = random_dim(random, 3, values);
        Interval range = dim_range(dim);
        bool right = true;
        for (int i = 0; i < POINTS; i++) {
            Dim at = dim_substitute(dim, below("x", X_EXTENT), dim_of(i % X_EXTENT));
            at = dim_substitute(at, below("y", Y_EXTENT), dim_of(i / X_EXTENT));
            right &= dim_is(at, values[i]) && range.low <= values[i] && values[i] <= range.high;
        }
        g_autofree char *text = dim_to_string(dim);
        ck_assert_msg(right, "%s", text);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, expressions_take_one_form);
    tcase_add_test(tests, malformed_text_is_refused);
    tcase_add_test(tests, a_lane_stays_linear_through_a_reshape);
    tcase_add_test(tests, a_pixel_stays_within_a_picture_of_open_size);
    tcase_add_test(tests, simplifying_keeps_every_value);
}
