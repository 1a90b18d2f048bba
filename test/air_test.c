/* The AIR reader and AIR's operators, on files that test/cases/air/generate.py made with Python's
 * protobuf library. */
#include "frontend/air_model.h"
#include "frontend/onnx.h"
#include "graph/evaluate.h"
#include "passes/pipeline.h"
#include "test/support/cases.h"
#include "test/support/compiled.h"
#include "test/support/suite.h"

#define CASES "test/cases/air/"

/* The first have twins in ONNX. */
enum { TWIN_COUNT = 3 };
static const char *const cases[] = {
    "convnet_nchw", "convnet_nhwc", "transformer", "elementwise", "sums",   "shapes",
    "indexing",     "nchw",         "nhwc",        "control",     "wiring", "return_values",
};

static const char *case_path(const char *name, const char *extension)
{
    g_autofree char *path = g_strconcat(CASES, name, extension, NULL);
    return intern_text(path);
}

static Graph *succeeded(Graph *graph, GError **error)
{
    ck_assert_msg(graph, "%s", *error ? (*error)->message : "");
    return graph;
}

/* Optimises `source`, and checks what the evaluator or else generated code makes of it. */
static void assert_results(const Graph *source, const char *name, bool compiles)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Graph) graph = succeeded(run_passes(source, NULL, NULL, &error), &error);
    g_autoptr(Graph) values = succeeded(onnx_read(case_path(name, ".values"), &error), &error);
    guint first = graph->inputs->len;
    ck_assert_uint_eq(values->outputs->len, first + graph->outputs->len);
    g_autoptr(GPtrArray) inputs = g_ptr_array_new();
    for (guint i = 0; i < first; i++)
        g_ptr_array_add(inputs, graph_output(values, i)->contents);
    g_autoptr(GPtrArray) outputs =
        compiles
            ? run_graph(graph, &(Compilation){ .machine = target_name(target_native()) }, inputs)
            : evaluate_graph(graph, (const Tensor *const *)inputs->pdata, &error);
    ck_assert_msg(outputs, "%s: %s", name, error ? error->message : "");
    for (guint i = 0; i < outputs->len; i++) {
        g_autofree char *difference =
            tensor_difference(outputs->pdata[i], graph_output(values, first + i)->contents);
        ck_assert_msg(!difference, "%s: %s: %s", name, (char *)source->output_names->pdata[i],
                      difference);
    }
}

START_TEST(a_model_gives_the_expected_results)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Graph) graph = succeeded(air_read(case_path(cases[_i], ".air"), &error), &error);
    assert_results(graph, cases[_i], _i < TWIN_COUNT || g_str_equal(cases[_i], "control"));
}
END_TEST

START_TEST(open_sizes_give_the_same_results)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Graph) graph = succeeded(air_read(case_path(cases[_i], ".air"), &error), &error);
    /* Images keep their channels, on which the number of groups depends. */
    Value *input = graph_input(graph, 0);
    input->shape.dims[0] = dim_symbol("batch");
    if (input->shape.rank > 2)
        input->shape.dims[input->shape.rank - 2] = dim_symbol("length");
    assert_results(graph, cases[_i], false);
}
END_TEST

START_TEST(a_saved_model_needs_no_side_files_and_means_the_same)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(ScratchFolder) folder = scratch_folder_new();
    g_autoptr(AirModel) model = air_load(case_path(cases[_i], ".air"), &error);
    ck_assert(model && air_save(model, scratch_path(folder, "copy.air"), &error));
    g_autoptr(Graph) graph = succeeded(air_read(scratch_path(folder, "copy.air"), &error), &error);
    assert_results(graph, cases[_i], false);
}
END_TEST

/* Kernels are named after nodes, so those names and the comments are taken out. */
START_TEST(twins_compile_to_the_same_kernels_and_weights)
{
    g_autoptr(ScratchFolder) folder = scratch_folder_new();
    g_autofree char *script = g_strdup_printf(
        "set -e; for form in air onnx; do\n"
        "  atc --model=$ROOT/" CASES "%s.$form --output=$form.om2; unzip -q $form.om2 -d $form\n"
        "  cat $form/data/model_0/src/kernels*.c | grep -v '^#include' | cc -E -P - |\n"
        "    sed -E 's/\\b(k[0-9]+)_\\w+/\\1/g' > $form.c\n"
        "done\n"
        "grep -q k1 air.c; diff air.c onnx.c; diff -r air/data/constants onnx/data/constants",
        cases[_i]);
    shell_succeeds(folder, script);
}
END_TEST

