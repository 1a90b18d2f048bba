/* HostCPU operators: prototypes, inference, folding and host scheduling. */
#include "test/support/plugins.h"
#include "test/support/suite.h"

#define assert_lacks(text, part) ck_assert_ptr_null(strstr(text, part))

START_TEST(a_node_runs_between_built_in_kernels_with_views_on_both_sides)
{
    compile_graph("", "inputs: {x: {type: f32, shape: [2, 2]}}\n"
                      "nodes:\n"
                      "- {out: t, op: Transpose, in: [x]}\n"
                      "- {out: r, op: Relu, in: [x]}\n"
                      "- {out: s, domain: test, op: Sum, in: [t, ~, r], bias: 10}\n"
                      "- {out: all, domain: test, op: SumAll, in: [s, x, x]}\n"
                      "- {out: y, op: Concat, in: [s, all], axis: 0}\n"
                      "- {out: z, op: Concat, in: [all, s], axis: 1}\n"
                      "outputs: [y, z]");
    ck_assert_str_eq(run_once("1 -2 3 4"), "12 13 11 18 14 9 17 26; 14 9 12 13 17 26 11 18");
}
END_TEST

static const struct {
    const char *node, *message;
} misfits[] = {
    { "domain: test, op: Sum, in: [x, x, x, x]", "has 4 inputs, but its operator takes at most 3" },
    { "domain: test, op: Sum, in: [~, x]", "input 0 (a) is missing" },
    { "domain: test, op: Sum, in: [ints]",
      "input 0 (a) has type i64\n  hint: its operator takes f32" },
    { "domain: test, op: SumAll, in: [x, doubles]", "input 1 (parts) is f64, but input 0 is f32" },
    { "domain: test, op: Sum, in: [x], beta: 1", "its operator has no attribute \"beta\"" },
    { "domain: test, op: Sum, in: [x], bias: [1]", "attribute \"bias\" is not of the kind float" },
    { "domain: test, op: Misinfer, in: [x]", "attribute \"how\" is missing" },
    { "domain: test, op: Positives, in: [x]", "output 1 (count) is missing" },
    { "domain: test, op: Sum, in: [x, three]", "its inputs have the shapes [2] and [3]" },
    { "domain: test, op: WrongType, in: [x]", "output 0 would have type f32" },
    { "domain: test, op: Misinfer, in: [x], how: message", "infer failed: the moon is wrong" },
    { "domain: test, op: Misinfer, in: [x], how: quietly", "infer says nothing of output 0" },
    { "domain: test, op: Unwritable, in: [x]", "serialize failed: no kernel today" },
    { "domain: other, op: Sum, in: [x]", "other.Sum: 1 use" },
};

START_TEST(a_node_that_does_not_fit_is_refused_by_name)
{
    const char *printed =
        refuse_graph("",
                     INPUT_X("[2]") "constants: {ints: [1, 2], doubles: {type: f64, data: [1, 2]},"
                                    " three: [1., 2, 3]}\n"
                                    "nodes: [{out: y, name: culprit, %s}]\noutputs: [y]",
                     misfits[_i].node);
    assert_contains(printed, "node \"culprit\"");
    assert_contains(printed, misfits[_i].message);
}
END_TEST

static const struct {
    const char *how, *message;
} misdeeds[] = {
    { "message", "execute failed: the moon is wrong" },
    { "code", "execute failed with code 42" },
    { "shape", "execute gives output 0 as f32[7], but it was planned as f32[2]" },
    { "null", "om2_op_attribute() was given a null pointer" },
    { "kind", "attribute how is read as another kind" },
    { "phase", "om2_op_new_block() cannot be called in execute" },
    { "memory", "out of memory for a workspace of 18446744073709551605 bytes" },
};

START_TEST(a_failing_callback_fails_the_compilation_or_the_run_by_name)
{
    g_autofree char *message =
        g_strconcat("node \"culprit\" (Misbehave): ", misdeeds[_i].message, NULL);
#define CULPRIT                                                                           \
    "nodes: [{out: y, name: culprit, domain: test, op: Misbehave, in: [x], how: '%s'}]\n" \
    "outputs: [y]"
    assert_contains(refuse_graph("", "constants: {x: [1., 2]}\n" CULPRIT, misdeeds[_i].how),
                    message);
    compile_graph("", INPUT_X("[2]") CULPRIT, misdeeds[_i].how);
    assert_contains(run_once("1 2"), message);
}
END_TEST

START_TEST(attributes_reach_the_compiler_and_the_runtime_alike)
{
    static const char *const sources[] = { INPUT_X("[6]"),
                                           "constants: {x: {type: f32, shape: [6], data: 0}}\n" };
    compile_graph("",
                  "%snodes: [{out: y, name: 'a\"b', domain: test, op: Echo, in: [x], ints: [0, "
                  "3298534883328], floats: [-.inf], words: [], text: \"\\\"*/\\\\ "
                  "?\?/\\n\303\251\", table: {data: [[1., 2], [3.5, 4]]}}]\n"
                  "outputs: [y]",
                  sources[_i]);
    ck_assert_str_eq(run_once("0 0 0 0 0 0"), "3 -inf 0 1 3.5 1");
}
END_TEST

