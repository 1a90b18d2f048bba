/* Generated code against the evaluator, on random graphs, for every target and both compilers.
 * Each graph runs on finite inputs, and again with some NaNs and infinities among them.
 * ATC_GRAPHS sets how many graphs there are, and ATC_SEED the first seed.
 *
 * One graph in thousands multiplies an infinity by a sum that is zero but for rounding.
 * Rounding then picks the sign or a NaN, and the test fails with no fault. */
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

/* Each setup takes four graphs in turn: static or open, and with or without the passes. The two
 * builds take different graphs. */
enum { GRAPHS = 4 * G_N_ELEMENTS(setups) };
#ifdef __SANITIZE_ADDRESS__
enum { FIRST_SEED = 0 };
#else
enum { FIRST_SEED = GRAPHS };
#endif

static int number_from_environment(const char *name, int otherwise)
{
    return g_getenv(name) ? (int)g_ascii_strtoll(g_getenv(name), NULL, 10) : otherwise;
}

/* A filter that is not finite may or may not spoil the sums in which it meets padding. */
static bool is_filter(const Graph *graph, const Value *input)
{
    for (guint i = 0; i < graph->nodes->len; i++) {
        const Value *x = graph_node(graph, i)->op == IR_CONV ? graph_node(graph, i)->in[1] : NULL;
        while (x && x->node && x->node->input_count > 0)
            x = x->node->in[0];
        if (x == input)
            return true;
    }
    return false;
}

/* Only a few, since each spreads to all that it is summed with and hides any other fault there. */
static void plant_special_values(const Graph *graph, GPtrArray *inputs, guint32 seed)
{
    static const double specials[] = { NAN, INFINITY, -INFINITY };
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    for (guint i = 0; i < inputs->len; i++) {
        Tensor *input = inputs->pdata[i];
        if (input->type != OM2_F32 || is_filter(graph, graph_input(graph, i)) ||
            (i > 0 && g_rand_int_range(random, 0, 4) > 0))
            continue;
        for (int count = g_rand_int_range(random, 1, 4); count > 0; count--) {
            int position = g_rand_int_range(random, 0, (int)tensor_elements(input));
            tensor_set_float(input, position, specials[g_rand_int_range(random, 0, 3)]);
        }
    }
}

/* The tolerance is relative to the largest element, since small ones may be differences of large.
 * Returns -1 if all agree. */
static int64_t first_difference(const Tensor *expected, const Tensor *actual)
{
    const float *want = expected->data, *got = actual->data;
    int64_t count = tensor_elements(expected);
    double scale = 0.1;
    for (int64_t i = 0; i < count; i++)
        scale = isfinite(want[i]) ? fmax(scale, fabs((double)want[i])) : scale;
    for (int64_t i = 0; i < count; i++) {
        bool is_close = fabs((double)got[i] - want[i]) <= 1e-4 * scale;
        if (!is_close && got[i] != want[i] && !(isnan(got[i]) && isnan(want[i])))
            return i;
    }
    return -1;
}

static void assert_matches(const CompiledGraph *compiled, const Graph *source,
                           const GPtrArray *inputs, guint32 seed, const char *kind)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) expected =
        evaluate_graph(source, (const Tensor *const *)inputs->pdata, &error);
    ck_assert_msg(!error, "seed %u: %s", seed, error ? error->message : "");
    g_autoptr(GPtrArray) actual = run_compiled(compiled, inputs);
    for (guint i = 0; i < expected->len; i++) {
        const Tensor *want = expected->pdata[i], *got = actual->pdata[i];
        Shape wanted_shape = tensor_shape(want), shape = tensor_shape(got);
        ck_assert_msg(shape_equal(&shape, &wanted_shape), "seed %u: output %u has another shape",
                      seed, i);
        int64_t at = first_difference(want, got);
        if (at >= 0)
            ck_abort_msg("seed %u, %s inputs: element %ld of output %u is %g, not %g", seed, kind,
                         (long)at, i, tensor_get_float(got, at), tensor_get_float(want, at));
    }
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
    /* The backend must be right with or without the passes. */
    bool optimise = round % 2;
    g_autoptr(Graph) graph = optimise ? run_passes(source, NULL, NULL, &error) : graph_ref(source);
    ck_assert_msg(!error, "seed %u: %s", seed, error ? error->message : "");

    g_autoptr(CompiledGraph) compiled = compiled_graph_new(graph, setup);
    assert_matches(compiled, source, inputs, seed, "finite");
    plant_special_values(source, inputs, seed);
    assert_matches(compiled, source, inputs, seed, "special");
}
END_TEST

void add_tests(TCase *tests)
{
    int first = number_from_environment("ATC_SEED", FIRST_SEED);
    tcase_add_loop_test(tests, generated_code_matches_the_evaluator, first,
                        first + number_from_environment("ATC_GRAPHS", GRAPHS));
}
