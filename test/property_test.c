/* Generated code against the evaluator, on random graphs, for every target and both compilers.
 * ATC_GRAPHS sets how many graphs there are, and ATC_SEED the first seed. */
#include "graph/evaluate.h"
#include "passes/pipeline.h"
#include "test/support/compiled.h"
#include "test/support/random_graph.h"
#include "test/support/suite.h"

#include <math.h>

typedef struct Setup {
    Target target;
    const char *compiler; /* NULL for test_compiler() */
} Setup;

static const Setup setups[] = {
    { TARGET_X86_64_V4, NULL },    { TARGET_X86_64_V3, NULL },
    { TARGET_X86_64, NULL },       { TARGET_X86_64_V4, "clang" },
    { TARGET_X86_64_V3, "clang" }, { TARGET_AARCH64, "aarch64-linux-gnu-gcc" },
};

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

static GPtrArray *run_here(Graph *graph, const Setup *setup, const GPtrArray *inputs, guint32 seed)
{
    g_autoptr(ScratchFolder) folder = scratch_folder_new();
    g_autofree char *path = g_build_filename(folder, "model.om2", NULL);
    compile_graph(graph, target_name(setup->target),
                  setup->compiler ? setup->compiler : test_compiler(), path);
    g_autoptr(GPtrArray) threaded = run_package(path, inputs, 3);
    GPtrArray *outputs = run_package(path, inputs, 1);
    for (guint i = 0; i < outputs->len; i++)
        ck_assert_msg(tensor_equal(outputs->pdata[i], threaded->pdata[i]),
                      "seed %u: threads change output %u", seed, i);
    return outputs;
}

START_TEST(generated_code_matches_the_evaluator)
{
    guint32 seed = _i;
    const Setup *setup = &setups[seed % G_N_ELEMENTS(setups)];
    /* A machine that lacks a target tests the best that it has instead. */
    Setup usable = { target_native(), setup->compiler };
    if (setup->target != TARGET_AARCH64 && !target_runs_here(setup->target, NULL))
        setup = &usable;

    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func((GDestroyNotify)tensor_unref);
    g_autoptr(Graph) source = random_graph(seed, inputs);
    g_autoptr(GPtrArray) expected =
        evaluate_graph(source, (const Tensor *const *)inputs->pdata, &error);
    /* The backend must be right with or without the passes. */
    bool optimise = seed / G_N_ELEMENTS(setups) % 2;
    g_autoptr(Graph) graph =
        !error && optimise ? run_passes(source, NULL, NULL, &error) : graph_ref(source);
    ck_assert_msg(!error, "seed %u: %s", seed, error ? error->message : "");

    g_autoptr(GPtrArray) actual = setup->target == TARGET_AARCH64
                                      ? run_on_aarch64(graph, setup->compiler, inputs)
                                      : run_here(graph, setup, inputs, seed);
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
                        first + number_from_environment("ATC_GRAPHS", 72));
}
