/* The flags of atc, as existing scripts write them. */
#include "test/support/shell.h"
#include "test/support/suite.h"

static ScratchFolder *folder;

static void set_up(void)
{
    folder = scratch_folder_new();
    shell_succeeds(folder, "cat >m.yaml <<END\n"
                           "inputs: {x: {type: f32, shape: [n, 2]}}\n"
                           "nodes: [{out: y, op: Relu, in: [x]}]\n"
                           "outputs: [y]\nEND");
}

static void tear_down(void)
{
    scratch_folder_free(folder);
}

START_TEST(the_manual_lists_the_flags_of_today)
{
    shell_succeeds(folder, "atc --help=markdown >now\n"
                           "sed '1,/^<!-- make flag-docs/d' \"$ROOT\"/docs/compiler.md | diff - now"
                           " || { echo 'run make flag-docs'; false; }");
}
END_TEST

START_TEST(scripts_see_the_lines_and_statuses_that_they_know)
{
    assert_contains(shell_succeeds(folder, "atc --model=m.yaml --output=m 2>/dev/null | tail -1"),
                    "ATC run success, welcome to the next use.\n");
    assert_contains(shell_succeeds(folder, "atc --model=no.onnx --output=m 2>/dev/null || echo $?"),
                    "ATC run failed, Please check the detail log, Try 'atc --help' for more "
                    "information\n255\n");
    ck_assert_str_eq(shell_succeeds(folder, "atc --modle=m.yaml || echo $?"),
                     "there is no flag --modle\n  hint: did you mean \"model\"?\n1\n");
}
END_TEST

START_TEST(tuning_flags_are_named_in_one_line)
{
    const char *text = shell_succeeds(
        folder, "atc --model=m.yaml --output=m --soc_version=Ascend310P3 --enable_small_channel "
                "--buffer_optimize off_optimize --is_input_adjust_hw_layout=false,False "
                "--save_original_model=true");
    assert_contains(text, "no effect on a CPU: --buffer_optimize --enable_small_channel "
                          "--is_input_adjust_hw_layout\n");
    assert_contains(text, "Warning: --save_original_model has no effect");
    assert_contains(text, "the package is for this CPU");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, the_manual_lists_the_flags_of_today);
    tcase_add_test(tests, scripts_see_the_lines_and_statuses_that_they_know);
    tcase_add_test(tests, tuning_flags_are_named_in_one_line);
}
