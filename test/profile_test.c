/* om2 bench --profile, the counts behind it, and the wording of conditions. */
#include "graph/dim_condition.h"
#include "test/support/dynamic_models.h"
#include "test/support/suite.h"

#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

static ScratchFolder *compile_text(const char *yaml)
{
    ScratchFolder *folder = scratch_folder_new();
    scratch_write(folder, "model.yaml", yaml, -1);
    shell_succeeds(folder, "atc --model=model.yaml --output=model.om2");
    return folder;
}

static int64_t profiled_total(const ScratchFolder *folder, const char *flags, const char *key)
{
    g_autofree char *script =
        g_strdup_printf("om2 bench model.om2 --seconds=0 --profile --json %s", flags);
    g_autoptr(json_t) json = json_loads(shell_succeeds(folder, script), 0, NULL);
    const json_t *tasks = json_object_get(json, "tasks");
    int64_t total = 0;
    for (size_t i = 0; i < json_array_size(tasks); i++) {
        const json_t *count = json_object_get(json_array_get(tasks, i), key);
        ck_assert(json_is_integer(count));
        total += json_integer_value(count);
    }
    return total;
}

static ScratchFolder *compile_product(void)
{
    g_autoptr(GString) yaml =
        g_string_new("inputs: {x: {type: f32, shape: [\"'the batch'\", 48]}}\n"
                     "nodes:\n"
                     "- {out: h, name: \"say \\\"\\e[2J\\\\\", op: MatMul, in: [x, w]}\n"
                     "- {out: y, name: flip, op: Neg, in: [h]}\n"
                     "outputs: [y]\n"
                     "constants: {w: {type: f32, shape: [48, 64], data: [0");
    for (int i = 1; i < 48 * 64; i++)
        g_string_append_printf(yaml, ", %d", i);
    return compile_text(g_string_append(yaml, "]}}\n")->str);
}

START_TEST(counts_follow_the_sizes_of_the_run)
{
    g_autoptr(ScratchFolder) folder = compile_product();
    ck_assert_int_eq(profiled_total(folder, "--input_shape=x:5,48", "operations"),
                     5 * 64 * (2 * 48 + 1));
    ck_assert_int_eq(profiled_total(folder, "--input_shape=x:7,48", "bytes"),
                     4 * (7 * 48 + 48 * 64 + 7 * 64));
}
END_TEST

START_TEST(a_gather_counts_only_the_rows_that_it_reads)
{
    g_autoptr(ScratchFolder) folder =
        compile_text("inputs:\n"
                     "  table: {type: f32, shape: [1000, 16]}\n"
                     "  ids: {type: i64, shape: [3]}\n"
                     "nodes: [{out: y, op: Gather, in: [table, ids]}]\n"
                     "outputs: [y]\n");
    ck_assert_int_eq(profiled_total(folder, "", "bytes"), 3 * 8 + 2 * 3 * 16 * 4);
}
END_TEST

START_TEST(a_loop_counts_each_turn)
{
    g_autoptr(ScratchFolder) folder = compile_dynamic_model("count", "");
    int64_t calls[3];
    for (int64_t i = 0; i < 3; i++) {
        scratch_write(folder, "limit.bin", &(int64_t){ 10 * (i + 1) }, sizeof(int64_t));
        calls[i] = profiled_total(folder, "--input=limit.bin", "calls");
    }
    ck_assert_int_ge(calls[1] - calls[0], 10);
    ck_assert_int_eq(calls[2] - calls[1], calls[1] - calls[0]);
}
END_TEST

START_TEST(names_stay_text_in_the_table_and_the_trace)
{
    g_autoptr(ScratchFolder) folder = compile_product();
    const char *table = shell_succeeds(folder, "om2 bench model.om2 --seconds=0 --trace=t.json");
    assert_contains(table, "GFLOP/s");
    assert_contains(table, "from say \"\\x1b[2J\\ (MatMul), flip (Neg)");

    g_autoptr(json_t) trace = json_load_file(scratch_path(folder, "t.json"), 0, NULL);
    const char *phase, *nodes;
    double duration;
    ck_assert_int_eq(json_unpack(json_array_get(json_object_get(trace, "traceEvents"), 1),
                                 "{ss sf s{ss}}", "ph", &phase, "dur", &duration, "args", "nodes",
                                 &nodes),
                     0);
    ck_assert_str_eq(phase, "X");
    ck_assert_double_gt(duration, 0);
    ck_assert_str_eq(nodes, "say \"\033[2J\\ (MatMul), flip (Neg)");
    assert_contains(shell_fails(folder, "om2 bench model.om2 --seconds=0 --trace=absent/t.json"),
                    "--trace=absent/t.json: cannot write the file");
}
END_TEST

START_TEST(conditions_read_as_equations_and_inequalities)
{
    static const char *const cases[][2] = {
        { "wide - broad", "wide = broad" },
        { "4 - n", "n = 4" },
        { "2*n - m + 1", "2*n = m - 1" },
        { "min(n - 3, 0)", "n >= 3" },
        { "min(512 - n - m, 0)", "m + n <= 512" },
        { "min(n - m, 0)", "n >= m" },
        { "min(max(n - m, m - n), max(n - 1, 1 - n))", "m = n or n = 1" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Dim zero;
        ck_assert(dim_parse(cases[i][0], NULL, NULL, &zero, NULL));
        g_autofree char *text = dim_condition_text(zero);
        ck_assert_str_eq(text, cases[i][1]);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, counts_follow_the_sizes_of_the_run);
    tcase_add_test(tests, a_gather_counts_only_the_rows_that_it_reads);
    tcase_add_test(tests, a_loop_counts_each_turn);
    tcase_add_test(tests, names_stay_text_in_the_table_and_the_trace);
    tcase_add_test(tests, conditions_read_as_equations_and_inequalities);
}