START_TEST(an_attribute_too_large_for_the_code_is_refused)
{
    assert_contains(
        refuse_graph(
            "",
            INPUT_X("[6]") "nodes: [{out: y, domain: test, op: Echo, in: [x], ints: [0],"
                           " floats: [1.0], words: [], text: a,"
                           " table: {type: f32, shape: [99999, 99999], data: 1}}]\noutputs: [y]"),
        "attribute table is larger than 16 MiB");
}
END_TEST

START_TEST(chains_of_constant_nodes_fold_and_leave_no_plugin)
{
    compile_graph("", "inputs: {x: {type: f32, shape: [2]}}\n"
                      "constants: {c: [1., -2, 3], big: {type: f32, shape: [5000], data: 1}}\n"
                      "nodes:\n"
                      "- {out: [kept, count], domain: test, op: Positives, in: [c]}\n"
                      "- {out: square, op: Mul, in: [kept, kept]}\n"
                      "- {out: sum, domain: test, op: Sum, in: [square, kept]}\n"
                      "- {out: y, op: Mul, in: [x, sum]}\n"
                      "- {out: long, domain: test, op: Twice, in: [big]}\n"
                      "- {out: more, domain: test, op: Sum, in: [long, long]}\n"
                      "- {out: total, op: ReduceSum, in: [more]}\n"
                      "outputs: [y, count, total]");
    ck_assert_str_eq(run_once("1 2"), "2 24; 2; 20000");
    assert_lacks(shell_succeeds(folder, "unzip -l m.om"), "custom");
    shell_succeeds(folder,
                   "if unzip -p m.om data/model_0/src/model.c | grep -i custom; then false; fi");
}
END_TEST

START_TEST(an_impure_operator_is_neither_folded_nor_merged)
{
    compile_graph("",
                  "nodes: [{out: a, domain: test, op: Count}, {out: b, domain: test, op: Count}]\n"
                  "outputs: [a, b]");
    g_auto(Running) running = start_package("m.om", 1);
    ck_assert_str_eq(run_numbers(&running, ""), "1; 2");
    ck_assert_str_eq(run_numbers(&running, ""), "3; 4");
}
END_TEST

START_TEST(open_sizes_are_copied_computed_or_read_from_data)
{
    compile_graph("--dump_graph=dump --input_shape=x:1~4,1~9",
                  "inputs: {x: {type: f32, shape: [m, n]}, w: {type: f32, shape: [k]}}\n"
                  "nodes:\n"
                  "- {out: long, domain: test, op: Twice, in: [x]}\n"
                  "- {out: y, domain: test, op: Checked, in: [long, w]}\n"
                  "- {out: [kept, count], domain: test, op: Positives, in: [y]}\n"
                  "- {out: z, domain: test, op: Sum, in: [kept, ~, kept], bias: 0.5}\n"
                  "outputs: [z, count]");
    for (int from_dump = 0; from_dump < 2; from_dump++) {
        g_auto(Running) running = start_package("m.om", 1);
        ck_assert_str_eq(run_numbers(&running, "1 -2; 0 0 0 5"), "2.5 2.5 6.5; 3");
        ck_assert_str_eq(run_numbers(&running, "-1; 0 0"), "; 0");
        assert_contains(run_numbers(&running, "1; 0 0 0"),
                        "\"y\" (Checked): infer failed: the len");
        ck_assert_str_eq(run_numbers(&running, "4; 0 1"), "8.5 10.5; 2");
        shell_succeeds(folder,
                       "atc --model=$(ls dump/*.yaml | tail -1) --output=m --custom_op=host.so");
    }
}
END_TEST

START_TEST(a_copied_size_needs_no_second_sub_model)
{
    compile_graph("", "inputs: {x: {type: f32, shape: [n]}}\n"
                      "nodes: [{out: y, domain: test, op: Checked, in: [x, x]}]\n"
                      "outputs: [y]");
    assert_contains(inspect_package(), "y: f32[n]");
    ck_assert_str_eq(run_once("1 2 3"), "2 4 6");
}
END_TEST

START_TEST(a_size_that_inference_got_wrong_fails_the_run_before_the_kernel)
{
    compile_graph("", "inputs: {x: {type: f32, shape: [n]}}\n"
                      "nodes: [{out: y, domain: test, op: Twice, in: [x], most: 4}]\n"
                      "outputs: [y]");
    g_auto(Running) running = start_package("m.om", 1);
    assert_contains(
        run_numbers(&running, "1 2 3"),
        "node \"y\" (Twice): infer gives output 0 as f32[6], but it was planned as f32[4]");
    ck_assert_str_eq(run_numbers(&running, "1 2"), "1 2 1 2");
}
END_TEST

