/* No operator of AIR is left out of the tests or the manual. */
#include "frontend/air.h"
#include "ops/air/air.h"
#include "test/support/suite.h"

#include <glob.h>

START_TEST(every_operator_is_in_a_test_model_and_in_the_manual)
{
    g_autoptr(GHashTable) used = g_hash_table_new(g_str_hash, g_str_equal);
    glob_t models;
    ck_assert_int_eq(glob("test/cases/air/*.air", 0, NULL, &models), 0);
    for (size_t i = 0; i < models.gl_pathc; i++) {
        g_autoptr(Graph) graph = air_read(models.gl_pathv[i], NULL);
        ck_assert_ptr_nonnull(graph);
        for (guint j = 0; j < graph->nodes->len; j++)
            g_hash_table_add(used, (char *)graph_node(graph, j)->origin.op_type);
    }
    globfree(&models);

    g_autofree char *manual = NULL;
    ck_assert(g_file_get_contents("docs/air.md", &manual, NULL, NULL));
    g_autoptr(GPtrArray) operators = operator_list(AIR_DOMAIN);
    for (guint i = 0; i < operators->len; i++) {
        const OpDef *def = operators->pdata[i];
        g_autofree char *word = g_strdup_printf("\\b%s\\b", def->name);
        ck_assert_msg(g_hash_table_contains(used, def->name), "%s has no test", def->name);
        ck_assert_msg(g_regex_match_simple(word, manual, 0, 0), "docs/air.md lacks %s", def->name);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_operator_is_in_a_test_model_and_in_the_manual);
}
