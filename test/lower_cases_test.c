/* The model cases, lowered and run by the evaluator. */
#include "frontend/onnx.h"
#include "graph/evaluate.h"
#include "graph/primitives.h"
#include "passes/lower.h"
#include "test/support/cases.h"
#include "test/support/suite.h"

static Graph *lower_case(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "model.onnx", NULL);
    g_autoptr(Graph) source = onnx_read(path, error);
    return source ? lower_operators(source, error) : NULL;
}

static void check_case(const char *folder)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Graph) graph = lower_case(folder, &error);
    ck_assert_msg(graph && graph_verify(graph, &error), "%s: %s", folder, error->message);
    g_autoptr(GPtrArray) inputs = case_inputs(folder);
    ck_assert_uint_eq(inputs->len, graph->inputs->len);
    g_autoptr(GPtrArray) outputs = evaluate_graph(graph, (const Tensor **)inputs->pdata, &error);
    ck_assert_msg(outputs, "%s: %s", folder, error->message);
    assert_case_outputs(folder, outputs);
}

START_TEST(cases_give_the_expected_outputs)
{
    g_auto(GStrv) folders = case_folders(_i == 0 ? "test/cases/untidy" : "test/cases/field");
    ck_assert_ptr_nonnull(folders[0]);
    for (char **folder = folders; *folder; folder++)
        check_case(*folder);
}
END_TEST

START_TEST(bad_files_are_refused_with_a_cause_and_a_remedy)
{
    g_auto(GStrv) folders = case_folders("test/cases/refuse");
    ck_assert_ptr_nonnull(folders[0]);
    for (char **folder = folders; *folder; folder++) {
        g_autofree char *path = g_build_filename(*folder, "expect", NULL), *pattern = NULL;
        ck_assert(g_file_get_contents(path, &pattern, NULL, NULL));
        g_autoptr(GError) error = NULL;
        ck_assert_msg(!lower_case(*folder, &error), "%s is accepted", *folder);
        ck_assert_msg(
            g_regex_match_simple(g_strchomp(pattern), error->message, G_REGEX_CASELESS, 0) &&
                strstr(error->message, "\n  hint: "),
            "%s: %s", *folder, error->message);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, cases_give_the_expected_outputs, 0, 2);
    tcase_add_test(tests, bad_files_are_refused_with_a_cause_and_a_remedy);
}
