/* What each operator computes: runs the examples in test/operators/. */
#include "graph/air_names.h"
#include "ops/operators.h"
#include "test/operators/families.h"
#include "test/support/suite.h"

static const Example *const families[] = {
    elementwise_examples, sum_examples,     move_examples,   signal_examples, layer_examples,
    early_opset_examples, dynamic_examples, string_examples, ml_examples,     microsoft_examples,
};

static GPtrArray *examples;

START_TEST(operators_follow_their_definitions)
{
    const Example *example = examples->pdata[_i];
    const char *op = example->op;
    assert_example(example, ALL_CONSTANT);
    assert_example(example, ALL_FED);
    bool sizes_decide_rank = g_str_equal(op, "Squeeze") || g_str_has_prefix(op, "ConstantOfShape");
    if (!sizes_decide_rank)
        assert_example(example, FIRST_SYMBOLIC);
}
END_TEST

START_TEST(every_operator_has_an_example)
{
    g_autoptr(GString) shown = g_string_new(NULL);
    for (guint i = 0; i < examples->len; i++)
        g_string_append_printf(shown, "op: %s,", ((const Example *)examples->pdata[i])->op);
    g_autoptr(GPtrArray) operators = g_ptr_array_new();
    for (const Domain *domain = operator_domains; domain->name; domain++) {
        if (!g_str_equal(domain->name, AIR_DOMAIN))
            g_ptr_array_extend_and_steal(operators, operator_list(domain->name));
    }
    for (guint i = 0; i < operators->len; i++) {
        const OpDef *def = operators->pdata[i];
        g_autofree char *key = g_strdup_printf("op: %s,", def->name);
        ck_assert_msg(strstr(shown->str, key), "%s has no example", def->name);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    examples = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++) {
        for (const Example *example = families[i]; example->op; example++)
            g_ptr_array_add(examples, (void *)example);
    }
    tcase_add_loop_test(tests, operators_follow_their_definitions, 0, (int)examples->len);
    tcase_add_test(tests, every_operator_has_an_example);
}