START_TEST(an_elementwise_operator_never_gets_unequal_open_sizes)
{
    compile_graph("", "inputs: {x: {type: f32, shape: [n]}, w: {type: f32, shape: [m]}}\n"
                      "nodes: [{out: y, domain: test, op: Sum, in: [x, w]}]\n"
                      "outputs: [y]");
    ck_assert_str_eq(run_once("1 2; 3 4"), "4 6");
    assert_contains(run_once("1 2; 3"), "node \"y\" (Sum): its inputs must have one shape");
}
END_TEST

/* The plugin's Add gives 1000 more than the built-in, and its device's Both gives 1 more. */
static const struct {
    const char *flags, *a_shape, *w_shape, *result;
} schedules[] = {
    { "", "[2]", "[n]", "1002 1004; 1001 1002" },
    { "", "[2]", "[1]", "2 4; 2 3" },
    { "", "[n]", "[m]", "2 4; 2 3" },
    { "--input_shape=x:1~64", "[n]", "[m]", "1002 1004; 1001 1002" },
    { "--input_shape=x:1~65", "[n]", "[m]", "2 4; 2 3" },
    { "--input_shape='x:2;w:-1' --dynamic_batch_size=1,2", "[2]", "[n]", "2 4; 2 3" },
};

START_TEST(only_small_nodes_of_dynamic_graphs_go_to_the_host)
{
    compile_graph(
        schedules[_i].flags,
        "inputs: {x: {type: f32, shape: %s}, w: {type: f32, shape: %s}}\n"
        "nodes: [{out: y, op: Add, in: [x, x]}, {out: z, domain: test, op: Both, in: [x]}]\n"
        "outputs: [y, z]",
        schedules[_i].a_shape, schedules[_i].w_shape);
    ck_assert_str_eq(run_once("1 2; 0"), schedules[_i].result);
}
END_TEST

START_TEST(the_built_in_keeps_what_the_host_kernel_cannot_do)
{
    compile_graph("", "inputs: {x: {type: f32, shape: [2]}}\n"
                      "constants: {one: [1.]}\n"
                      "nodes:\n"
                      "- {out: spread, op: Add, in: [x, one]}\n"
                      "- {out: i, op: Cast, in: [x], to: i32}\n"
                      "- {out: ints, op: Add, in: [i, i]}\n"
                      "- {out: taken, op: Add, in: [x, x]}\n"
                      "- {out: folded, op: Add, in: [one, one]}\n"
                      "- {out: [kept, count], domain: test, op: Positives, in: [x]}\n"
                      "- {out: overridden, op: Neg, in: [x]}\n"
                      "outputs: [spread, ints, taken, folded, kept, overridden]");
    ck_assert_str_eq(run_once("1 2"), "2 3; 2 4; 1002 1004; 1002; 1 2; 2 3");
}
END_TEST

START_TEST(workspaces_beyond_32_bits_are_whole)
{
    compile_graph("", "inputs: {x: {type: f32, shape: [1]}}\n"
                      "nodes: [{out: y, domain: test, op: Workspace, in: [x], bytes: 4294967300}]\n"
                      "outputs: [y]");
    ck_assert_str_eq(run_once("5"), "7");
}
END_TEST

void add_tests(TCase *tests)
{
    add_plugin_fixtures(tests);
    tcase_add_test(tests, a_node_runs_between_built_in_kernels_with_views_on_both_sides);
    tcase_add_loop_test(tests, a_node_that_does_not_fit_is_refused_by_name, 0,
                        G_N_ELEMENTS(misfits));
    tcase_add_loop_test(tests, a_failing_callback_fails_the_compilation_or_the_run_by_name, 0,
                        G_N_ELEMENTS(misdeeds));
    tcase_add_loop_test(tests, attributes_reach_the_compiler_and_the_runtime_alike, 0, 2);
    tcase_add_test(tests, an_attribute_too_large_for_the_code_is_refused);
    tcase_add_test(tests, chains_of_constant_nodes_fold_and_leave_no_plugin);
    tcase_add_test(tests, an_impure_operator_is_neither_folded_nor_merged);
    tcase_add_test(tests, open_sizes_are_copied_computed_or_read_from_data);
    tcase_add_test(tests, a_copied_size_needs_no_second_sub_model);
    tcase_add_test(tests, a_size_that_inference_got_wrong_fails_the_run_before_the_kernel);
    tcase_add_test(tests, an_elementwise_operator_never_gets_unequal_open_sizes);
    tcase_add_loop_test(tests, only_small_nodes_of_dynamic_graphs_go_to_the_host, 0,
                        G_N_ELEMENTS(schedules));
    tcase_add_test(tests, the_built_in_keeps_what_the_host_kernel_cannot_do);
    tcase_add_test(tests, workspaces_beyond_32_bits_are_whole);
}
