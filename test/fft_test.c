/* Each way to take a Fourier transform, against the sum that defines it. */
#include "graph/evaluate.h"
#include "test/support/examples.h"
#include "test/support/suite.h"

#include <math.h>

/* One product; two and three stages; a prime radix; a prime that is too large for one. */
static const int64_t lengths[] = { 1, 7, 400, 4096, 67, 2L * 67, 263, 2L * 263 };

static void check_transform(int64_t n, int64_t parts, bool is_open)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *length = is_open ? g_strdup("n") : g_strdup_printf("%d", (int)n);
    g_autofree char *input =
        g_strdup_printf("input {type: f32, shape: [%s, %d]}", length, (int)parts);
    g_autoptr(Graph) graph = lower_example(&(Example){ "DFT", { input }, { NULL } }, &error);
    ck_assert_msg(graph, "%s", error->message);
    g_autoptr(Tensor) x = tensor_new(OM2_F32, 2, (int64_t[]){ n, parts }, NULL);
    for (int64_t i = 0; i < n * parts; i++)
        tensor_set_float(x, i, sin((double)(i * i + 1)));
    g_autoptr(GPtrArray) y = evaluate_graph(graph, (const Tensor *[]){ x }, &error);
    ck_assert_msg(y, "%s", error->message);

    for (int64_t k = 0; k < n; k += 1 + n / 37) {
        double real = 0, imaginary = 0;
        for (int64_t j = 0; j < n; j++) {
            double angle = -2 * G_PI * (double)(j * k) / (double)n;
            double u = tensor_get_float(x, j * parts);
            double v = parts == 2 ? tensor_get_float(x, j * parts + 1) : 0;
            real += u * cos(angle) - v * sin(angle);
            imaginary += u * sin(angle) + v * cos(angle);
        }
        ck_assert_double_eq_tol(tensor_get_float(y->pdata[0], 2 * k), real, 1e-4);
        ck_assert_double_eq_tol(tensor_get_float(y->pdata[0], 2 * k + 1), imaginary, 1e-4);
    }
}

START_TEST(a_transform_of_any_length_matches_its_definition)
{
    check_transform(lengths[_i], 1, false);
    check_transform(lengths[_i], 2, false);
    check_transform(lengths[_i], 2, true);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_transform_of_any_length_matches_its_definition, 0,
                        G_N_ELEMENTS(lengths));
}
