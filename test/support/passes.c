#include "test/support/passes.h"

#include "frontend/yaml.h"
#include "graph/primitives.h"
#include "test/support/graphs.h"
#include "test/support/tensors.h"

#include <check.h>

static void run_checked(Pass *pass, Graph *graph)
{
    g_autoptr(GPtrArray) expected = evaluate_on_samples(graph, 1);

    g_autoptr(GError) error = NULL;
    if (!apply_pass(pass, graph, &error) || !graph_verify(graph, &error))
        ck_abort_msg("%s", error->message);
    g_autoptr(GPtrArray) found = evaluate_on_samples(graph, 1);
    g_autofree char *difference = describe_difference(expected, found, 1e-6);
    if (difference)
        ck_abort_msg("%s", difference);
}

void assert_pass(Pass *pass, const char *before, const char *after)
{
    g_autoptr(Graph) graph = parse_or_fail(before);
    run_checked(pass, graph);
    assert_nodes(graph, after);
}

void assert_pass_changes_nothing(Pass *pass, const char *graph)
{
    g_autoptr(Graph) parsed = parse_or_fail(graph);
    g_autofree char *before = yaml_to_string(parsed);
    run_checked(pass, parsed);
    g_autofree char *after = yaml_to_string(parsed);
    ck_assert_str_eq(after, before);
}

void assert_pass_fails(Pass *pass, const char *graph, const char *cause)
{
    g_autoptr(Graph) parsed = parse_or_fail(graph);
    g_autoptr(GError) error = NULL;
    ck_assert(!apply_pass(pass, parsed, &error));
    ck_assert_msg(strstr(error->message, cause), "%s", error->message);
}