START_TEST(a_bad_file_is_refused_with_its_cause_and_a_hint)
{
    g_autoptr(ScratchFolder) folder = scratch_folder_new();
    g_autofree char *list = NULL;
    ck_assert(g_file_get_contents(CASES "refuse/messages.txt", &list, NULL, NULL));
    g_auto(GStrv) lines = g_strsplit(g_strstrip(list), "\n", -1);
    ck_assert_uint_gt(g_strv_length(lines), 30);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) parts = g_strsplit(*line, " ", 2);
        g_autofree char *message = g_strcompress(parts[1]);
        g_autofree char *script =
            g_strdup_printf("atc --model=$ROOT/" CASES "refuse/%s --output=out", parts[0]);
        const char *said = shell_fails(folder, script);
        assert_contains(said, message);
        assert_contains(said, parts[0]);
        assert_contains(said, "\n  hint: ");
    }
    assert_contains(shell_fails(folder, "atc --model=$ROOT/" CASES "transformer.onnx --framework=1 "
                                        "--output=out"),
                    "--framework=5");
    shell_succeeds(folder, "test -z \"$(ls -A)\"");
}
END_TEST

/* Whatever a damaged file has become, it is read and lowered, or refused. */
START_TEST(a_damaged_file_does_no_harm)
{
    enum { TRIALS = 150 };
    g_autoptr(ScratchFolder) folder = scratch_folder_new();
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);
    g_autofree char *bytes = NULL;
    gsize size = 0;
    ck_assert(g_file_get_contents(case_path(cases[_i], ".air"), &bytes, &size, NULL));
    for (int trial = 0; trial < TRIALS; trial++) {
        char *byte = &bytes[g_rand_int_range(random, 0, (int)size)], before = *byte;
        *byte = (char)(*byte ^ 1 << g_rand_int_range(random, 0, 8));
        g_autoptr(GError) error = NULL;
        g_autoptr(Graph) source =
            air_read(scratch_write(folder, "damaged.air", bytes, (gssize)size), &error);
        g_autoptr(Graph) graph = source ? run_passes(source, NULL, NULL, &error) : NULL;
        ck_assert((graph != NULL) != (error != NULL));
        ck_assert_msg(graph || !strstr(error->message, "internal error"), "%s", error->message);
        *byte = before;
    }
}
END_TEST

START_TEST(onnx_models_keep_their_meaning_in_air)
{
    g_autoptr(ScratchFolder) folder = scratch_folder_new();
    g_auto(GStrv) folders = case_folders("test/cases/field");
    for (char **name = folders; *name; name++) {
        g_autoptr(GError) error = NULL;
        g_autofree char *path = g_build_filename(*name, "model.onnx", NULL);
        g_autoptr(Graph) original = succeeded(onnx_read(path, &error), &error);
        g_autoptr(AirModel) model = air_from_graph(original, &error);
        ck_assert_msg(model && air_save(model, scratch_path(folder, "m.air"), &error), "%s: %s",
                      path, error ? error->message : "");
        g_autoptr(Graph) copy = succeeded(air_read(scratch_path(folder, "m.air"), &error), &error);
        g_autoptr(Graph) graph = succeeded(run_passes(copy, NULL, NULL, &error), &error);
        g_autoptr(GPtrArray) inputs = case_inputs(*name);
        g_autoptr(GPtrArray) outputs =
            evaluate_graph(graph, (const Tensor *const *)inputs->pdata, &error);
        ck_assert_msg(outputs, "%s: %s", path, error ? error->message : "");
        assert_case_outputs(*name, outputs);
        for (guint i = 0; i < graph->inputs->len; i++)
            ck_assert_str_eq(graph_input(graph, i)->name, graph_input(original, i)->name);
        for (guint i = 0; i < graph->outputs->len; i++)
            ck_assert_str_eq(graph->output_names->pdata[i], original->output_names->pdata[i]);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_model_gives_the_expected_results, 0, G_N_ELEMENTS(cases));
    tcase_add_loop_test(tests, a_saved_model_needs_no_side_files_and_means_the_same, 0,
                        G_N_ELEMENTS(cases));
    tcase_add_loop_test(tests, open_sizes_give_the_same_results, 0, G_N_ELEMENTS(cases));
    tcase_add_loop_test(tests, twins_compile_to_the_same_kernels_and_weights, 0, TWIN_COUNT);
    tcase_add_loop_test(tests, a_damaged_file_does_no_harm, TWIN_COUNT, G_N_ELEMENTS(cases));
    tcase_add_test(tests, a_bad_file_is_refused_with_its_cause_and_a_hint);
    tcase_add_test(tests, onnx_models_keep_their_meaning_in_air);
}
