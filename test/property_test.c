/* Generated code against the evaluator, on random graphs, for every target and both compilers.
 * ATC_GRAPHS sets how many graphs there are, and ATC_SEED the first seed. */
#include "graph/evaluate.h"
#include "passes/pipeline.h"
#include "test/support/compiled.h"
#include "test/support/random_graph.h"
#include "test/support/suite.h"

#include <math.h>

static const Compilation setups[] = {
    { .machine = "znver4" },
    { .machine = "x86-64-v3" },
    { .machine = "x86-64" },
    { .machine = "x86-64-v4" },
    { .machine = "aarch64" },
    { "znver4", .compiler = "clang" },
    { "x86-64-v3", .compiler = "clang" },
};

/* Each setup takes four graphs in turn: static or open, and with or without the passes. Generated
 * code is slow to compile with the sanitisers. */
#ifdef __SANITIZE_ADDRESS__
enum { GRAPHS = 4 * G_N_ELEMENTS(setups) };
#else
enum { GRAPHS = 8 * G_N_ELEMENTS(setups) };
#endif

static int number_from_environment(const char *name, int otherwise)
{
    return g_getenv(name) ? (int)g_ascii_strtoll(g_getenv(name), NULL, 10) : otherwise;
}

/* Relative to the largest element, since small ones may be differences of large. */
static double largest_error(const Tensor *expected, const Tensor *actual)
{
    const float *want = expected->data, *got = actual->data;
    double scale = 0.1, error = 0;
    for (int64_t i = 0; i < tensor_elements(expected); i++) {
        scale = fmax(scale, fabs((double)want[i]));
        error = fmax(error, isnan(got[i]) ? INFINITY : fabs((double)got[i] - want[i]));
    }
    return error / scale;
}

START_TEST(generated_code_matches_the_evaluator)
{
    guint32 seed = _i;
    const Compilation *setup = &setups[seed % G_N_ELEMENTS(setups)];

    guint32 round = seed / G_N_ELEMENTS(setups);
    /* The emulated harness has no runtime to give a dynamic model its memory. */
    bool has_open_sizes = round / 2 % 2 && !g_str_equal(setup->machine, "aarch64");

    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func((GDestroyNotify)tensor_unref);
    g_autoptr(Graph) source = random_graph(seed, has_open_sizes, inputs);
    g_autoptr(GPtrArray) expected =
        evaluate_graph(source, (const Tensor *const *)inputs->pdata, &error);
    /* The backend must be right with or without the passes. */
    bool optimise = round % 2;
    g_autoptr(Graph) graph =
        !error && optimise ? run_passes(source, NULL, NULL, &error) : graph_ref(source);
    ck_assert_msg(!error, "seed %u: %s", seed, error ? error->message : "");

    g_autoptr(GPtrArray) actual = run_graph(graph, setup, inputs);
    for (guint i = 0; i < expected->len; i++) {
        double difference = largest_error(expected->pdata[i], actual->pdata[i]);
        ck_assert_msg(difference <= 1e-4, "seed %u: output %u is off by %g", seed, i, difference);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    int first = number_from_environment("ATC_SEED", 0);
    tcase_add_loop_test(tests, generated_code_matches_the_evaluator, first,
                        first + number_from_environment("ATC_GRAPHS", GRAPHS));
}
